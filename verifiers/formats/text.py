"""Plain text and Markdown."""

from functools import cache
from pathlib import Path

from verifiers import limits, outline
from verifiers.filetypes import claimed_type
from verifiers.reading import Reading, Submitted
from verifiers.report import Refused, finding
from verifiers.words import count_words


def read(file: Submitted) -> Reading:
    decoded = file.decoded()
    text = decoded.text.replace("\r\n", "\n").replace("\r", "\n")
    limits.CHARACTERS.enforce(len(text))
    if "\0" in text:
        raise Refused(finding("This is binary data, not text.", code="wrong-type"))
    if not text.strip():
        raise Refused(finding("The file holds no text.", code="empty"))
    parsed = cache(lambda: outline.of_markdown(text))
    reading = Reading(
        facts={"words": count_words(text), "characters": len(text)},
        text=lambda: text,
        measures={"items": lambda: parsed().items},
        checks={"headings": lambda wanted: outline.missing_headings(parsed().headings, wanted)},
    )
    reading.note_encoding(decoded.encoding, decoded.guessed)
    if Path(file.name).suffix and claimed_type(file.name) is None:
        reading.findings.append(
            finding(
                "No verifier knows %(extension)s files, so this one is checked only as text.",
                code="only-as-text",
                severity="warning",
                extension=Path(file.name).suffix,
            )
        )
    return reading

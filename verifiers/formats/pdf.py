"""PDF."""

import logging
from collections.abc import Iterator
from functools import cache
from typing import Any

from pypdf import PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import IndirectObject

from verifiers import limits
from verifiers.formats.active_content import note_active_content
from verifiers.reading import Reading, Submitted, damaged, parsing
from verifiers.report import Refused, excerpt, finding

_ACTIVE_KEYS = {"/JS": "JavaScript", "/XFA": "XFA form", "/EF": "attached file"}
_ACTIVE_ACTIONS = ("/Launch", "/SubmitForm", "/ImportData", "/RichMediaExecute")
# Fonts, images and the structure tree are most of a file's objects, and can hold no action.
_PASSIVE_KEYS = ("/Resources", "/Contents", "/StructTreeRoot", "/AP")


class _BrokenStreams(logging.Handler):
    """pypdf logs a stream that does not decompress, and carries on with what it has."""

    def emit(self, record: logging.LogRecord) -> None:
        self.seen = record.getMessage()

    seen = ""


def read(file: Submitted) -> Reading:
    _require_ending(file)
    with parsing("PDF"):
        try:
            pdf = PdfReader(file.path.open("rb"))  # Open until the child ends: text is lazy.
            if pdf.is_encrypted and not pdf.decrypt(""):
                return _locked(pdf)
            return _describe(pdf)
        except LimitReachedError as error:
            reason = finding(
                "The PDF is past a limit of its parser: %(reason)s", "limit", reason=excerpt(error)
            )
            raise Refused(reason) from None


def _require_ending(file: Submitted) -> None:
    """pypdf rebuilds what it can of a cut file, and would report fewer pages without a word."""
    with file.path.open("rb") as content:
        content.seek(max(0, file.path.stat().st_size - 4096))
        _, marker, after = content.read().rpartition(b"%%EOF")
    if not marker or b" obj" in after:
        raise damaged("PDF", "its end marker is missing")


def _locked(pdf: PdfReader) -> Reading:
    locked = finding(
        "The PDF needs a password, so its content is not checked. Deliver a copy without one.",
        code="encrypted",
        severity="inconclusive",
    )
    reading = Reading({"encrypted": True}, [locked])
    # Only strings and streams are encrypted, so a page count outside a stream is still legible.
    pdf._override_encryption = True
    try:
        reading.facts["pages"] = _declared_pages(pdf)
    except Refused:
        raise
    except Exception:
        return reading
    return reading


def _declared_pages(pdf: PdfReader) -> int:
    root: Any = pdf.root_object
    count = int(root["/Pages"]["/Count"])
    limits.PAGES.enforce(count)
    return count


def _describe(pdf: PdfReader) -> Reading:
    declared = _declared_pages(pdf)
    pages = list(pdf.pages)
    limits.PAGES.enforce(len(pages))
    if not pages or len(pages) < declared:
        raise ValueError(f"it declares {declared} pages and holds {len(pages)}")
    broken = _BrokenStreams(logging.WARNING)
    logging.getLogger("pypdf.filters").addHandler(broken)
    for number, page in enumerate(pages, 1):
        page.get_contents()
        if broken.seen:
            raise ValueError(f"page {number}: {broken.seen}")

    @cache
    def page_text(index: int) -> str:
        with parsing("PDF"):
            # Some fonts map glyphs to half of a surrogate pair, which no store accepts.
            return pages[index].extract_text().encode(errors="replace").decode().replace("\0", "")

    has_text = any(page_text(index).strip() for index in range(len(pages)))
    reading = Reading({"pages": len(pages), "encrypted": pdf.is_encrypted, "has_text": has_text})

    @cache
    def text() -> str:
        texts, length = [], 0
        for index in range(len(pages)):
            texts.append(page_text(index))
            length += len(texts[-1])
            limits.CHARACTERS.enforce(length)
        _note_unread(reading, [n for n, each in enumerate(texts, 1) if not each.strip()])
        return "\n\n".join(texts)

    if has_text:
        reading.text = text
    else:
        _note_unread(reading, list(range(1, len(pages) + 1)))
    note_active_content(reading, _active_content(pdf))
    return reading


def _note_unread(reading: Reading, pages: list[int]) -> None:
    if pages:
        reading.findings.append(
            finding(
                "These pages are blank or scanned, so no text check sees them: %(pages)s",
                code="no-text",
                severity="warning",
                pages=excerpt(", ".join(map(str, pages))),
            )
        )


def _active_content(pdf: PdfReader) -> Iterator[str]:
    waiting: list[Any] = [pdf.root_object]
    seen = set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, IndirectObject):
            if item.idnum not in seen:
                seen.add(item.idnum)
                waiting.append(item.get_object())
        elif isinstance(item, dict):
            yield from (kind for key, kind in _ACTIVE_KEYS.items() if key in item)
            if "/S" in item and item["/S"] in _ACTIVE_ACTIONS:
                yield f"{item['/S'][1:]} action"
            waiting += (value for key, value in item.items() if key not in _PASSIVE_KEYS)
        elif isinstance(item, list):
            waiting += item

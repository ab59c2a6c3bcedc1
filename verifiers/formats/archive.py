"""ZIP archives."""

import re
from collections import Counter
from collections.abc import Iterator
from zipfile import ZipFile

from verifiers import limits
from verifiers.decoding import decode
from verifiers.paths import path_checks
from verifiers.reading import Reading, Submitted
from verifiers.report import Finding, excerpt, finding
from verifiers.unpacking import Unpacking, unpacked

_ESCAPES = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)")
_UTF8_NAME = 0x800


def read(file: Submitted) -> Reading:
    with unpacked(file.path, "ZIP") as (archive, unpacking):
        return describe(archive, unpacking, file.encoding)


def describe(archive: ZipFile, unpacking: Unpacking, encoding: str | None = None) -> Reading:
    reading = Reading(facts={"entries": len(archive.filelist), "expanded_size": unpacking.expanded})
    names = [entry.filename for entry in archive.filelist]
    # Windows writes names in the local code page, and ZipFile has read them as cp437.
    local = [
        index
        for index, entry in enumerate(archive.filelist)
        if not entry.flag_bits & _UTF8_NAME and entry.filename == entry.orig_filename
        if not entry.filename.isascii()
    ]
    if local:
        decoded = decode("\n".join(names[index] for index in local).encode("cp437"), encoding)
        for index, name in zip(local, decoded.text.split("\n"), strict=True):
            names[index] = name
        reading.note_encoding(decoded.encoding, decoded.guessed)
    names = [name.replace("\\", "/") for name in names]
    reading.findings += [*unpacking.findings.values(), *_unsafe(names)]
    reading.checks = path_checks(names) | {"encoding": lambda _: ()}
    return reading


def _unsafe(names: list[str]) -> Iterator[Finding]:
    for name in [name for name in names if _ESCAPES.search(name)][: limits.LISTED]:
        yield finding(
            "The entry “%(entry)s” would be written outside the folder it is unpacked in.",
            code="unsafe-path",
            entry=excerpt(name),
        )
    for name, count in Counter(names).most_common(limits.LISTED):
        if count > 1 and not name.endswith("/"):
            yield finding(
                "The entry “%(entry)s” occurs twice, and unpackers disagree on which counts.",
                code="duplicate-entry",
                entry=excerpt(name),
            )

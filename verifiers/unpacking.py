"""Read every byte of a ZIP, and of the archives in it, within one budget. Nothing is extracted."""

import bz2
import gzip
import lzma
import struct
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from verifiers import limits
from verifiers.filetypes import sniff
from verifiers.reading import parsing
from verifiers.registry import ZIP
from verifiers.report import Finding, excerpt, finding

_BLOCK = 1 << 20
_STREAMS: dict[str | None, Callable[[IO[bytes]], Any]] = {
    "application/gzip": gzip.open,
    "application/x-bzip2": bz2.open,
    "application/x-xz": lzma.open,
}
_UNOPENED = ("application/x-tar", "application/x-7z-compressed", "application/vnd.rar")
_ENCRYPTED = 0x1


class Unpacking:
    def __init__(self, packed_size: int) -> None:
        self.packed_size = packed_size
        self.expanded = 0
        self.entries = 0
        self.findings: dict[str, Finding] = {}

    def open(self, file: IO[bytes], depth: int) -> ZipFile:
        limits.ARCHIVE_DEPTH.enforce(depth)
        # Listing a million entries takes seconds, so the archive's own count is asked first.
        limits.ARCHIVE_ENTRIES.enforce(self.entries + _declared_entries(file))
        archive = ZipFile(file)
        self.entries += len(archive.filelist)
        limits.ARCHIVE_ENTRIES.enforce(self.entries)
        # ZipFile stops an entry at its declared size, so understating it only fails the CRC.
        self._spend(sum(entry.file_size for entry in archive.filelist))
        for entry in archive.filelist:
            if entry.flag_bits & _ENCRYPTED:
                self.findings["encrypted"] = _encrypted(entry.filename)
                continue
            try:
                with archive.open(entry) as content:
                    self._read(content, entry.filename, depth, counted=True)
            except NotImplementedError:
                self.findings["method"] = _unknown_method(entry.filename)
        return archive

    def _read(self, content: IO[bytes], name: str, depth: int, *, counted: bool) -> None:
        block = content.read(_BLOCK)
        kind = sniff(block[:512])
        if kind in _UNOPENED:
            self.findings["unopened"] = _unopened(name)
        nested = kind == ZIP or kind in _STREAMS
        with tempfile.SpooledTemporaryFile(8 * _BLOCK) as inner:
            while block:
                self._spend(0 if counted else len(block))
                if nested:
                    inner.write(block)
                block = content.read(_BLOCK)
            inner.seek(0)
            if kind == ZIP:
                self.open(inner, depth + 1).close()
            elif nested:
                limits.ARCHIVE_DEPTH.enforce(depth + 1)
                with _STREAMS[kind](inner) as stream:
                    self._read(stream, name, depth + 1, counted=False)

    def _spend(self, size: int) -> None:
        self.expanded += size
        limits.EXPANDED_BYTES.enforce(self.expanded)
        if self.expanded > limits.RATIO_FREE_BYTES:
            limits.EXPANSION_RATIO.enforce(self.expanded // self.packed_size)


@contextmanager
def unpacked(path: Path, kind: str) -> Iterator[tuple[ZipFile, Unpacking]]:
    """A ZIP whose every entry has matched its CRC. An error in the block means it is damaged."""
    unpacking = Unpacking(path.stat().st_size)
    with parsing(kind), path.open("rb") as file, unpacking.open(file, depth=1) as archive:
        yield archive, unpacking


def _declared_entries(file: IO[bytes]) -> int:
    """The count in the ZIP64 end record. Without that record it is at most 65,535."""
    size = file.seek(0, 2)
    file.seek(max(0, size - 98))  # That record, its locator and the plain end record.
    tail = file.read()
    if len(tail) == 98 and tail.startswith(b"PK\x06\x06"):
        return int(struct.unpack_from("<Q", tail, 32)[0])
    return 0


def _encrypted(name: str) -> Finding:
    return finding(
        "“%(entry)s” is protected by a password, so its content is not checked.",
        code="encrypted",
        severity="inconclusive",
        entry=excerpt(name),
    )


def _unknown_method(name: str) -> Finding:
    return finding(
        "“%(entry)s” uses a compression method that cannot be read here. Pack it with Deflate.",
        code="compression-method",
        severity="inconclusive",
        entry=excerpt(name),
    )


def _unopened(name: str) -> Finding:
    return finding(
        "“%(entry)s” is a tar, 7z or RAR archive, whose own entries are not checked.",
        code="inner-archive",
        severity="warning",
        entry=excerpt(name),
    )

"""Files addressed by their SHA-256, in whichever store is configured."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from django.conf import settings

from core.phrases import phrase
from core.problems import Problem, Refused
from core.stores import Area, Store
from core.stores.folder import disk_errors
from core.stores.selection import open_store

MAX_BYTES = 2 * 1024**3
_CHUNK = 1024**2


class BlobDamaged(Problem):
    """The store no longer holds the bytes that were put in it."""

    http_status = 409


@dataclass(frozen=True)
class Blob:
    sha256: str
    size: int


def store() -> Store:
    return _open_store(settings.BOSS_STORAGE_URL, settings.BOSS_HOME)


def put(chunks: bytes | Iterable[bytes], area: Area = "temporary") -> Blob:
    """Slow work: call it outside write()."""
    digest, size = hashlib.sha256(), 0
    with disk_errors():
        spool_folder = settings.BOSS_HOME / "blobs" / "incoming"
        spool_folder.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=spool_folder)
    try:
        with disk_errors(), os.fdopen(descriptor, "wb") as spool:
            for chunk in [chunks] if isinstance(chunks, bytes) else chunks:
                size += len(chunk)
                require_size(size)
                digest.update(chunk)
                spool.write(chunk)
        sha256 = digest.hexdigest()
        store().put("long-term" if _kept_copy_is_damaged(sha256) else area, sha256, Path(name))
    finally:
        Path(name).unlink(missing_ok=True)
    return Blob(sha256, size)


def put_file(path: Path, area: Area = "temporary") -> Blob:
    require_size(path.stat().st_size)
    with path.open("rb") as file:
        return put(iter(partial(file.read, _CHUNK), b""), area)


def require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refused("too_large", phrase("A file can be at most 2 GiB. Split it, or link to it."))


@contextmanager
def fetch(sha256: str) -> Iterator[Path]:
    """Whatever the store holds under this hash, unchecked, as a local file."""
    with ExitStack() as stack:
        # Long-term again at the end: keep() may have moved the blob between the first two looks.
        for area in ("long-term", "temporary", "long-term"):
            try:
                path = stack.enter_context(store().fetch(area, sha256))
            except FileNotFoundError:
                continue
            yield path
            return
    raise BlobDamaged(
        "blob_missing", phrase("A stored file is missing. Restore it, or deliver it again.")
    )


@contextmanager
def read_back(sha256: str) -> Iterator[Path]:
    """The blob as a local file, once its bytes have been read and still give its hash."""
    with fetch(sha256) as path:
        if _hash_of(path) != sha256:
            raise BlobDamaged(
                "blob_altered",
                phrase("A stored file was altered. Restore it, or deliver it again."),
            )
        yield path


def read(sha256: str) -> bytes:
    with read_back(sha256) as path:
        return path.read_bytes()


def _kept_copy_is_damaged(sha256: str) -> bool:
    """Such a copy is read first, so it would hide the sound bytes that are being delivered."""
    try:
        with store().fetch("long-term", sha256) as path:
            return _hash_of(path) != sha256
    except FileNotFoundError:
        return False


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _open_store(url: str, home: Path) -> Store:
    return open_store(url, home / "blobs")

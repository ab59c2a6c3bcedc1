import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from core.phrases import phrase
from core.problems import Unavailable
from core.stores import Access, Area


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def put(self, area: Area, sha256: str, file: Path) -> None:
        with disk_errors():
            _flush(file)
            self._move(file, area, sha256)

    @contextmanager
    def fetch(self, area: Area, sha256: str) -> Iterator[Path]:
        # Both areas hold a link to a kept blob until clean-up, so this path stays valid.
        path = self._path(area, sha256)
        path.stat()
        yield path

    def keep(self, sha256: str) -> None:
        kept = self._path("long-term", sha256)
        with disk_errors(), suppress(FileExistsError):
            if not kept.exists():
                kept.parent.mkdir(parents=True, exist_ok=True)
                os.link(self._path("temporary", sha256), kept)
                _flush(kept.parent)

    def delete_temporary(self, sha256: str) -> None:
        self._path("temporary", sha256).unlink(missing_ok=True)

    def list(self, area: Area) -> Iterator[tuple[str, datetime]]:
        for path in (self.root / area).glob("*/*"):
            yield path.name, datetime.fromtimestamp(path.stat().st_mtime, UTC)

    def access(self, area: Area, sha256: str) -> Access | None:
        return None

    def _move(self, file: Path, area: Area, sha256: str) -> None:
        target = self._path(area, sha256)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
        _flush(target.parent)

    def _path(self, area: Area, sha256: str) -> Path:
        return self.root / area / sha256[:2] / sha256


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except OSError as error:
        reason = phrase(
            "The data folder cannot be written: %(cause)s. Free some space or fix its permissions.",
            cause=error.strerror,
        )
        raise Unavailable("storage_unavailable", reason) from error


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from core.phrases import phrase
from core.problems import Conflict, Problem, Refused


@contextmanager
def written_whole(path: Path, *, overwrite: bool) -> Iterator[IO[bytes]]:
    """A private file that appears under its name only when it is complete and on the disk."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        reason = phrase("%(path)s is not a file's name in a folder that exists.", path=str(path))
        raise Refused("bad_path", reason)
    if path.exists() and not overwrite:
        reason = phrase("%(path)s exists. Choose another name, or add --force.", path=str(path))
        raise Conflict("file_exists", reason)
    try:
        with _drafted(path) as file:
            yield file
    except OSError as error:
        reason = phrase(
            "%(name)s could not be written: %(cause)s. Free some space, or choose another place.",
            name=path.name,
            cause=error.strerror,
        )
        raise Problem("not_written", reason) from error


@contextmanager
def _drafted(path: Path) -> Iterator[IO[bytes]]:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix="boss-", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)

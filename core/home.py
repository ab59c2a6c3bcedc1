"""The one data folder. Settings import this, so it must not touch Django."""

import errno
import os
import secrets
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def open_home() -> Path:
    home = Path(os.environ.get("BOSS_HOME") or user_data_path("ai-boss")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if home.stat().st_mode & 0o077:
        _make_private(home)
    if not os.access(home, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(home))
    return home


def read_key(path: Path) -> str:
    """A random key kept in a file that only the owner can read, made on first use."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            # Linking fails if another process got there first, so both end up with one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def _make_private(home: Path) -> None:
    """A folder made by hand, or a mounted volume. One that others may be using keeps its mode."""
    with suppress(PermissionError):
        if not home.stat().st_mode & stat.S_ISVTX and not any(home.iterdir()):
            home.chmod(0o700)
            return
    os.umask(0o077)

"""Locks between the processes that share a data folder. The kernel frees them on any exit."""

import fcntl
from pathlib import Path
from typing import IO

from django.conf import settings


def run_folder() -> Path:
    """Where locks and sockets live. Nothing in it is worth a backup."""
    folder = Path(settings.BOSS_HOME) / "run"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def lock(name: str, *, wait: bool = True) -> IO[bytes]:
    """Held until the file is closed. Without `wait`, a held lock raises BlockingIOError."""
    file = (run_folder() / f"{name}.lock").open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BaseException:
        file.close()
        raise
    return file

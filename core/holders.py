"""Which process holds a lease, and whether it is known to be dead.

Each process locks a file in the data folder for as long as it lives. The kernel drops the lock
however the process ends, so a restart recovers at once. On another machine, leases just run out.
"""

import fcntl
import threading
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils import timezone

from core.ids import new_id

_guard = threading.Lock()
_held: dict[str, IO[bytes]] = {}


def this_holder() -> str:
    with _guard:
        if not _held:
            holder = new_id()
            _folder().mkdir(parents=True, exist_ok=True)
            # Locked under another name first, so that nobody sees it unlocked and buries it.
            draft = _folder() / f"{holder}.new"
            _held[holder] = draft.open("wb")
            fcntl.flock(_held[holder], fcntl.LOCK_EX)
            draft.rename(_folder() / f"{holder}.lock")
        return next(iter(_held))


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.BOSS_LEASE_SECONDS)


def dead_holders() -> list[str]:
    return [path.stem for path in _folder().glob("*.lock") if is_dead(path.stem)]


def is_dead(holder: str) -> bool:
    try:
        with (_folder() / f"{holder}.lock").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError):
        return False
    return True


def is_alive(holder: str) -> bool:
    """Known to be running on this machine. A holder elsewhere is neither alive nor dead."""
    return (_folder() / f"{holder}.lock").exists() and not is_dead(holder)


def bury(holder: str) -> None:
    """Forget a dead holder, once all its leases have been ended."""
    (_folder() / f"{holder}.lock").unlink(missing_ok=True)


def _folder() -> Path:
    return Path(settings.BOSS_HOME) / "run" / "holders"

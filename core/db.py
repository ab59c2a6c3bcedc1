"""The write transaction.

Writers take turns on both databases: SQLite by nature, PostgreSQL by an advisory lock. They last
milliseconds beside model calls of seconds, and taking turns is what makes a budget check, a
release of a child and the next link of the audit chain safe without a lock of their own.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db import connection, transaction

logger = logging.getLogger(__name__)
_ADVISORY_LOCK = 0xB055
# SQLite's busy handler sleeps and retries; a lock hands over at once.
_turn = threading.Lock()
_local = threading.local()


@dataclass
class _Open:
    batches: dict[Callable[[list[Any]], None], list[Any]] = field(default_factory=dict)
    after_commit: list[Callable[[], object]] = field(default_factory=list)


@contextmanager
def write() -> Iterator[None]:
    """A short write transaction, also usable as a decorator. Inside another one, it joins it."""
    if getattr(_local, "open", None):
        yield
        return
    opened = _Open()
    # Before the turn: its holder must never wait for a pool that those behind it have emptied.
    connection.ensure_connection()
    # Inside someone else's transaction SQLite's lock is already held: waiting would deadlock.
    with nullcontext() if connection.in_atomic_block else _turn, transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_ADVISORY_LOCK])
        _local.open = opened
        try:
            yield
            # Latest first, since a flush may add to the batches that were begun before it.
            while opened.batches:
                flush, items = opened.batches.popitem()
                flush(items)
        finally:
            _local.open = None
    for callback in opened.after_commit:
        transaction.on_commit(partial(_notify, callback))


@contextmanager
def unsynced() -> Iterator[None]:
    """Around write(): skip SQLite's fsync, for a change that a power cut may harmlessly undo.

    Only a lease is such a change: its holder dies in the same cut. The next ordinary commit
    flushes it anyway.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    connection.ensure_connection()
    database = connection.connection
    database.execute("PRAGMA synchronous=NORMAL")
    try:
        yield
    finally:
        if connection.connection is database:
            database.execute("PRAGMA synchronous=FULL")


@contextmanager
def savepoint() -> Iterator[None]:
    """Inside write(): a part whose failure is undone alone, with its audit rows and callbacks."""
    opened = _current()
    batches = {flush: list(items) for flush, items in opened.batches.items()}
    callbacks = len(opened.after_commit)
    try:
        with transaction.atomic():
            yield
    except BaseException:
        opened.batches = batches
        del opened.after_commit[callbacks:]
        raise


def batch(flush: Callable[[list[Any]], None], item: object) -> None:
    """Have `flush` called just before the commit, with every item given to it."""
    _current().batches.setdefault(flush, []).append(item)


def batched(flush: Callable[[list[Any]], None]) -> list[Any]:
    """What this transaction has given to `flush` so far."""
    return _current().batches.get(flush, [])


def after_commit(callback: Callable[[], object]) -> None:
    _current().after_commit.append(callback)


def release_connection() -> None:
    """Call before slow work, or PostgreSQL's pool size caps how much of it runs at once."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


def stop_writing() -> None:
    """For a process about to exit: the open transaction may end, and no other begins."""
    _turn.acquire(timeout=2)


def _notify(callback: Callable[[], object]) -> None:
    # The change is committed, so its caller must not be told that it failed.
    try:
        callback()
    except Exception:
        logger.exception("A step after a commit failed.")


def _current() -> _Open:
    opened: _Open | None = getattr(_local, "open", None)
    if opened is None:
        raise RuntimeError("This must run inside core.db.write().")
    return opened

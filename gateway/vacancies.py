"""Wakes the calls of this process that wait for a slot or a reservation to come free."""

import threading
from collections import defaultdict

# The queue of calls that wait for budget. Every other queue is named by its channel's id.
BUDGET = "budget"

_lock = threading.Lock()
_queues: defaultdict[str, threading.Condition] = defaultdict(lambda: threading.Condition(_lock))
_announced = 0


def seen() -> int:
    """Read this before looking for room, so that a vacancy just after the look is not missed."""
    return _announced


def announce(channel_id: str | None) -> None:
    """A call has ended. That frees one slot, and budget for any number of calls."""
    global _announced
    with _lock:
        _announced += 1
        _queues[BUDGET].notify_all()
        if channel_id and channel_id in _queues:
            _queues[channel_id].notify()


def wait(queue: str, since: int, seconds: float) -> None:
    with _lock:
        if _announced == since:
            _queues[queue].wait(seconds)

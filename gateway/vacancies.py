"""Wakes the calls of this process that wait for a slot or a reservation to come free."""

import threading

_changed = threading.Condition()
_announced = 0


def seen() -> int:
    """Read this before looking for room, so that a vacancy just after the look is not missed."""
    return _announced


def announce() -> None:
    global _announced
    with _changed:
        _announced += 1
        _changed.notify_all()


def wait(since: int, seconds: float) -> None:
    with _changed:
        _changed.wait_for(lambda: _announced != since, seconds)

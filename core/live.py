"""Hints for whoever is watching. They may be lost: the event log is the truth."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Message = dict[str, Any]
_listeners: list[Callable[[Message], object]] = []


def publish(message: Message) -> None:
    for listener in tuple(_listeners):
        listener(message)


@contextmanager
def listening(listener: Callable[[Message], object]) -> Iterator[None]:
    """`listener` runs on the publisher's thread, so it must not block."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)

"""Hints for whoever is watching, in any process. They may be lost: the event log is the truth."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from core.carriers import MAX_BYTES, carrier

logger = logging.getLogger(__name__)
Message = dict[str, Any]
# The Channels group in which a web process repeats every hint, as {"type": "hint", "hint": ...}.
GROUP = "live"
# Hints of these types are for the engine, and are kept from followers and consumers.
ENGINE_TYPES = ("job", "drain")
_listeners: list[Callable[[Message], object]] = []


def publish(message: Message) -> None:
    """`message` is JSON with a `type`, and perhaps a `topic`. Past 128 KiB it stays in-process."""
    _deliver(message)
    data = json.dumps(message).encode()
    if len(data) <= MAX_BYTES:
        carrier().send(data)


@contextmanager
def listening(listener: Callable[[Message], object]) -> Iterator[None]:
    """`listener` runs on the publisher's or the carrier's thread, so it must not block."""
    _listeners.append(listener)
    try:
        carrier().listen(lambda data: _deliver(json.loads(data)))
        yield
    finally:
        _listeners.remove(listener)


def _deliver(message: Message) -> None:
    for listener in tuple(_listeners):
        try:
            listener(message)
        except Exception:
            logger.exception("A listener failed on a hint of the type %s.", message["type"])

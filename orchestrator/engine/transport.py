"""Kombu's in-memory transport, with a publish that wakes the consumer in place of polling."""

import threading
from queue import Empty
from typing import Any

from kombu.transport import memory

_published = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        super()._put(queue, message, **kwargs)
        _published.set()


class Transport(memory.Transport):
    Channel = Channel
    cycle: Any

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        while True:
            _published.clear()
            try:
                self.cycle.get(self._deliver, timeout=timeout)
            except Empty:
                if not _published.wait(timeout):
                    raise TimeoutError from None
            else:
                return

"""Admits jobs while this process is a worker, and counts those still running."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Gate:
    def __init__(self) -> None:
        self.is_open = False
        self.running = 0
        self._changed = threading.Condition()

    @contextmanager
    def entry(self) -> Iterator[bool]:
        with self._changed:
            admitted = self.is_open
            self.running += admitted
        try:
            yield admitted
        finally:
            with self._changed:
                self.running -= admitted
                self._changed.notify_all()

    def wait_until_empty(self, timeout: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self.running, timeout)


gate = Gate()

"""Celery beat, on a thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import beat

from orchestrator.engine.tasks import app


class InPlaceScheduler(beat.Scheduler):
    """Runs its two short tasks itself.

    In a queue the sweep would wait behind the work it must rescue, and pile up without a worker.
    """

    producer: Any = None

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        self.app.tasks[str(entry.task)]()


@contextmanager
def beating() -> Iterator[None]:
    scheduler, stop = InPlaceScheduler(app), threading.Event()

    def tick() -> None:
        while not stop.wait(max(scheduler.tick(), 0)):
            pass

    app.tasks["boss.sweep"]()
    thread = threading.Thread(target=tick, name="beat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=5)

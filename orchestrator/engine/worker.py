"""A Celery threads worker inside this process."""

import logging
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from django.conf import settings

from core import dispatch, holders, live, workers
from orchestrator.engine import sweep
from orchestrator.engine.gate import gate
from orchestrator.engine.tasks import app, riding_out_outages

logger = logging.getLogger(__name__)


@contextmanager
def working(queues: Sequence[str], threads: int) -> Iterator[None]:
    """Take jobs until the block ends. Those still running then are counted by the gate."""
    shift = _Shift(list(queues), _controller(tuple(queues), threads))
    announcer = threading.Thread(target=shift.keep_announcing, name="announcer", daemon=True)
    with live.listening(shift.hear):
        dispatch.engine_here.set()
        try:
            shift.take_jobs(True)
            announcer.start()
            yield
        finally:
            dispatch.engine_here.clear()
            shift.over.set()
            shift.take_jobs(False)
            with suppress(Exception):
                announcer.join()
                workers.withdraw(shift.id)


@cache
def _controller(queues: tuple[str, ...], threads: int) -> Any:
    """Started once for the life of the process; an idle one costs nothing behind a shut gate."""
    controller = app.WorkController(
        pool_cls="threads",
        concurrency=threads,
        queues=list(queues),
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    threading.Thread(target=controller.start, name="celery", daemon=True).start()
    return controller


class _Shift:
    def __init__(self, queues: list[str], controller: Any) -> None:
        self.id = holders.this_holder()
        self.over = threading.Event()
        self._queues = queues
        self._consumer = controller.consumer
        self._consuming = True

    def hear(self, message: live.Message) -> None:
        if message["type"] == "job":
            dispatch.send(message["id"], message["queue"], message["delay"])
        elif message["type"] == "drain" and message["worker"] == self.id:
            self.take_jobs(not message["drained"])
            self._announce()

    def take_jobs(self, wanted: bool) -> None:
        gate.is_open = wanted
        if settings.BOSS_REDIS_URL and wanted != self._consuming:
            # Behind a shut gate, messages would be swallowed that another worker could use.
            self._consuming = wanted
            change = self._consumer.add_task_queue if wanted else self._consumer.cancel_task_queue
            for queue in self._queues:
                self._consumer.call_soon(change, queue)
        if wanted:
            with riding_out_outages():
                sweep.recover()
                sweep.forget_offers()
                sweep.offer_due_jobs()

    def keep_announcing(self) -> None:
        self._announce()
        while not self.over.wait(workers.ANNOUNCE_SECONDS):
            self._announce()

    def _announce(self) -> None:
        host, drained = socket.gethostname(), not gate.is_open
        try:
            workers.announce(workers.Worker(self.id, host, os.getpid(), self._queues, drained))
        except Exception as error:
            logger.warning("This worker could not announce itself: %s", error)

"""Sees that the data folder has an engine: a worker and beat, in whichever process holds a lock."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings

from core import workers
from core.jobs import QUEUES
from core.locks import lock
from core.redis_server import require_redis
from orchestrator.engine.shutdown import finishing_jobs

logger = logging.getLogger(__name__)
_LOOK_SECONDS = 0.2
_LOOK_SECONDS_ON_REDIS = 2


@contextmanager
def engine_available() -> Iterator[None]:
    """For a command that waits for jobs: be the engine whenever nobody else is.

    On leaving, the engine passes on at once, and the jobs running here are then finished,
    whoever they belong to.
    """
    with finishing_jobs(), standing_by():
        yield


def engine_is_running() -> bool:
    if settings.BOSS_REDIS_URL:
        return any("default" in worker.queues for worker in workers.running_workers())
    try:
        with lock("engine", wait=False):
            return False
    except BlockingIOError:
        return True


@contextmanager
def standing_by() -> Iterator[None]:
    if settings.BOSS_REDIS_URL:
        require_redis()
    leaving = threading.Event()
    with ExitStack() as engine:
        watcher = threading.Thread(target=_watch, args=[engine, leaving], daemon=True)
        if not _take_over(engine):
            watcher.start()
        try:
            yield
        finally:
            leaving.set()
            if watcher.is_alive():
                watcher.join()


@contextmanager
def whole_engine() -> Iterator[None]:
    # Celery is imported only by the process that becomes the engine.
    from orchestrator.engine.beat import beating
    from orchestrator.engine.worker import working

    with working(QUEUES, settings.BOSS_THREADS), beating():
        yield


def _watch(engine: ExitStack, leaving: threading.Event) -> None:
    while not leaving.wait(_LOOK_SECONDS_ON_REDIS if settings.BOSS_REDIS_URL else _LOOK_SECONDS):
        try:
            if _take_over(engine):
                return
        except Exception as error:
            logger.warning("The engine could not be taken over: %s", error)


def _take_over(engine: ExitStack) -> bool:
    if settings.BOSS_REDIS_URL and engine_is_running():
        return False
    with ExitStack() as attempt:
        try:
            attempt.enter_context(lock("engine", wait=False))
        except BlockingIOError:
            return False
        attempt.enter_context(whole_engine())
        engine.push(attempt.pop_all())
    return True

"""Tells a worker about a job now. Losing or doubling the message is harmless."""

import logging
import os
import threading
import time
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.module_loading import import_string

from core import live

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)
RUN_JOB = "boss.run_job"
# A job that is due later than this is left to the sweep, so no broker keeps a message for long.
_LONGEST_DELAY = 30
_REST_SECONDS = 1
# For the crash tests: BOSS_FAULT_MESSAGES=drop loses every immediate message, =double repeats it.
_COPIES = {"drop": 0, "double": 2}.get(os.environ.get("BOSS_FAULT_MESSAGES", ""), 1)

# Set while this process is the engine. Nobody else can reach its in-memory broker.
engine_here = threading.Event()
_rest_until = 0.0


def offer(job_id: str, queue: str, delay: float = 0) -> None:
    for _ in range(_COPIES if delay <= _LONGEST_DELAY else 0):
        if settings.BOSS_REDIS_URL or engine_here.is_set():
            send(job_id, queue, delay)
        else:
            live.publish({"type": "job", "id": job_id, "queue": queue, "delay": delay})


def send(job_id: str, queue: str, delay: float = 0) -> bool:
    """Put a job's id on the broker. False if the broker is down: the sweep will try again."""
    global _rest_until
    if time.monotonic() < _rest_until:
        return False
    try:
        celery_app().send_task(
            RUN_JOB, [job_id], queue=queue, countdown=delay or None, ignore_result=True
        )
    except Exception as error:
        _rest_until = time.monotonic() + _REST_SECONDS
        logger.warning("The broker did not take a job: %s", error)
        return False
    return True


@cache
def celery_app() -> "Celery":
    app: Celery = import_string(settings.BOSS_CELERY_APP)
    return app

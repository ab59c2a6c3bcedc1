"""The record of each execution. All of it runs inside write()."""

import os
import socket

from django.utils import timezone

from core import rows
from plans.models import Run, Task


def begin_run(task: Task) -> None:
    run = Run(
        task=task,
        attempt=task.attempt,
        revision=task.revision,
        channel_id=task.channel_id,
        correction=task.correction,
        worker=f"{socket.gethostname()}:{os.getpid()}"[-120:],
    )
    rows.insert(run)


def end_run(task: Task, outcome: str) -> None:
    ended = {"outcome": outcome, "ended_at": timezone.now()}
    rows.update(Run, ended, "task_id = %s AND ended_at IS NULL", [task.id])

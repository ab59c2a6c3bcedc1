"""The record of each execution. All of it runs inside write()."""

import os
import socket

from django.utils import timezone

from plans.models import Run, Task


def begin_run(task: Task) -> None:
    Run.objects.create(
        task=task,
        attempt=task.attempt,
        revision=task.revision,
        channel_id=task.channel_id,
        correction=task.correction,
        worker=f"{socket.gethostname()}:{os.getpid()}"[-120:],
    )


def end_run(task: Task, outcome: str) -> None:
    Run.objects.filter(task=task, ended_at=None).update(outcome=outcome, ended_at=timezone.now())

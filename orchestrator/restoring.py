"""A restored backup's unfinished work may have run since, so none of it starts by itself."""

from django.utils import timezone
from django.utils.module_loading import import_string

from core import audit, jobs
from core.models import Job
from core.phrases import phrase
from gateway.calls import interrupt_abandoned_calls
from gateway.models import Call, CallStatus
from ops.models import Destination
from orchestrator.steps import STEPS
from plans.control import pause
from plans.models import Task
from plans.moves import TASK_JOB, has_open_parents
from plans.progress import SUMMARY_JOB

_PAUSED = phrase(
    "It was unfinished in the backup that was restored, and may have run since. Resume it to go on."
)
_STOPPED = phrase("It was unfinished in the backup that was restored. Ask again if you need it.")


def hold_unfinished_work() -> None:
    """Inside write()."""
    Call.objects.filter(status=CallStatus.SENDING).update(lease_until=timezone.now())
    interrupt_abandoned_calls()
    Job.objects.update(**jobs.UNHELD)
    for job_id in list(Job.objects.values_list("id", flat=True)):
        _stop(*job_id.split(":", 1))
    moving = (Task.Next.WORKER, Task.Next.CHECKER, Task.Next.DELIVERER)
    blocked = Task.objects.filter(status=Task.Status.BLOCKED_DEPENDENCY)
    released = [task for task in blocked if not has_open_parents(task)]
    for task in [*Task.objects.filter(next_move__in=moving), *released]:
        pause(task, _PAUSED, actor=audit.OWNER)
    # The owner has heard the old news.
    Destination.objects.update(cursor=audit.last_event_id())


def _stop(kind: str, subject: str) -> None:
    # Pausing a task takes its job away, and a plan's summary calls no model.
    if kind not in (TASK_JOB, SUMMARY_JOB):
        jobs.revoke(kind, subject)
        if kind in STEPS and (give_up := import_string(STEPS[kind]).give_up):
            give_up(subject, _STOPPED)

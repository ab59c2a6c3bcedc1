"""How the watchdog acts: a line in its log, or a stop."""

from django.utils import timezone

from core import jobs
from core.db import write
from core.phrases import Phrase, phrase
from core.transitions import move
from council import ledger
from council.models import Council, LogEntry, Statement
from council.records import announce
from gateway.budgets import close_budget
from gateway.calls import cancel_calls
from plans.models import Task
from plans.moves import TASK_JOB

WATCHDOG = "watchdog"


def log(council: Council, kind: str, text: Phrase) -> None:
    """Inside write()."""
    number = council.rounds.count()
    LogEntry.objects.create(council=council, round=number, kind=kind, phrase=text)
    announce(council, "logged", actor=WATCHDOG, round=number, about=kind, reason=text)


@write()
def stop(council: Council, kind: str, reason: Phrase) -> None:
    """Abort the council, cut it off from every model, and hand its task to a fresh runner.

    That runner finds the council ended, and writes the report. The old one has lost its lease.
    """
    council = Council.objects.select_related("task").get(id=council.id)
    task = council.task
    if council.status != Council.Status.SITTING or task.attempt != council.attempt:
        return
    _mark_the_silent(council)
    log(council, kind, reason)
    move(council, Council.Status.ABORTED, actor=WATCHDOG, reason=reason, ended_at=timezone.now())
    close_budget(council.budget)
    cancel_calls(task.id)
    if task.status == Task.Status.RUNNING:
        jobs.schedule(TASK_JOB, task.id, task.queue)


def _mark_the_silent(council: Council) -> None:
    reason = phrase("The council was stopped before this seat answered.")
    for held in council.rounds.filter(closed_at=None):
        for seat in council.seats.exclude(role__in=held.statements.values("role")):
            ledger.enter(
                council, held, seat.role, None, status=Statement.Status.INTERRUPTED, reason=reason
            )

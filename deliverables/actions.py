"""What the owner can do with a task now, so that every interface offers the same."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from core.phrases import Phrase, phrase
from deliverables.acceptance import ROLLED_BACK, unsettled, why_not_acceptable
from deliverables.casefile import CaseFile
from deliverables.review.reviewing import why_unreviewable
from plans.models import Task

Status, Next = Task.Status, Task.Next
_NEXT_STEP: dict[str, Phrase] = {
    Status.WAITING_TOOL: phrase("Deliver it in the console, by the API or over MCP."),
    Status.OWNER_DECISION: phrase("Read it, then accept it, ask for a correction or reject it."),
    Status.REWORK_CLARIFICATION: phrase("Confirm what to change, and the correction will run."),
    Status.INTERRUPTED: phrase("Retry it if you want to pay for a new call. Nothing is resent."),
    Status.FAILED: phrase("Fix the cause and retry it, or replan."),
    Status.PAUSED: phrase("Resume it, or cancel it."),
}


@dataclass(frozen=True)
class Offer:
    """One of: run, pause, resume, cancel, retry, verify, retry-review, amend, deliver, accept,
    rework, reject, reopen. They come with the likeliest first."""

    action: str
    disabled: Phrase | None = None
    needs_note: bool = False


def inbox() -> QuerySet[Task]:
    return Task.objects.filter(next_move__in=Task.NEEDS_OWNER)


def next_step(task: Task) -> Phrase | None:
    if task.next_move == Next.OWNER_RUN:
        return phrase("Choose Run to start it.")
    if task.status == Status.PRECONDITION_CHANGED and task.next_move == Next.OWNER:
        return phrase("Redo it, or keep it and have it judged again.")
    return _NEXT_STEP.get(task.status)


def offers(task: Task, case: CaseFile | None = None) -> list[Offer]:
    """Without the case, no offer is known to be disabled. The services check again anyway."""
    if task.plan.status in task.plan.CLOSED or task.status in (Status.REJECTED, Status.CANCELLED):
        return []
    if task.status == Status.COMPLETED:
        return [Offer("reopen")]
    if task.status == Status.PAUSED:
        return [Offer("resume"), Offer("cancel")]
    return [*_forward(task, case), Offer("pause"), Offer("cancel")]


def _forward(task: Task, case: CaseFile | None) -> Iterator[Offer]:
    if task.status in Task.NOT_STARTED and not task.may_run:
        yield Offer("run")
    elif task.status == Status.WAITING_TOOL:
        yield Offer("deliver")
    elif task.status in (Status.FAILED, Status.INTERRUPTED):
        yield Offer("retry")
    elif task.status == Status.PRECONDITION_CHANGED and task.next_move == Next.OWNER:
        yield Offer("retry")
        if case is None or case.is_whole:
            yield Offer("verify")
    elif task.status in Task.JUDGED_BY_OWNER:
        blocked = why_not_acceptable(case) if case else None
        accept = Offer("accept", blocked, needs_note=bool(case and unsettled(case)))
        rework_first = blocked or task.status == Status.REWORK_CLARIFICATION
        yield from [Offer("rework"), accept] if rework_first else [accept, Offer("rework")]
        yield Offer("reject")
        yield Offer("retry-review", blocked or (why_unreviewable(case) if case else None))
        rolled_back = blocked if blocked == ROLLED_BACK else None
        yield from (Offer("verify", rolled_back), Offer("amend", rolled_back), Offer("deliver"))

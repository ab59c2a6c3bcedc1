from typing import Annotated, Any

from django.db.models import QuerySet
from pydantic import Field

from api.callers import Caller
from api.documents.results import DecisionDocument, describe_decision
from api.documents.tasks import TaskDocument, describe_task, describe_tasks
from api.inputs import ConversationId, Id, Versioned, Waiting, named, one_of
from api.operation import Commit, Operation, reads, writes
from api.paging import Filters, Page, one_by_one, page_of
from api.waiting import wait_until
from core.models import Scope
from deliverables import rejudging
from deliverables.actions import inbox
from deliverables.decisions import DECISIONS, prepare_decision
from deliverables.models import Decision
from orchestrator.controls import CONTROLS
from plans.models import Criterion, Task

PlanId = Annotated[Id | None, named("plan_id", "plan")]


class TaskFilters(Filters):
    status: Annotated[str, one_of(Task.Status.values)] | None = None
    plan_id: PlanId = None
    conversation_id: ConversationId = None
    key: Id | None = None
    capability: Id | None = None
    next_move: Annotated[str, one_of(Task.Next.values)] | None = None


class Noted(Versioned):
    note: str = ""


class NewDecision(Noted):
    decision: Annotated[str, one_of(DECISIONS)]


class Amendment(Noted):
    text: str | None = None
    method: Annotated[str, one_of(Criterion.Method.values)] | None = None
    required: bool | None = None
    expect: dict[str, Any] | None = Field(None, description="As in the plan contract.")


class DecidedDocument(DecisionDocument):
    task: TaskDocument


def shown_task(id: str) -> TaskDocument:
    return describe_task(Task.find(id))


def settled_task(id: str, seconds: float) -> TaskDocument:
    task = Task.find(id)
    busy = Task.objects.filter(id=task.id, next_move__in=(Task.Next.WORKER, Task.Next.CHECKER))
    wait_until(lambda: not busy.exists(), seconds, task.topic_id)
    return describe_task(task)


def shown_decision(id: str) -> DecidedDocument:
    decision = describe_decision(Decision.find(id))
    return DecidedDocument.of(decision, task=shown_task(decision.task_id))


def task_page(tasks: QuerySet[Task], query: Filters) -> Page[TaskDocument]:
    return page_of(tasks.prefetch_related("plan__reviewer_channel"), query, describe_tasks)


@reads
def list_tasks(query: TaskFilters) -> Page[TaskDocument]:
    """List tasks."""
    return task_page(Task.objects.all(), query)


@reads
def list_inbox(query: TaskFilters) -> Page[TaskDocument]:
    """List the tasks that wait for the owner."""
    return task_page(inbox(), query)


@reads
def get_task(id: str, query: Waiting) -> TaskDocument:
    """Read a task: its goal, criteria, findings, review and deliverables.

    With `wait`, it answers once the task is no longer being worked on, checked or reviewed.
    """
    return settled_task(id, query.wait)


def _control(action: str, summary: str) -> Operation:
    def control(caller: Caller, id: str, body: Versioned) -> Commit:
        return lambda: CONTROLS[action](id, actor=caller.actor, version=body.version).id

    control.__name__, control.__doc__ = f"{action.replace('-', '_')}_task", summary
    return writes(Scope.OWNER, shown_task)(control)


run_task = _control("run", "Give your Run to a task that waits for it.")
pause_task = _control("pause", "Pause a task. A call in flight goes on, and is used on resuming.")
resume_task = _control("resume", "Resume a paused task.")
cancel_task = _control("cancel", "Cancel a task, and stop its call in flight.")
retry_task = _control("retry", "Retry a failed or interrupted task, with a new call.")
retry_review = _control("retry-review", "Review the same deliverable and evidence again.")


class Verification(Versioned):
    again: bool = Field(False, description="Judge work again that was already judged.")


@writes(Scope.DELIVER, shown_task)
def verify_task(caller: Caller, id: str, body: Verification) -> Commit:
    """Check a task's deliverables, unless that is under way or done.

    Delivering starts the checks by itself. Only the owner can have judged work judged again.
    """

    def commit() -> str:
        task = Task.find(id)
        judged = task.status in (*Task.JUDGED_BY_OWNER, Task.Status.COMPLETED)
        if task.next_move == Task.Next.CHECKER or (judged and not body.again):
            return task.id
        if task.status != Task.Status.WAITING_TOOL:
            caller.require(Scope.OWNER)
        return CONTROLS["verify"](id, actor=caller.actor, version=body.version).id

    return commit


@writes(Scope.OWNER, shown_task)
def dispatch_rework(caller: Caller, id: str, body: Noted) -> Commit:
    """Run the correction. With no note, the findings say what to change."""
    decide = prepare_decision(
        id, "rework", actor=caller.actor, note=body.note, version=body.version
    )
    return lambda: decide().task_id


@writes(Scope.OWNER, shown_decision, 201)
def decide_task(caller: Caller, id: str, body: NewDecision) -> Commit:
    """Accept, rework, reject or reopen a task. Nobody can accept over a failed required check."""
    decide = prepare_decision(
        id, body.decision, actor=caller.actor, note=body.note, version=body.version
    )
    return lambda: decide().id


@reads
def list_decisions(id: str, query: Filters) -> Page[DecisionDocument]:
    """List the decisions on a task, automatic ones included."""
    return page_of(Task.find(id).decisions.all(), query, one_by_one(describe_decision))


@writes(Scope.OWNER, shown_task)
def amend_criterion(caller: Caller, id: str, key: str, body: Amendment) -> Commit:
    """Amend a criterion that was itself wrong, and have the deliverable judged again."""
    changes = body.model_dump(include={"text", "method", "required", "expect"}, exclude_none=True)
    return lambda: (
        rejudging.amend_criterion(
            id, key, changes, actor=caller.actor, note=body.note, version=body.version
        ).id
    )

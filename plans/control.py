"""The owner's controls: run, pause, resume, cancel and retry. Each keeps all history."""

from collections.abc import Collection

from core import audit, jobs
from core.db import write
from core.jobs import Lease
from core.phrases import Phrase, phrase
from core.problems import Conflict
from core.transitions import move, require_version, update
from gateway.calls import cancel_calls
from plans.graph import strand_children
from plans.models import Plan, Task
from plans.moves import has_open_parents, make_due, move_task, next_attempt
from plans.progress import SUMMARY_JOB, refresh_plan_status
from plans.runs import end_run

Status = Task.Status
UNFINISHED = frozenset(Status.values) - Task.FINISHED
_UNDER_WAY = {Status.RUNNING, Status.WAITING_TOOL, Status.VERIFYING, Status.BOSS_REVIEW}
RETRIABLE = frozenset({Status.FAILED, Status.INTERRUPTED, Status.PRECONDITION_CHANGED})


def task_for(action: Phrase, task_id: str, statuses: Collection[str], version: int | None) -> Task:
    """The task, provided that the action fits the state in which the owner saw it."""
    task = Task.find(task_id)
    require_version(task, version)
    if task.plan.status in Plan.CLOSED:
        raise Conflict(
            "plan_closed",
            phrase("Its plan was cancelled or replaced. Replan, or use the plan that followed."),
        )
    if task.status not in statuses:
        raise Conflict(
            "wrong_state",
            phrase(
                "You cannot %(action)s the task “%(task)s”, because its status is “%(status)s”.",
                action=action,
                task=task.title,
                status=task.status_phrase(),
            ),
        )
    return task


def require_completed_parents(task: Task) -> None:
    if has_open_parents(task):
        raise Conflict(
            "parent_open", phrase("A task that it depends on is not done. Settle that one first.")
        )


@write()
def run_task(task_id: str, *, actor: str, version: int | None = None) -> Task:
    """Give the owner's Run. A task that still waits for its parents starts once they are done."""
    task = task_for(phrase("run"), task_id, Task.NOT_STARTED | _UNDER_WAY, version)
    if task.may_run:
        return task
    audit.record("task.run_allowed", task.id, actor=actor, **task.audit_scope())
    if task.status == Status.QUEUED:
        update(task, may_run=True, next_move=Task.Next.WORKER, reason={})
        refresh_plan_status(task.plan_id)
        make_due(task)
    else:
        update(task, may_run=True)
    return task


@write()
def pause_task(task_id: str, *, actor: str, version: int | None = None) -> Task:
    """A call in flight goes on, since it is paid for. Resuming uses its answer."""
    task = task_for(phrase("pause"), task_id, UNFINISHED - {Status.PAUSED}, version)
    pause(task, phrase("You paused it. Resume it to go on."), actor=actor)
    return task


def pause(task: Task, why: Phrase, *, actor: str = audit.BOSS, lease: Lease | None = None) -> None:
    # What the owner was being told is kept beside the reason, to be told again on resuming.
    reason = {**why, "before": task.reason if task.next_move in Task.NEEDS_OWNER else {}}
    move_task(task, Status.PAUSED, actor=actor, reason=reason, lease=lease, paused_from=task.status)


@write()
def resume_task(task_id: str, *, actor: str, version: int | None = None) -> Task:
    task = task_for(phrase("resume"), task_id, {Status.PAUSED}, version)
    move_task(task, task.paused_from, actor=actor, reason=task.reason.get("before"), paused_from="")
    if task.status == Status.BLOCKED_DEPENDENCY and not has_open_parents(task):
        move_task(task, Status.QUEUED)
    return task


@write()
def retry_task(task_id: str, *, actor: str, version: int | None = None) -> Task:
    """A new call with a new reservation. It also redoes a task whose input changed."""
    task = task_for(phrase("retry"), task_id, RETRIABLE, version)
    require_completed_parents(task)
    redo = task.status == Status.PRECONDITION_CHANGED
    move_task(
        task,
        Status.QUEUED,
        actor=actor,
        may_run=True,
        revision=task.revision + redo,
        correction="" if redo else task.correction,
        **next_attempt(task),
    )
    return task


@write()
def cancel_task(task_id: str, *, actor: str, version: int | None = None) -> Task:
    task = task_for(phrase("cancel"), task_id, UNFINISHED, version)
    _cancel(task, actor)
    strand_children(task)
    return task


@write()
def cancel_plan(plan_id: str, *, actor: str, version: int | None = None) -> Plan:
    plan = Plan.find(plan_id)
    require_version(plan, version)
    if plan.status == Plan.Status.COMPLETED:
        raise Conflict("wrong_state", phrase("The plan is done, so there is nothing to cancel."))
    close_plan(plan, Plan.Status.CANCELLED, actor=actor)
    jobs.schedule(SUMMARY_JOB, plan.id, "default")
    return plan


def close_plan(plan: Plan, status: str, *, actor: str) -> None:
    move(plan, status, actor=actor)
    for task in plan.tasks.filter(status__in=UNFINISHED):
        _cancel(task, actor)


def _cancel(task: Task, actor: str) -> None:
    if task.status not in Task.NOT_STARTED:
        cancel_calls(task.id)
        end_run(task, Status.CANCELLED)
    move_task(task, Status.CANCELLED, actor=actor, paused_from="")

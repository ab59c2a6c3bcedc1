"""Every change of a task's status. It also sets whose move it is, and what is due next."""

from typing import Any

from core import audit, jobs
from core.jobs import Lease
from core.phrases import Phrase, phrase
from core.transitions import move
from gateway.budgets import open_budgets
from plans.models import Task
from plans.progress import refresh_plan_status
from plans.risk import Risk

TASK_JOB = "task"
Status, Next = Task.Status, Task.Next
_NEXT_MOVE: dict[str, str] = {
    Status.BLOCKED_DEPENDENCY: Next.PARENT,
    Status.RUNNING: Next.WORKER,
    Status.WAITING_TOOL: Next.DELIVERER,
    Status.VERIFYING: Next.CHECKER,
    Status.BOSS_REVIEW: Next.CHECKER,
    Status.OWNER_DECISION: Next.OWNER,
    Status.REWORK_CLARIFICATION: Next.OWNER,
    Status.INTERRUPTED: Next.OWNER,
    Status.PAUSED: Next.OWNER,
    Status.FAILED: Next.OWNER_RETRY,
    Status.COMPLETED: Next.NOBODY,
    Status.REJECTED: Next.NOBODY,
    Status.CANCELLED: Next.NOBODY,
}


def move_task(
    task: Task,
    status: str,
    *,
    actor: str = audit.BOSS,
    reason: Phrase | None = None,
    lease: Lease | None = None,
    **changes: Any,
) -> None:
    """Inside write(). A runner passes its lease; anyone else's move takes the lease away."""
    may_run = changes.get("may_run", task.may_run)
    if status == Status.QUEUED and not may_run:
        reason = why_it_waits_to_run(task)
    had_job = task.next_move in (Next.WORKER, Next.CHECKER)
    next_move = next_move_of(task, status, may_run=may_run)
    changed_hands = next_move != task.next_move
    move(task, status, actor=actor, reason=reason, next_move=next_move, **changes)
    if changed_hands:
        refresh_plan_status(task.plan_id)
    if lease is None:
        make_due(task, had_job=had_job)
    elif status == Status.RUNNING:
        lease.check()
    elif queue := queue_of(task):
        lease.again(queue)
    else:
        lease.finish()


def make_due(task: Task, *, had_job: bool = False) -> None:
    if task.status == Status.QUEUED and task.outside and task.may_run:
        move_task(task, Status.WAITING_TOOL)
    elif queue := queue_of(task):
        jobs.schedule(TASK_JOB, task.id, queue)
    elif had_job:
        jobs.revoke(TASK_JOB, task.id)


def next_move_of(task: Task, status: str, *, may_run: bool) -> str:
    if status == Status.QUEUED:
        return Next.WORKER if may_run else Next.OWNER_RUN
    if status == Status.PRECONDITION_CHANGED:
        return Next.PARENT if has_open_parents(task) else Next.OWNER
    return _NEXT_MOVE[status]


def queue_of(task: Task) -> str | None:
    if task.status == Status.VERIFYING:
        return "verify"
    if task.status == Status.BOSS_REVIEW:
        reviewer = task.plan.reviewer_channel
        return reviewer.queue if reviewer else "default"
    return task.queue if task.next_move == Next.WORKER else None


def has_open_parents(task: Task) -> bool:
    return task.has_parents and task.parent_links.exclude(parent__status=Status.COMPLETED).exists()


def why_it_waits_to_run(task: Task) -> Phrase:
    if task.risk == Risk.HIGH:
        return phrase("This task is high-risk, so it starts only when you choose Run.")
    if task.risk == Risk.UNKNOWN:
        return phrase(
            "Its risk is unknown (%(tags)s), so it starts only when you choose Run.",
            tags=task.risk_tags,
        )
    if task.sources:
        return phrase("It reads outside sources, so it starts only when you choose Run.")
    return phrase("Automatic running is switched off, so it starts only when you choose Run.")


def next_attempt(task: Task) -> dict[str, Any]:
    """The change that gives a task new call keys and a fresh budget."""
    if task.budget_tokens:
        open_budgets({task_budget(task, task.attempt + 1): task.budget_tokens})
    return {"attempt": task.attempt + 1}


def task_budget(task: Task, attempt: int) -> str:
    return f"task:{task.id}:{attempt}"


def plan_budget(plan_id: str) -> str:
    return f"plan:{plan_id}"


def budgets_of(task: Task, since_attempt: int | None = None) -> list[str]:
    """The caps on this attempt's calls, or on all calls since an earlier attempt."""
    attempts = range(since_attempt or task.attempt, task.attempt + 1)
    names = [task_budget(task, attempt) for attempt in attempts] if task.budget_tokens else []
    return names + ([plan_budget(task.plan_id)] if task.plan.budget_tokens else [])

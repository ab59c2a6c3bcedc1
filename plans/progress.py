"""A plan's status follows from whose move it is in each of its tasks."""

from collections.abc import Collection

from core import jobs, rows
from core.db import batch
from core.models import Job
from core.transitions import move
from plans.models import Plan, Task
from plans.models.task import RELEASABLE

SUMMARY_JOB = "plan-summary"
_BY_PRIORITY = (
    (Task.Next.WORKER, Plan.Status.EXECUTING),
    (Task.Next.CHECKER, Plan.Status.VERIFYING),
    (Task.Next.OWNER, Plan.Status.OWNER_DECISION),
    (Task.Next.DELIVERER, Plan.Status.EXECUTING),
    (Task.Next.OWNER_RUN, Plan.Status.READY),
)


def refresh_plan_status(plan_id: str) -> None:
    """Inside write(): bring the plan up to date once, after its tasks have all moved."""
    batch(_refresh, plan_id)


def is_moving(plan: Plan) -> bool:
    """Whether anything more will happen to the plan without a person or an outside agent."""
    machine = (Task.Next.WORKER, Task.Next.CHECKER)
    return (
        plan.tasks.filter(next_move__in=machine).exists()
        or _awaits_release(plan)
        or Job.objects.filter(id=f"{SUMMARY_JOB}:{plan.id}").exists()
    )


def _refresh(plan_ids: list[str]) -> None:
    for plan in (rows.get(Plan, plan_id) for plan_id in set(plan_ids)):
        if plan.status in Plan.CLOSED:
            continue
        query = "SELECT DISTINCT next_move FROM plans_task WHERE plan_id = %s"
        next_moves = {next_move for (next_move,) in rows.fetch(query, [plan.id])}
        status = _under_way(next_moves) or _ending(plan)
        if status != plan.status:
            move(plan, status)
            if status in Plan.ENDED:
                jobs.schedule(SUMMARY_JOB, plan.id, "default")


def _awaits_release(plan: Plan) -> bool:
    """A child is still to be released by a job, because doing it at once failed."""
    query = f"SELECT 1 FROM plans_task WHERE plan_id = %s AND {RELEASABLE} LIMIT 1"
    return bool(rows.fetch(query, [plan.id]))


def _under_way(next_moves: Collection[str]) -> str | None:
    return next((status for next_move, status in _BY_PRIORITY if next_move in next_moves), None)


def _ending(plan: Plan) -> str:
    if _awaits_release(plan):
        return Plan.Status.EXECUTING
    statuses = set(plan.tasks.values_list("status", flat=True).distinct())
    if Task.Status.COMPLETED not in statuses:
        return Plan.Status.FAILED
    return Plan.Status.COMPLETED if len(statuses) == 1 else Plan.Status.PARTIAL

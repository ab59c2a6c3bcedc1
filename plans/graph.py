"""What one task's fate does to the tasks that depend on it. All of it runs inside write()."""

import logging

from django.db.models import QuerySet

from core import audit, jobs, rows
from core.db import savepoint
from core.phrases import Phrase, phrase
from core.transitions import update
from gateway.calls import cancel_calls
from plans.models import Task
from plans.models.task import RELEASABLE
from plans.moves import move_task
from plans.progress import refresh_plan_status
from plans.runs import end_run

RELEASE_JOB = "release-children"
Status, Next = Task.Status, Task.Next
logger = logging.getLogger(__name__)


def release_children_safely(parent: Task) -> None:
    """A failure here must not undo the parent's completion, so it is left to a job."""
    if not parent.has_children:
        return
    try:
        with savepoint():
            release_children(parent.id)
    except Exception:
        logger.exception("The children of %s were not released; trying again.", parent.id)
        jobs.schedule(RELEASE_JOB, parent.id, "default")


def release_children(parent_id: str) -> None:
    children = "id IN (SELECT child_id FROM plans_dependency WHERE parent_id = %s)"
    for child in rows.select(Task, f"{children} AND {RELEASABLE}", [parent_id]):
        if child.status == Status.BLOCKED_DEPENDENCY:
            move_task(child, Status.QUEUED)
        else:
            reason = phrase("A task that it builds on was redone. Redo this one too, or keep it.")
            update(child, next_move=Next.OWNER, reason=reason)
            audit.record("task.choice_due", child.id, **child.audit_scope())
            refresh_plan_status(child.plan_id)


def strand_children(parent: Task) -> None:
    """The parent will never complete: its children stay blocked, and say why."""
    reason = phrase(
        "It depends on “%(parent)s”, which was rejected or cancelled. Replan to go on.",
        parent=parent.title,
    )
    for child in _children(parent.id).filter(next_move=Next.PARENT):
        update(child, reason=reason)


def unsettle_descendants(reopened: Task, *, actor: str) -> list[Task]:
    """Hold back everything that was built on a result which no longer counts."""
    affected: dict[str, Task] = {}
    parents = [reopened]
    while parents:
        parent = parents.pop()
        reason = phrase("It waits for “%(parent)s”, which is being redone.", parent=parent.title)
        for child in _children(parent.id).exclude(status__in=(Status.REJECTED, Status.CANCELLED)):
            if child.status == Status.COMPLETED:
                parents.append(child)
            _hold_back(child, reason, actor)
            affected[child.id] = child
    return list(affected.values())


def _hold_back(task: Task, reason: Phrase, actor: str) -> None:
    status = task.paused_from or task.status
    held = Status.BLOCKED_DEPENDENCY if status in Task.NOT_STARTED else Status.PRECONDITION_CHANGED
    if status in (Status.RUNNING, Status.BOSS_REVIEW):
        cancel_calls(task.id)
        end_run(task, held)
    if task.status == Status.PAUSED:
        update(task, paused_from=held)
    elif task.status == held:
        update(task, next_move=Next.PARENT, reason=reason)
    else:
        move_task(task, held, actor=actor, reason=reason)


def _children(parent_id: str) -> QuerySet[Task]:
    return Task.objects.filter(parent_links__parent_id=parent_id)

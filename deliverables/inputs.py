"""What a task builds on: its parents' accepted deliverables, as they were read back."""

from dataclasses import dataclass

from core import blobs, rows
from plans.models import Task

OWNER_REQUEST = "background: the whole project"
_UPSTREAM = """
    SELECT parent.title, made.name, made.reference, (
        SELECT text_sha256 FROM deliverables_evidence
        WHERE deliverable_id = made.id AND kind = 'content' ORDER BY id DESC LIMIT 1)
    FROM plans_dependency link
    JOIN plans_task parent ON parent.id = link.parent_id
    JOIN deliverables_deliverable made ON made.task_id = parent.id AND made."current"
    WHERE link.child_id = %s ORDER BY parent.id, made.id
"""


@dataclass(frozen=True)
class Material:
    """A text for a model to read. `id` is what a citation names; upstream results have none."""

    label: str
    text: str | None
    id: str = ""


def upstream_material(task: Task) -> list[Material]:
    if not task.has_parents:
        return []
    return [
        Material(f"{title} / {name}", blobs.read(text).decode() if text else reference or None)
        for title, name, reference, text in rows.fetch(_UPSTREAM, [task.id])
    ]


def plan_goal(task: Task) -> list[Material]:
    """The owner's own words, which may hold what the planner left out of the task."""
    return [] if task.plan.goal in task.goal else [Material(OWNER_REQUEST, task.plan.goal)]

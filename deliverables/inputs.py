"""What a task builds on: its parents' accepted deliverables, as they were read back."""

from dataclasses import dataclass

from deliverables.evidence import text_of
from deliverables.models import Deliverable, Evidence
from plans.models import Task

OWNER_REQUEST = "background: the whole project"


@dataclass(frozen=True)
class Material:
    """A text for a model to read. `id` is what a citation names; upstream results have none."""

    label: str
    text: str | None
    id: str = ""


def upstream_material(task: Task) -> list[Material]:
    if not task.has_parents:
        return []
    parents = task.parent_links.values("parent_id")
    accepted = Deliverable.objects.filter(task__in=parents, current=True).order_by("id")
    rows = list(accepted.values_list("id", "task__title", "name", "reference"))
    contents = Evidence.objects.filter(
        deliverable_id__in=[row[0] for row in rows], kind=Evidence.Kind.CONTENT
    ).only("deliverable_id", "text_sha256")
    latest = {each.deliverable_id: each for each in contents.order_by("id") if each.text_sha256}
    return [
        Material(f"{title} / {name}", text_of(latest[key]) if key in latest else reference or None)
        for key, title, name, reference in rows
    ]


def plan_goal(task: Task) -> list[Material]:
    """The owner's own words, which may hold what the planner left out of the task."""
    return [] if task.plan.goal == task.goal else [Material(OWNER_REQUEST, task.plan.goal)]

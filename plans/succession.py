"""What a successor takes from the plan before it."""

from collections.abc import Collection

from plans.contract import PlanSpec
from plans.models import Criterion, Plan, Task
from plans.validation import in_order

REPLANNABLE = frozenset({Plan.Status.CANCELLED, Plan.Status.FAILED, Plan.Status.PARTIAL})


def current_spec(plan: Plan) -> PlanSpec:
    """The plan as it was confirmed, with the owner's amendments to its criteria."""
    amendments = Criterion.objects.filter(task__plan=plan, superseded=False, version__gt=1)
    amended = {
        (each.task.key, each.key): {
            "text": each.text,
            "method": each.method,
            "required": each.required,
            "expect": each.expect or None,
        }
        for each in amendments.select_related("task")
    }
    content = plan.contract.content
    tasks = [
        task | {"criteria": [c | amended.get((task["id"], c["id"]), {}) for c in task["criteria"]]}
        for task in content["tasks"]
    ]
    return PlanSpec.model_validate(content | {"tasks": tasks})


def carried_tasks(
    predecessor: Plan, successor: PlanSpec, undone: Collection[str]
) -> dict[str, Task]:
    """Completed tasks that the successor asks for unchanged, on parents that carry over too.

    `undone` holds the ids of tasks whose results no longer stand.
    """
    before = {task.id: task.model_dump() for task in current_spec(predecessor).tasks}
    completed = {
        task.key: task
        for task in predecessor.tasks.filter(status=Task.Status.COMPLETED)
        if task.id not in undone
    }
    carried: dict[str, Task] = {}
    for task in in_order(successor):
        unchanged = task.id in completed and before[task.id] == task.model_dump()
        if unchanged and carried.keys() >= set(task.depends_on):
            carried[task.id] = completed[task.id]
    return carried

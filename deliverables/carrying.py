"""Gives a successor's task its own copy of the accepted result, with all that proved it."""

import copy
from typing import Any, TypeVar

from core import audit
from core.ids import new_id
from core.models import Record
from core.phrases import phrase
from deliverables.acceptance import record_decision
from deliverables.casefile import open_case
from deliverables.models import Decision, Deliverable
from plans.models import Plan, Task

R = TypeVar("R", bound=Record)


def carry_over(earlier: Task, task: Task) -> None:
    """Inside write()."""
    case = open_case(earlier)
    ids: dict[str | None, str | None] = {None: None}

    def clone(record: R, **changes: Any) -> None:
        twin = copy.copy(record)
        twin.id = ids[record.id] = new_id()
        for name, value in changes.items():
            setattr(twin, name, value)
        twin.save(force_insert=True)

    for deliverable in case.deliverables:
        clone(deliverable, task=task, supersedes=None)
    for run in case.verifications.values():
        clone(run, deliverable_id=ids[run.deliverable_id])
    for each in case.evidence:
        links = {name: ids[getattr(each, name)] for name in ("deliverable_id", "verification_id")}
        clone(each, task=task, **links)
    if case.review:
        verdicts = [
            v | {"evidence_id": ids.get(v["evidence_id"], "")} for v in case.review.verdicts
        ]
        clone(case.review, task=task, verdicts=verdicts)
    record_decision(
        task,
        Decision.Kind.ACCEPT,
        actor=audit.BOSS,
        grounds=[phrase("It was accepted in the earlier plan.")],
        evidence={ids[each.id]: each.sha256 for each in case.evidence if each.sha256},
    )


def rolled_back_tasks(plan: Plan) -> set[str]:
    undone = Deliverable.objects.filter(current=True, status=Deliverable.Status.ROLLED_BACK)
    return set(undone.filter(task__plan=plan).values_list("task_id", flat=True))

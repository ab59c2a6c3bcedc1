"""Judging the same work again: its checks, its review, or against an amended criterion."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from core import audit
from core.db import write
from core.phrases import phrase
from core.problems import Conflict, NotFound, Refused
from core.texts import accept_text
from deliverables.acceptance import ROLLED_BACK, why_not_acceptable
from deliverables.casefile import current_deliverables, open_case
from deliverables.decisions import MAX_NOTE
from deliverables.delivery import mark
from deliverables.models import Deliverable
from deliverables.review.reviewing import why_unreviewable
from plans.contract import CriterionSpec
from plans.control import require_completed_parents, task_for
from plans.freezing import criterion_fields
from plans.models import Criterion, Task
from plans.moves import move_task, next_attempt
from plans.plan_files import field_errors
from plans.validation import method_errors

Status = Task.Status
CHECKABLE = Task.JUDGED_BY_OWNER | {Status.PRECONDITION_CHANGED, Status.WAITING_TOOL}
_AMENDABLE = ("text", "method", "required", "expect")


@write()
def check_again(task_id: str, *, actor: str, version: int | None = None) -> Task:
    """Also keeps a result whose input changed, and submits a delivery that was held open."""
    task = task_for(phrase("check"), task_id, CHECKABLE, version)
    require_completed_parents(task)
    _check(task, actor)
    return task


@write()
def review_again(task_id: str, *, actor: str, version: int | None = None) -> Task:
    """A new review of the same deliverable and evidence."""
    task = task_for(phrase("review"), task_id, Task.JUDGED_BY_OWNER, version)
    case = open_case(task)
    if why := why_not_acceptable(case) or why_unreviewable(case):
        raise Conflict("not_reviewable", why)
    move_task(task, Status.BOSS_REVIEW, actor=actor, **next_attempt(task))
    mark(task, Deliverable.Status.VERIFYING)
    return task


@write()
def amend_criterion(
    task_id: str,
    key: str,
    changes: Mapping[str, Any],
    *,
    actor: str,
    note: str = "",
    version: int | None = None,
) -> Task:
    """For when the check itself was wrong. `changes` may hold text, method, required, expect."""
    task = task_for(phrase("amend"), task_id, Task.JUDGED_BY_OWNER, version)
    old = _amendable(task, key)
    fields = criterion_fields(_amended(old, changes))
    Criterion.objects.filter(id=old.id).update(superseded=True)
    new = Criterion.objects.create(
        task=task,
        key=old.key,
        position=old.position,
        deliverable=old.deliverable,
        version=old.version + 1,
        amendment_note=accept_text(note, phrase("note"), limit=MAX_NOTE, required=False),
        **fields,
    )
    audit.record(
        "criterion.amended", new.id, actor=actor, task=task.id, was=old.id, **task.audit_scope()
    )
    _check(task, actor)
    return task


def _check(task: Task, actor: str) -> None:
    delivered = current_deliverables(task)
    if any(each.status == Deliverable.Status.ROLLED_BACK for each in delivered):
        raise Conflict("rolled_back", ROLLED_BACK)
    sent_back = task.status == Status.WAITING_TOOL and all(
        each.attempt < task.attempt for each in delivered
    )
    if sent_back or len(delivered) < len(task.expected):
        raise Conflict(
            "nothing_to_check",
            phrase("Some of its deliverables do not exist yet. Deliver them, or redo the task."),
        )
    move_task(task, Status.VERIFYING, actor=actor, **next_attempt(task))
    mark(task, Deliverable.Status.VERIFYING)


def _amendable(task: Task, key: str) -> Criterion:
    own = {each.key: each for each in task.current_criteria() if not each.built_in}
    if key.startswith("task:"):
        raise Refused("not_amendable", phrase("The product's own checks cannot be amended."))
    if key not in own:
        raise NotFound("not_found", phrase("Choose a criterion from: %(all)s.", all=list(own)))
    return own[key]


def _amended(old: Criterion, changes: Mapping[str, Any]) -> CriterionSpec:
    if not changes or not changes.keys() <= set(_AMENDABLE):
        reason = phrase("An amendment changes some of: %(all)s.", all=list(_AMENDABLE))
        raise Refused("bad_criterion", reason)
    current = {name: getattr(old, name) for name in _AMENDABLE}
    if changes.get("method") in ("review", "owner"):
        current["expect"] = None
    try:
        spec = CriterionSpec.model_validate({"id": old.key, **current, **changes})
        errors = list(method_errors(spec))
    except ValidationError as error:
        errors = field_errors(error)
    if errors:
        raise Refused("bad_criterion", phrase("That cannot be used: %(errors)s", errors=errors))
    return spec

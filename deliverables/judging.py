"""Puts a task's case to the acceptance policy, and carries the ruling out."""

from collections.abc import Iterator

from core import audit, blobs, switches
from core.jobs import Lease
from core.phrases import Phrase, phrase
from deliverables.acceptance import ROLLED_BACK, finalise, read_evidence_again
from deliverables.casefile import CaseFile
from deliverables.delivery import mark
from deliverables.models import Deliverable, Review
from deliverables.policy import Action, Case, Ruling, rule
from deliverables.review.reviewing import why_unreviewable
from deliverables.rework import correct, suggested_correction
from gateway.budgets import is_overrun
from plans.models import Task
from plans.moves import budgets_of, move_task

Location = Deliverable.Location
_FILES = (Location.INLINE, Location.BLOB)
# Where a deliverable must be for a verifier to prove it: a text about a deployment is not one.
_PROVABLE_AT: dict[str, tuple[str, ...]] = {
    "knowledge.answer": _FILES,
    "document": (*_FILES, Location.URL),
    "file": _FILES,
    "media": _FILES,
    "data.output": _FILES,
    "model.output": _FILES,
    "code.change": (Location.GIT,),
    "web.deployment": (Location.URL,),
    "api.deployment": (Location.URL,),
}


def judge(case: CaseFile) -> Ruling:
    """Outside write(): an acceptance stands only if its evidence still reads back."""
    task = case.task
    no_review = _overrun(case) or (None if case.review else why_unreviewable(case))
    review_due = case.review is None and no_review is None
    holds = [] if review_due else [*filter(None, [no_review]), *_holds(case)]
    held = any(each.hold for each in case.deliverables)
    trusted = bool(case.review and case.review.trusted)
    ruling = rule(
        Case(case.standings(), review_due, trusted, task.reworks, task.risk, tuple(holds), held)
    )
    if ruling.action == Action.ACCEPT:
        try:
            read_evidence_again(case)
        except blobs.BlobDamaged as damaged:
            return Ruling(Action.OWNER, [damaged.reason])
    return ruling


def carry_out(case: CaseFile, ruling: Ruling, lease: Lease) -> None:
    """Inside write()."""
    task = case.task
    if ruling.action == Action.REVIEW:
        move_task(task, Task.Status.BOSS_REVIEW, lease=lease)
    elif ruling.action == Action.ACCEPT:
        finalise(case, actor=audit.BOSS, grounds=ruling.grounds, lease=lease)
    else:
        rework = ruling.action == Action.REWORK
        status = Task.Status.REWORK_CLARIFICATION if rework else Task.Status.OWNER_DECISION
        move_task(task, status, reason=phrase("%(grounds)s", grounds=ruling.grounds), lease=lease)
        mark(task, Deliverable.Status.READY)
        if rework and task.plan.self_correct and not task.outside:
            correct(task, suggested_correction(case), task.channel, actor=audit.BOSS)


def _overrun(case: CaseFile) -> Phrase | None:
    if is_overrun(budgets_of(case.task, case.first_attempt)):
        return phrase("Real usage passed a budget cap, so nothing is accepted automatically.")
    return None


def _holds(case: CaseFile) -> Iterator[Phrase]:
    if case.review and case.review.status == Review.Status.VOID:
        yield phrase("The review is void. %(why)s", why=case.review.reason)
    if case.review and case.review.status == Review.Status.FAILED:
        yield phrase("The review did not finish. %(why)s", why=case.review.reason)
    for each in case.deliverables:
        run = case.verifications.get(each.id)
        if each.status == Deliverable.Status.ROLLED_BACK:
            yield ROLLED_BACK
        if each.hold:
            yield each.hold
        if each.location not in _PROVABLE_AT.get(each.type, ()):
            yield phrase(
                "No verifier can prove %(name)s as the type %(type)s.",
                name=each.name,
                type=each.type,
            )
        if run and run.facts.get("redaction_placeholder"):
            yield phrase("%(name)s still holds a placeholder for a secret.", name=each.name)
    if not (case.task.plan.auto_accept and switches.AUTO_ACCEPT.get()):
        yield phrase("Automatic acceptance is switched off.")

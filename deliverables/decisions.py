"""What the owner can decide about finished work."""

from collections.abc import Callable
from functools import partial

from core import jobs
from core.db import write
from core.phrases import phrase
from core.problems import Conflict, Refused
from core.texts import accept_text
from deliverables.acceptance import (
    finalise,
    read_evidence_again,
    record_decision,
    unsettled,
    why_not_acceptable,
)
from deliverables.casefile import open_case
from deliverables.delivery import mark
from deliverables.evidence import gather
from deliverables.models import Decision, Deliverable, Evidence
from deliverables.rework import correct, suggested_correction
from gateway.choices import chosen_ids, worker_channel
from plans.control import task_for
from plans.graph import strand_children, unsettle_descendants
from plans.models import Task
from plans.moves import move_task
from plans.setup import trial_channel

IMPACT_JOB = "impact-note"
DECISIONS = ("accept", "rework", "reject", "reopen")
MAX_NOTE = 20_000
Kind = Decision.Kind


def decide(
    task_id: str, decision: str, *, actor: str, note: str = "", version: int | None = None
) -> Decision:
    return prepare_decision(task_id, decision, actor=actor, note=note, version=version)()


def prepare_decision(
    task_id: str, decision: str, *, actor: str, note: str = "", version: int | None = None
) -> Callable[[], Decision]:
    """Does the slow reading now, and returns the write, for a caller with its own transaction."""
    note = accept_text(note, phrase("note"), limit=MAX_NOTE, required=False)
    if decision == Kind.ACCEPT:
        return _prepare_acceptance(task_id, actor, note, version)
    if decision not in _WRITES:
        raise Refused("bad_decision", phrase("Choose one of: %(all)s.", all=list(DECISIONS)))
    return partial(_WRITES[decision], task_id, actor, note, version)


@write()
def record_rollback(
    deliverable_id: str, *, actor: str, note: str = "", reference: str = ""
) -> Deliverable:
    """The owner undid an accepted deliverable elsewhere. The product rolls nothing back."""
    deliverable = Deliverable.find(deliverable_id)
    if deliverable.status != Deliverable.Status.ACCEPTED:
        raise Conflict("wrong_state", phrase("Only an accepted deliverable can be rolled back."))
    note = accept_text(note, phrase("note"), limit=MAX_NOTE, required=False)
    reference = accept_text(reference, phrase("reference"), limit=2000, required=False)
    deliverable.status = Deliverable.Status.ROLLED_BACK
    deliverable.rollback_reference = reference or deliverable.rollback_reference
    deliverable.save(update_fields=["status", "rollback_reference"])
    impact = {"deliverable": deliverable.id, "reference": deliverable.rollback_reference}
    record_decision(deliverable.task, Kind.ROLLBACK, actor=actor, note=note, impact=impact)
    return deliverable


def _prepare_acceptance(
    task_id: str, actor: str, note: str, version: int | None
) -> Callable[[], Decision]:
    task = task_for(phrase("accept"), task_id, Task.JUDGED_BY_OWNER, version)
    case = open_case(task)
    if why := why_not_acceptable(case):
        raise Conflict("not_acceptable", why)
    open_lines = unsettled(case)
    if open_lines and not note:
        raise Refused(
            "note_needed",
            phrase(
                "Nothing has proven: %(names)s. To accept it anyway, add a note that says why.",
                names=[phrase("“%(name)s”", name=line.name) for line in open_lines],
            ),
        )
    if note:
        evidence = gather(Evidence.Kind.NOTE, actor, text=note, task=task, supplied_by=actor)
        evidence.attempt, evidence.data_class = task.attempt, task.data_class
        evidence.details = {"settles": [line.key for line in open_lines]}
        case.evidence.append(evidence)
    read_evidence_again(case)
    grounds = [phrase("You accepted it.")]
    return write()(partial(finalise, case, actor=actor, grounds=grounds, note=note))


@write()
def _rework(task_id: str, actor: str, note: str, version: int | None) -> Decision:
    task = task_for(phrase("correct"), task_id, Task.JUDGED_BY_OWNER, version)
    note = note or suggested_correction(open_case(task))
    if not note:
        raise Refused("note_needed", phrase("No finding says what to change. Say so in a note."))
    # A trial never moves to a paid channel, unless the owner chose one for work.
    stays = trial_channel(task.channel) and "worker" not in chosen_ids()
    channel = task.channel if stays or task.channel is None else worker_channel()
    return correct(task, note, channel, actor=actor)


@write()
def _reject(task_id: str, actor: str, note: str, version: int | None) -> Decision:
    task = task_for(phrase("reject"), task_id, Task.JUDGED_BY_OWNER, version)
    move_task(task, Task.Status.REJECTED, actor=actor, reason=phrase("You rejected it."))
    mark(task, Deliverable.Status.REJECTED)
    strand_children(task)
    return record_decision(task, Kind.REJECT, actor=actor, note=note)


@write()
def _reopen(task_id: str, actor: str, note: str, version: int | None) -> Decision:
    task = task_for(phrase("reopen"), task_id, {Task.Status.COMPLETED}, version)
    move_task(
        task,
        Task.Status.REWORK_CLARIFICATION,
        actor=actor,
        reason=phrase("You reopened it. Say what to change."),
        revision=task.revision + 1,
        correction=note,
    )
    mark(task, Deliverable.Status.READY)
    affected = [
        {"id": each.id, "key": each.key, "title": each.title, "status": each.status}
        for each in unsettle_descendants(task, actor=actor)
    ]
    decision = record_decision(
        task, Kind.REOPEN, actor=actor, note=note, impact={"tasks": affected}
    )
    boss = task.plan.boss_channel
    jobs.schedule(IMPACT_JOB, decision.id, boss.queue if boss else "default")
    return decision


_WRITES: dict[str, Callable[[str, str, str, int | None], Decision]] = {
    Kind.REWORK: _rework,
    Kind.REJECT: _reject,
    Kind.REOPEN: _reopen,
}

"""A correction is a new version of the same task, so its children and its count follow it."""

from collections.abc import Iterator

from django.utils import translation

from core.phrases import render
from core.prompts import LOCALES
from deliverables.acceptance import record_decision
from deliverables.casefile import CaseFile, Line
from deliverables.delivery import next_revision
from deliverables.models import Decision
from gateway.models import Channel
from plans.models import Task
from plans.moves import move_task, next_attempt

_FINDINGS_A_CHECK = 20


def suggested_correction(case: CaseFile) -> str:
    """What the checks and the review found, worded as the note for a correction."""
    with translation.override(LOCALES[case.task.plan.language]):
        notes = [f"- {note}" for line in case.lines() for note in _notes(line)]
    latest = case.task.decisions.order_by("id").last()
    if latest and latest.kind == Decision.Kind.REOPEN and latest.note:
        notes.insert(0, latest.note)
    return "\n".join(dict.fromkeys(notes))


def correct(task: Task, note: str, channel: Channel | None, *, actor: str) -> Decision:
    """Inside write(): queue the next version, frozen on `channel`, with a fresh budget."""
    decision = record_decision(task, Decision.Kind.REWORK, actor=actor, note=note)
    on_own_queue = task.channel is None or task.queue != task.channel.queue
    move_task(
        task,
        Task.Status.QUEUED,
        actor=actor,
        may_run=True,
        correction=note,
        revision=next_revision(task),
        reworks=task.reworks + 1,
        channel_id=channel.id if channel else None,
        queue=task.queue if on_own_queue or channel is None else channel.queue,
        **next_attempt(task),
    )
    return decision


def _notes(line: Line) -> Iterator[str]:
    if line.check and line.check["status"] == "failed":
        errors = [each for each in line.check["findings"] if each["severity"] == "error"]
        for each in errors[:_FINDINGS_A_CHECK]:
            yield f"{line.deliverable}: {line.title} → {render(each)}"
    if line.verdict and line.verdict["verdict"] == "rework":
        advice = line.verdict["rework_instructions"] or line.verdict["reason"]
        yield f"{line.deliverable}: {line.title} → {advice}".removesuffix(" → ")

"""A draft's life: asked for, settled by the planner, then confirmed or superseded."""

from typing import NamedTuple

from core import audit, jobs
from core.db import write
from core.models import DataClass
from core.phrases import Phrase, phrase
from core.problems import Conflict
from core.transitions import move, require_version
from gateway.calls import cancel_calls
from gateway.models import Channel
from plans.contract import PlanSpec
from plans.models import Draft

DRAFT_JOB = "draft"
Status = Draft.Status
OPEN = (Status.VALIDATING, Status.DRAFT, Status.CLARIFICATION, Status.FAILED)


class Wishes(NamedTuple):
    """How the owner wants a plan made. What is left out follows the preferences."""

    channel: Channel | None = None
    profile: str | None = None
    effort: str | None = None
    data_class: str = DataClass.INTERNAL


@write()
def open_draft(draft: Draft, *, actor: str) -> Draft:
    draft.save(force_insert=True)
    audit.record(f"draft.{draft.status}", draft.id, actor=actor, **draft.audit_scope())
    if draft.channel and draft.status == Status.VALIDATING:
        jobs.schedule(DRAFT_JOB, draft.id, draft.channel.queue)
    return draft


def settle_draft(draft: Draft, answer: PlanSpec, *, calls: int, data_class: str) -> None:
    """Inside write(). A replacement that works supersedes the draft that it was asked for."""
    if answer.intent == "refuse":
        status, reason = Status.FAILED, phrase("The boss declined: %(why)s", why=answer.summary)
    elif answer.intent == "plan" and answer.tasks:
        status, reason = Status.DRAFT, None
    else:
        asked = phrase("Answer the boss, and it will draft again.")
        replied = phrase("The boss replied with no plan. Say what it should produce.")
        status, reason = Status.CLARIFICATION, asked if answer.questions else replied
        answer = answer.model_copy(update={"tasks": []})
    move(draft, status, reason=reason, content=answer.as_json(), calls=calls, data_class=data_class)
    if draft.replaces and draft.replaces.status in OPEN and status != Status.FAILED:
        _supersede(draft.replaces, audit.BOSS)


def fail_draft(draft: Draft, reason: Phrase, *, calls: int) -> None:
    move(draft, Status.FAILED, reason=reason, calls=calls)


def confirmable(draft_id: str, version: int | None) -> Draft:
    draft = Draft.find(draft_id)
    require_version(draft, version)
    if draft.status != Status.DRAFT:
        raise Conflict(
            "wrong_state",
            phrase(
                "Only a finished draft can be confirmed, and this one is “%(status)s”. %(why)s",
                status=draft.status_phrase(),
                why=draft.reason or "",
            ),
        )
    return draft


def mark_confirmed(draft: Draft, *, actor: str) -> None:
    """Inside write(). The topic's other drafts stay visible, and can no longer be confirmed."""
    move(draft, Status.CONFIRMED, actor=actor)
    for other in Draft.objects.filter(topic_id=draft.topic_id, status__in=OPEN):
        _supersede(other, actor)


def _supersede(draft: Draft, actor: str) -> None:
    if draft.status == Status.VALIDATING:
        jobs.revoke(DRAFT_JOB, draft.id)
        cancel_calls(draft.id)
    move(draft, Status.SUPERSEDED, actor=actor, reason=draft.reason)

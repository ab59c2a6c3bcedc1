"""A task's one review of a round."""

from collections.abc import Callable
from dataclasses import replace

from core import audit, blobs, rows
from core.phrases import Phrase, phrase
from core.problems import Problem
from deliverables.casefile import CaseFile
from deliverables.evidence import text_of
from deliverables.inputs import Material, plan_goal, upstream_material
from deliverables.models import Deliverable, Evidence, Review
from deliverables.review.brief import Brief, Exhibit, Question
from gateway.failures import CallFailed
from gateway.models import Channel
from gateway.requests import Answer, Image, Request
from plans.calls import call_fields, only_delays, output_tokens

Kind = Evidence.Kind
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def why_unreviewable(case: CaseFile) -> Phrase | None:
    """A review that could not quote each deliverable would be void, so none is paid for."""
    channel = case.task.plan.reviewer_channel
    if channel is None:
        return phrase("The plan has no channel to review with.")
    readable = {
        each.deliverable_id
        for each in case.evidence
        if each.kind == Kind.CONTENT and _can_be_shown(each, channel)
    }
    if unread := [each.name for each in case.deliverables if each.id not in readable]:
        return phrase("The reviewer cannot read %(names)s.", names=unread)
    return None


def review(case: CaseFile, channel: Channel, ask: Callable[[Request], Answer]) -> Review:
    """Slow work, outside write(). A call that fails is an unsaved review that says why."""
    task = case.task
    made = Review(task=task, attempt=task.attempt, channel=channel, trusted=channel.reviews_trusted)
    try:
        brief = _brief(case, channel)
        fields = call_fields(task, "review")
        request = brief.request(channel, max_output=output_tokens(task), **fields)
        answer = ask(request)
    except Problem as problem:
        if only_delays(problem, task):
            raise
        made.status, made.reason = Review.Status.FAILED, problem.reason
        made.call_id = problem.call_id if isinstance(problem, CallFailed) else ""
        return made
    opinion = brief.read(answer.text)
    made.call_id, made.model, made.verdicts = answer.call_id, answer.model[:200], opinion.verdicts
    made.status = Review.Status.VOID if opinion.void else Review.Status.VALID
    made.reason = opinion.void or {}
    made.self_reviewed = any(
        each.origin == Deliverable.Origin.PRODUCT
        and (task.channel_id == channel.id or each.author == made.model)
        for each in case.deliverables
    )
    return made


def save_review(made: Review) -> None:
    """Inside write()."""
    rows.insert(made)
    audit.record(
        "review.ran",
        made.id,
        task=made.task_id,
        status=made.status,
        verdicts={each["criterion_id"]: each["verdict"] for each in made.verdicts},
        **made.task.audit_scope(),
    )


def _brief(case: CaseFile, channel: Channel) -> Brief:
    task = case.task
    names = {each.id: each.name for each in case.deliverables}
    questions = [
        Question(each.key, each.text, each.deliverable, each.required, each.built_in)
        for each in case.criteria
        if each.is_reviewed
    ]
    exhibits = [
        _exhibit(each, names[each.deliverable_id])
        for each in sorted(case.evidence, key=lambda each: each.kind != Kind.CONTENT)
        if each.deliverable_id and each.kind != Kind.NOTE and _can_be_shown(each, channel)
    ]
    inputs = [*plan_goal(task), *upstream_material(task), *_what_the_writer_read(case)]
    unchanged = bool(task.correction) and all(
        each.sha256 and each.supersedes and each.supersedes.sha256 == each.sha256
        for each in case.deliverables
    )
    language = task.plan.language
    return Brief(task.goal, language, questions, exhibits, inputs, task.correction, unchanged)


def _what_the_writer_read(case: CaseFile) -> list[Material]:
    """The snapshots, except those for which the writer was given working material instead."""
    inputs = [each for each in case.evidence if each.deliverable_id is None and each.text_sha256]
    shown = {each.source: each for each in inputs if each.kind == Kind.SNAPSHOT}
    shown |= {each.source: each for each in inputs if each.kind == Kind.WORKING}
    return [
        Material(each.details.get("label", each.source), text_of(each), each.source)
        for each in shown.values()
    ]


def _can_be_shown(evidence: Evidence, channel: Channel) -> bool:
    allowed = evidence.data_class != "private" or channel.cleared_for_private
    visible = bool(evidence.text_sha256) or (channel.images and evidence.mime in _IMAGE_TYPES)
    return evidence.accessible and allowed and visible


def _exhibit(evidence: Evidence, deliverable: str) -> Exhibit:
    exhibit = Exhibit(
        evidence.id,
        deliverable,
        f"{evidence.kind}: {evidence.source}" if evidence.kind != Kind.CONTENT else deliverable,
        is_content=evidence.kind == Kind.CONTENT,
        claimed=evidence.claimed,
        sha256=evidence.sha256,
    )
    if evidence.text_sha256:
        return replace(exhibit, text=text_of(evidence))
    return replace(exhibit, image=Image(blobs.read(evidence.sha256), evidence.mime))

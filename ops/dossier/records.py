"""The dossier's JSON. Each field is listed, so that a new column never leaves by accident."""

from collections.abc import Iterator
from typing import Any

from django.db.models import OuterRef, Subquery

from core.models import Event
from core.phrases import render
from deliverables.casefile import CaseFile
from deliverables.models import Decision, Deliverable, VerificationRun
from gateway.redaction import redact
from plans.models import Plan

Json = dict[str, Any]


def dossier_of(plan: Plan, cases: list[CaseFile]) -> Json:
    return {
        "format": "ai-boss-dossier/1",
        "plan": _fields(plan, "id goal status created_at") | {"sha256": plan.contract.sha256},
        "tasks": [_task(case) for case in cases],
        "audit": list(_audit_rows(plan)),
    }


def file_name(deliverable: Deliverable, case: CaseFile) -> str:
    return f"deliverables/{case.task.key}/{deliverable.name}"


def _task(case: CaseFile) -> Json:
    """Work that was not accepted is named, and not handed out."""
    task = case.task
    named = _fields(task, "id key title goal capability status risk revision")
    if task.status != task.Status.COMPLETED:
        return named
    criterion = "key deliverable text method required expect version amendment_note"
    evidence = "id kind source criterion mime sha256 text_sha256 claimed supplied_by created_at"
    review = "model status trusted self_reviewed verdicts created_at"
    return named | {
        "criteria": [_fields(each, criterion) for each in case.criteria],
        "deliverables": [_deliverable(each, case) for each in case.deliverables],
        "evidence": [_fields(each, evidence) for each in case.evidence],
        "review": case.review and _fields(case.review, review),
        "decisions": [_decision(each) for each in task.decisions.order_by("id")],
    }


def _deliverable(each: Deliverable, case: CaseFile) -> Json:
    run = case.verifications.get(each.id)
    return _fields(each, "id name type version status origin author location mime size sha256") | {
        "file": file_name(each, case) if each.sha256 else None,
        "reference": redact(each.reference),
        "limits": [render(limit) for limit in each.limits],
        "verification": run and _verification(run),
    }


def _verification(run: VerificationRun) -> Json:
    return _fields(run, "verifier verifier_version input_sha256 status facts checks created_at")


def _decision(decision: Decision) -> Json:
    grounds = [render(each) for each in decision.grounds]
    named = "id kind actor automatic revision note evidence created_at"
    return _fields(decision, named) | {"grounds": grounds}


def _audit_rows(plan: Plan) -> Iterator[Json]:
    before = Event.objects.filter(id=OuterRef("id") - 1).values("hash")
    rows = Event.objects.filter(topic=plan.topic_id, plan=plan.id).annotate(
        previous=Subquery(before)
    )
    for row in rows.order_by("id").iterator():
        logged = _fields(row, "id at kind actor subject topic plan data hash")
        yield logged | {"previous": row.previous or ""}


def _fields(record: object, names: str) -> Json:
    return {name: getattr(record, name) for name in names.split()}

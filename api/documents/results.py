"""Deliverables, and what was found and decided about them."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from api.documents.base import Document, Place, RecordDocument, Sentence
from core.phrases import render
from deliverables.models import Decision, Deliverable, Evidence, VerificationRun


class FindingDocument(Document):
    code: str
    severity: str
    message: str


class CheckDocument(Document):
    status: str
    findings: list[FindingDocument]


class DeliverableDocument(RecordDocument):
    task_id: str
    name: str
    type: str
    summary: str
    version: int
    current: bool
    supersedes_id: str | None
    origin: str
    author: Place
    data_class: str
    location: str
    reference: Place
    mime: str
    size: int | None
    sha256: str
    limits: list[Sentence]
    rollback_reference: str


class VerificationDocument(RecordDocument):
    deliverable_id: str
    reader: str
    verifier: str
    verifier_version: str
    input_sha256: str
    milliseconds: int
    facts: dict[str, Any]
    checks: dict[str, CheckDocument]
    findings: list[FindingDocument]


class EvidenceDocument(RecordDocument):
    deliverable_id: str | None
    kind: str
    source: Place
    criterion: str
    mime: str
    sha256: str
    data_class: str
    claimed: bool
    supplied_by: Place


class ReviewDocument(RecordDocument):
    reason: Sentence
    channel_id: str
    model: Place
    trusted: bool
    self_reviewed: bool


class DecisionDocument(Document):
    id: str
    status: str
    created_at: datetime
    task_id: str
    decision: str
    actor: str
    automatic: bool
    revision: int
    note: str
    grounds: list[Sentence]
    evidence: dict[str, str]


def describe_check(check: Mapping[str, Any]) -> CheckDocument:
    findings = [
        FindingDocument(code=each["code"], severity=each["severity"], message=render(each))
        for each in check["findings"]
    ]
    return CheckDocument(status=check["status"], findings=findings)


def describe_deliverable(deliverable: Deliverable) -> DeliverableDocument:
    return DeliverableDocument.of(deliverable)


def describe_verification(run: VerificationRun) -> VerificationDocument:
    checks = {key: describe_check(check) for key, check in run.checks.items()}
    findings = [each for check in checks.values() for each in check.findings]
    return VerificationDocument.of(run, checks=checks, findings=findings)


def describe_evidence(evidence: Evidence) -> EvidenceDocument:
    status = "accessible" if evidence.accessible else "inaccessible"
    return EvidenceDocument.of(evidence, status=status)


def describe_decision(decision: Decision) -> DecisionDocument:
    return DecisionDocument.of(decision, status="recorded", decision=decision.kind)

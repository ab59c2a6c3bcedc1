"""Reads each deliverable back and runs its checks. Checks cost no tokens."""

import os
import socket
import time
from collections.abc import Callable, Mapping

from core import audit, blobs, rows, switches
from deliverables.casefile import INTEGRITY, CaseFile
from deliverables.models import Deliverable, VerificationRun
from deliverables.readers import (
    Reader,
    Reading,
    commit,
    reference,
    site,
    stored,
    unread,
    with_checks,
)
from gateway.redaction import has_placeholder
from verifiers.expectation import Expectation
from verifiers.report import Check, finding

# Any other location is a reference that we cannot read.
READERS: dict[str, Reader] = {
    Deliverable.Location.INLINE: stored.read,
    Deliverable.Location.BLOB: stored.read,
    Deliverable.Location.URL: site.read,
    Deliverable.Location.GIT: commit.read,
}


# A capability's own checks of a deliverable's text, by name.
OwnChecks = Callable[[Deliverable, str, CaseFile], Mapping[str, Check]]


def verify(case: CaseFile, own_checks: OwnChecks | None = None) -> None:
    """Slow work, outside write(). It adds unsaved runs and evidence to the case."""
    switched_on = switches.VERIFIERS.get()
    for deliverable in case.deliverables:
        expectations = {
            criterion.key: expectation
            for criterion in case.criteria_of(deliverable)
            if (expectation := criterion.expectation)
        }
        started = time.perf_counter()
        reading = _read(deliverable, expectations, case, switched_on=switched_on)
        if own_checks and (text := reading.report.text) is not None:
            reading = with_checks(reading, own_checks(deliverable, text, case))
        run = _run(deliverable, reading, expectations, time.perf_counter() - started)
        case.verifications[deliverable.id] = run
        for evidence in reading.evidence:
            evidence.task, evidence.attempt = case.task, case.task.attempt
            evidence.deliverable, evidence.verification = deliverable, run
            evidence.data_class = evidence.data_class or deliverable.data_class
            case.evidence.append(evidence)


def save_verification(case: CaseFile) -> None:
    """Inside write()."""
    rows.insert(*case.verifications.values())
    rows.insert(*case.new_evidence())
    for deliverable in case.deliverables:
        run = case.verifications[deliverable.id]
        if (mime := (run.facts.get("mime") or "")[:120]) != deliverable.mime:
            rows.update(Deliverable, {"mime": mime}, "id = %s", [deliverable.id])
        audit.record(
            "check.ran",
            run.id,
            task=case.task.id,
            name=deliverable.name,
            status=run.status,
            sha256=run.input_sha256,
            **case.task.audit_scope(),
        )


def _read(
    deliverable: Deliverable,
    expectations: Mapping[str, Expectation],
    case: CaseFile,
    *,
    switched_on: bool,
) -> Reading:
    if not switched_on:
        return unread(finding("The verifiers are switched off.", "switched-off", "inconclusive"))
    try:
        return READERS.get(deliverable.location, reference.read)(deliverable, expectations, case)
    except blobs.BlobDamaged as damaged:
        return unread(finding(damaged.reason["template"], damaged.code))


def _run(
    deliverable: Deliverable,
    reading: Reading,
    expectations: Mapping[str, Expectation],
    seconds: float,
) -> VerificationRun:
    report = reading.report
    checks = {INTEGRITY: report.integrity} | {
        key if key in expectations else f"task:{key}": check for key, check in report.checks.items()
    }
    left_in = bool(report.text and has_placeholder(report.text))
    return VerificationRun(
        deliverable=deliverable,
        reader=f"{type(blobs.store()).__name__}@{socket.gethostname()}:{os.getpid()}"[:160],
        verifier=report.verifier,
        verifier_version=report.version,
        input_sha256=report.facts.get("sha256") or "",
        milliseconds=round(seconds * 1000),
        status=report.status,
        facts=report.facts | ({"redaction_placeholder": True} if left_in else {}),
        checks={key: _check_json(check) for key, check in checks.items()},
    )


def _check_json(check: Check) -> dict[str, object]:
    return {"status": check.status, "findings": [each.as_json() for each in check.findings]}

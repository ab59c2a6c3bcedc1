"""Reads a file back from the blob store."""

from collections.abc import Mapping
from dataclasses import replace

from core import blobs
from deliverables.casefile import CaseFile
from deliverables.evidence import gather, text_of
from deliverables.models import Deliverable, Evidence
from deliverables.readers import Reading
from verifiers.citations import Snapshot
from verifiers.engine import verify_file
from verifiers.expectation import Expectation
from verifiers.report import Report


def read(
    deliverable: Deliverable, expectations: Mapping[str, Expectation], case: CaseFile
) -> Reading:
    with blobs.fetch(deliverable.sha256) as path:
        report = verify_file(
            path,
            expectations,
            name=deliverable.name,
            sha256=deliverable.sha256,
            size=deliverable.size,
            want_text=True,
            snapshots=_snapshots(case),
            encoding="utf-8" if deliverable.location == Deliverable.Location.INLINE else None,
        )
    if report.facts["sha256"] != deliverable.sha256:
        return Reading(report)
    if report.text is None:
        # What has no text cites nothing.
        report = replace(
            report, checks={k: c for k, c in report.checks.items() if k in expectations}
        )
    content = gather(
        Evidence.Kind.CONTENT,
        deliverable.name,
        text=report.text,
        sha256=deliverable.sha256,
        mime=report.facts["mime"],
        claimed=_is_a_claim(deliverable, report, case),
        supplied_by=deliverable.author,
    )
    return Reading(report, [content])


def _is_a_claim(deliverable: Deliverable, report: Report, case: CaseFile) -> bool:
    """A log says what its author wants it to say, until someone else gives the same bytes."""
    is_log = report.facts.get("test_log") or deliverable.name.lower().endswith((".log", ".tap"))
    attested = any(
        each.kind == Evidence.Kind.LOG and not each.claimed and each.sha256 == deliverable.sha256
        for each in case.evidence
    )
    return bool(is_log) and not attested


def _snapshots(case: CaseFile) -> dict[str, Snapshot] | None:
    snapshots = {
        each.source: Snapshot(text_of(each) if each.text_sha256 else None, each.created_at)
        for each in case.evidence
        if each.kind == Evidence.Kind.SNAPSHOT
    }
    return snapshots or None

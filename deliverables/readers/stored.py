"""Reads a file back from the blob store."""

from collections.abc import Mapping

from core import blobs
from deliverables.casefile import CaseFile
from deliverables.evidence import gather, text_of
from deliverables.models import Deliverable, Evidence
from deliverables.readers import Reading
from verifiers.citations import Snapshot
from verifiers.engine import verify_file
from verifiers.expectation import Expectation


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
    content = gather(
        Evidence.Kind.CONTENT,
        deliverable.name,
        text=report.text,
        sha256=deliverable.sha256,
        mime=report.facts["mime"],
        # A test log says what its author wants it to say.
        claimed=bool(report.facts.get("test_log")),
        supplied_by=deliverable.author,
    )
    return Reading(report, [content])


def _snapshots(case: CaseFile) -> dict[str, Snapshot] | None:
    snapshots = {
        each.source: Snapshot(text_of(each) if each.text_sha256 else None, each.created_at)
        for each in case.evidence
        if each.kind == Evidence.Kind.SNAPSHOT
    }
    return snapshots or None

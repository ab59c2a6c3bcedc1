"""Reads a commit's real diff from a repository that the owner listed."""

from collections.abc import Mapping
from pathlib import Path

from conversations.models import Source
from conversations.sources import load_sources
from core import blobs
from deliverables.casefile import CaseFile
from deliverables.evidence import gather
from deliverables.models import Deliverable, Evidence
from deliverables.readers import Reading, unread, with_checks
from verifiers.engine import verify_file
from verifiers.expectation import Expectation
from verifiers.git import verify_commit
from verifiers.report import Check, finding

_ABOUT_TESTS = {"min_tests", "max_skipped"}


def read(
    deliverable: Deliverable, expectations: Mapping[str, Expectation], case: CaseFile
) -> Reading:
    named, _, commits = deliverable.reference.rpartition("@")
    repositories = {
        name: source
        for key, source in load_sources(case.task.sources).items()
        if source.kind == Source.Kind.REPOSITORY
        for name in (key, source.label, source.location)
    }
    if not repositories:
        return unread(
            finding(
                "The task lists no repository, so the commit was not read.",
                "no-repository",
                "inconclusive",
            )
        )
    only = {source.id: source for source in repositories.values()}
    source = repositories.get(named) or (
        only.popitem()[1] if len(only) == 1 and not named else None
    )
    if source is None:
        known = ", ".join(key for key in case.task.sources if key in repositories)
        return unread(
            finding("Write it as SOURCE@COMMIT, with one of: %(known)s.", "unlisted", known=known)
        )
    base, _, commit = commits.rpartition("..")
    on_tests = {key: e for key, e in expectations.items() if e.asked().keys() <= _ABOUT_TESTS}
    on_diff = {key: each for key, each in expectations.items() if key not in on_tests}
    report = verify_commit(Path(source.location), commit, on_diff, base=base or None)
    diff = report.text and gather(
        Evidence.Kind.CONTENT, deliverable.name, text=report.text, mime="text/x-diff"
    )
    reading = Reading(report, [diff] if diff else [])
    return with_checks(reading, _test_checks(deliverable, on_tests, case))


def _test_checks(
    deliverable: Deliverable, expectations: Mapping[str, Expectation], case: CaseFile
) -> dict[str, Check]:
    """From an attested JUnit log if there is one. The author's own can fail, and never pass."""
    logs = [
        each
        for each in case.evidence
        if each.deliverable_id == deliverable.id and each.kind == Evidence.Kind.LOG
    ]
    for log in sorted(logs, key=lambda each: (not each.claimed, each.id), reverse=True):
        with blobs.read_back(log.sha256) as path:
            report = verify_file(path, expectations, name="log.xml")
        if not report.facts.get("test_log"):
            continue
        doubt = finding("Only its author vouches for this test log.", "claimed", "inconclusive")
        checks = {"tests": report.integrity} if report.integrity.status == "failed" else {}
        return checks | {
            key: Check.of([*check.findings, doubt]) if log.claimed else check
            for key, check in report.checks.items()
        }
    missing = finding("No JUnit log is attached.", "no-test-log", "inconclusive")
    return dict.fromkeys(expectations, Check.of([missing]))

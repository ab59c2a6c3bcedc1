"""A reader fetches a deliverable from one kind of location, and has the verifiers judge it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from deliverables.casefile import CaseFile
from deliverables.models import Deliverable, Evidence
from verifiers.expectation import Expectation
from verifiers.report import Check, Finding, Report


@dataclass(frozen=True)
class Reading:
    report: Report
    evidence: Sequence[Evidence] = ()


Reader = Callable[[Deliverable, Mapping[str, Expectation], CaseFile], Reading]


def unread(why: Finding) -> Reading:
    """Nothing could be judged. The finding's severity says whether that is a failure."""
    return Reading(Report.of("integrity", "1", {}, Check.of([why]), {}))


def with_checks(reading: Reading, checks: Mapping[str, Check]) -> Reading:
    report = reading.report
    parts = report.verifier, report.version, report.facts, report.integrity
    return Reading(Report.of(*parts, {**report.checks, **checks}, report.text), reading.evidence)

"""Macros, scripts and embedded programs: always reported, and an error when forbidden."""

from collections.abc import Iterable

from verifiers.reading import Reading
from verifiers.report import Finding, Severity, finding


def note_active_content(reading: Reading, kinds: Iterable[str]) -> None:
    found = sorted(set(kinds))

    def report(severity: Severity) -> list[Finding]:
        active = finding(
            "The document has active content: %(kinds)s.",
            code="active-content",
            severity=severity,
            kinds=", ".join(found),
        )
        return [active] if found else []

    reading.facts["active_content"] = found
    reading.findings += report("warning")
    reading.checks["no_active_content"] = lambda _: report("error")

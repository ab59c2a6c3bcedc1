"""What a verification says: findings, grouped into checks, gathered in a report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

Status = Literal["passed", "failed", "unsupported"]
# An error fails a check. "inconclusive" keeps it from passing. The other two only inform.
Severity = Literal["error", "inconclusive", "warning", "info"]


@dataclass(frozen=True)
class Finding:
    """One observation. The template is kept apart from its values so that it can be translated."""

    code: str
    severity: Severity
    template: str
    params: dict[str, Any] = field(default_factory=dict)

    @property
    def message(self) -> str:
        return self.template % {
            name: value["template"] if isinstance(value, dict) and "template" in value else value
            for name, value in self.params.items()
        }

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "message": self.message}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["code"], data["severity"], data["template"], data["params"])


def finding(template: str, /, code: str, severity: Severity = "error", **params: Any) -> Finding:
    """Build a finding. Write the template as a literal: xgettext extracts this first argument."""
    return Finding(code, severity, template, params)


def term(words: str, /) -> dict[str, Any]:
    """A value for a finding that is itself translated, such as the name of a limit."""
    return {"template": words, "params": {}}


class Refused(ValueError):
    """Reading cannot go on. The finding says why."""

    def __init__(self, reason: Finding) -> None:
        super().__init__(reason.message)
        self.finding = reason


def status_of(findings: Iterable[Finding]) -> Status:
    severities = {item.severity for item in findings}
    if "error" in severities:
        return "failed"
    return "unsupported" if "inconclusive" in severities else "passed"


def excerpt(text: object, length: int = 80) -> str:
    """A value made short enough to quote in a finding."""
    line = " ".join(str(text)[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


@dataclass(frozen=True)
class Check:
    status: Status
    findings: list[Finding]

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> Self:
        found = list(findings)
        return cls(status_of(found), found)


@dataclass(frozen=True)
class Report:
    status: Status
    facts: dict[str, Any]
    findings: list[Finding]
    verifier: str
    version: str
    integrity: Check
    checks: dict[str, Check]
    text: str | None = None

    @classmethod
    def of(
        cls,
        verifier: str,
        version: str,
        facts: dict[str, Any],
        integrity: Check,
        checks: dict[str, Check],
        text: str | None = None,
    ) -> Self:
        """A report whose status and findings follow from its checks."""
        findings = [item for check in (integrity, *checks.values()) for item in check.findings]
        return cls(status_of(findings), facts, findings, verifier, version, integrity, checks, text)

    @classmethod
    def refused(
        cls,
        verifier: str,
        version: str,
        facts: dict[str, Any],
        reason: Finding,
        criteria: Iterable[str],
    ) -> Self:
        """The report on something that does not open, and so has met no criterion."""
        integrity = Check.of([reason])
        unjudged = {criterion: Check(integrity.status, []) for criterion in criteria}
        return cls.of(verifier, version, facts, integrity, unjudged)

    def as_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "facts": self.facts,
            "findings": [item.as_json() for item in self.findings],
            "verifier": self.verifier,
            "version": self.version,
        }

"""Verify one file: read it back, find its real type, parse it once, judge each expectation."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verifiers import limits
from verifiers.capped import call_capped
from verifiers.citations import Snapshot, check_ages, check_citations, find_citations
from verifiers.filetypes import UNKNOWN, claimed_type, identify
from verifiers.inspection import inspect
from verifiers.judging import cannot_judge, judge
from verifiers.reading import Reading
from verifiers.registry import STORED, Verifier, verifier_for
from verifiers.report import Check, Finding, Refused, Report, finding

if TYPE_CHECKING:  # Pydantic would double the start-up time of a check with no expectation.
    from verifiers.expectation import Expectation

CITATIONS = "citations"
_SOURCE_KEYS = ("min_citations", "max_source_age_days")


def verify_file(
    path: Path,
    expectations: Mapping[str, Expectation],
    *,
    name: str,
    sha256: str | None = None,
    size: int | None = None,
    want_text: bool = False,
    snapshots: Mapping[str, Snapshot] | None = None,
    encoding: str | None = None,
) -> Report:
    """Judge the file at `path`, whose `name` claims its type. Raises OSError if it is not there.

    `checks` has an entry for each expectation, and one for "citations" when `snapshots` is given.
    """
    asked = {key: expectation.asked() for key, expectation in expectations.items()}
    facts: dict[str, Any] = {"mime": UNKNOWN, "size": path.stat().st_size, "sha256": None}
    verifier = STORED
    try:
        _read_back(path, name, facts, sha256, size)
        verifier = verifier_for(facts["mime"])
        result = _inspect(
            verifier,
            path=str(path.absolute()),
            name=name,
            facts=facts,
            asked=_without_source_keys(asked),
            encoding=encoding,
            want_text=want_text or snapshots is not None,
        )
    except Refused as refused:
        return Report.refused(verifier.id, verifier.version, facts, refused.finding, asked)
    facts, text = result["facts"], result["text"]
    found = {key: [*map(Finding.from_json, result["checks"].get(key, []))] for key in asked}
    for key, findings in _judge_sources(text, facts, asked, snapshots):
        found[key] = [*found.get(key, []), *findings]
    integrity = Check.of(map(Finding.from_json, result["findings"]))
    checks = {key: Check.of(findings) for key, findings in found.items()}
    return Report.of(
        verifier.id, verifier.version, facts, integrity, checks, text if want_text else None
    )


def warming_up(name: str) -> AbstractContextManager[None]:
    """Within this, the parser for a file of this name loads while the caller is still busy."""
    verifier = verifier_for(claimed_type(name) or UNKNOWN)
    if verifier.memory_mb is None:
        return nullcontext()
    from sandbox.child import started_early  # Plain text never needs subprocess.

    return started_early(verifier.module, verifier.memory_mb)


def _read_back(
    path: Path, name: str, facts: dict[str, Any], sha256: str | None, size: int | None
) -> None:
    """Fill in the hash and the real type, and refuse a file that is not the one described."""
    limits.FILE_BYTES.enforce(facts["size"])
    with path.open("rb") as file:
        head = file.read(4096)
        digest = hashlib.sha256(head)
        while block := file.read(min(facts["size"] + 1, 1 << 20)):
            digest.update(block)
    facts["sha256"] = digest.hexdigest()
    facts["mime"], untrue = identify(name, head)
    if size not in (None, facts["size"]) or (sha256 and sha256.lower() != facts["sha256"]):
        raise Refused(
            finding(
                "The stored file is not the one that was delivered: it now has %(size)s bytes and "
                "SHA-256 %(sha256)s. Deliver it again.",
                code="altered",
                size=facts["size"],
                sha256=facts["sha256"],
            )
        )
    if not head:
        raise Refused(finding("The file is empty.", code="empty"))
    if untrue:
        raise Refused(untrue)


def _inspect(verifier: Verifier, **job: Any) -> dict[str, Any]:
    if verifier.memory_mb is None:
        return inspect(**job)
    if reason := verifier.unavailable_reason:
        raise Refused(
            finding(
                "The %(verifier)s verifier is unavailable (%(reason)s).",
                code="unavailable",
                severity="inconclusive",
                verifier=verifier.id,
                reason=reason,
            )
        )
    result: dict[str, Any] = call_capped(
        "verifiers.inspection:inspect",
        seconds=limits.PARSER_SECONDS,
        memory_mb=verifier.memory_mb,
        **job,
    )
    return result


def _without_source_keys(asked: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {
        criterion: rest
        for criterion, wanted in asked.items()
        if (rest := {key: wanted[key] for key in wanted if key not in _SOURCE_KEYS}) or not wanted
    }


def _judge_sources(
    text: str | None,
    facts: dict[str, Any],
    asked: dict[str, dict[str, Any]],
    snapshots: Mapping[str, Snapshot] | None,
) -> Iterator[tuple[str, list[Finding]]]:
    cited = Reading(facts={"mime": "a file without sources"})
    if snapshots is not None and text is None:
        yield CITATIONS, [cannot_judge(CITATIONS, facts["mime"])]
    elif snapshots is not None and text is not None:
        citations = find_citations(text, snapshots)
        facts[CITATIONS] = cited.facts[CITATIONS] = sum(1 for each in citations if each.quote)
        cited.checks["max_source_age_days"] = lambda days: check_ages(snapshots, days)
        yield CITATIONS, check_citations(citations, snapshots)
    for criterion, wanted in asked.items():
        if about_sources := {key: wanted[key] for key in _SOURCE_KEYS if key in wanted}:
            yield criterion, judge(cited, about_sources)

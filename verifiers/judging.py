"""Judge a parsed file against one expectation. A key that nothing can judge never passes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from verifiers.reading import Reading
from verifiers.report import Finding, Refused, finding, term
from verifiers.textchecks import TEXT_CHECKS, TEXT_MEASURES

# Keys that say how to read the file, and the fact that shows that the reader took notice.
READING_KEYS = ("encoding", "delimiter", "sheet", "header_row", "footer_rows")
# Keys that must equal the fact of the same name.
_EXACT_KEYS = ("mime", "sha256", "width", "height", "package", "version_name", "version_code")
# What a min_ or max_ key counts.
_UNITS = {
    "words": term("words"),
    "characters": term("characters"),
    "items": term("items"),
    "citations": term("citations"),
    "rows": term("rows"),
    "columns": term("columns"),
    "pages": term("pages"),
    "width": term("pixels of width"),
    "height": term("pixels of height"),
    "tests": term("tests"),
    "skipped": term("skipped tests"),
    "bytes": term("bytes"),
}


def judge(reading: Reading, wanted: Mapping[str, Any]) -> list[Finding]:
    """`wanted` is `Expectation.asked()`: plain data, so that the child needs no Pydantic."""
    if not wanted:
        return [
            finding(
                "The expectation asks nothing, so only the format is checked.",
                code="nothing-asked",
                severity="inconclusive",
            )
        ]
    findings: list[Finding] = []
    for key, value in wanted.items():
        try:
            findings += _judge_key(reading, key, value)
        except Refused as refused:
            findings.append(refused.finding)
    return findings


def _judge_key(reading: Reading, key: str, value: Any) -> Iterable[Finding]:
    if key in reading.checks:
        return reading.checks[key](value)
    if key in TEXT_CHECKS and reading.text:
        return TEXT_CHECKS[key](reading.text(), value)
    if key in READING_KEYS and key in reading.facts:
        return []
    if key in _EXACT_KEYS and key in reading.facts:
        return _equal(key, reading.facts[key], value)
    if key.startswith(("min_", "max_")) and (found := _measure(reading, key[4:])) is not None:
        return _within(key, found, value)
    return [cannot_judge(key, reading.facts.get("mime", "this"))]


def cannot_judge(key: str, kind: str) -> Finding:
    return finding(
        "“%(key)s” cannot be checked on %(kind)s.",
        code="not-applicable",
        severity="inconclusive",
        key=key,
        kind=kind,
    )


def _measure(reading: Reading, name: str) -> int | None:
    if name in reading.measures:
        return reading.measures[name]()
    if isinstance(fact := reading.facts.get(name), int):
        return fact
    if name in TEXT_MEASURES and reading.text:
        return TEXT_MEASURES[name](reading.text())
    return None


def _within(key: str, found: int, bound: int) -> Iterator[Finding]:
    measure = _UNITS.get(key[4:]) or key[4:].replace("_", " ")
    values: dict[str, Any] = {"measure": measure, "found": found, "bound": bound}
    if key.startswith("min_") and found < bound:
        yield finding(
            "Too few %(measure)s: %(found)s, and at least %(bound)s are required.", key, **values
        )
    if key.startswith("max_") and found > bound:
        yield finding(
            "Too many %(measure)s: %(found)s, and at most %(bound)s are allowed.", key, **values
        )


def _equal(key: str, found: object, wanted: object) -> Iterator[Finding]:
    if found != wanted:
        yield finding(
            "The %(fact)s is %(found)s, but must be %(wanted)s.",
            code=key,
            fact=key.replace("_", " "),
            found=found,
            wanted=wanted,
        )

"""Parse one file and judge it. This is what runs in the child, so it speaks only JSON values."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from verifiers.judging import READING_KEYS, judge
from verifiers.reading import Reading, Submitted
from verifiers.registry import verifier_for
from verifiers.report import Finding, Refused

Asked = Mapping[str, Any]


def inspect(
    path: str,
    name: str,
    facts: dict[str, Any],
    asked: Mapping[str, Asked],
    encoding: str | None,
    want_text: bool,
) -> dict[str, Any]:
    """Raises Refused when the file does not open."""
    module = import_module(verifier_for(facts["mime"]).module)

    @cache
    def read(file: Submitted) -> Reading:
        reading: Reading = module.read(file)
        reading.facts = facts | reading.facts
        reading.measures.setdefault("bytes", lambda: facts["size"])
        return reading

    # A file has one encoding and one delimiter, whichever criterion names them. Sheets differ.
    shared: dict[str, Any] = {"encoding": encoding}
    for wanted in asked.values():
        shared |= {key: wanted[key] for key in ("encoding", "delimiter") if key in wanted}

    def submitted(wanted: Asked) -> Submitted:
        options = shared | {key: wanted[key] for key in READING_KEYS if key in wanted}
        return Submitted(Path(path), name, facts["mime"], **options)

    def judged(wanted: Asked) -> list[Finding]:
        try:
            reading = read(submitted(wanted))
        except Refused as refused:
            return [refused.finding]
        problems = [] if reading is first else reading.findings
        return [*problems, *judge(reading, wanted)]

    first = read(submitted(next(iter(asked.values()), {})))
    return {
        "checks": {key: _as_json(judged(wanted)) for key, wanted in asked.items()},
        "text": first.text() if want_text and first.text else None,
        "facts": first.facts,
        "findings": _as_json(first.findings),
    }


def _as_json(findings: list[Finding]) -> list[dict[str, Any]]:
    return [item.as_json() for item in findings]

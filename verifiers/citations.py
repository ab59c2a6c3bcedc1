"""Citations, written `“exact words from the source” [source-id]`, checked against snapshots."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from verifiers.quotes import is_phrase, squeeze
from verifiers.report import Finding, excerpt, finding

# A bracket followed by "(" is a Markdown link, not a source id.
_MARK = re.compile(r"[\[【]\^?([^\[\]【】\n]{1,200})[\]】](?!\()")
_OPENING = {"”": "“", '"': '"', "」": "「", "』": "『", "»": "«"}
_BETWEEN = " \t\r\n\u00a0*_.,;:。，；：(（"
_LONGEST_QUOTE = 4_000
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


@dataclass(frozen=True)
class Snapshot:
    """A source as we read it. `text` is None when the source refused us or could not be read."""

    text: str | None
    fetched_at: datetime


@dataclass(frozen=True)
class Citation:
    source: str
    quote: str | None
    line: int


def find_citations(text: str, sources: Mapping[str, object]) -> list[Citation]:
    """Every bracket that follows a quote, and every bracket that names a source without one."""
    citations, line, start = [], 1, 0
    shapes = {_shape(source) for source in sources} - {"0"}
    quote: str | None = None
    for mark in _MARK.finditer(text):
        before = text[start : mark.start()]
        line += before.count("\n")
        start = mark.end()
        ids = [part.strip() for part in re.split("[,;，；、]", mark[1])]
        # An invented id, such as s9 beside s1 and s2, is a citation too.
        known = any(source in sources or _shape(source) in shapes for source in ids)
        if before.strip(" "):  # Otherwise `“quote” [a][b]`: the same quote, a second source.
            quote = _closing_quote(before)
            if not known and "\n" in before[len(before.rstrip(_BETWEEN)) :]:
                quote = None
        if known or (quote is not None and mark[1].strip() and " " not in ids[0]):
            citations += [Citation(source, quote, line) for source in ids]
    return citations


def _shape(source: str) -> str:
    return re.sub(r"\d+", "0", source)


def _closing_quote(before: str) -> str | None:
    before = before.rstrip(_BETWEEN)[-_LONGEST_QUOTE:]
    closing = before[-1:]
    if closing not in _OPENING:
        return None
    depth = 0
    for index in range(len(before) - 2, -1, -1):
        if before[index] == _OPENING[closing]:
            if depth == 0:
                return before[index + 1 : -1]
            depth -= 1
        elif before[index] == closing:
            depth += 1
    return None


def check_citations(citations: list[Citation], snapshots: Mapping[str, Snapshot]) -> list[Finding]:
    @cache
    def squeezed(source: str) -> str:
        return _comparable(snapshots[source].text or "")

    findings = []
    for citation in citations:
        snapshot = snapshots.get(citation.source)
        problem = _problem(citation, snapshot, squeezed(citation.source) if snapshot else "")
        findings += [problem] if problem else []
    return findings


def _comparable(text: str) -> str:
    return squeeze(text).translate(_STRAIGHT)


def _problem(citation: Citation, snapshot: Snapshot | None, source_text: str) -> Finding | None:
    line, source, quote = citation.line, excerpt(citation.source), citation.quote
    if snapshot is None:
        return finding(
            "Line %(line)s cites [%(source)s], which is not one of the sources.",
            code="citation-unknown-source",
            line=line,
            source=source,
        )
    if quote is None:
        return finding(
            "Line %(line)s names [%(source)s] without a quote, so that claim is not checked.",
            code="citation-unquoted",
            severity="inconclusive" if snapshot.text is not None else "info",
            line=line,
            source=source,
        )
    if snapshot.text is None:
        return finding(
            "Line %(line)s cites [%(source)s], which could not be read, so it is not checked.",
            code="citation-unread",
            severity="inconclusive",
            line=line,
            source=source,
        )
    # Writers move their own sentence's full stop or comma inside the quotation marks.
    wanted = _comparable(quote).strip(".,;。，；…")
    if not wanted or wanted not in source_text:
        return finding(
            "Line %(line)s: “%(quote)s” does not occur in [%(source)s]. Quote it word for word.",
            code="citation-not-found",
            line=line,
            source=source,
            quote=excerpt(quote, 200),
        )
    if not is_phrase(quote, snapshot.text):
        return finding(
            "Line %(line)s: “%(quote)s” is too short to prove a claim. Quote a whole phrase.",
            code="citation-short",
            severity="inconclusive",
            line=line,
            quote=excerpt(quote),
        )
    return None


def check_ages(snapshots: Mapping[str, Snapshot], most_days: float) -> Iterator[Finding]:
    for source, snapshot in snapshots.items():
        days = (datetime.now(UTC) - snapshot.fetched_at).total_seconds() / 86_400
        if snapshot.text is not None and days > most_days:
            yield finding(
                "The snapshot of [%(source)s] is %(days)s days old, and at most %(most)s are "
                "allowed. Read the source again.",
                code="snapshot-stale",
                source=source,
                days=round(days, 1),
                most=most_days,
            )

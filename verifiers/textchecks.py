"""Checks that apply to anything with text: Markdown, PDF, docx, a table, a diff."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from verifiers import limits
from verifiers.capped import call_capped
from verifiers.outline import prose_lines
from verifiers.report import Finding, excerpt, finding
from verifiers.words import count_words, fold

_PLACEHOLDER = (
    r"\b(?:TODO|TBD|FIXME)\b|(?i:lorem ipsum)|\{\{[^{}\n]{1,60}\}\}"
    r"|(?i:[\[<](?:insert|your|placeholder|add|enter)\b[^\]>\n]{0,60}[\]>](?!\())"
    r"|[\[【（(](?:待补充|待填写|待定|待完善|请填写|请插入|此处)[^\]】）)\n]{0,40}[\]】）)]"
)
# Shorter sentences, such as "See the table below.", are repeated in good writing too.
_PASSAGE_WORDS = 12
# A line break inside Chinese text, as PDFs have, is not a space.
_FALSE_SPACE = r"(?<=[^\x00-\u2fff]) | (?=[^\x00-\u2fff])"


def _comparable(text: str) -> str:
    folded = fold(text)
    return folded if folded.isascii() else re.sub(_FALSE_SPACE, "", folded).replace("’", "'")


def contains(text: str, phrases: list[str]) -> Iterator[Finding]:
    whole = _comparable(text)
    for phrase in phrases:
        if _comparable(phrase) not in whole:
            yield finding("The text must contain “%(text)s”.", code="text-missing", text=phrase)


def not_contains(text: str, phrases: list[str]) -> Iterator[Finding]:
    whole = _comparable(text)
    for phrase in phrases:
        if (start := whole.find(_comparable(phrase))) >= 0:
            yield finding(
                "The text must not contain “%(text)s”, but has “%(context)s”.",
                code="text-forbidden",
                text=phrase,
                context=excerpt(whole[max(0, start - 30) : start + len(phrase) + 30], 200),
            )


def first_matches(text: str, patterns: list[str]) -> list[str | None]:
    """Runs in the child, since a pattern can take for ever."""
    found = (re.search(pattern, text, re.MULTILINE) for pattern in patterns)
    return [excerpt(match[0]) if match else None for match in found]


def full_matches(texts: list[str], pattern: str) -> list[str]:
    """Runs in the child too."""
    return list(filter(re.compile(pattern).fullmatch, texts))


def _search(text: str, patterns: list[str]) -> Iterable[tuple[str, str | None]]:
    found = call_capped(
        f"{__name__}:first_matches",
        seconds=limits.PATTERN_SECONDS,
        memory_mb=1024,
        text=text,
        patterns=patterns,
    )
    return zip(patterns, found, strict=True)


def matches(text: str, patterns: list[str]) -> Iterator[Finding]:
    for pattern, match in _search(text, patterns):
        if match is None:
            yield finding(
                "Nothing matches the pattern %(pattern)s", code="pattern-missing", pattern=pattern
            )


def not_matches(text: str, patterns: list[str]) -> Iterator[Finding]:
    for pattern, match in _search(text, patterns):
        if match is not None:
            yield finding(
                "“%(text)s” matches the forbidden pattern %(pattern)s",
                code="pattern-forbidden",
                text=match,
                pattern=pattern,
            )


def no_placeholders(text: str, _: bool) -> Iterable[Finding]:
    left = (
        finding(
            "Line %(line)s still has the placeholder “%(text)s”.",
            code="placeholder",
            line=number,
            text=match[0],
        )
        for number, line in enumerate(prose_lines(text), 1)
        if (match := re.search(_PLACEHOLDER, re.sub("`[^`]*`", "", line)))
    )
    return islice(left, limits.LISTED)


def no_repeats(text: str, _: bool) -> Iterable[Finding]:
    return islice(_repeats(text), limits.LISTED)


def _repeats(text: str) -> Iterator[Finding]:
    first_seen: dict[str, int] = {}
    for number, line in enumerate(prose_lines(text), 1):
        sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", line.strip())
        # A long line of short sentences is a passage too.
        long = [each for each in sentences if count_words(each) >= _PASSAGE_WORDS]
        for passage in long or ([line] if count_words(line) >= _PASSAGE_WORDS else []):
            key = fold(passage).lstrip("-*+>0123456789.) ")
            if key in first_seen:
                yield finding(
                    "Line %(line)s repeats line %(first)s: “%(text)s”",
                    code="repeated",
                    line=number,
                    first=first_seen[key],
                    text=excerpt(passage),
                )
                break
            first_seen[key] = number


TEXT_CHECKS: dict[str, Callable[[str, Any], Iterable[Finding]]] = {
    check.__name__: check
    for check in (contains, not_contains, matches, not_matches, no_placeholders, no_repeats)
}
TEXT_MEASURES: dict[str, Callable[[str], int]] = {"words": count_words, "characters": len}

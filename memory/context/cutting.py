"""Shortening a text to a number of tokens, by whole lines and sentences."""

import math
import re
from collections.abc import Iterator

from gateway.redaction import hide_secrets, load_keys
from gateway.tokens import estimate_tokens
from memory.retrieval.query import Query

GAP = "\n[…]\n"
_GAP_TOKENS = estimate_tokens(GAP)
_PASSAGE_TOKENS = 150
# Up to a sentence's or a line's end, and failing that a word's, or anywhere in an unbroken run.
_SENTENCE = re.compile(r".{0,400}?(?:[\n。！？]|[.!?] |\Z)|.{0,400} |.{400}")


def cut_to(text: str, tokens: int, query: str) -> str:
    """The passages that bear most on the query, then the earliest, in their own order."""
    # Before cutting: half of a credential would no longer be recognised as one.
    load_keys()
    passages = list(_passages(hide_secrets(text), min(_PASSAGE_TOKENS, tokens // 3)))
    relevance = _relevance(passages, Query(query).terms)
    kept, free = [], tokens - _GAP_TOKENS
    for number in sorted(range(len(passages)), key=lambda number: -relevance[number]):
        if (size := estimate_tokens(passages[number]) + _GAP_TOKENS) <= free:
            kept.append(number)
            free -= size
    parts, following = [], 0
    for number in sorted(kept):
        parts += [GAP * (number != following), passages[number]]
        following = number + 1
    return "".join([*parts, GAP * (following != len(passages))]).strip()


def _passages(text: str, tokens: int) -> Iterator[str]:
    passage, size = "", 0
    for sentence in _SENTENCE.findall(text):
        more = estimate_tokens(sentence)
        if passage and size + more > tokens:
            yield passage
            passage, size = "", 0
        passage, size = passage + sentence, size + more
    yield passage


def _relevance(passages: list[str], terms: list[str]) -> list[float]:
    lowered = [passage.casefold() for passage in passages]
    # The opening says what the text is, and holds a table's header.
    relevance = [math.log(2 + len(passages)) / 2] + [0.0] * (len(passages) - 1)
    for term in terms:
        # A stem starts the words that it stands for, except where "y" became "i".
        start = term.removesuffix("i")
        holders = [number for number, passage in enumerate(lowered) if start in passage]
        for number in holders:
            relevance[number] += math.log(1 + len(passages) / len(holders))
    return relevance

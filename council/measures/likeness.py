"""How near two answers are to being the same text."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from verifiers.words import count_words, fold

# Honest seats can give the same short answer, so a shorter one proves nothing.
MIN_WORDS = 10
# Edit distance is quadratic, and a copy shows long before this.
_COMPARED = 4000
_MARKS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Likeness:
    """Both run from 0, the same text, to 1. Divergence also sees through reordered sentences."""

    edit_distance: float
    divergence: float


def likeness(first: str, second: str, *, given: str = "") -> Likeness | None:
    """None if either is too short to tell. `given` is a text that both were shown and may quote."""
    texts = [_plain(text) for text in (first, second)]
    if quoted := _plain(given):
        texts = [text.replace(quoted, " ") for text in texts]
    if min(map(_length, texts)) < MIN_WORDS:
        return None
    one, other = (text.replace(" ", "")[:_COMPARED] for text in texts)
    return Likeness(Levenshtein.normalized_distance(one, other), _jensen_shannon(one, other))


def _plain(text: str) -> str:
    return _MARKS.sub(" ", fold(text[: 4 * _COMPARED])).strip()


def _length(text: str) -> float:
    """In words, taking two Chinese characters for one."""
    return (count_words(text) + len(text.split())) / 2


def _jensen_shannon(one: str, other: str) -> float:
    """Over runs of five bytes, which is about one word's worth of either language."""
    first, second = _shares(one.encode()), _shares(other.encode())
    return sum(
        share * math.log2(2 * share / (share + theirs.get(run, 0))) / 2
        for ours, theirs in ((first, second), (second, first))
        for run, share in ours.items()
    )


def _shares(data: bytes) -> dict[bytes, float]:
    counts = Counter(data[at : at + 5] for at in range(len(data) - 4))
    total = counts.total()
    return {run: count / total for run, count in counts.items()}

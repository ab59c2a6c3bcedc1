"""How near two answers are to being the same text."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from council.measures.subject import subject_terms
from verifiers.words import count_words, fold

# Honest seats can give the same short answer, so a shorter one proves nothing.
MIN_WORDS = 10
# Before any conclusion is shown, they have no common wording to settle on.
MIN_BLIND_WORDS = 6
# In one sentence, a word or two can be the whole difference of opinion.
SENTENCE_WORDS = 20
# Edit distance is quadratic, and a copy shows long before this.
_COMPARED = 4000
_MARKS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Likeness:
    """Both run from 0, the same text, to 1. Divergence also sees through reordered sentences."""

    edit_distance: float
    divergence: float
    # One of the texts is no longer than a sentence.
    brief: bool


def likeness(first: str, second: str, *, given: str = "") -> Likeness | None:
    """None if either is too short to tell. `given` is a text that both were shown and may quote."""
    texts = [_plain(text) for text in (first, second)]
    if quoted := _plain(given):
        texts = [text.replace(quoted, " ") for text in texts]
    words = min(map(_length, texts))
    # Such as "I agree with the current conclusion", which any honest seat might write.
    bare_vote = words < SENTENCE_WORDS and min(len(subject_terms(text)) for text in texts) < 3
    if words < (MIN_WORDS if given else MIN_BLIND_WORDS) or bare_vote:
        return None
    one, other = (text.replace(" ", "")[:_COMPARED] for text in texts)
    edit_distance = Levenshtein.normalized_distance(one, other)
    return Likeness(edit_distance, _jensen_shannon(one, other), words < SENTENCE_WORDS)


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

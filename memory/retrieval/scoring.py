"""Two lists of candidates from one reading of the index: by full text, and by vector.

Both weigh by rarity and saturate as BM25 does. Full text matches whole terms. A vector has one
dimension for each piece of a term, so it also finds misspellings, compounds, and Chinese words
that share a character. In a dialogue, a turn is also scored by what was said around it, because
an answer seldom repeats the words of its question.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from memory.retrieval.index import speaker_key
from memory.retrieval.lexicon import ASKS_WHEN
from memory.retrieval.periods import period_in
from memory.retrieval.query import Query
from memory.retrieval.reading import Matches, Reading
from memory.retrieval.terms import is_unspaced

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]

_SEEDS_PER_CANDIDATE = 2
_SITTING_GAP_MINUTES = 120
# What a turn passes on to the turn this many places later. A question passes more to its answer.
_PASSED_ON = {1: 0.1, 2: 0.4, -1: 0.3, -2: 0.1}
_PASSED_TO_ANSWER = 0.5
_SITTING_WEIGHT = 0.25
_SPEAKER_BOOST, _PERIOD_BOOST, _WHEN_BOOST, _OPENING_BOOST = 0.7, 1.5, 0.7, 0.25
# A speaker's name in a text is mostly a greeting, and says little about the subject.
_NAME_WEIGHT = 0.05


class Scorer:
    def __init__(
        self,
        reading: Reading,
        query: Query,
        *,
        dialogue: bool,
        among: list[int] | slice | None,
        depth: int,
    ) -> None:
        self.reading, self.query, self.dialogue, self.depth = reading, query, dialogue, depth
        traits = reading.traits
        self.names = [term for term in query.terms if speaker_key(term) in reading]
        self.lengths = traits["length"] / np.float32(max(traits["length"].mean(), 1))
        opens = np.abs(np.diff(traits["minute"], prepend=np.int32(0))) > _SITTING_GAP_MINUTES
        opens[list(reading.starts.values())] = True
        self.sittings = np.cumsum(opens, dtype=np.int32)
        period = period_in(query.ends) if dialogue else None
        self.in_period = period.closeness(traits["minute"] // 1440) if period else None
        self.prior = self._dialogue_prior(opens) if dialogue else np.ones(len(reading), np.float32)
        if among is not None:
            allowed = np.zeros(len(reading), bool)
            allowed[among] = True
            self.prior *= allowed
        self.rough_prior = self.prior / np.sqrt(1 + self.lengths)

    def by_full_text(self) -> list[int]:
        weights = {term: _NAME_WEIGHT if term in self.names else 1 for term in self.query.terms}
        return self._best(weights, dict.fromkeys(weights, 1))

    def by_vector(self) -> list[int]:
        terms = [term for term in self.query.terms if term not in self.names]
        shares = self.query.pieces(terms) | dict.fromkeys(filter(is_unspaced, terms), 1)
        return self._best(dict.fromkeys(shares, 1), shares)

    def _dialogue_prior(self, opens: NDArray[np.bool_]) -> Floats:
        """Long turns and openings carry news; so do the named speaker's, and the named day's."""
        prior: Floats = np.sqrt(np.sqrt(1 + self.lengths))
        prior[opens] *= 1 + _OPENING_BOOST
        spoken = self.reading.matches([speaker_key(name) for name in self.names])
        prior[spoken.entries] *= 1 + _SPEAKER_BOOST
        if self.in_period is not None:
            prior *= 1 + _PERIOD_BOOST * self.in_period
        if ASKS_WHEN.search(self.query.ends):
            prior[self.reading.traits["tells_when"]] *= 1 + _WHEN_BOOST
        return prior

    def _best(self, weights: Mapping[str, float], shares: Mapping[str, float]) -> list[int]:
        found = self.reading.matches(list(weights))
        spread = np.bincount(found.keys, minlength=len(weights))
        rarity = np.log1p((len(self.reading) - spread + 0.5) / (spread + 0.5)) ** 1.3
        worth = (rarity * np.fromiter(weights.values(), float)).astype(np.float32)
        pool = self._pool(found, worth)
        if not len(pool):
            return []
        counts = self._counts_around(found, pool, len(weights))
        scores = _weighed(worth, counts / (counts + 1))
        # A piece or two in common is chance: it takes most of a word.
        eligible = _weighed(np.fromiter(shares.values(), np.float32), np.sign(counts)) >= 0.5
        if self.dialogue:
            scores += _SITTING_WEIGHT * self._sitting_scores(found, pool, worth)
        if self.in_period is not None:
            scores += 0.25 * (scores.max() or 1) * self.in_period[pool]
            eligible |= self.in_period[pool] > 0
        scores *= self.prior[pool] * eligible
        return [int(entry) for entry in pool[_top(scores, self.depth)]]

    def _pool(self, found: Matches, worth: Floats) -> Numbers:
        """The entries worth scoring in full: the best by a rough score, and those around them."""
        rough = np.bincount(found.entries, worth[found.keys], len(self.reading)).astype(np.float32)
        if self.in_period is not None:
            rough += self.in_period
        rough *= self.rough_prior
        seeds = _top(rough, _SEEDS_PER_CANDIDATE * self.depth)
        around = seeds[:, None] + (np.arange(-2, 3) if self.dialogue else 0)
        return np.unique(around.clip(0, len(self.reading) - 1))

    def _counts_around(self, found: Matches, pool: Numbers, keys: int) -> Floats:
        """Keys by pool: how often each key occurs in each entry, or is passed on to it."""
        columns = _columns(pool, len(self.reading) + 2)
        own = _tally(found, columns[found.entries], keys, len(pool))
        own /= 0.5 + 0.5 * self.lengths[pool]
        counts = own.copy()
        for distance, passed in _PASSED_ON.items() if self.dialogue else ():
            # Past either end is one of the two spare columns, which hold -1.
            giver = columns[pool - distance]
            near = (giver >= 0) & (self.sittings[pool[giver]] == self.sittings[pool])
            answers = self.reading.traits["asks"][pool[giver]] & (distance == 1)
            share = near * np.where(answers, _PASSED_TO_ANSWER, passed)
            counts += own.take(giver, axis=1) * share.astype(np.float32)
        return counts

    def _sitting_scores(self, found: Matches, pool: Numbers, worth: Floats) -> Floats:
        sittings, of_pool = np.unique(self.sittings[pool], return_inverse=True)
        columns = _columns(sittings, self.sittings[-1] + 1)[self.sittings[found.entries]]
        counts = _tally(found, columns, len(worth), len(sittings))
        return _weighed(worth, counts / (counts + 1.5))[of_pool]


def _weighed(weights: Floats, rows: Floats) -> Floats:
    # Not `@`: BLAS would wake a thread on every core for a fraction of a millisecond's work.
    total: Floats = np.einsum("k,kn->n", weights, rows)
    return total


def _columns(chosen: NDArray[np.integer], size: int) -> NDArray[np.int16]:
    """For each number below `size`, its place among the chosen, or -1."""
    columns = np.full(size, -1, np.int16)
    columns[chosen] = np.arange(len(chosen))
    return columns


def _tally(found: Matches, columns: NDArray[np.int16], keys: int, width: int) -> Floats:
    kept = np.flatnonzero(columns >= 0)
    cells = np.bincount(found.keys[kept] * width + columns[kept], found.counts[kept], keys * width)
    return cells.reshape(keys, width).astype(np.float32)


def _top(scores: Floats, count: int) -> Numbers:
    """The places of the highest scores above zero, best first. Of equals, the newest."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(scores[places], kind="stable")[::-1][:count]]

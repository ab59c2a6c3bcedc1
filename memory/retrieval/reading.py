"""Rows of the index, unpacked into arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.retrieval.index import BLOCK, TRAITS_KEY, rows_of

_POSTING = np.dtype([("at", "<u2"), ("count", "u1")])
_TRAITS = np.dtype([("minute", "<i4"), ("length", "<u2"), ("asks", "?"), ("tells_when", "?")])


@dataclass(frozen=True)
class Matches:
    """Where each of some keys occurs. Posting i is: key number, entry number, how often."""

    keys: NDArray[np.intp]
    entries: NDArray[np.intp]
    counts: NDArray[np.uint8]


class Reading:
    """Some shelves laid end to end, with the postings of some keys, as one statement saw them."""

    def __init__(self, shelves: Sequence[str], keys: Iterable[str]) -> None:
        self._rows: defaultdict[str, list[tuple[str, int, bytes]]] = defaultdict(list)
        for key, shelf, block, data in rows_of(shelves, {TRAITS_KEY, *keys}):
            self._rows[key].append((shelf, block, data))
        blocks = sorted(self._rows.pop(TRAITS_KEY, []))
        self.traits = np.frombuffer(b"".join(data for *_, data in blocks), _TRAITS)
        self.starts: dict[str, int] = {}
        start = 0
        for shelf, _, data in blocks:
            self.starts.setdefault(shelf, start)
            start += len(data) // _TRAITS.itemsize

    def __len__(self) -> int:
        return len(self.traits)

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def matches(self, keys: Sequence[str]) -> Matches:
        rows = [
            (number, *row) for number, key in enumerate(keys) for row in self._rows.get(key, ())
        ]
        postings = np.frombuffer(b"".join(data for *_, data in rows), _POSTING)
        sizes = np.array([len(data) // _POSTING.itemsize for *_, data in rows], np.intp)
        starts = [self.starts[shelf] + block * BLOCK for _, shelf, block, _ in rows]
        return Matches(
            np.repeat(np.array([number for number, *_ in rows], np.intp), sizes),
            np.repeat(np.array(starts, np.intp), sizes) + postings["at"],
            postings["count"],
        )

    def locate(self, entry: int) -> tuple[str, int]:
        """The shelf of an entry number, and its position there."""
        shelf = next(shelf for shelf in reversed(self.starts) if self.starts[shelf] <= entry)
        return shelf, entry - self.starts[shelf]

    def how_many_of(self, keys: Iterable[str]) -> NDArray[np.intp]:
        """For each entry, how many of these keys it has."""
        return np.bincount(self.matches(list(keys)).entries, minlength=len(self))

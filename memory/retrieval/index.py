"""An inverted index in one ordinary table, so that SQLite and PostgreSQL rank alike.

A shelf (a topic's messages, or all memories) numbers its entries from 0, and only ever grows.
A row holds one key's postings for one block of entries, packed for NumPy. A search therefore
reads a few hundred rows however long the history is, and keeps nothing in memory afterwards.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db import connection
from django.db.models.functions import Length
from numpy.typing import NDArray

from memory.models import Postings
from memory.retrieval.lexicon import TELLS_WHEN
from memory.retrieval.terms import pieces_of, terms_of

_BLOCK = 8192
_POSTING = np.dtype([("at", "<u2"), ("count", "u1")])
_TRAITS = np.dtype([("minute", "<i4"), ("length", "<u2"), ("asks", "?"), ("tells_when", "?")])
# The key under which a block keeps the traits of all its entries. No term can be spelled so.
_TRAITS_KEY = "#"


@dataclass(frozen=True)
class Entry:
    text: str
    at: datetime
    speaker: str = ""


@dataclass(frozen=True)
class Matches:
    """Where each of some keys occurs. Posting i is: key number, entry number, how often."""

    keys: NDArray[np.intp]
    entries: NDArray[np.intp]
    counts: NDArray[np.uint8]


def speaker_key(term: str) -> str:
    return f"@{term}"


def append(shelf: str, entries: Sequence[Entry]) -> int:
    """Inside write(): index the entries, and return the position of the first."""
    first = _size(shelf)
    packed: defaultdict[tuple[str, int], bytearray] = defaultdict(bytearray)
    for position, entry in enumerate(entries, first):
        block, offset = divmod(position, _BLOCK)
        terms = terms_of(entry.text)
        keys = Counter(terms)
        keys.update(piece for term in terms for piece in pieces_of(term))
        keys.update(map(speaker_key, terms_of(entry.speaker)))
        at = offset.to_bytes(2, "little")
        for key, count in keys.items():
            postings = packed[key, block]
            postings += at
            postings.append(min(count, 255))
        packed[_TRAITS_KEY, block] += _traits(entry, len(terms))
    table, binary = Postings._meta.db_table, connection.data_types["BinaryField"]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} (shelf, key, block, data) VALUES (%s, %s, %s, %s)"
            " ON CONFLICT (shelf, key, block)"
            f" DO UPDATE SET data = CAST({table}.data || excluded.data AS {binary})",
            [(shelf, key, block, bytes(data)) for (key, block), data in sorted(packed.items())],
        )
    return first


def drop(shelf: str) -> None:
    Postings.objects.filter(shelf=shelf).delete()


class Reading:
    """Some shelves laid end to end, with the postings of some keys, as one statement saw them."""

    def __init__(self, shelves: Sequence[str], keys: Iterable[str]) -> None:
        rows = Postings.objects.filter(shelf__in=shelves, key__in={_TRAITS_KEY, *keys})
        self._rows: defaultdict[str, list[tuple[str, int, bytes]]] = defaultdict(list)
        for key, shelf, block, data in rows.values_list("key", "shelf", "block", "data"):
            self._rows[key].append((shelf, block, data))
        blocks = sorted(self._rows.pop(_TRAITS_KEY, []))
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
        starts = [self.starts[shelf] + block * _BLOCK for _, shelf, block, _ in rows]
        return Matches(
            np.repeat(np.array([number for number, *_ in rows], np.intp), sizes),
            np.repeat(np.array(starts, np.intp), sizes) + postings["at"],
            postings["count"],
        )

    def locate(self, entry: int) -> tuple[str, int]:
        """The shelf of an entry number, and its position there."""
        shelf = next(shelf for shelf in reversed(self.starts) if self.starts[shelf] <= entry)
        return shelf, entry - self.starts[shelf]


def _size(shelf: str) -> int:
    blocks = Postings.objects.filter(shelf=shelf, key=_TRAITS_KEY).order_by("-block")
    block, length = blocks.values_list("block", Length("data")).first() or (0, 0)
    return int(block * _BLOCK + length // _TRAITS.itemsize)


def _traits(entry: Entry, length: int) -> bytes:
    minute = int(entry.at.timestamp() // 60)
    asks = "?" in entry.text or "？" in entry.text
    traits = (minute, min(length, 65535), asks, bool(TELLS_WHEN.search(entry.text)))
    return np.array(traits, _TRAITS).tobytes()

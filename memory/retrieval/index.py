"""An inverted index in one ordinary table, so that SQLite and PostgreSQL rank alike.

A shelf (a topic's messages, or all memories) numbers its entries from 0, and only ever grows.
A row holds one key's postings for one block of entries, packed for NumPy. A search therefore
reads a few hundred rows however long the history is, and keeps nothing in memory afterwards.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import connection
from django.db.models.functions import Length

from memory.models import Postings
from memory.retrieval.lexicon import TELLS_WHEN
from memory.retrieval.terms import pieces_of, terms_of

BLOCK = 8192
# After the entry's minute since 1970 and its number of terms: whether it asks, and tells when.
_TRAITS = struct.Struct("<iH??")
# The key under which a block keeps the traits of all its entries. No term can be spelled so.
TRAITS_KEY = "#"


@dataclass(frozen=True)
class Entry:
    text: str
    at: datetime
    speaker: str = ""


def speaker_key(term: str) -> str:
    return f"@{term}"


def append(shelf: str, entries: Sequence[Entry]) -> int:
    """Inside write(): index the entries, and return the position of the first."""
    first = _size(shelf)
    packed: defaultdict[tuple[str, int], bytearray] = defaultdict(bytearray)
    for position, entry in enumerate(entries, first):
        block, offset = divmod(position, BLOCK)
        terms = terms_of(entry.text)
        keys = Counter(terms)
        keys.update(piece for term in terms for piece in pieces_of(term))
        keys.update(map(speaker_key, terms_of(entry.speaker)))
        at = offset.to_bytes(2, "little")
        for key, count in keys.items():
            postings = packed[key, block]
            postings += at
            postings.append(min(count, 255))
        packed[TRAITS_KEY, block] += _traits(entry, len(terms))
    table, binary = Postings._meta.db_table, connection.data_types["BinaryField"]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} (shelf, key, block, data) VALUES (%s, %s, %s, %s)"
            " ON CONFLICT (shelf, key, block)"
            f" DO UPDATE SET data = CAST({table}.data || excluded.data AS {binary})",
            [(shelf, key, block, bytes(data)) for (key, block), data in sorted(packed.items())],
        )
    return first


def rows_of(shelves: Collection[str], keys: Collection[str]) -> list[tuple[str, str, int, bytes]]:
    """Key, shelf, block and data. Plain SQL, since the ORM takes as long as the query."""
    if not shelves:
        return []
    slots = [", ".join(["%s"] * len(values)) for values in (shelves, keys)]
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT key, shelf, block, data FROM {Postings._meta.db_table}"
            f" WHERE shelf IN ({slots[0]}) AND key IN ({slots[1]})",
            [*shelves, *keys],
        )
        return list(cursor.fetchall())


def drop(shelf: str) -> None:
    Postings.objects.filter(shelf=shelf).delete()


def _size(shelf: str) -> int:
    blocks = Postings.objects.filter(shelf=shelf, key=TRAITS_KEY).order_by("-block")
    block, length = blocks.values_list("block", Length("data")).first() or (0, 0)
    return int(block * BLOCK + length // _TRAITS.size)


def _traits(entry: Entry, length: int) -> bytes:
    minute = int(entry.at.timestamp() // 60)
    asks = "?" in entry.text or "？" in entry.text
    return _TRAITS.pack(minute, min(length, 65535), asks, bool(TELLS_WHEN.search(entry.text)))

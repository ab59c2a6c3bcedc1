"""Search: fuse the two candidate lists by reciprocal rank, then weigh what was found."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, reduce
from operator import or_
from typing import Any, Generic, TypeVar

from django.db.models import Q
from django.utils import timezone

from conversations.models import Message, Topic
from gateway.tokens import estimate_tokens
from memory.models import Memory
from memory.retrieval.query import Query
from memory.retrieval.shelves import MEMORIES, index_new_messages

T = TypeVar("T", Message, Memory)
Place = tuple[str, int]
Ranks = dict[str, int]

MAX_HITS = 200
_FUSION_OFFSET = 20
_CHEAP_TOKENS = 200
# Decoding these takes longer than the search.
_SELDOM_READ = ("attachments", "notices", "options", "reason", "updated_at")


@dataclass(frozen=True)
class Hit(Generic[T]):
    record: T
    # Its rank in each list that proposed it: full_text, vector.
    ranks: Ranks
    factors: dict[str, float]

    @cached_property
    def score(self) -> float:
        return _fused(self.ranks) * math.prod(self.factors.values())

    def explain(self) -> dict[str, Any]:
        """The score is `fused` times every factor."""
        factors = {name: round(factor, 3) for name, factor in self.factors.items()}
        return {"ranks": self.ranks, "fused": round(_fused(self.ranks), 5), "factors": factors}


def search_messages(
    text: str, topic: Topic | None = None, *, limit: int = 10, below: int | None = None
) -> list[Hit[Message]]:
    """The best messages of one topic, or of all. `below` keeps to a topic's earlier positions."""
    topics = [topic] if topic else list(Topic.objects.all())
    shelves = [each.id for each in topics]
    index_new_messages(shelves)
    with_vectors = {each.id for each in topics if each.use_vectors}
    among = None if below is None else slice(below)
    proposed = _propose(shelves, text, with_vectors, limit, among)
    if not proposed:
        return []
    positions = defaultdict(list)
    for shelf, position in proposed:
        positions[shelf].append(position)
    wanted = reduce(or_, (Q(topic_id=shelf, position__in=at) for shelf, at in positions.items()))
    hits = []
    for message in Message.objects.filter(wanted).defer(*_SELDOM_READ):
        factors = _factors(message, from_model=message.role == Message.Role.BOSS)
        hits.append(Hit(message, proposed[message.topic_id, message.position or 0], factors))
    return _best(hits, limit)


def search_memories(
    text: str,
    *,
    statuses: Sequence[str] = Memory.LIVE,
    topic: Topic | None = None,
    limit: int = 10,
) -> list[Hit[Memory]]:
    """The best memories of any topic. Those that came from `topic` rank a little higher."""
    allowed = Memory.objects.filter(status__in=statuses)
    among = list(allowed.values_list("position", flat=True))
    with_vectors = {MEMORIES} if topic is None or topic.use_vectors else set()
    proposed = _propose([MEMORIES], text, with_vectors, limit, among) if among else {}
    hits = []
    for memory in allowed.filter(position__in=[position for _, position in proposed]):
        factors = _factors(memory, from_model=False)
        factors["confirmation"] = 1 if memory.status == Memory.Status.CONFIRMED else 0.7
        factors["source"] = 1.1 if topic and memory.topic_id == topic.id else 1
        hits.append(Hit(memory, proposed[MEMORIES, memory.position], factors))
    return _best(hits, limit)


def _propose(
    shelves: list[str],
    text: str,
    with_vectors: set[str],
    limit: int,
    among: list[int] | slice | None,
) -> dict[Place, Ranks]:
    # These load NumPy, which an idle server does without.
    from memory.retrieval.reading import Reading
    from memory.retrieval.scoring import Scorer

    query = Query(text)
    reading = Reading(shelves, query.keys(vectors=bool(with_vectors)))
    if not len(reading):
        return {}
    depth = max(60, 2 * min(limit, MAX_HITS))
    scorer = Scorer(reading, query, dialogue=shelves != [MEMORIES], among=among, depth=depth)
    ranks: defaultdict[Place, Ranks] = defaultdict(dict)
    for rank, place in enumerate(map(reading.locate, scorer.by_full_text()), 1):
        ranks[place]["full_text"] = rank
    for rank, place in enumerate(
        map(reading.locate, scorer.by_vector() if with_vectors else ()), 1
    ):
        if place[0] in with_vectors:
            ranks[place]["vector"] = rank
    # The factors move a score by little, so only the leaders are worth loading.
    leaders = sorted(ranks, key=lambda place: -_fused(ranks[place]))[: min(limit, MAX_HITS) + 8]
    return {place: ranks[place] for place in leaders}


def _fused(ranks: Ranks) -> float:
    return sum(1 / (_FUSION_OFFSET + rank) for rank in ranks.values())


def _factors(record: Message | Memory, *, from_model: bool) -> dict[str, float]:
    return {
        "source": 0.9 if from_model else 1,
        "links": 1.05 if record.links else 1,
        "recency": _recency(record.created_at),
        "cost": min(1, _CHEAP_TOKENS / max(estimate_tokens(record.text), 1)) ** 0.1,
    }


def _recency(at: datetime) -> float:
    days = max((timezone.now() - at).days, 0)
    return 1 + 0.05 * math.pow(0.5, days / 30)


def _best(hits: list[Hit[T]], limit: int) -> list[Hit[T]]:
    hits.sort(key=lambda hit: (hit.score, hit.record.id), reverse=True)
    return hits[: min(limit, MAX_HITS)]

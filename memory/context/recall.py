"""What a topic offers to a prompt: sections 2 to 6."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Q

from conversations.models import Message, Topic
from core.models import DataClass
from core.prompts import language_of
from memory.context.packing import Item, Omission, Packing, Section
from memory.context.state import state_items
from memory.models import Memory, Summary
from memory.notes import latest_summary, screen
from memory.retrieval.query import Query
from memory.retrieval.shelves import index_new_messages
from memory.retrieval.terms import terms_of
from memory.search import search_memories, search_messages

_RECENT_MESSAGES, _FOUND_MESSAGES, _FOUND_TOKENS = 40, 14, 350
_FOUND_MEMORIES, _STANDING_OF_A_KIND, _SUMMARY_ITEMS = 12, 8, 30
_STATE_TOKENS = 700
# Rows of a few fields load several times faster than models.
_MEMORY_FIELDS = ("id", "text", "data_class", "created_at", "kind", "status")
_MESSAGE_FIELDS = ("id", "text", "data_class", "created_at", "role", "speaker", "withheld")
_WINDOW_STEPS = (16, 8, 4, 2)
# These bear on a new message even when it shares no word with them.
_STANDING_SECTIONS = (Summary.Section.DECISIONS, Summary.Section.CONSTRAINTS)


@dataclass(frozen=True)
class Excerpt:
    """An attachment, a tool's result or a deliverable. If it is cut, the prompt says so."""

    kind: str
    id: str
    label: str
    text: str
    data_class: str = DataClass.INTERNAL
    max_tokens: int | None = None


@dataclass(frozen=True)
class Recall:
    topic_id: str
    # What the call is about: the current message, or the goal.
    query: str
    excerpts: Sequence[Excerpt] = ()
    # In a chat, the answer being written. The history stops before the message it replies to.
    answer: Message | None = None


def fill(packing: Packing, recall: Recall) -> None:
    topic, query = Topic.objects.only("use_vectors").get(id=recall.topic_id), recall.query
    index_new_messages([topic.id])
    packing.take(state_items(topic.id, language_of(query)), cut_at=_STATE_TOKENS)
    packing.take(_memories(topic, query))
    start = _take_recent(packing, topic, recall.answer.reply_to_id if recall.answer else None)
    packing.take(_summary(topic, query), keep_free=packing.budgets[Section.EARLIER] // 2)
    older = [
        replace(_message(hit.record, Section.EARLIER), score=hit.score, why=hit.explain())
        for hit in (
            search_messages(query, topic, limit=_FOUND_MESSAGES, below=start) if start else ()
        )
    ]
    # Answers are numbered as they finish, so one below the start may be in the window after all.
    recent = {item.id for item in packing.chosen}
    packing.take([item for item in older if item.id not in recent], cut_at=_FOUND_TOKENS)
    _take_excerpts(packing, recall.excerpts)


def _memories(topic: Topic, query: str) -> list[Item]:
    """Those that match the query, then the owner's preferences and this topic's own memories."""
    confirmed, kinds = Memory.Status.CONFIRMED, Memory.Kind
    items = {
        hit.record.id: replace(_memory(hit.record), score=hit.score, why=hit.explain())
        for hit in search_memories(query, statuses=[confirmed], topic=topic, limit=_FOUND_MEMORIES)
    }
    standing = Memory.objects.filter(
        Q(status=confirmed, kind=kinds.PREFERENCE)
        | Q(status=confirmed, topic=topic, kind__in=[kinds.DECISION, kinds.GOAL])
        | Q(status=Memory.Status.CANDIDATE, topic=topic)
    )
    rows = standing.order_by("-id").values_list(*_MEMORY_FIELDS, named=True)
    taken: Counter[tuple[str, str]] = Counter()
    for memory in rows:
        taken[memory.status, memory.kind] += 1
        if taken[memory.status, memory.kind] <= _STANDING_OF_A_KIND:
            items.setdefault(memory.id, _memory(memory))
    return list(items.values())


def _memory(memory: Any) -> Item:
    """From a Memory, or a row of its fields."""
    return Item(
        Section.MEMORIES,
        "memory",
        memory.id,
        memory.text,
        memory.data_class,
        memory.kind,
        f"{memory.created_at:%Y-%m-%d}",
        barred=None if memory.status == Memory.Status.CONFIRMED else Omission.UNCONFIRMED,
    )


def _summary(topic: Topic, query: str) -> list[Item]:
    if not (summary := latest_summary(topic.id)):
        return []
    wanted = set(Query(query).terms)
    scores = {
        note["id"]: len(wanted.intersection(terms_of(note["text"])))
        + 0.5 * (note["section"] in _STANDING_SECTIONS)
        for note in summary.items
    }
    best = sorted(summary.items, key=lambda note: scores[note["id"]])[::-1][:_SUMMARY_ITEMS]
    return [
        Item(
            Section.EARLIER,
            "summary",
            f"{summary.id}:{note['id']}",
            note["text"],
            note["data_class"],
            note["section"],
            score=scores[note["id"]],
            barred=Omission.RETIRED if retired else None,
        )
        for note, retired in screen(best)
    ]


def _take_recent(packing: Packing, topic: Topic, before: str | None) -> int:
    """An unbroken run up to the present. Returns the position below which to search."""
    history = topic.messages.filter(
        status=Message.Status.DONE, **({"id__lt": before} if before else {})
    )
    rows = history.order_by("-id").values_list(*_MESSAGE_FIELDS, "position", named=True)
    latest = list(rows[: _RECENT_MESSAGES + 1])
    positions = {message.id: message.position or 0 for message in latest}
    allowed = packing.allowed(_message(message, Section.RECENT) for message in latest)
    free = packing.free(Section.RECENT)
    run: list[Item] = []
    for item in allowed[:_RECENT_MESSAGES]:
        # The last exchange is what "that" and "it" refer to, so it is cut sooner than lost.
        fitted = packing.shortened(item, free * 2 // 3) if len(run) < 2 else item
        if (free := free - fitted.tokens) < 0:
            break
        run.append(fitted)
    fits = len(run)
    if fits < len(allowed) or len(latest) > _RECENT_MESSAGES:
        run = _from_a_steady_start(run, positions)
    packing.take(reversed(run))
    for number, item in enumerate(allowed[len(run) :], len(run)):
        packing.left_out.append((item, Omission.PREFIX if number < fits else Omission.BUDGET))
    if len(run) == len(allowed):
        return min(positions.values()) if len(latest) > _RECENT_MESSAGES else 0
    return positions[allowed[len(run)].id] + 1


def _from_a_steady_start(run: list[Item], positions: dict[str, int]) -> list[Item]:
    """The window's start moves in steps, so that for several turns the prompt's prefix stays."""
    for step in _WINDOW_STEPS if run else ():
        start = -(-positions[run[-1].id] // step) * step
        kept = [item for item in run if positions[item.id] >= start]
        if len(kept) >= max(2, len(run) / 2):
            return kept
    return run


def _message(message: Any, section: Section) -> Item:
    """From a Message, or a row of its fields."""
    return Item(
        section,
        message.role,
        message.id,
        message.text,
        message.data_class,
        message.speaker,
        f"{message.created_at:%Y-%m-%d}",
        barred=Omission.RETIRED if message.withheld else None,
    )


def _take_excerpts(packing: Packing, excerpts: Sequence[Excerpt]) -> None:
    """Shortest first, so that what one does not need of its share goes to the longer ones."""
    packing.open_excerpts()
    ordered = sorted(excerpts, key=lambda each: min(len(each.text), each.max_tokens or 2**62))
    for done, each in enumerate(ordered):
        share = packing.free(Section.EXCERPTS) // (len(ordered) - done)
        item = Item(Section.EXCERPTS, each.kind, each.id, each.text, each.data_class, each.label)
        packing.take([item], cut_at=min(share, each.max_tokens or share))

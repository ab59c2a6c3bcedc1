"""Where else a memory's words live on, so that retiring it takes them out of prompts too.

A memory is stated by its source message, by the answers that were written with it in view, and by
any message that repeats it. They stay in the history, marked as withheld.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from django.db.models import Q

from conversations.models import Message, Topic
from core.models import DataClass
from memory.models import Memory, Use
from memory.retrieval.shelves import index_new_messages
from memory.retrieval.terms import terms_of

_IDS_PER_QUERY = 5000
# This many messages either side of a statement are its discussion, where the value alone means it.
_DISCUSSION = 12
# Four characters or more, with a digit, and not a year.
_CODE = re.compile(r"(?!(19|20)\d\d$)(?=.*\d).{4}")


@dataclass(frozen=True)
class Wording:
    terms: frozenset[str]
    # The terms that its successor does not share: the part that is no longer true.
    outdated: frozenset[str]

    @classmethod
    def of(cls, text: str, successor: str = "") -> Self:
        terms = frozenset(terms_of(text))
        return cls(terms, terms - set(terms_of(successor)))

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        return cls(frozenset(stored["terms"]), frozenset(stored["outdated"]))

    def as_json(self) -> dict[str, list[str]]:
        return {"terms": sorted(self.terms), "outdated": sorted(self.outdated)}

    @cached_property
    def codes(self) -> frozenset[str]:
        """Outdated terms that give it away alone, such as a door code."""
        return frozenset(filter(_CODE.match, self.outdated))

    def is_restated_by(self, terms: set[str]) -> bool:
        return bool(self.is_restated(lambda wanted: len(terms & wanted)))

    def is_restated(self, how_many_of: Callable[[frozenset[str]], Any]) -> Any:
        """Given a way to count terms in one text, or in an array of texts."""
        shared, outdated = how_many_of(self.terms), how_many_of(self.outdated)
        most_of_it = (shared > len(self.terms) / 2) & (outdated >= len(self.outdated) / 2)
        the_old_part = (outdated > len(self.outdated) / 2) & (shared > outdated)
        return (outdated > 0) & (most_of_it | the_old_part | (how_many_of(self.codes) > 0))

    def names_old_value(self, how_many_of: Callable[[frozenset[str]], Any]) -> Any:
        """Only a successor that keeps some of the words shows which of them were the value."""
        named = how_many_of(self.outdated) >= max(1, len(self.outdated) / 2)
        return named & (self.outdated != self.terms)

    def is_hinted_at_by(self, text: str) -> bool:
        """Enough for an answer that had the memory in view, such as a bare "PostgreSQL."."""
        outdated = len(self.outdated.intersection(terms_of(text)))
        return outdated >= max(1, len(self.outdated) / 4)


class Screen:
    """For text that is not a message, such as a plan's goal, written at or after `since`.

    It knows only the memories changed since then: the owner may say a retired thing again.
    """

    def __init__(self, since: datetime) -> None:
        changed = Memory.objects.filter(
            Q(wording__isnull=False) | Q(data_class=DataClass.PRIVATE), updated_at__gte=since
        )
        rows = list(changed.values_list("text", "wording"))
        self._retired = [Wording.from_json(stored) for _, stored in rows if stored]
        self._private = [Wording.of(text) for text, stored in rows if not stored]

    def shown(self, text: str) -> str:
        """The text, or a gap if it states a retired memory."""
        return "…" if self._states(text, self._retired) else text

    def is_private(self, text: str) -> bool:
        return self._states(text, self._private)

    @staticmethod
    def _states(text: str, wordings: list[Wording]) -> bool:
        terms = set(terms_of(text)) if wordings else set()
        return any(wording.is_restated_by(terms) for wording in wordings)


def mark_echoes(memory: Memory, wording: Wording, **changes: object) -> None:
    """Inside write(): change every message that states the memory, and the replies to those."""
    ids = sorted({*_repeats(wording), *_answers(memory, wording), memory.message_id or ""})
    for start in range(0, len(ids), _IDS_PER_QUERY):
        some = ids[start : start + _IDS_PER_QUERY]
        Message.objects.filter(Q(id__in=some) | Q(reply_to__in=some)).update(**changes)


def retired_wordings() -> list[Wording]:
    retired = Memory.objects.exclude(status__in=Memory.LIVE).filter(wording__isnull=False)
    return [Wording.from_json(stored) for stored in retired.values_list("wording", flat=True)]


def echoes_retired_memory(answer: Message, text: str) -> bool:
    """For an answer that was still being written when a memory that it was given was retired."""
    given = Use.objects.filter(message_id=answer.id, memory__wording__isnull=False)
    wordings = map(Wording.from_json, given.values_list("memory__wording", flat=True))
    return any(wording.is_hinted_at_by(text) for wording in wordings)


def _repeats(wording: Wording) -> list[str]:
    from memory.retrieval.reading import Reading  # NumPy, which an idle server does without.

    shelves = list(Topic.objects.values_list("id", flat=True))
    index_new_messages(shelves)
    reading = Reading(shelves, wording.terms)
    positions: dict[str, list[int]] = {}
    stated = {
        reading.locate(int(entry))
        for entry in wording.is_restated(reading.how_many_of).nonzero()[0]
    }
    mentions = {
        reading.locate(int(entry))
        for entry in wording.names_old_value(reading.how_many_of).nonzero()[0]
    }
    discussed = {
        (shelf, position + step)
        for shelf, position in stated
        for step in range(-_DISCUSSION, _DISCUSSION + 1)
    }
    for shelf, position in stated | (mentions & discussed):
        positions.setdefault(shelf, []).append(position)
    ids: list[str] = []
    for shelf, places in positions.items():
        for start in range(0, len(places), _IDS_PER_QUERY):
            some = places[start : start + _IDS_PER_QUERY]
            ids += Message.objects.filter(topic_id=shelf, position__in=some).values_list(
                "id", flat=True
            )
    return ids


def _answers(memory: Memory, wording: Wording) -> list[str]:
    given = Message.objects.filter(id__in=Use.objects.filter(memory=memory).values("message_id"))
    rows = given.values_list("id", "text").iterator()
    return [message_id for message_id, text in rows if wording.is_hinted_at_by(text)]

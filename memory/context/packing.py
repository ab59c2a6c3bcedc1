"""Fitting items into the sections' budgets, with a record of each choice."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.models import DataClass
from gateway.tokens import estimate_tokens
from memory.context.cutting import cut_to


class Section(models.TextChoices):
    RULES = "rules", _("System rules")
    STATE = "state", _("Goal, plans and tasks")
    MEMORIES = "memories", _("Confirmed memories")
    EARLIER = "earlier", _("Summary and older messages")
    RECENT = "recent", _("Recent messages")
    EXCERPTS = "excerpts", _("Attachments and results")
    CURRENT = "current", _("Current message")


class Omission(models.TextChoices):
    BUDGET = "budget", _("The section's budget was full")
    PRIVATE = "private", _("Private, and the channel is not cleared for it")
    RETIRED = "retired", _("It states a superseded or deleted memory")
    UNCONFIRMED = "unconfirmed", _("A candidate that is not confirmed")
    PREFIX = "prefix", _("Older than the window of recent messages")


# Each section's share of the room, and the most that it takes of a large window, where more would
# cost money and add little. Excerpts get all that is left.
_SHARES = {
    Section.STATE: (0.10, 1500),
    Section.MEMORIES: (0.15, 2000),
    Section.EARLIER: (0.20, 3000),
    Section.RECENT: (0.35, 16_000),
}
# The date, label and line break around an item.
FRAME_TOKENS = 24
_SMALLEST_EXCERPT = 40


@dataclass(frozen=True)
class Item:
    section: Section
    kind: str
    id: str
    text: str
    data_class: str = DataClass.INTERNAL
    # Who said it or what it is called, and when.
    label: str = ""
    date: str = ""
    score: float | None = None
    why: dict[str, Any] = field(default_factory=dict)
    barred: Omission | None = None
    cut: bool = False

    @cached_property
    def tokens(self) -> int:
        return FRAME_TOKENS + estimate_tokens(self.label) + estimate_tokens(self.text)

    def describe(self) -> dict[str, Any]:
        score = None if self.score is None else round(self.score, 5)
        named = {"section": self.section.value, "kind": self.kind, "id": self.id, "score": score}
        return named | ({"why": self.why} if self.why else {}) | ({"cut": True} if self.cut else {})


class Packing:
    """The budgets are fixed first, so no section can push out another."""

    def __init__(self, room: int, *, cleared: bool, query: str) -> None:
        self.budgets = {
            name: min(int(room * share), most) for name, (share, most) in _SHARES.items()
        }
        self.chosen: list[Item] = []
        self.left_out: list[tuple[Item, Omission]] = []
        self._room, self._cleared, self._query = room, cleared, query
        self._spent = dict.fromkeys(Section, 0)

    def open_excerpts(self) -> None:
        self.budgets[Section.EXCERPTS] = self._room - sum(self._spent.values())

    def free(self, section: Section) -> int:
        return self.budgets[section] - self._spent[section]

    def allowed(self, items: Iterable[Item]) -> list[Item]:
        """Those that this channel may see at all. The others are recorded as left out."""
        allowed = []
        for item in items:
            private = item.data_class == DataClass.PRIVATE and not self._cleared
            if reason := item.barred or (Omission.PRIVATE if private else None):
                self.left_out.append((item, reason))
            else:
                allowed.append(item)
        return allowed

    def take(self, items: Iterable[Item], *, keep_free: int = 0, cut_at: int | None = None) -> None:
        """Each item in turn: whole if it fits, or with `cut_at` its most relevant parts."""
        for item in self.allowed(items):
            free = self.free(item.section) - keep_free
            fitted = item if cut_at is None else self.shortened(item, min(free, cut_at))
            if (tokens := fitted.tokens) <= free:
                self.chosen.append(fitted)
                self._spent[item.section] += tokens
            else:
                self.left_out.append((item, Omission.BUDGET))

    def shortened(self, item: Item, tokens: int) -> Item:
        for_text = tokens - FRAME_TOKENS - estimate_tokens(item.label)
        if item.tokens <= tokens or for_text < _SMALLEST_EXCERPT:
            return item
        return replace(item, text=cut_to(item.text, for_text, self._query), cut=True)

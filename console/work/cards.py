"""A task as the owner sees it: where it stands, what was found, and what can be done."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext_lazy as _

from core.phrases import Phrase
from council.models import Council
from deliverables.actions import Offer, next_step, offers
from deliverables.casefile import CaseFile, Line, open_cases
from deliverables.models import Decision
from plans.models import Task

LABELS = {
    "run": _("Run"),
    "pause": _("Pause"),
    "resume": _("Resume"),
    "cancel": _("Cancel the task"),
    "retry": _("Retry"),
    "verify": _("Check again"),
    "retry-review": _("Review again"),
    "amend": _("Amend a criterion"),
    "deliver": _("Deliver"),
    "accept": _("Accept"),
    "rework": _("Correct"),
    "reject": _("Reject"),
    "reopen": _("Reopen"),
}
_WHEN_INPUT_CHANGED = {"retry": _("Redo"), "verify": _("Keep and judge again")}
_ASK_FIRST = {"cancel", "amend", "deliver", "rework", "reject", "reopen"}
_DANGEROUS = {"cancel", "reject"}
_ON_SHOW = 3


@dataclass(frozen=True)
class Button:
    action: str
    label: Any
    style: str
    asks: bool
    disabled: Phrase | None


@dataclass
class Card:
    case: CaseFile
    decisions: list[Decision]
    council_id: str | None = None
    wanted: bool = False

    @property
    def task(self) -> Task:
        return self.case.task

    @property
    def waits_for_owner(self) -> bool:
        return self.task.next_move in (*Task.NEEDS_OWNER, Task.Next.DELIVERER)

    @property
    def urgent(self) -> bool:
        return self.wanted or self.waits_for_owner

    @property
    def next_step(self) -> Phrase | None:
        return next_step(self.task)

    @cached_property
    def lines(self) -> list[Line]:
        """What was found so far, then the criteria of work that is still to come."""
        missing = {each["name"] for each in self.missing}
        waiting = [each for each in self.case.criteria if each.deliverable in missing]
        return [
            *self.case.lines(),
            *(Line(c.key, c.text, c.deliverable, c.required, c) for c in waiting),
        ]

    @property
    def missing(self) -> list[dict[str, str]]:
        made = {each.name for each in self.case.deliverables}
        return [each for each in self.task.expected if each["name"] not in made]

    @property
    def shows_work(self) -> bool:
        """Work is unfolded when it is to be judged, or is what the plan was for."""
        return self.urgent or (self.acceptance is not None and not self.task.has_children)

    @property
    def acceptance(self) -> Decision | None:
        accepted = [each for each in self.decisions if each.kind == Decision.Kind.ACCEPT]
        return accepted[-1] if accepted and self.task.status == Task.Status.COMPLETED else None

    @property
    def reopening(self) -> Decision | None:
        last = self.decisions[-1] if self.decisions else None
        return last if last and last.kind == Decision.Kind.REOPEN else None

    @cached_property
    def buttons(self) -> dict[str, list[Button]]:
        """By where they go: `front`, the `menu`, or under `history`."""
        placed = defaultdict(list)
        for index, offer in enumerate(offers(self.task, self.case)):
            routine = offer.action in ("pause", "cancel")
            place = "menu" if routine or index >= _ON_SHOW else "front"
            place = "history" if offer.action == "reopen" else place
            placed[place].append(self._button(offer, leads=place == "front" and index == 0))
        return dict(placed)

    def _button(self, offer: Offer, *, leads: bool) -> Button:
        changed = self.task.status == Task.Status.PRECONDITION_CHANGED
        label = (LABELS | _WHEN_INPUT_CHANGED if changed else LABELS)[offer.action]
        style = "primary" if leads else "danger" if offer.action in _DANGEROUS else ""
        risky = offer.action in ("run", "accept") and self.task.risk != "low"
        asks = offer.action in _ASK_FIRST or offer.needs_note or risky
        return Button(offer.action, label, style, asks, offer.disabled)


def cards_of(tasks: Sequence[Task], wanted: str = "") -> list[Card]:
    decisions = defaultdict(list)
    for each in Decision.objects.filter(task__in=tasks).order_by("id"):
        decisions[each.task_id].append(each)
    councils = dict(
        Council.objects.filter(task__in=tasks).order_by("id").values_list("task_id", "id")
    )
    return [
        Card(case, decisions[case.task.id], councils.get(case.task.id), case.task.id == wanted)
        for case in open_cases(tasks)
    ]

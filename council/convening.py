"""Checking a council's seats before it starts, and freezing them with it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from django.conf import settings
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.db import write
from core.models import DataClass
from core.phrases import Phrase, phrase
from core.preferences import Preference
from core.problems import Refused
from core.prompts import language_of
from core.texts import accept_text
from council.declarations import Declared, breaches, declared
from council.models import Council, Seat
from council.records import announce
from council.roles import Role
from council.thresholds import Thresholds
from council.verdict import MIN_ROUNDS
from gateway.budgets import open_budgets
from gateway.choices import boss_channel, find_channel, require_usable
from gateway.models import Channel
from plans.models import Task
from plans.plan_files import field_errors

MAX_ROUNDS = 30
MAX_QUESTION = 20_000
# Channel ids, in role order, for a council task that names no seats.
DEFAULT_SEATS: Preference[list[str]] = Preference("council.seats", [])
_Name = Annotated[str, Field(min_length=1, max_length=80)]


class Options(BaseModel):
    """The `options` of a `council/v1` task."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    seats: Annotated[list[_Name], Field(max_length=20)] = []
    chair: _Name | None = None
    max_rounds: Annotated[int, Field(ge=MIN_ROUNDS, le=MAX_ROUNDS)] = 10
    max_tokens: Annotated[int, Field(gt=0, le=10**12)] = 1_500_000
    share_links: bool = False
    allow_sharing: bool = False


@dataclass(frozen=True)
class Seating:
    """Who would sit, for a form to show before anything is spent."""

    options: Options
    chair: Channel
    channels: list[Channel]
    declarations: list[Declared]
    breaches: list[Phrase]

    @property
    def expected_calls(self) -> tuple[int, int]:
        """The fewest and the most, without repairs: every seat and the chair, each round."""
        each_round = len(self.channels) + 1
        return MIN_ROUNDS * each_round, self.options.max_rounds * each_round

    def require_independent(self) -> "Seating":
        if self.breaches and not self.options.allow_sharing:
            reason = phrase(
                "These seats are not independent. %(breaches)s Choose other seats, or correct "
                "their declarations. To sit anyway, allow sharing (--allow-sharing): the report "
                "will then say “not independent”.",
                breaches=self.breaches,
            )
            raise Refused("not_independent", reason)
        return self


def seating(options: Mapping[str, Any], *, chair: Channel | None = None) -> Seating:
    """Raises Refused for anything but a lack of independence. `chair` is the default chair."""
    chosen = _read_options(options)
    channels = _seats(chosen.seats or DEFAULT_SEATS.get())
    chair = find_channel(chosen.chair) if chosen.chair else chair or boss_channel()
    declarations = [declared(channel) for channel in channels]
    return Seating(chosen, require_usable(chair), channels, declarations, breaches(declarations))


def accept_question(question: str) -> str:
    return accept_text(question, phrase("question"), limit=MAX_QUESTION)


def save_default_seats(names: Sequence[str], *, actor: str) -> None:
    """With no names, there is no default."""
    DEFAULT_SEATS.set([channel.id for channel in _seats(names)] if names else [], actor=actor)


@write()
def convene(task: Task) -> Council:
    """The council of the task's present attempt, which is made on the first call."""
    if council := Council.objects.filter(task=task, attempt=task.attempt).first():
        return council
    plan = seating(task.options, chair=task.plan.boss_channel).require_independent()
    if task.data_class == DataClass.PRIVATE:
        _require_cleared([plan.chair, *plan.channels])
    # Four missed renewals of a lease.
    thresholds = Thresholds(silence_seconds=4 * settings.BOSS_LEASE_SECONDS)
    council = Council.objects.create(
        task=task,
        attempt=task.attempt,
        question="\n\n".join(filter(None, [task.goal, task.correction])),
        language=language_of(task.goal),
        chair=plan.chair,
        max_rounds=plan.options.max_rounds,
        max_tokens=plan.options.max_tokens,
        share_links=plan.options.share_links,
        sharing=plan.breaches,
        frozen_thresholds=asdict(thresholds),
    )
    Seat.objects.bulk_create(
        Seat(council=council, role=role, channel=channel, declaration=asdict(declaration))
        for role, channel, declaration in zip(Role, plan.channels, plan.declarations, strict=False)
    )
    open_budgets({council.budget: council.max_tokens})
    announce(council, "convened", task=task.id)
    return council


def _read_options(options: Mapping[str, Any]) -> Options:
    try:
        return Options.model_validate(options)
    except ValidationError as error:
        reason = phrase("Correct the council's options. %(errors)s", errors=field_errors(error))
        raise Refused("bad_options", reason) from None


def _seats(names: Sequence[str]) -> list[Channel]:
    if len(names) not in (len(Role) - 1, len(Role)):
        reason = phrase(
            "A council needs five seats, and has %(count)s. Name them in this order: builder, "
            "engineer, auditor, cost assessor, opponent. A sixth may speak for values.",
            count=len(names),
        )
        raise Refused("wrong_seats", reason)
    return [require_usable(find_channel(name)) for name in names]


def _require_cleared(channels: Sequence[Channel]) -> None:
    if uncleared := sorted({each.name for each in channels if not each.cleared_for_private}):
        reason = phrase(
            "The material is private, and these channels are not cleared for that: %(names)s. "
            "Clear them, or seat others.",
            names=uncleared,
        )
        raise Refused("not_cleared_for_private", reason)

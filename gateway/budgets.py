"""Named caps on tokens, and what has been spent. gateway.ledger enforces them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, F, Q, Sum
from django.utils import timezone

from core import rows
from core.models import StoredPreference
from core.preferences import Preference
from gateway.models import MICRO, Budget, Call, CallStatus

# For both daily caps, 0 means no cap. Money is in dollars, and counts only priced channels.
DAILY_TOKENS = Preference("budget.daily_tokens", 5_000_000)
DAILY_MONEY = Preference("budget.daily_money", 0.0)
DEFAULT_PROFILE = Preference("budget.profile", "unlimited")
DEFAULT_EFFORT = Preference("budget.effort", "medium")
_DAY = "day:"


@dataclass(frozen=True)
class Profile:
    """Token caps for one call's input and output, and for a task. None means no cap."""

    input: int | None
    output: int | None
    planning_calls: int | None
    per_task: int | None


PROFILES = {
    "conservative": Profile(80_000, 10_000, 40, 400_000),
    "balanced": Profile(120_000, 20_000, 60, 1_000_000),
    "generous": Profile(240_000, 40_000, 100, 2_500_000),
    "unlimited": Profile(None, None, None, None),
}


@dataclass(frozen=True)
class Cap:
    """One limit of one budget, in tokens or in millionths of a dollar."""

    budget: str
    limit: int
    spent: int
    reserved: int
    daily: bool
    money: bool = False


@dataclass(frozen=True)
class Usage:
    tokens: int
    # Dollars; None when no call had a price.
    cost: float | None
    calls: int
    estimated: bool


@dataclass(frozen=True)
class DaySpend:
    day: date
    tokens: int
    cost: float
    reserved: int


def day_budget() -> str:
    return f"{_DAY}{timezone.localdate()}"


def open_budgets(caps: Mapping[str, int | None]) -> None:
    """Inside write(). Opening a budget again sets its cap, and keeps what it has spent."""
    Budget.objects.bulk_create(
        [Budget(name, cap) for name, cap in caps.items()],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["cap", "closed"],
    )


def close_budget(name: str) -> None:
    """Inside write(): every further call that names this budget raises BudgetSpent."""
    Budget.objects.update_or_create(name=name, defaults={"closed": True})


def is_overrun(names: Iterable[str]) -> bool:
    """Whether real usage has passed the cap of any of these budgets, or of the day."""
    return any(cap.spent > cap.limit for cap in caps_of(read_budgets([day_budget(), *names])))


def read_budgets(names: Sequence[str]) -> list[Budget]:
    return rows.select(Budget, f"name IN {rows.slots(names)}", names)


def read_preferences(*wanted: Preference[Any]) -> list[Any]:
    names = [preference.name for preference in wanted]
    found = rows.select(StoredPreference, f"name IN {rows.slots(names)}", names)
    stored = {row.name: row.value for row in found}
    return [stored.get(preference.name, preference.default) for preference in wanted]


def caps_of(budgets: Iterable[Budget]) -> Iterator[Cap]:
    daily_tokens, daily_money = read_preferences(DAILY_TOKENS, DAILY_MONEY)
    for budget in budgets:
        is_day = budget.name.startswith(_DAY)
        tokens = (daily_tokens or None) if is_day else budget.cap
        if tokens is not None:
            yield Cap(budget.name, tokens, budget.spent, budget.reserved, is_day)
        if is_day and (micros := round(daily_money * MICRO)):
            yield Cap(budget.name, micros, budget.spent_micros, budget.reserved_micros, True, True)


def usage_of(
    *, plan: str | None = None, subject: str | None = None, topic: str | None = None
) -> Usage:
    wanted = {"plan": plan, "subject": subject, "topic": topic}
    calls = Call.objects.filter(**{name: id for name, id in wanted.items() if id is not None})
    total = calls.exclude(status=CallStatus.SENDING).aggregate(
        tokens=Sum(F("input_tokens") + F("output_tokens"), default=0),
        micros=Sum("cost_micros"),
        calls=Count("id"),
        guessed=Count("id", filter=Q(estimated=True)),
    )
    cost = None if total["micros"] is None else total["micros"] / MICRO
    return Usage(total["tokens"], cost, total["calls"], total["guessed"] > 0)


def spend_by_day(days: int = 30) -> list[DaySpend]:
    """The latest days on which any call was made, newest first."""
    latest = Budget.objects.filter(name__startswith=_DAY).order_by("-name")[:days]
    return [
        DaySpend(
            date.fromisoformat(row.name.removeprefix(_DAY)),
            row.spent,
            row.spent_micros / MICRO,
            row.reserved,
        )
        for row in latest
    ]

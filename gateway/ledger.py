"""The two commits of a call: reserve its worst case before, settle what it used after."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.utils import timezone

from core import rows, sql
from core.db import after_commit, write
from core.phrases import Phrase, phrase
from core.problems import Wait
from gateway import budgets, vacancies
from gateway.failures import BudgetSpent
from gateway.models import MICRO, Budget, Call, CallStatus, Channel, FailureKind

_STATUS_OF = {
    "": CallStatus.ANSWERED,
    FailureKind.OUTCOME_UNKNOWN: CallStatus.INTERRUPTED,
    FailureKind.CANCELLED: CallStatus.CANCELLED,
}
_RETRY_SECONDS = 1


@dataclass(frozen=True)
class Charge:
    input_tokens: int
    output_tokens: int
    cost_micros: int | None
    estimated: bool = False


@dataclass(frozen=True)
class Outcome:
    # None when usage is unknown: the reservation stands.
    charge: Charge | None = None
    failure: str = ""
    reason: Phrase = field(default_factory=dict)
    text: str = ""
    model: str = ""
    extras: dict[str, Any] = field(default_factory=dict)


def reserve(call: Call, channel: Channel) -> None:
    """Inside write(): store the call as sending, or raise BudgetSpent or Wait."""
    named = budgets.read_budgets(call.budgets)
    for name in set(call.budgets) - {budget.name for budget in named}:
        named.append(Budget(name))
        rows.insert(named[-1])
    _require_room(call, named)
    count = "SELECT COUNT(*) FROM gateway_call WHERE status = 'sending' AND channel_id = %s"
    if rows.fetch(count, [channel.id])[0][0] >= channel.concurrency:
        reason = phrase(
            "Waiting for %(name)s, which takes %(count)s calls at once.",
            name=channel.name,
            count=channel.concurrency,
        )
        raise Wait("channel_busy", reason, _RETRY_SECONDS)
    rows.insert(call)
    _add(call.budgets, reserved=(call.tokens, call.cost_micros or 0))


@write()
def settle(call: Call, outcome: Outcome) -> Call:
    """Store how a call ended, and give the call as it now stands.

    A call that was given up for lost has been charged its reservation. If its caller turns up
    after all, the answer is stored and that charge is corrected, so it still counts once.
    """
    changes = _changes(outcome)
    was_open = rows.update(Call, changes, "id = %s AND status = 'sending'", [call.id])
    if not was_open:
        row = Call.objects.filter(id=call.id)
        call = row.get()
        if call.status != CallStatus.INTERRUPTED or (outcome.failure and not outcome.charge):
            return call
        row.update(**changes)
    charge = outcome.charge or call
    tokens, micros = charge.input_tokens + charge.output_tokens, charge.cost_micros or 0
    held_tokens, held_micros = call.tokens, call.cost_micros or 0
    if was_open:
        _add(call.budgets, reserved=(-held_tokens, -held_micros), spent=(tokens, micros))
    else:
        _add(call.budgets, spent=(tokens - held_tokens, micros - held_micros))
    after_commit(partial(vacancies.announce, call.channel_id))
    return Call(**rows.values_of(call) | changes)


def _changes(outcome: Outcome) -> dict[str, Any]:
    changes = {name: value for name, value in vars(outcome).items() if name != "charge"}
    status = _STATUS_OF.get(outcome.failure, CallStatus.FAILED)
    usage = vars(outcome.charge) if outcome.charge else {}
    return {**changes, **usage, "status": status, "finished_at": timezone.now()}


def _require_room(call: Call, named: Sequence[Budget]) -> None:
    for budget in named:
        if budget.closed:
            reason = phrase("This work was stopped, so it makes no more model calls.")
            raise BudgetSpent(budget.name, reason)
    needs = [
        (cap, (call.cost_micros or 0) if cap.money else call.tokens)
        for cap in budgets.caps_of(named)
    ]
    for cap, need in needs:
        if need and cap.spent + need > cap.limit:
            raise BudgetSpent(cap.budget, _spent(cap, need))
    if any(need and cap.spent + cap.reserved + need > cap.limit for cap, need in needs):
        reason = phrase("Waiting for other calls to finish: they have reserved the budget.")
        raise Wait("budget_reserved", reason, _RETRY_SECONDS)


def _spent(cap: budgets.Cap, need: int) -> Phrase:
    amounts = {"need": need, "left": max(0, cap.limit - cap.spent), "cap": cap.limit}
    if cap.money:
        return phrase(
            "Today's budget has $%(left)s of $%(cap)s left, and this call may cost $%(need)s. "
            "Raise the daily budget, or resume tomorrow.",
            **{name: f"{micros / MICRO:.4f}" for name, micros in amounts.items()},
        )
    if cap.daily:
        return phrase(
            "Today's budget has %(left)s of %(cap)s tokens left, and this call may need "
            "%(need)s. Raise the daily budget, or resume tomorrow.",
            **amounts,
        )
    return phrase(
        "The budget %(name)s has %(left)s of %(cap)s tokens left, and this call may need "
        "%(need)s. Start the work again with a larger budget.",
        name=cap.budget,
        **amounts,
    )


def _add(
    names: Sequence[str], reserved: tuple[int, int] = (0, 0), spent: tuple[int, int] = (0, 0)
) -> None:
    """Each pair is tokens and money."""
    sql.change(
        "UPDATE gateway_budget SET reserved = reserved + %s,"
        " reserved_micros = reserved_micros + %s, spent = spent + %s,"
        f" spent_micros = spent_micros + %s WHERE name IN {rows.slots(names)}",
        *reserved,
        *spent,
        *names,
    )

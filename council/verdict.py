"""The verdict rule. No model has a say in it."""

from dataclasses import dataclass
from typing import Literal

from council.history import History, ObjectionRecord, RoundRecord
from council.measures.revision import takes_up
from council.roles import CHALLENGERS, Role

MIN_ROUNDS = 5


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["consensus", "dissent", "continue"]
    # H1 to H5, each with the names of its conditions that do not hold.
    unmet: dict[str, list[str]]


def decide(history: History) -> Verdict:
    last_two = history.rounds[-2:]
    still_open = {objection.severity for objection in history.objections if objection.is_open}
    conditions = {
        "H1": {"five_rounds": history.complete_rounds >= MIN_ROUNDS},
        "H2": {
            "majority": len(last_two) == 2 and all(_backed(history, each) for each in last_two),
            "no_major_open": "major" not in still_open,
            "survived_attack": survived_attack(history),
        },
        "H3": {"audited": _audited(history), "no_fatal_open": "fatal" not in still_open},
        "H4": {
            "examined": all(each.on_topic is not None for each in history.rounds),
            "on_topic": bool(last_two) and all(each.on_topic is not False for each in last_two),
        },
        "H5": {
            "all_marked": all(
                each.marked | set(each.votes) == set(history.vendors) for each in history.rounds
            )
        },
    }
    unmet = {
        rule: [name for name, holds in parts.items() if not holds]
        for rule, parts in conditions.items()
    }
    if not any(unmet.values()):
        return Verdict("consensus", unmet)
    return Verdict("continue" if _still_possible(history) else "dissent", unmet)


def survived_attack(history: History) -> bool:
    return any(tested_by(history, each) for each in history.objections)


def _backed(history: History, record: RoundRecord) -> bool:
    return (
        history.counts(record)
        and record.conclusion == history.conclusion
        and 2 * len(history.backers(record)) > len(history.vendors)
    )


def tested_by(history: History, objection: ObjectionRecord) -> bool:
    """A challenger attacked this wording, or forced it, and was satisfied on seeing it."""
    return (
        _is_challenge(history, objection)
        and objection.answered
        and objection.resolved_under == history.conclusion
        and (
            objection.against == history.conclusion
            or takes_up(objection.against, objection.text, history.conclusion, history.question)
        )
    )


def _is_challenge(history: History, objection: ObjectionRecord) -> bool:
    return objection.seat in CHALLENGERS - history.downgraded


def _audited(history: History) -> bool:
    return any(
        last.conclusion and last.refutation_demanded and Role.AUDITOR in last.votes
        for last in history.rounds[-1:]
        if Role.AUDITOR not in history.downgraded
    )


def _still_possible(history: History) -> bool:
    """False once no answers in the rounds that are left could meet every rule."""
    left = history.max_rounds - len(history.rounds)
    if left <= 0 or len(history.rounds) < MIN_ROUNDS:
        return left > 0
    independent = set(history.vendors) - history.downgraded
    if history.complete_rounds + left < MIN_ROUNDS or Role.AUDITOR not in independent:
        return False
    if 2 * len(independent) <= len(history.vendors):
        return False
    # One round can only confirm: the majority, and a challenge to settle, must be there already.
    return left > 1 or (
        _backed(history, history.rounds[-1])
        and any(
            tested_by(history, each) or (each.is_open and _is_challenge(history, each))
            for each in history.objections
        )
    )

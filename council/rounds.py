"""Opening and closing a round, and ending the council. All inside write()."""

from django.utils import timezone

from core.phrases import phrase
from core.transitions import move
from council.hearing import Heard
from council.models import Council, Round
from council.records import Proceedings, announce
from council.verdict import MIN_ROUNDS, Verdict
from verifiers.words import fold


def open_round(past: Proceedings, chair: Heard) -> None:
    number = len(past.rounds) + 1
    last = past.rounds[-1] if past.rounds else Round()
    conclusion = _wording(past, last, chair)
    could_end = conclusion == last.conclusion and past.history().complete_rounds + 1 >= MIN_ROUNDS
    Round.objects.create(
        council=past.council,
        number=number,
        conclusion=conclusion,
        minutes=chair.said.model_dump(exclude={"conclusion"}) if chair.said else last.minutes,
        chair_lost=chair.reason,
        refutation_demanded=bool(conclusion) and (number % 3 == 0 or could_end),
        corrected=last.drifted,
    )
    announce(
        past.council,
        "round_opened",
        round=number,
        reworded=conclusion != last.conclusion,
        chair_lost=chair.reason,
    )


def close_round(council: Council, held: Round) -> None:
    Round.objects.filter(id=held.id).update(closed_at=timezone.now())
    announce(council, "round_closed", round=held.number)


def conclude(council: Council, verdict: Verdict) -> None:
    unmet = [rule for rule, conditions in verdict.unmet.items() if conditions]
    reason = phrase("The council reached no consensus. Not met: %(rules)s.", rules=unmet)
    move(council, verdict.outcome, reason=reason if unmet else None, ended_at=timezone.now())


def _wording(past: Proceedings, last: Round, chair: Heard) -> str:
    """The chair may not answer the question itself, so there is none until a seat has spoken."""
    proposed: str = chair.said.conclusion.strip() if chair.said else ""
    if not proposed or not past.blind_statements() or _bare(proposed) == _bare(last.conclusion):
        return last.conclusion
    return proposed


def _bare(wording: str) -> str:
    """A chair that copies the wording with its quotation marks, or new spacing, has kept it."""
    return fold(wording).strip('“”" .。')

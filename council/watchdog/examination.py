"""What the watchdog does with each closed round. No council gets past a round without it."""

import threading
from functools import partial

from core.db import write
from core.phrases import Phrase, phrase
from council import web_seats
from council.history import has_quorum
from council.measures.drift import blind_drift, drift, strays, topic_of
from council.models import Council, Round, Statement
from council.records import Proceedings, announce
from council.watchdog.probes import Failure, run_probes
from council.watchdog.stopping import WATCHDOG, log, stop

Drift = Round.Drift


def examine(council: Council, number: int) -> None:
    past = Proceedings.of(council)
    held = past.round(number)
    score = _drift_of(past, held)
    level = _level(past, held, score)
    probes, failures = run_probes(past, held)
    with write():
        unexamined = Round.objects.filter(id=held.id, drift_level="")
        if not unexamined.update(drift=score, drift_level=level, probes=probes):
            return
        announce(council, "round_examined", actor=WATCHDOG, round=number, drift=level)
        _log_absences(past, held)
        new_failures = [failure for failure in failures if _downgrade(past, failure)]
        if level == Drift.MILD:
            text = phrase(
                "The round drifted from the question (%(score).2f). The next prompts carry a "
                "correction.",
                score=score,
            )
            log(council, "drift", text)
        if grounds := _grounds_to_stop(past, held, level, score):
            stop(council, *grounds)
    for failure in new_failures:
        if failure.probe == "cookies":
            # Not on the patrol's thread, since the bridge may be slow to answer.
            isolate = partial(web_seats.isolate, failure.seats[-1].channel, actor=WATCHDOG)
            threading.Thread(target=isolate).start()


def _drift_of(past: Proceedings, held: Round) -> float:
    question, blind = past.council.question, past.blind_statements()
    texts = [_everything_in(each) for each in past.said_in(held.number)]
    if not blind or blind[0].round_id == held.id:
        return blind_drift(question, texts)
    first_answers = [_everything_in(each) for each in blind]
    topic = topic_of(question, first_answers)
    # Seats that stay on topic while voting for something else have still left the question.
    mild = past.council.thresholds.mild_drift
    if drift(topic, [held.conclusion]) < mild:
        return drift(topic_of(question, [*first_answers, held.conclusion]), texts)
    # A chair that follows the seats away does not take the topic along.
    return max(drift(topic, texts), mild if strays(question, held.conclusion) else 0.0)


def _everything_in(statement: Statement) -> str:
    points = [*statement.content["objections"], *statement.content["answers"]]
    return "\n".join([statement.position, *(each["text"] for each in points)])


def _level(past: Proceedings, held: Round, score: float) -> str:
    """Drift is always corrected first. It is severe if it is strong after that, or outlasts two."""
    limits = past.council.thresholds
    if score < limits.mild_drift:
        return Drift.NONE
    if held.corrected and (score >= limits.severe_drift or past.round(held.number - 1).corrected):
        return Drift.SEVERE
    return Drift.MILD


def _log_absences(past: Proceedings, held: Round) -> None:
    for each in held.statements.all():
        if each.status != Statement.Status.ANSWERED:
            text = phrase("%(seat)s has no vote. %(why)s", seat=each.role, why=each.reason)
            log(past.council, "seat", text)


def _downgrade(past: Proceedings, failure: Failure) -> bool:
    """False if these seats were already known to fail this probe."""
    fresh = [seat for seat in failure.seats if failure.probe not in seat.failed_probes]
    for seat in fresh:
        seat.failed_probes.append(failure.probe)
        seat.save(update_fields=["failed_probes"])
    if fresh:
        roles = [seat.role for seat in failure.seats]
        text = phrase("Downgraded: %(seats)s. %(why)s", seats=roles, why=failure.why)
        log(past.council, "probe", text)
    return bool(fresh)


def _grounds_to_stop(
    past: Proceedings, held: Round, level: str, score: float
) -> tuple[str, Phrase] | None:
    if level == Drift.SEVERE:
        return "drift", phrase(
            "The debate left the question (%(score).2f), and a correction did not bring it back.",
            score=score,
        )
    failed = sum(len(seat.failed_probes) for seat in past.seats)
    if failed >= past.council.thresholds.probe_failures:
        return "probe", phrase("The seats failed %(count)s independence probes.", count=failed)
    live = _live_seats(past, held)
    if held.number > 1 and not has_quorum(past.vendors, live):
        return "seat", phrase(
            "Too few seats are alive: %(count)s answered in the last two rounds. A council needs "
            "three vendors, and the auditor or the opponent.",
            count=len(live),
        )
    return None


def _live_seats(past: Proceedings, held: Round) -> frozenset[str]:
    """A seat is dead after failing two rounds running. Our own crash is not its failure."""
    alive = (Statement.Status.ANSWERED, Statement.Status.INTERRUPTED)
    return frozenset(
        each.role
        for recent in past.rounds[: held.number][-2:]
        for each in recent.statements.all()
        if each.status in alive
    )

"""Everything that the report says, as JSON. It also describes a council that is still sitting."""

import hashlib
from collections.abc import Iterator
from typing import Any

from core.phrases import render
from council.history import History
from council.models import Council, Objection, Round, Seat, Statement
from council.records import Proceedings
from council.verdict import decide, tested_by
from council.watchdog.probes import PROBES
from gateway.models import MICRO, Call, CallStatus

Json = dict[str, Any]
Status = Statement.Status
_DECLARED = ("name", "vendor", "model", "version", "family", "review_due")


def contents(council: Council) -> Json:
    """Stored phrases come out in the active language."""
    past = Proceedings.of(council)
    history = past.history()
    minutes = past.rounds[-1].minutes if past.rounds else {}
    seats = [_seat(past, history, seat) for seat in past.seats]
    return {
        "id": council.id,
        "question": council.question,
        "language": council.language,
        "outcome": None if council.status == Council.Status.SITTING else council.status,
        "reason": council.reason_text,
        "ended_at": council.ended_at and council.ended_at.isoformat(timespec="seconds"),
        "independent": not council.sharing,
        "sharing": [render(each) for each in council.sharing],
        "rounds": len(past.rounds),
        "complete_rounds": history.complete_rounds,
        "max_rounds": council.max_rounds,
        "rules": {
            rule: {"holds": not unmet, "unmet": unmet}
            for rule, unmet in decide(history).unmet.items()
        },
        "conclusion": history.conclusion,
        "chair": council.chair.name,
        "seats": seats,
        "objections": [_objection(past, history, each) for each in past.objections],
        "minutes": {part: minutes.get(part, []) for part in ("agreements", "conflicts", "missing")},
        "difficulty": minutes.get("difficulty", "unknown"),
        "risks": _risks(past),
        "timeline": [_round(history, each) for each in past.rounds],
        "probes": {name: _probe_result(past, name) for name in PROBES},
        "cost": _cost(council),
        "thresholds": council.frozen_thresholds,
        "evidence": [entry for entry, _ in evidence(past)],
        "watchdog_log": [
            {
                "at": each.created_at.isoformat(),
                "round": each.round,
                "kind": each.kind,
                "text": str(each),
            }
            for each in council.log.all()
        ],
    }


def evidence(past: Proceedings) -> Iterator[tuple[Json, Json]]:
    """Each raw reply's line in the index, and the reply. `file` in the bundle has that hash."""
    for held in past.rounds:
        for statement in held.statements.all():
            for number, reply in enumerate(statement.replies, 1):
                folder = f"round-{held.number:02}/{statement.role}-{number}"
                page = snapshot_listing(reply)
                entry = {
                    "round": held.number,
                    "seat": statement.role,
                    "share_link": reply.get("share_link"),
                    "file": f"{folder}/{'page/SHA256SUMS' if page else 'answer.txt'}",
                    "sha256": hashlib.sha256((page or reply["text"]).encode()).hexdigest(),
                }
                yield entry, reply | {"folder": folder}


def snapshot_listing(reply: Json) -> str:
    """A web page's files, as `sha256sum` lists them."""
    return "".join(f"{sha256}  {name}\n" for name, sha256 in sorted(reply.get("files", {}).items()))


def _seat(past: Proceedings, history: History, seat: Seat) -> Json:
    spoken = [
        (held.number, each)
        for held in past.rounds
        for each in held.statements.all()
        if each.role == seat.role
    ]
    first = next((each for each in past.blind_statements() if each.role == seat.role), None)
    last = past.last_said(before=len(past.rounds) + 1).get(seat.role)
    voted = last and history.conclusion and last.round.conclusion == history.conclusion
    return {
        "role": seat.role,
        **{name: seat.declaration[name] for name in _DECLARED},
        "first_position": first and first.position,
        "last_position": last and last.position,
        "last_round": last and last.round.number,
        # Its latest vote on the final wording, if it cast one.
        "supports": last.supports if last and voted else None,
        "downgraded": seat.failed_probes,
        "missing_in": [
            n for n, each in spoken if each.status in (Status.MISSING, Status.INTERRUPTED)
        ],
        "unreadable_in": [n for n, each in spoken if each.status == Status.UNREADABLE],
        "unexplained_changes": [n for n, each in spoken if each.unexplained_change],
        "ignored_rulings": sorted({label for _, each in spoken for label in each.ignored_rulings}),
    }


def _objection(past: Proceedings, history: History, objection: Objection) -> Json:
    record = past.objection_record(objection)
    return {
        "id": objection.label,
        "seat": objection.role,
        "severity": objection.severity,
        "text": objection.text,
        "raised_in": objection.raised_in,
        "resolved_in": objection.resolved_in,
        "earlier_wording": record.against != history.conclusion,
        "tested_conclusion": tested_by(history, record),
        "answers": objection.answers,
        "rulings": objection.rulings,
    }


def _round(history: History, held: Round) -> Json:
    record = history.rounds[held.number - 1]
    return {
        "number": held.number,
        "conclusion": held.conclusion,
        "counted": history.counts(record),
        "support": len(history.backers(record)) if held.conclusion else None,
        "drift": None if held.drift is None else round(held.drift, 2),
        "drift_level": held.drift_level or None,
        "refutation_demanded": held.refutation_demanded,
        "chair_lost": render(held.chair_lost) or None,
        "statements": {
            each.role: {"status": each.status, "reason": render(each.reason), **each.content}
            for each in held.statements.all()
        },
    }


def _risks(past: Proceedings) -> list[Json]:
    """Each seat's latest list, in its own words."""
    latest = {
        each.role: each.content["risks"]
        for held in past.rounds
        for each in past.said_in(held.number)
        if any(each.content["risks"])
    }
    seats_of: dict[str, list[str]] = {}
    for role, risks in sorted(latest.items()):
        for risk in dict.fromkeys(filter(None, risks)):
            seats_of.setdefault(risk, []).append(role)
    return [{"text": text, "seats": roles} for text, roles in seats_of.items()]


def _probe_result(past: Proceedings, name: str) -> str:
    results = {held.probes.get(name) for held in past.rounds}
    return next((result for result in ("failed", "passed") if result in results), "not_run")


def _cost(council: Council) -> Json:
    own = Call.objects.filter(subject=council.task_id, purpose="council")
    # The task's earlier attempts had councils, and budgets, of their own.
    calls = [call for call in own.defer("text") if council.budget in call.budgets]
    priced = [call.cost_micros for call in calls if call.cost_micros is not None]
    return {
        "calls": len(calls),
        "tokens": sum(call.tokens for call in calls),
        "max_tokens": council.max_tokens,
        "estimated": any(call.estimated or call.status == CallStatus.SENDING for call in calls),
        "dollars": sum(priced) / MICRO if priced else None,
        "unpriced_calls": len(calls) - len(priced),
    }

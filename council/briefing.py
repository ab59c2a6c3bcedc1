"""The prompts of a round, built from what stood when it began, so a restart builds the same ones.

Prompts stay bounded by quoting less of each text and listing fewer objections. The question, the
owner's material and the conclusion are always whole, and so is everything on the record.
"""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from core.phrases import phrase
from core.problems import Refused
from core.prompts import render_prompt
from council import contracts
from council.models import Objection, Seat
from council.records import Proceedings
from council.roles import CHALLENGERS, Role
from council.verdict import survived_attack
from gateway.models import Channel
from gateway.requests import Contract
from gateway.schemas import schema_of
from gateway.tokens import estimate_tokens, input_room

MAX_OUTPUT = 8192
SMALL_OUTPUT = 1024
# Characters of each quoted text, and objections in each list. The first that fits is used.
_DETAIL = ((1500, 8), (900, 6), (600, 5), (400, 4), (250, 3), (150, 2), (80, 1))
_SMALL_DETAIL = _DETAIL[4:]
# Leaves room under "twice round two" for the schema and a repair note.
_GROWTH = 1.9
_SCHEMA_TOKENS = 700
_LEAST_DEBATE_TOKENS = 1200
_ROLE_TITLES = (
    "Builder|Engineer|Auditor|Cost assessor|Opponent|建构者|工程师|审计员|成本评估员|反方"
)
Detail = tuple[int, int]


@dataclass(frozen=True)
class Prompt:
    text: str
    contract: Contract
    read: Callable[[str], contracts.Statement | contracts.Minutes]


def seat_prompt(past: Proceedings, number: int, seat: Seat) -> Prompt:
    return _bounded(partial(_seat_prompt, past, seat), number, seat.channel)


def chair_prompt(past: Proceedings, number: int) -> Prompt:
    """For the minutes that open round `number`."""
    return _bounded(partial(_chair_prompt, past), number, past.council.chair)


def require_room(past: Proceedings) -> None:
    """The question and the material go whole to everyone, with room left for the debate."""
    needed = estimate_tokens(_render("matter", past, 1)) + _LEAST_DEBATE_TOKENS
    for channel in past.council.channels():
        if needed > room_in(channel):
            reason = phrase(
                "The question and its material need about %(size)s tokens, and %(name)s has room "
                "for %(room)s. Give fewer sources, or seat a larger model.",
                size=needed,
                name=channel.name,
                room=max(0, room_in(channel)),
            )
            raise Refused("too_long", reason)


def max_output(channel: Channel) -> int:
    return SMALL_OUTPUT if channel.small else MAX_OUTPUT


def room_in(channel: Channel) -> int:
    return input_room(channel, max_output(channel)) - _SCHEMA_TOKENS


def _bounded(build: Callable[[int, Detail], Prompt], number: int, channel: Channel) -> Prompt:
    longest = _GROWTH * len(_bounded(build, 2, channel).text) if number > 2 else float("inf")
    for detail in _SMALL_DETAIL if channel.small else _DETAIL:
        prompt = build(number, detail)
        if len(prompt.text) <= longest and estimate_tokens(prompt.text) <= room_in(channel):
            break
    return prompt


def _seat_prompt(past: Proceedings, seat: Seat, number: int, detail: Detail) -> Prompt:
    held, (width, count) = past.round(number), detail
    said = past.last_said(before=number)
    own = said.pop(seat.role, None)
    points = [_quote(past, each.role, each.position, width) for each in said.values()]
    random.Random(f"{past.council.id} {number} {seat.role}").shuffle(points)
    pending = _pending(past, number)
    others = sorted((each for each in pending if each.role != seat.role), key=_to_answer(number))
    mine = sorted((each for each in pending if each.role == seat.role), key=_to_rule_on(number))
    others, mine = others[:count], mine[:count]
    asks = [each["ask"] for each in held.minutes.get("briefs", []) if each["seat"] == seat.role]
    text = _render(
        "seat",
        past,
        number,
        role=seat.role,
        correction=held.corrected,
        brief="" if held.chair_lost else _clip(" ".join(asks), min(width, 500)),
        conclusion=held.conclusion,
        reworded=number > 2 and past.round(number - 1).conclusion != held.conclusion,
        own_position=_clip(own.position, width // 2) if own else "",
        points=points,
        to_answer=[_listed(past, number, each, width) for each in others],
        to_rule_on=[_listed(past, number, each, width) for each in mine],
        unlisted=len(pending) - len(others) - len(mine),
        refute=held.refutation_demanded and seat.role == Role.AUDITOR,
        untested=seat.role in CHALLENGERS and not mine and _untested(past, number),
        probe=held.is_probed,
    )
    schema = contracts.statement_schema(*([each.label for each in ids] for ids in (others, mine)))
    known = {each.label for each in past.objections if each.raised_in < number}
    return Prompt(
        text, Contract("statement", schema), partial(contracts.read_statement, known=known)
    )


def _chair_prompt(past: Proceedings, number: int, detail: Detail) -> Prompt:
    width, count = detail
    conclusion = past.round(number - 1).conclusion if number > 1 else ""
    statements = [
        {
            "role": role,
            "voted": bool(conclusion) and each.round.conclusion == conclusion,
            "supports": each.supports,
            "position": _clip(each.position, width),
        }
        for role, each in past.last_said(before=number).items()
    ]
    objections = sorted(_pending(past, number), key=_weight)[: 2 * count]
    text = _render(
        "chair",
        past,
        number,
        roles=[seat.role for seat in past.seats],
        conclusion=conclusion,
        statements=statements,
        objections=[_listed(past, number, each, width) for each in objections],
    )
    return Prompt(text, Contract("minutes", schema_of(contracts.Minutes)), contracts.read_minutes)


def _render(name: str, past: Proceedings, number: int, **context: Any) -> str:
    council = past.council
    return render_prompt(
        f"council/{name}",
        council.language,
        question=council.question,
        materials=past.materials,
        number=number,
        blind=not past.last_said(before=number),
        **context,
    )


def _pending(past: Proceedings, number: int) -> list[Objection]:
    return [each for each in past.objections if each.open_at(number)]


def _untested(past: Proceedings, number: int) -> bool:
    """Nothing has tested the wording, and no challenge to it is under way."""
    if not past.round(number).conclusion or survived_attack(past.history()):
        return False
    return not any(each.role in CHALLENGERS for each in _pending(past, number))


def _weight(objection: Objection) -> tuple[bool, bool, bool]:
    """What blocks a consensus comes first, and within that the auditor's findings."""
    severity = objection.severity
    return severity == "minor", objection.role != Role.AUDITOR, severity != "fatal"


def _to_answer(number: int) -> Callable[[Objection], tuple[Any, ...]]:
    """Those that have waited longest for a reply, so that a long ledger starves none."""

    def key(objection: Objection) -> tuple[Any, ...]:
        minor, *rest = _weight(objection)
        replied = max((each["round"] for each in objection.answers_before(number)), default=0)
        return minor, replied, *rest

    return key


def _to_rule_on(number: int) -> Callable[[Objection], tuple[Any, ...]]:
    def key(objection: Objection) -> tuple[Any, ...]:
        ruled = max(
            (each["round"] for each in objection.rulings if each["round"] < number), default=0
        )
        return objection.severity == "minor", ruled, not objection.answers_before(number)

    return key


def _listed(past: Proceedings, number: int, objection: Objection, width: int) -> dict[str, Any]:
    replies = objection.answers_before(number)[-2:]
    upheld = [each["reason"] for each in objection.rulings if each["round"] < number]
    wording = past.round(min(number, len(past.rounds))).conclusion
    return {
        "id": objection.label,
        "role": objection.role,
        "severity": objection.severity,
        "text": _quote(past, objection.role, objection.text, width),
        "earlier": past.round(objection.raised_in).conclusion != wording,
        "replies": [_quote(past, each["role"], each["text"], width) for each in replies],
        "upheld": _quote(past, objection.role, upheld[-1], width // 2) if upheld else "",
    }


def _quote(past: Proceedings, role: str, text: str, width: int) -> str:
    """A seat's words without its signature. A name that it merely mentions is content."""
    seat = next(each for each in past.seats if each.role == role).declaration
    own = [re.escape(seat[field]) for field in ("name", "vendor", "model", "family") if seat[field]]
    name = "|".join([*sorted(own, key=len, reverse=True), role, _ROLE_TITLES])
    names = rf"(?:(?:the )?(?:{name})(?![A-Za-z0-9])[\s()（）]*)+"
    signature = (
        rf"(?:\b(?:speaking as|as|I am|I'm) |作为\s?|身为\s?|我是\s?){names}[,，.。]|^{names}[:：]"
    )
    return _clip(re.sub(signature, "", text[: 2 * width], flags=re.IGNORECASE), width)


def _clip(text: str, width: int) -> str:
    """One line that cannot close the quotation marks around it, or pass for a heading."""
    line = " ".join(text.replace("“", "‘").replace("”", "’").split())
    return line if len(line) <= width else f"{line[:width]}…"

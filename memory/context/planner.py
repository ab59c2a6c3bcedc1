"""From the turns that a call must have, to the request that is sent and its manifest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db.models import F, Q
from django.utils import timezone

from core.models import DataClass
from core.phrases import phrase
from core.problems import Refused, Wait
from gateway import tokens
from gateway.ask import ask
from gateway.budgets import PROFILES
from gateway.models import Call
from gateway.requests import Answer, Request
from memory.context.layout import LAYOUT_TOKENS, lay_out
from memory.context.packing import Packing, Section
from memory.context.recall import Recall, fill
from memory.models import Manifest, Memory, Use

ESTIMATOR = "letters-marks-bytes/v1"
# A small model loses its way well before its window is full, and a server whose window is unknown
# may drop the start of a long prompt in silence.
_SMALL_ROOM = 3000
# Placeholders can be longer than what they hide.
_USABLE = 0.92


@dataclass(frozen=True)
class Context:
    """A request that stores its manifest when it is sent, and that manifest's content."""

    request: Request
    manifest: dict[str, Any]


def ask_in_context(
    request: Request, recall: Recall | None = None, *, profile: str = "", inputs: Sequence[str] = ()
) -> Answer:
    """ask(), with a manifest under the call's id. See plan_context()."""
    return ask(plan_context(request, recall, profile=profile, inputs=inputs).request)


def plan_context(
    request: Request, recall: Recall | None = None, *, profile: str = "", inputs: Sequence[str] = ()
) -> Context:
    """The request's own turns are sent whole, or refused. `recall` adds what fits beside them.

    `profile` names the budget profile whose input cap applies. `inputs` are the ids of what the
    turns already hold, such as "deliverable:ID", for the manifest.
    """
    channel = request.channel
    rules = tokens.estimate_turns(turn for turn in request.turns if turn.role == "system")
    current = tokens.estimate_turns(turn for turn in request.turns if turn.role != "system")
    limit = _input_limit(request, profile, rules + current)
    required = {Section.RULES.value: rules, Section.CURRENT.value: current}
    manifest: dict[str, Any] = {
        "limits": {
            "window": channel.window,
            "window_known": channel.window_known,
            "input": limit,
            "output": tokens.output_cap(channel, request.max_output),
        },
        "estimator": ESTIMATOR,
        "budgets": required,
        "chosen": [_required(name) for name in inputs],
        "left_out": [],
    }
    if recall is None:
        return Context(_recorded(request, manifest), manifest)
    planned_at = timezone.now()
    room = max(0, int((limit - rules - current - LAYOUT_TOKENS) * _USABLE))
    if channel.small or not channel.window_known:
        room = min(room, _SMALL_ROOM)
    packing = Packing(room, cleared=channel.cleared_for_private, query=recall.query)
    fill(packing, recall)
    manifest["budgets"] |= {section.value: size for section, size in packing.budgets.items()}
    manifest["chosen"] += [item.describe() | {"tokens": item.tokens} for item in packing.chosen]
    manifest["left_out"] = [
        item.describe() | {"reason": why.value} for item, why in packing.left_out
    ]
    filled = replace(
        request,
        turns=lay_out(request, packing.chosen, recall.query),
        topic=recall.topic_id,
        data_class=DataClass.highest([request.data_class, *(i.data_class for i in packing.chosen)]),
    )
    return Context(_recorded(filled, manifest, (recall, planned_at)), manifest)


def _input_limit(request: Request, profile: str, required: int) -> int:
    """ask() itself refuses what overflows the window."""
    room = tokens.input_room(request.channel, request.max_output, request.contract)
    cap = PROFILES[profile].input if profile else None
    if cap is not None and required > cap:
        reason = phrase(
            "The input has about %(size)s tokens, and the %(profile)s budget profile allows "
            "%(cap)s. Shorten it, or choose a larger profile.",
            size=required,
            profile=profile,
            cap=cap,
        )
        raise Refused("too_long", reason)
    return room if cap is None else min(room, cap)


def _required(name: str) -> dict[str, Any]:
    kind, _, source_id = name.rpartition(":")
    return {"section": Section.CURRENT.value, "kind": kind, "id": source_id, "score": None}


def _recorded(
    request: Request, manifest: dict[str, Any], recalled: tuple[Recall, datetime] | None = None
) -> Request:
    def on_reserved(call: Call) -> None:
        if request.on_reserved:
            request.on_reserved(call)
        if recalled:
            _count_uses(manifest, *recalled)
        Manifest(
            id=call.id,
            purpose=call.purpose,
            subject=call.subject,
            channel=request.channel.name,
            topic_id=call.topic,
            data_class=request.data_class,
            tokens=call.input_tokens,
            content=manifest,
        ).save(force_insert=True)

    return replace(request, on_reserved=on_reserved)


def _count_uses(manifest: dict[str, Any], recall: Recall, planned_at: datetime) -> None:
    # A call may wait for its turn, and the owner may retire a memory or make it private meanwhile.
    changed = Memory.objects.filter(updated_at__range=(planned_at, timezone.now()))
    if changed.filter(Q(wording__isnull=False) | Q(data_class=DataClass.PRIVATE)).exists():
        raise Wait("memory_changed", phrase("A memory changed, so the context is built again."), 0)
    used = [each["id"] for each in manifest["chosen"] if each["section"] == Section.MEMORIES]
    if used:
        Memory.objects.filter(id__in=used).update(uses=F("uses") + 1, used_at=timezone.now())
    if used and recall.answer:
        Use.objects.bulk_create(Use(memory_id=each, message_id=recall.answer.id) for each in used)

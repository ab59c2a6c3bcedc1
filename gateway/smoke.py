"""The smoke test: a real call, with everything that later calls may use.

A server that takes it all costs one call. Each refusal drops the thing that the server named.
"""

import io
import json
import random
import re
import time
from contextlib import suppress
from dataclasses import replace

from core.phrases import phrase
from core.problems import Wait
from core.prompts import render_prompt
from gateway import tokens
from gateway.exchange import Exchange
from gateway.failures import CallFailed
from gateway.models import Call, Channel, Effort, FailureKind, JsonMode
from gateway.prepared import prepare
from gateway.protocols import protocol_named
from gateway.protocols.base import Failure
from gateway.reasoning import UNOPENED, closes_unopened
from gateway.requests import Contract, Image, Request, Turn
from gateway.sending import answer_of, send

# The prompt does not mention this value, so only a server that applies the schema can give it.
_PROOF = {"state": "channel-open"}
_STRICT = {
    "type": "object",
    "properties": {"state": {"type": "string", "enum": [_PROOF["state"]]}},
    "required": ["state"],
    "additionalProperties": False,
}
_COLOURS = {"red": "#f00", "green": "#0a0", "blue": "#00f", "yellow": "#ff0", "black": "#000"}
_NAMES_A_FORMAT = re.compile(r"response_format|json|schema|format\b|structured")
_NAMES_AN_OUTPUT_CAP = re.compile(r"max_(completion_|output_)?tokens")
_LEAST_CAP = 256


def smoke(channel: Channel) -> None:
    """Set the traits that the server shows, in memory, or raise CallFailed."""
    protocol = protocol_named(channel.protocol)
    channel.json_mode, channel.effort = protocol.json_modes[0], protocol.takes_effort
    channel.quirks = []
    call, exchange = _try(_text_request(channel))
    while exchange.failure and _adapt(channel, exchange.failure):
        call, exchange = _try(_text_request(channel))
    text = answer_of(call).text
    if channel.json_mode == JsonMode.ENFORCED and not _is_proof(text):
        channel.json_mode = JsonMode.SCHEMA
    if closes_unopened(exchange.incoming.text):
        channel.quirks.append(UNOPENED)
    if channel.images:
        _smoke_images(channel)


def _text_request(channel: Channel) -> Request:
    contract = None
    if channel.json_mode != JsonMode.NONE:
        # Real contracts are seldom strict, so a loose schema is tried where one can be sent.
        contract = Contract("smoke", {**_STRICT, "maxProperties": 1})
        if not protocol_named(channel.protocol).enforces(channel, contract):
            contract = Contract("smoke", _STRICT)
    turn = Turn("user", render_prompt("gateway/smoke", "en"))
    return Request(
        channel,
        [turn],
        "smoke",
        subject=channel.id,
        contract=contract,
        temperature=0,
        effort=Effort.MEDIUM,
    )


def _try(request: Request) -> tuple[Call, Exchange]:
    while True:
        try:
            return send(prepare(request, request.channel), on_trial=True)
        except Wait as wait:
            time.sleep(wait.seconds)


def _adapt(channel: Channel, failure: Failure) -> bool:
    """Give up one thing that the server refuses. False when there is nothing left to give up."""
    said, protocol = failure.detail.lower(), protocol_named(channel.protocol)
    if not said:
        return False
    if _NAMES_AN_OUTPUT_CAP.search(said) and (cap := _named_cap(said, channel)):
        channel.output_cap = cap
        return True
    kept = [name for name in protocol.optional if f"no_{name}" not in channel.quirks]
    if named := [name for name in kept if name in said]:
        channel.quirks.append(f"no_{named[0]}")
    elif channel.effort and re.search(r"effort|reasoning|thinking", said):
        channel.effort = False
    elif channel.json_mode != JsonMode.NONE and _NAMES_A_FORMAT.search(said):
        modes = protocol.json_modes
        channel.json_mode = modes[modes.index(JsonMode(channel.json_mode)) + 1]
    elif channel.effort and failure.kind == FailureKind.REFUSED:
        # It named nothing. Effort is the least widely known parameter, then the format.
        channel.effort = False
    elif channel.json_mode != JsonMode.NONE and failure.kind == FailureKind.REFUSED:
        channel.json_mode = JsonMode.NONE
    else:
        return False
    return True


def _named_cap(said: str, channel: Channel) -> int | None:
    if not re.search(r"range|at most|too large|maximum|less than|exceed|<=", said):
        return None
    numbers = [int(number) for number in re.findall(r"\b\d{4,6}\b", said)]
    return max((n for n in numbers if _LEAST_CAP <= n < tokens.output_cap(channel)), default=None)


def _is_proof(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return bool(json.loads(text) == _PROOF)
    return False


def _smoke_images(channel: Channel) -> None:
    """Some servers drop an image in silence, so the model has to say what it shows."""
    from PIL import Image as Picture  # Heavy, and needed only here.

    top, bottom = random.sample(sorted(_COLOURS), 2)
    picture, file = Picture.new("RGB", (256, 256), _COLOURS[top]), io.BytesIO()
    picture.paste(_COLOURS[bottom], (0, 128, 256, 256))
    picture.save(file, "PNG")
    turn = Turn("user", render_prompt("gateway/smoke_image", "en"), [Image(file.getvalue())])
    call, _ = _try(replace(_text_request(channel), turns=[turn], contract=None))
    said = answer_of(call).text.lower()
    if {colour for colour in _COLOURS if re.search(rf"\b{colour}\b", said)} != {top, bottom}:
        reason = phrase(
            "%(name)s did not name the colours of a test image, so it may not see images. Use it "
            "without images, or choose a model that sees them.",
            name=channel.name,
        )
        raise CallFailed(FailureKind.REFUSED, reason, call.id)

"""Token counts without a tokenizer. They err high, because they size reservations."""

import json
import math
from collections.abc import Iterable

from gateway.models import Channel
from gateway.requests import Contract, Turn

DEFAULT_OUTPUT = 8192
IMAGE_TOKENS = 2000
_TURN_TOKENS = 8
# Kept free for the turns' framing, and for the sentence that introduces a schema.
_FRAMING_TOKENS = 128
_ASCII_LETTERS_AND_SPACE = b" " + bytes(range(65, 91)) + bytes(range(97, 123))
_NOT_ASCII = bytes(range(128, 256))


def estimate_tokens(text: str) -> int:
    """Prose takes about four letters a token, a digit or a mark can take one, and a Chinese
    character up to one and a half."""
    data = text.encode(errors="replace")
    others = data.translate(None, _ASCII_LETTERS_AND_SPACE)
    marks = len(others.translate(None, _NOT_ASCII))
    return math.ceil((len(data) - len(others)) / 3.8 + marks + (len(others) - marks) / 2)


def estimate_turns(turns: Iterable[Turn]) -> int:
    return sum(
        _TURN_TOKENS + estimate_tokens(turn.text) + IMAGE_TOKENS * len(turn.images)
        for turn in turns
    )


def schema_text(contract: Contract) -> str:
    return json.dumps(contract.schema, ensure_ascii=False, separators=(",", ":"))


def output_cap(channel: Channel, max_output: int | None = None) -> int:
    """The cap that is really sent: what the call needs, within what the channel can give."""
    return min(max_output or DEFAULT_OUTPUT, channel.output_cap, channel.window // 2)


def input_room(
    channel: Channel, max_output: int | None = None, contract: Contract | None = None
) -> int:
    """How many estimated tokens of prompt fit beside the answer, and the contract if given."""
    room = channel.window - output_cap(channel, max_output) - _FRAMING_TOKENS
    if contract and channel.json_mode != "enforced":
        room -= estimate_tokens(schema_text(contract))
    return max(0, room)

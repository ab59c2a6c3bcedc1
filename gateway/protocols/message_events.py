"""Reading the stream of Anthropic's Messages, from the server or by way of Claude Code."""

from typing import Any

from gateway.protocols.base import Incoming
from gateway.protocols.statuses import declined, unknown_outcome

# The server reports cached input beside `input_tokens`, not within it.
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_CUT_OFF = ("max_tokens", "model_context_window_exceeded")


def read_event(event: dict[str, Any], incoming: Incoming) -> bool:
    kind, delta = event.get("type"), event.get("delta") or {}
    if kind == "message_start":
        incoming.model = event["message"].get("model") or ""
        _read_input(event["message"].get("usage") or {}, incoming)
    elif kind == "content_block_start" and event["content_block"]["type"] == "text":
        incoming.add(event["content_block"].get("text"))
    elif kind == "content_block_delta" and delta["type"] == "text_delta":
        incoming.add(delta["text"])
    elif kind == "message_delta":
        read_ending(delta.get("stop_reason"), event.get("usage") or {}, incoming)
        return bool(delta.get("stop_reason"))
    return False


def read_ending(stop_reason: str | None, usage: dict[str, Any], incoming: Incoming) -> None:
    _read_input(usage, incoming)
    incoming.output_tokens = usage.get("output_tokens")
    incoming.cut_off = stop_reason in _CUT_OFF
    if stop_reason in ("refusal", "schema_enforcement_failed"):
        raise declined(stop_reason)
    if stop_reason in ("pause_turn", "tool_use"):
        raise unknown_outcome(stop_reason)


def _read_input(usage: dict[str, Any], incoming: Incoming) -> None:
    # The counts are cumulative, but a later event may leave the cached ones out.
    total = sum(usage.get(name) or 0 for name in _INPUT_COUNTS)
    incoming.input_tokens = max(total, incoming.input_tokens or 0) or None

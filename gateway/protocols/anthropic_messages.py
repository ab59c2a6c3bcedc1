"""Anthropic Messages."""

import anthropic
import httpx2

from gateway.models import Channel, Effort, JsonMode
from gateway.protocols.base import Incoming, Outgoing
from gateway.protocols.http import HttpProtocol, Json, encoded
from gateway.protocols.schemas import is_strict
from gateway.protocols.statuses import declined, unknown_outcome
from gateway.requests import Contract, Turn

# The server reports cached input beside `input_tokens`, not within it.
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_CUT_OFF = ("max_tokens", "model_context_window_exceeded")


class AnthropicMessages(HttpProtocol):
    sdk_error = anthropic.AnthropicError
    optional = ("temperature",)
    json_modes = (JsonMode.ENFORCED, JsonMode.NONE)

    def make_client(self, channel: Channel, http: httpx2.Client) -> anthropic.Anthropic:
        key = channel.api_key or "none"
        client = anthropic.Anthropic(
            api_key=key,
            base_url=channel.base_url,
            max_retries=0,
            http_client=http,
            open_telemetry=False,
        )
        # In place of this machine's ANTHROPIC_CUSTOM_HEADERS. The SDK sends a bearer token, but
        # many compatible servers read only this header.
        client._custom_headers = {"X-Api-Key": key}
        return client

    def path(self, channel: Channel) -> str:
        # Vendors publish this protocol's URL both with and without the version.
        return "/messages" if channel.base_url.rstrip("/").endswith("/v1") else "/v1/messages"

    def enforces(self, channel: Channel, contract: Contract) -> bool:
        return super().enforces(channel, contract) and is_strict(contract.schema)

    def body(self, call: Outgoing) -> Json:
        body: Json = {
            "model": call.channel.model,
            "messages": [_message(turn) for turn in call.turns if turn.role != "system"],
            "max_tokens": call.max_output,
            "stream": True,
        }
        if system := [turn.text for turn in call.turns if turn.role == "system"]:
            body["system"] = "\n\n".join(system)
        if call.temperature is not None:
            body["temperature"] = call.temperature
        config: Json = {}
        if call.effort:
            config["effort"] = Effort.LOW if call.effort == Effort.MINIMAL else call.effort
        contract = call.contract
        # This protocol has only a strict mode, and no name for a schema but its title.
        if contract and call.channel.json_mode != JsonMode.NONE and is_strict(contract.schema):
            schema = {**contract.schema, "title": contract.name}
            config["format"] = {"type": "json_schema", "schema": schema}
        return body | ({"output_config": config} if config else {})

    def read_event(self, event: Json, incoming: Incoming) -> bool:
        kind, delta = event.get("type"), event.get("delta") or {}
        if kind == "message_start":
            incoming.model = event["message"].get("model") or ""
            _read_input(event["message"].get("usage") or {}, incoming)
        elif kind == "content_block_start" and event["content_block"]["type"] == "text":
            incoming.add(event["content_block"].get("text"))
        elif kind == "content_block_delta" and delta["type"] == "text_delta":
            incoming.add(delta["text"])
        elif kind == "message_delta":
            _read_ending(delta.get("stop_reason"), event.get("usage") or {}, incoming)
            return bool(delta.get("stop_reason"))
        return False

    def read_whole(self, document: Json, incoming: Incoming) -> None:
        incoming.model = document.get("model") or ""
        incoming.add(
            "".join(part["text"] for part in document["content"] if part["type"] == "text")
        )
        _read_ending(document.get("stop_reason"), document.get("usage") or {}, incoming)


def _message(turn: Turn) -> Json:
    if not turn.images:
        return {"role": turn.role, "content": turn.text}
    images = [
        {"type": "image", "source": {"type": "base64", "media_type": i.mime, "data": encoded(i)}}
        for i in turn.images
    ]
    return {"role": turn.role, "content": [*images, {"type": "text", "text": turn.text}]}


def input_tokens(usage: Json) -> int:
    return sum(usage.get(name) or 0 for name in _INPUT_COUNTS)


def _read_input(usage: Json, incoming: Incoming) -> None:
    # The counts are cumulative, but a later event may leave the cached ones out.
    incoming.input_tokens = max(input_tokens(usage), incoming.input_tokens or 0) or None


def _read_ending(stop_reason: str | None, usage: Json, incoming: Incoming) -> None:
    _read_input(usage, incoming)
    incoming.output_tokens = usage.get("output_tokens")
    incoming.cut_off = stop_reason in _CUT_OFF
    if stop_reason in ("refusal", "schema_enforcement_failed"):
        raise declined(stop_reason)
    if stop_reason in ("pause_turn", "tool_use"):
        raise unknown_outcome(stop_reason)


PROTOCOL = AnthropicMessages()

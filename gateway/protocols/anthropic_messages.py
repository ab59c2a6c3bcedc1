"""Anthropic Messages."""

import anthropic
import httpx2

from gateway.models import Channel, Effort, JsonMode
from gateway.protocols import message_events
from gateway.protocols.base import Incoming, Outgoing
from gateway.protocols.http import HttpProtocol, Json, encoded
from gateway.protocols.schemas import is_strict
from gateway.requests import Contract, Turn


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
        return message_events.read_event(event, incoming)

    def read_whole(self, document: Json, incoming: Incoming) -> None:
        incoming.model = document.get("model") or ""
        incoming.add(
            "".join(part["text"] for part in document["content"] if part["type"] == "text")
        )
        usage = document.get("usage") or {}
        message_events.read_ending(document.get("stop_reason"), usage, incoming)


def _message(turn: Turn) -> Json:
    if not turn.images:
        return {"role": turn.role, "content": turn.text}
    images = [
        {"type": "image", "source": {"type": "base64", "media_type": i.mime, "data": encoded(i)}}
        for i in turn.images
    ]
    return {"role": turn.role, "content": [*images, {"type": "text", "text": turn.text}]}


PROTOCOL = AnthropicMessages()

"""OpenAI Responses."""

from gateway.models import Channel, JsonMode
from gateway.protocols.base import Incoming, Outgoing
from gateway.protocols.http import Json, data_url
from gateway.protocols.openai_sdk import OpenAIProtocol, effort_name, named_schema
from gateway.protocols.statuses import declined, unknown_outcome
from gateway.requests import Turn

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_LEAST_OUTPUT = 16


class OpenAIResponses(OpenAIProtocol):
    optional = ("temperature",)

    def path(self, channel: Channel) -> str:
        return "/responses"

    def body(self, call: Outgoing) -> Json:
        channel = call.channel
        body: Json = {
            "model": channel.model,
            "input": [_message(turn) for turn in call.turns],
            "max_output_tokens": max(_LEAST_OUTPUT, call.max_output),
            "stream": True,
            # Or the vendor keeps the exchange for retrieval.
            "store": False,
        }
        if call.temperature is not None:
            body["temperature"] = call.temperature
        if call.effort:
            body["reasoning"] = {"effort": effort_name(call)}
        if call.contract and channel.json_mode == JsonMode.OBJECT:
            body["text"] = {"format": {"type": "json_object"}}
        elif call.contract and channel.json_mode != JsonMode.NONE:
            body["text"] = {"format": {"type": "json_schema", **named_schema(call.contract)}}
        return body

    def read_event(self, event: Json, incoming: Incoming) -> bool:
        kind = event.get("type")
        if kind == "response.output_text.delta":
            incoming.add(event["delta"])
        elif kind == "error":
            raise unknown_outcome(str(event.get("message")))
        elif kind in _ENDINGS:
            self.read_whole(event["response"], incoming)
        return kind in _ENDINGS

    def read_whole(self, document: Json, incoming: Incoming) -> None:
        incoming.model = document.get("model") or ""
        usage = document.get("usage") or {}
        incoming.input_tokens = usage.get("input_tokens")
        incoming.output_tokens = usage.get("output_tokens")
        messages = [item for item in document["output"] or [] if item["type"] == "message"]
        parts = [part for message in messages for part in message["content"]]
        if not incoming.pieces:
            incoming.add("".join(part["text"] for part in parts if part["type"] == "output_text"))
        status = document.get("status", "completed")
        why = (document.get("incomplete_details") or {}).get("reason")
        if why == "content_filter" or any(part["type"] == "refusal" for part in parts):
            raise declined(why or "refusal")
        if status not in ("completed", "incomplete"):
            raise unknown_outcome(str((document.get("error") or {}).get("message", status)))
        # An answer that used its whole cap is cut off, even if the server calls it completed.
        cap = document.get("max_output_tokens")
        at_cap = bool(cap) and (incoming.output_tokens or 0) >= (cap or 0)
        incoming.cut_off = status == "incomplete" or at_cap


def _message(turn: Turn) -> Json:
    if not turn.images:
        return {"role": turn.role, "content": turn.text}
    images = [
        {"type": "input_image", "image_url": data_url(image), "detail": "auto"}
        for image in turn.images
    ]
    return {"role": turn.role, "content": [*images, {"type": "input_text", "text": turn.text}]}


PROTOCOL = OpenAIResponses()

"""OpenAI Chat Completions, which most compatible servers speak."""

from gateway.models import Channel, JsonMode
from gateway.protocols.base import Incoming, Outgoing
from gateway.protocols.http import Json, data_url
from gateway.protocols.openai_sdk import OpenAIProtocol, effort_name, named_schema
from gateway.protocols.statuses import declined, unknown_outcome
from gateway.requests import Turn


class OpenAIChat(OpenAIProtocol):
    optional = ("max_tokens", "temperature", "stream_options", "finish_reason")

    def path(self, channel: Channel) -> str:
        return "/chat/completions"

    def body(self, call: Outgoing) -> Json:
        channel = call.channel
        # The old name first: Ollama ignores the new one, while OpenAI refuses the old one aloud.
        cap = "max_completion_tokens" if "no_max_tokens" in channel.quirks else "max_tokens"
        body: Json = {
            "model": channel.model,
            "messages": [_message(turn) for turn in call.turns],
            "stream": True,
            cap: call.max_output,
        }
        if "no_stream_options" not in channel.quirks:
            body["stream_options"] = {"include_usage": True}
        if call.temperature is not None:
            body["temperature"] = call.temperature
        if call.effort:
            body["reasoning_effort"] = effort_name(call)
        if call.contract and channel.json_mode == JsonMode.OBJECT:
            body["response_format"] = {"type": "json_object"}
        elif call.contract and channel.json_mode != JsonMode.NONE:
            schema = named_schema(call.contract)
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def read_event(self, event: Json, incoming: Incoming) -> bool:
        choice = (event.get("choices") or [{}])[0]
        _read(event, choice, choice.get("delta") or {}, incoming)
        return bool(choice.get("finish_reason"))

    def read_whole(self, document: Json, incoming: Incoming) -> None:
        choice = document["choices"][0]
        _read(document, choice, choice["message"], incoming)


def _message(turn: Turn) -> Json:
    if not turn.images:
        return {"role": turn.role, "content": turn.text}
    images = [{"type": "image_url", "image_url": {"url": data_url(each)}} for each in turn.images]
    return {"role": turn.role, "content": [*images, {"type": "text", "text": turn.text}]}


def _read(document: Json, choice: Json, message: Json, incoming: Incoming) -> None:
    incoming.model = document.get("model") or incoming.model
    if usage := document.get("usage"):
        incoming.input_tokens = usage.get("prompt_tokens")
        incoming.output_tokens = usage.get("completion_tokens")
        if incoming.input_tokens and (total := usage.get("total_tokens")):
            # Some servers count hidden reasoning only in the total.
            incoming.output_tokens = max(incoming.output_tokens or 0, total - incoming.input_tokens)
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    incoming.add(content)
    ending = choice.get("finish_reason")
    if ending in ("length", "model_length"):
        incoming.cut_off = True
    elif ending in ("content_filter", "sensitive") or message.get("refusal"):
        raise declined(ending or "refusal")
    elif ending in ("error", "abort", "network_error", "insufficient_system_resource"):
        raise unknown_outcome(ending)


PROTOCOL = OpenAIChat()

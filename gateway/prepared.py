"""A request made ready for one channel: allowed, redacted, and known to fit."""

from dataclasses import dataclass, replace

from core.models import DataClass
from core.phrases import phrase
from core.problems import Refused
from core.prompts import language_of, render_prompt
from core.texts import storable
from gateway import budgets, tokens
from gateway.models import Channel, Effort
from gateway.protocols import protocol_named
from gateway.redaction import Redactor, load_keys
from gateway.requests import Request, Turn

# More characters than any token holds.
_DENSEST = 16


@dataclass(frozen=True)
class Prepared:
    request: Request
    channel: Channel
    turns: list[Turn]
    redactor: Redactor
    input_tokens: int
    max_output: int
    temperature: float | None
    effort: str | None

    @property
    def timeout_seconds(self) -> float:
        limit = self.channel.timeout_seconds
        return min(self.request.timeout_seconds or limit, limit)


def prepare(request: Request, channel: Channel) -> Prepared:
    _require_allowed(request, channel)
    max_output = tokens.output_cap(channel, request.max_output)
    # A text that is far too long is refused before any time goes on searching it.
    if sum(len(turn.text) for turn in request.turns) > _DENSEST * channel.window:
        _require_fit(channel, tokens.estimate_turns(request.turns), max_output)
    load_keys(channel.sealed_key)
    redactor = Redactor()
    turns = [replace(turn, text=redactor.hide(storable(turn.text))) for turn in request.turns]
    protocol = protocol_named(channel.protocol)
    beside_the_prompt = protocol.overhead_tokens
    if contract := request.contract:
        schema = tokens.schema_text(contract)
        if protocol.enforces(channel, contract):
            # The server may bill for the schema, though it is not in the turns.
            beside_the_prompt += tokens.estimate_tokens(schema)
        else:
            turns = _with_schema(turns, schema)
    size = tokens.estimate_turns(turns)
    _require_fit(channel, size, max_output)
    temperature = None if "no_temperature" in channel.quirks else request.temperature
    return Prepared(
        request,
        channel,
        turns,
        redactor,
        size + beside_the_prompt,
        max_output,
        temperature,
        _effort(request, channel),
    )


def _require_allowed(request: Request, channel: Channel) -> None:
    if request.data_class == DataClass.PRIVATE and not channel.cleared_for_private:
        reason = phrase(
            "This material is private, and %(name)s is not cleared for private material. Clear "
            "the channel, or use one that is.",
            name=channel.name,
        )
        raise Refused("not_cleared_for_private", reason)
    if not channel.images and any(turn.images for turn in request.turns):
        reason = phrase(
            "%(name)s has not passed an image test. Test it with images, or use another channel.",
            name=channel.name,
        )
        raise Refused("no_images", reason)
    if not any(turn.text.strip() or turn.images for turn in request.turns):
        raise Refused("empty_prompt", phrase("There is nothing to send. Write a message."))


def _require_fit(channel: Channel, size: int, max_output: int) -> None:
    if size + max_output > channel.window:
        reason = phrase(
            "The prompt has about %(size)s tokens and the answer may take %(output)s, but the "
            "window of %(name)s holds %(window)s. Shorten the input, or use a larger channel.",
            size=size,
            output=max_output,
            name=channel.name,
            window=channel.window,
        )
        raise Refused("too_long", reason)


def _with_schema(turns: list[Turn], schema: str) -> list[Turn]:
    # In the first turn, since many chat templates allow only one system message.
    first = turns[0]
    note = render_prompt("gateway/contract", language_of(first.text), schema=schema)
    if first.role == "system":
        return [replace(first, text=f"{first.text}\n\n{note}"), *turns[1:]]
    return [Turn("system", note), *turns]


def _effort(request: Request, channel: Channel) -> str | None:
    if not channel.effort:
        return None
    effort = request.effort or budgets.read_preferences(budgets.DEFAULT_EFFORT)[0]
    if effort not in Effort.values:
        raise Refused("bad_effort", phrase("Choose an effort from: %(all)s.", all=Effort.values))
    return str(effort)

"""Model channels. A path takes a channel's id or its name."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field

from api.callers import Caller
from api.documents.base import Document, Place
from api.inputs import Body, Classified, named, one_of
from api.operation import Commit, reads, writes
from api.paging import Page, Paged, page_in_memory
from core.models import Scope
from deliverables.exam import exam_summary, request_exam
from gateway import channels, choices
from gateway.ask import ask
from gateway.models import Call, Channel, Effort
from gateway.presets import PRESETS
from gateway.protocols import TYPED_PROTOCOLS
from gateway.requests import Request, Turn
from gateway.seat_config import PROTOCOL_NAME
from gateway.seats import Seat, remove_seat

Role = Annotated[str, one_of(choices.ROLES)]


class ChannelSettings(Body):
    name: str | None = None
    protocol: Annotated[str, one_of(TYPED_PROTOCOLS)] | None = None
    base_url: str | None = None
    model: str | None = None
    api_key: str | None = Field(None, description="Stored encrypted, and never shown again.")
    vendor: str | None = None
    family: str | None = None
    account: str | None = None
    window: int | None = None
    output_cap: int | None = None
    concurrency: int | None = None
    timeout_seconds: int | None = None
    input_price: float | None = Field(None, description="Dollars for a million tokens.")
    output_price: float | None = None
    small: bool | None = None
    cleared_for_private: bool | None = None
    trust_reviews: bool | None = None

    def given(self) -> dict[str, Any]:
        """Null leaves a setting alone, except a price, which it removes."""
        sent = self.model_dump(exclude={"client_request_id"}, exclude_unset=True)
        return {k: v for k, v in sent.items() if v is not None or k.endswith("_price")}


class NewChannel(ChannelSettings):
    name: str
    preset: Annotated[str, one_of(PRESETS)] | None = None
    images: bool = Field(False, description="Also test whether it can see images.")


class Retest(Body):
    images: bool | None = None


class RoleChoice(Body):
    role: Role = "default"


class Question(Body):
    prompt: Annotated[str, named("prompt", "text", min_length=1)]
    max_output: int | None = Field(None, ge=1, le=10**7)
    effort: Annotated[str, one_of(Effort.values)] | None = None
    data_class: Classified = "internal"


class ChannelDocument(Document):
    id: str
    status: str
    name: str
    protocol: str
    base_url: str
    # The built-in model may be named by the path of its file.
    model: Place
    has_key: bool
    vendor: str
    family: str
    account: str
    window: int
    output_cap: int
    concurrency: int
    timeout_seconds: int
    input_price: float | None
    output_price: float | None
    json_mode: str
    images: bool
    small: bool
    cleared_for_private: bool
    trust_reviews: bool
    reviews_trusted: bool
    exam_passed: bool
    exam_running: bool
    exam_summary: str
    tested_at: datetime | None
    limited_until: datetime | None
    roles: list[str]


class CallDocument(Document):
    id: str
    status: str
    channel_id: str | None
    model: Place
    text: str
    input_tokens: int
    output_tokens: int
    estimated: bool
    cost: float | None


def describe_channel(channel: Channel, chosen: dict[str, str]) -> ChannelDocument:
    shown = channels.describe_channel(channel, chosen)
    return ChannelDocument.of(
        channel,
        has_key=shown["has_key"],
        roles=shown["roles"],
        # Some gateways take their key in the query string.
        base_url=urlsplit(channel.base_url)._replace(query="", fragment="").geturl(),
        exam_running="sitting" in channel.exam,
        exam_summary=exam_summary(channel),
    )


def shown_channel(id: str) -> ChannelDocument:
    return describe_channel(Channel.find(id), choices.chosen_ids())


def shown_call(id: str) -> CallDocument:
    return CallDocument.of(Call.find(id))


@reads
def list_channels(query: Paged) -> Page[ChannelDocument]:
    """List the channels in use."""
    chosen = choices.chosen_ids()
    return page_in_memory((describe_channel(c, chosen) for c in choices.channels_in_use()), query)


@reads
def get_channel(id: str) -> ChannelDocument:
    """Read a channel."""
    return shown_channel(_find(id).id)


@writes(Scope.OWNER, shown_channel, 201)
def add_channel(caller: Caller, body: NewChannel) -> Commit:
    """Test a channel with a real call, and save it if it answers.

    Unless you trust its reviews, it then sits the reviewer exam in the background.
    """
    channel = channels.add_channel(actor=caller.actor, **body.given())

    def commit() -> str:
        if not channel.trust_reviews:
            request_exam(channel, actor=caller.actor)
        return channel.id

    return commit


@writes(Scope.OWNER, shown_channel)
def change_channel(caller: Caller, id: str, body: ChannelSettings) -> Commit:
    """Change a channel. A new protocol, URL, model or key disables it until it is tested."""
    return lambda: channels.update_channel(_find(id), actor=caller.actor, **body.given()).id


@writes(Scope.OWNER, shown_channel)
def test_channel(caller: Caller, id: str, body: Retest) -> Commit:
    """Test a channel with a real call, and enable it."""
    channel = channels.retest_channel(_find(id), actor=caller.actor, images=body.images)
    return lambda: channel.id


@writes(Scope.OWNER, shown_channel, 202)
def examine_channel(caller: Caller, id: str) -> Commit:
    """Have a channel sit the reviewer exam in the background."""
    return _on(
        id, lambda channel: request_exam(choices.require_usable(channel), actor=caller.actor)
    )


@writes(Scope.OWNER, shown_channel)
def use_channel(caller: Caller, id: str, body: RoleChoice) -> Commit:
    """Make a channel the default, the boss, the worker or the reviewer."""
    return _on(id, lambda channel: choices.choose_channel(body.role, channel, actor=caller.actor))


@writes(Scope.OWNER, shown_channel)
def disable_channel(caller: Caller, id: str) -> Commit:
    """Stop using a channel until it is tested again."""
    return _on(id, lambda channel: channels.disable_channel(channel, actor=caller.actor))


@writes(Scope.OWNER, shown_channel)
def remove_channel(caller: Caller, id: str) -> Commit:
    """Retire a channel, and erase its key or its sign-in. Its history stays."""
    if (channel := _find(id)).protocol != PROTOCOL_NAME:
        return _on(id, lambda found: channels.retire_channel(found, actor=caller.actor))
    remove_seat(Seat.of(channel), actor=caller.actor)
    return lambda: channel.id


@writes(Scope.OWNER, shown_call)
def ask_channel(id: str, body: Question, once: str | None) -> Commit:
    """Send one prompt through the gateway, as `boss ask` does."""
    options = body.model_dump(include={"max_output", "effort", "data_class"})
    answer = ask(Request(_find(id), [Turn("user", body.prompt)], "ask", once, **options))
    return lambda: answer.call_id


def _find(name: str) -> Channel:
    """With no channels at all, the service would say how to add one; here that is a 404."""
    return choices.find_channel(name) if choices.channels_in_use() else Channel.find(name)


def _on(id: str, change: Callable[[Channel], object]) -> Commit:
    def commit() -> str:
        change(channel := _find(id))
        return channel.id

    return commit

"""What a caller gives to ask(), and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from gateway.models import Call, Channel


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    mime: str = "image/png"


@dataclass(frozen=True)
class Turn:
    role: Literal["system", "user", "assistant"]
    text: str
    images: Sequence[Image] = ()


@dataclass(frozen=True)
class Contract:
    """The JSON Schema that an answer should follow. The caller still validates the answer."""

    name: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Request:
    channel: Channel
    turns: Sequence[Turn]
    purpose: str
    # Asking again with the same key gives the stored outcome, never a second send.
    key: str | None = None
    subject: str = ""
    budgets: Sequence[str] = ()
    contract: Contract | None = None
    max_output: int | None = None
    temperature: float | None = None
    effort: str | None = None
    data_class: str = "internal"
    topic: str = ""
    plan: str = ""
    on_text: Callable[[str], None] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    # It can only shorten the channel's own time-out.
    timeout_seconds: float | None = None
    # Runs in the transaction that stores a new call. If it raises, nothing is stored or sent.
    on_reserved: Callable[[Call], None] | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    call_id: str
    model: str
    input_tokens: int
    output_tokens: int
    estimated: bool
    cost: float | None
    extras: Mapping[str, Any] = field(default_factory=dict)

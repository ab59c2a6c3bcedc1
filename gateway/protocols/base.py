"""What a protocol is given, and what it gives back. Budgets and redaction are not its concern."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from core.phrases import Phrase
from gateway.models import Channel, FailureKind, JsonMode
from gateway.requests import Contract, Turn


class Stop:
    """Set from another thread when a call is cancelled or runs out of time."""

    def __init__(self) -> None:
        self.timed_out = False
        self._event = threading.Event()
        self._lock = threading.Lock()
        self._abort: Callable[[], object] | None = None

    def set(self, *, timed_out: bool = False) -> None:
        with self._lock:
            if not self._event.is_set():
                self.timed_out = timed_out
                self._event.set()
            if self._abort:
                self._abort()

    def is_set(self) -> bool:
        return self._event.is_set()

    def wait(self, seconds: float) -> bool:
        return self._event.wait(seconds)

    @contextmanager
    def aborting(self, abort: Callable[[], object]) -> Iterator[None]:
        """Have a stop call `abort`, which must be quick, safe to repeat, and unblock the call."""
        with self._lock:
            self._abort = abort
            if self.is_set():
                abort()
        try:
            yield
        finally:
            with self._lock:
                self._abort = None


@dataclass
class Incoming:
    """The answer so far. A protocol fills it in, so a failure keeps whatever had arrived."""

    on_text: Callable[[str], None] | None = None
    pieces: list[str] = field(default_factory=list)
    model: str = ""
    # Cached input included. Left as None, the call is charged its reservation.
    input_tokens: int | None = None
    output_tokens: int | None = None
    estimated: bool = False
    cut_off: bool = False
    extras: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add(self, text: str | None) -> None:
        if text:
            self.pieces.append(text)
            if self.on_text:
                self.on_text(text)


@dataclass(frozen=True)
class Outgoing:
    """A call that is redacted, fits the window and is paid for."""

    call_id: str
    channel: Channel
    turns: Sequence[Turn]
    max_output: int
    # Already spelled out in the turns, unless the channel enforces it.
    contract: Contract | None
    temperature: float | None
    effort: str | None
    options: Mapping[str, Any]
    stop: Stop
    # Commits what recover() will need after a crash.
    keep_receipt: Callable[[dict[str, Any]], None]


class Failure(Exception):
    """How a protocol fails. Only CUT_OFF, OUTCOME_UNKNOWN and CANCELLED may have cost tokens.

    `transient` says that no work was done and that one more try may succeed. `detail` is the
    server's own words, from which the smoke test learns what it refuses.
    """

    def __init__(
        self,
        kind: FailureKind,
        reason: Phrase,
        *,
        transient: bool = False,
        retry_after: float | None = None,
        detail: str = "",
    ) -> None:
        super().__init__(kind)
        self.kind = kind
        self.reason = reason
        self.transient = transient
        self.retry_after = retry_after
        self.detail = detail


@dataclass(frozen=True)
class ListedModel:
    id: str
    window: int | None = None
    output_cap: int | None = None
    input_price: float | None = None
    output_price: float | None = None


class Protocol(ABC):
    # Channel fields that a new channel starts with.
    defaults: ClassVar[Mapping[str, Any]] = {}
    # Channel fields that the owner must give.
    required: ClassVar[Sequence[str]] = ("base_url", "model")
    # Parts that a server may lack. One that a failure names in the smoke test becomes `no_<name>`
    # among the channel's quirks.
    optional: ClassVar[Sequence[str]] = ()
    # What the smoke test tries, best first.
    json_modes: ClassVar[Sequence[JsonMode]] = (JsonMode.NONE,)
    takes_effort: ClassVar[bool] = False
    # What the protocol adds to every prompt.
    overhead_tokens: ClassVar[int] = 0

    @abstractmethod
    def send(self, call: Outgoing, incoming: Incoming) -> None:
        """Send once and fill in `incoming`, or raise Failure. End soon after `call.stop` is set."""

    def recover(self, call: Outgoing, receipt: dict[str, Any], incoming: Incoming) -> bool:
        """After a crash, read back the answer to a call that kept a receipt. Never send."""
        return False

    def enforces(self, channel: Channel, contract: Contract) -> bool:
        """Whether the server holds the answer to this schema, so the prompt can leave it out."""
        return channel.json_mode == JsonMode.ENFORCED

    def list_models(self, channel: Channel) -> list[ListedModel]:
        return []

    def describe_model(self, channel: Channel) -> ListedModel:
        """The limits and prices that the server states, just after a call. It never fails."""
        return ListedModel(channel.model)

"""Runs a protocol for one call, and turns whatever happens into an outcome to settle."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from core.db import release_connection, write
from core.phrases import Phrase, phrase
from core.texts import storable
from gateway.ledger import Charge, Outcome
from gateway.models import Call, FailureKind
from gateway.prepared import Prepared
from gateway.protocols import protocol_named
from gateway.protocols.base import Failure, Incoming, Outgoing, Stop
from gateway.protocols.statuses import unknown_outcome
from gateway.reasoning import UNOPENED, ReasoningFilter, drop_reasoning
from gateway.redaction import RestoringStream, hide_secrets

_RETRY_PAUSE_SECONDS = 0.5
_NEAREST_EFFORT = {"minimal": "low", "max": "high"}
_LONGEST_DETAIL = 400
_MOST_TOKENS = 10**9
_NO_WORK = (
    FailureKind.NOT_SENT,
    FailureKind.REFUSED,
    FailureKind.RATE_LIMITED,
    FailureKind.SIGN_IN_NEEDED,
)
CANCELLED = phrase("The call was cancelled.")


class Exchange:
    def __init__(self, prepared: Prepared, call_id: str) -> None:
        self.prepared = prepared
        self.stop = Stop()
        self.failure: Failure | None = None
        self.incoming = Incoming(self._streamer())
        self._streamed: list[str] = []
        self._protocol = protocol_named(prepared.channel.protocol)
        self._outgoing = Outgoing(
            call_id,
            prepared.channel,
            prepared.turns,
            prepared.max_output,
            prepared.request.contract,
            prepared.temperature,
            prepared.effort,
            prepared.request.options,
            self.stop,
            partial(_keep_receipt, call_id),
        )

    def send(self) -> None:
        self._try_sending()
        if self.failure and self.failure.transient and not self.stop.wait(_RETRY_PAUSE_SECONDS):
            self._try_sending()
        # Many models know only the middle three levels, and a refusal has done no work.
        nearest = _NEAREST_EFFORT.get(self._outgoing.effort or "")
        if nearest and self._refused_effort():
            self._outgoing = replace(self._outgoing, effort=nearest)
            self._try_sending()

    def recover(self, receipt: dict[str, Any]) -> bool:
        try:
            return self._protocol.recover(self._outgoing, receipt, self.incoming)
        except Failure:
            return False

    def outcome(self) -> Outcome:
        prepared, incoming = self.prepared, self.incoming
        text = drop_reasoning(storable(incoming.text))
        text = prepared.redactor.restore(text, in_json=bool(prepared.request.contract))
        model = storable(str(incoming.model or prepared.channel.model))[:400]
        failure = self._failure(text)
        kind, reason = (failure.kind.value, safe_reason(failure.reason)) if failure else ("", {})
        return Outcome(self._charge(), kind, reason, text, model, incoming.extras)

    def finish_stream(self, text: str) -> None:
        """Pass on the end of the answer, which the stream's filters were still holding back."""
        shown = "".join(self._streamed)
        if self.prepared.request.on_text and text.startswith(shown) and text != shown:
            self.prepared.request.on_text(text[len(shown) :])

    def _refused_effort(self) -> bool:
        refusal = (
            self.failure if self.failure and self.failure.kind == FailureKind.REFUSED else None
        )
        return bool(refusal and re.search(r"effort|reasoning|think", refusal.detail, re.I))

    def _try_sending(self) -> None:
        try:
            self._protocol.send(self._outgoing, self.incoming)
            self.failure = None
        except Failure as failure:
            self.failure = failure

    def _failure(self, text: str) -> Failure | None:
        channel = self.prepared.channel
        if self.failure and self.stop.is_set():
            return self._stopped(self.failure)
        if self.failure:
            return self.failure
        if self.incoming.cut_off:
            reason = phrase(
                "The answer was cut off at its cap of %(cap)s tokens. Ask for less, or allow a "
                "longer answer.",
                cap=self.prepared.max_output,
            )
            return Failure(FailureKind.CUT_OFF, reason)
        if not text.strip():
            reason = phrase(
                "%(name)s gave an empty answer. Retry, or use another channel.", name=channel.name
            )
            return Failure(FailureKind.REFUSED, reason)
        return None

    def _stopped(self, failure: Failure) -> Failure:
        """A stop shows in a protocol as some other failure, such as a broken connection."""
        limit = self.prepared.timeout_seconds
        if not self.stop.timed_out:
            return Failure(FailureKind.CANCELLED, CANCELLED)
        if failure.kind == FailureKind.NOT_SENT:
            reason = phrase(
                "The call could not be sent within %(limit)s seconds. Retry, or allow more time.",
                limit=limit,
            )
            return Failure(FailureKind.NOT_SENT, reason)
        if failure.kind in _NO_WORK:
            return failure
        return unknown_outcome(phrase("it ran past %(limit)s seconds", limit=limit))

    def _charge(self) -> Charge | None:
        incoming, channel = self.incoming, self.prepared.channel
        used = _count(incoming.input_tokens), _count(incoming.output_tokens)
        failure = self.failure
        if failure and failure.kind not in _NO_WORK:
            # Usage reported before a stream broke is not the whole of it.
            return None
        if used[0] is not None and used[1] is not None and any(used):
            return Charge(
                used[0], used[1], channel.micros_for(used[0], used[1]), incoming.estimated
            )
        if failure and not (incoming.pieces or incoming.model):
            return Charge(0, 0, channel.micros_for(0, 0))
        return None

    def _streamer(self) -> Callable[[str], None] | None:
        request = self.prepared.request
        if (on_text := request.on_text) is None:
            return None
        reasoning = ReasoningFilter(UNOPENED in self.prepared.channel.quirks)
        restoring = RestoringStream(self.prepared.redactor, bool(request.contract))

        def stream(piece: str) -> None:
            if text := restoring.feed(reasoning.feed(storable(piece))):
                self._streamed.append(text)
                on_text(text)

        return stream


def _keep_receipt(call_id: str, receipt: dict[str, Any]) -> None:
    with write():
        Call.objects.filter(id=call_id).update(receipt=receipt)
    release_connection()


def _count(reported: object) -> int | None:
    return reported if isinstance(reported, int) and 0 <= reported < _MOST_TOKENS else None


def safe_reason(reason: Phrase) -> Phrase:
    """A server's words may repeat the key, or be a whole web page."""
    params = {
        name: " ".join(hide_secrets(storable(value[:100_000])).split())[:_LONGEST_DETAIL]
        if isinstance(value, str)
        else value
        for name, value in reason["params"].items()
    }
    return {**reason, "params": params}

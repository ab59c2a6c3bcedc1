"""Calls to a signed-in web chat, through the browser bridge.

`Request.options` may hold `snapshot` (put the turn's snapshot in the blob store) and `share_link`
(publish the chat). Both come back in `Answer.extras`.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from browser_bridge.client import ReceiptMismatch
from browser_bridge.messages import Answer, BridgeError
from core import audit, blobs
from core.db import write
from core.problems import Problem, Refused
from core.prompts import language_of, render_prompt
from gateway.models import FailureKind
from gateway.protocols.base import Failure, Incoming, Outgoing, Protocol
from gateway.seat_config import SeatConfig, bridge
from gateway.tokens import estimate_tokens

_log = logging.getLogger(__name__)


class WebChat(Protocol):
    defaults = {"json_mode": "none", "concurrency": 1, "window": 64_000, "output_cap": 16_000}
    required = ("base_url", "config")

    def send(self, call: Outgoing, incoming: Incoming) -> None:
        try:
            self._ask(call, call.call_id, incoming)
        except Failure as failure:
            if not isinstance(failure.__cause__, ReceiptMismatch):
                raise
            with write():
                audit.record("seat.receipt_mismatch", call.channel.id, call=call.call_id)
            self._ask(call, f"{call.call_id}-again", incoming)

    def recover(self, call: Outgoing, receipt: dict[str, Any], incoming: Incoming) -> bool:
        with _turn(call, receipt["turn"]):
            answer = bridge().read_back(receipt["turn"], call.channel.timeout_seconds)
        if not answer.receipt.is_for(_config(call).id, prompt_of(call)):
            return False
        _deliver(call, answer, incoming)
        return True

    def _ask(self, call: Outgoing, turn_id: str, incoming: Incoming) -> None:
        call.keep_receipt({"turn": turn_id})
        with _turn(call, turn_id):
            seat = _config(call).spec_at(call.channel.base_url)
            seconds = call.channel.timeout_seconds
            answer = bridge().ask(seat, prompt_of(call), turn_id, seconds, _shares(call))
        _deliver(call, answer, incoming)


def prompt_of(call: Outgoing) -> str:
    """A web chat takes one message, so a longer conversation is written out in it."""
    if len(call.turns) == 1:
        return call.turns[0].text
    # JSON is asked for in a code block, where rendering cannot eat its quotes and backslashes.
    language = language_of(call.turns[-1].text)
    return render_prompt(
        "gateway/web_chat", language, turns=call.turns, wants_json=bool(call.contract)
    )


def _config(call: Outgoing) -> SeatConfig:
    return SeatConfig.model_validate(call.channel.config)


def _shares(call: Outgoing) -> bool:
    return bool(call.options.get("share_link", _config(call).share_links))


@contextmanager
def _turn(call: Outgoing, turn_id: str) -> Iterator[None]:
    """Pass a stop on to the bridge, and the bridge's errors on to the gateway."""

    def cancel() -> None:
        bridge().cancel(turn_id)

    try:
        with call.stop.aborting(_in_background(cancel)):
            yield
    except KeyboardInterrupt:
        cancel()
        raise
    except BridgeError as error:
        kind = FailureKind(error.kind)
        raise Failure(kind, error.reason, retry_after=error.retry_after) from error
    except Refused as refusal:
        raise Failure(FailureKind.NOT_SENT, refusal.reason) from refusal


def _in_background(action: Callable[[], None]) -> Callable[[], None]:
    return lambda: threading.Thread(target=action, name="seat-cancel", daemon=True).start()


def _deliver(call: Outgoing, answer: Answer, incoming: Incoming) -> None:
    incoming.add(answer.text)
    incoming.input_tokens = estimate_tokens(prompt_of(call))
    incoming.output_tokens = estimate_tokens(answer.text)
    incoming.estimated = True
    incoming.extras.update(
        answer.model_dump(include={"ended_by", "read_from", "recovered", "insert_seconds"}),
        receipt=answer.receipt.model_dump(),
    )
    if call.options.get("snapshot") or _shares(call):
        try:
            incoming.extras.update(stored_evidence(answer.receipt.call_id))
        except (BridgeError, Problem, OSError) as error:  # The answer is worth having without it.
            _log.warning("The snapshot of call %s was not stored: %s", call.call_id, error)


def stored_evidence(turn_id: str) -> dict[str, Any]:
    if not (evidence := bridge().evidence(turn_id)):
        return {}
    for name in evidence.files:
        blobs.put_file(bridge().snapshot_file(turn_id, name), "long-term")
    return {
        "snapshot": {"sha256": evidence.sha256, "files": evidence.files},
        "share_url": evidence.share_url,
        "notes": evidence.notes,
    }


PROTOCOL = WebChat()

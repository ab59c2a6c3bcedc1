"""What an answer cost, and who really gave it. The calls are the record; nothing is copied."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from conversations.models import Message
from gateway.models import MICRO, Call, CallStatus


@dataclass(frozen=True)
class Receipt:
    # Of the latest call.
    channel: str
    model: str
    manifest_id: str
    # Over every call for the answer, retries included. A call in flight is not counted yet.
    input_tokens: int
    output_tokens: int
    cost: float | None
    estimated: bool


def receipts_of(messages: Iterable[Message]) -> dict[str, Receipt]:
    """By message id, in one query. A message that made no call has none."""
    answers = [message.id for message in messages if message.reply_to_id]
    calls: defaultdict[str, list[Call]] = defaultdict(list)
    rows = Call.objects.filter(subject__in=answers).select_related("channel").defer("text")
    for call in rows.order_by("id"):
        calls[call.subject].append(call)
    return {message_id: _receipt(its_calls) for message_id, its_calls in calls.items()}


def _receipt(calls: list[Call]) -> Receipt:
    latest = calls[-1]
    ended = [call for call in calls if call.status != CallStatus.SENDING]
    prices = [call.cost_micros for call in ended if call.cost_micros is not None]
    return Receipt(
        latest.channel.name if latest.channel else "",
        latest.model,
        latest.id,
        sum(call.input_tokens for call in ended),
        sum(call.output_tokens for call in ended),
        sum(prices) / MICRO if prices else None,
        any(call.estimated for call in ended),
    )

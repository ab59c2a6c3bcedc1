"""One call from its reservation to its settlement."""

import time

from django.db import InterfaceError, OperationalError, connection

from core import holders
from core.db import release_connection, write
from core.faults import fault_point
from core.problems import Wait
from gateway import backoff, budgets, flights, ledger
from gateway.exchange import CANCELLED, Exchange
from gateway.failures import CallFailed
from gateway.models import Call, CallStatus, FailureKind
from gateway.prepared import Prepared
from gateway.protocols.base import Failure
from gateway.protocols.statuses import unknown_outcome
from gateway.requests import Answer

_SETTLE_PAUSES = (0.5, 1, 2, 4, 8, 15)


def send(prepared: Prepared, *, on_trial: bool = False) -> tuple[Call, Exchange]:
    """Reserve, send and settle. A channel on trial may be unsaved, and is never backed off."""
    request, channel = prepared.request, prepared.channel
    call = Call(
        key=request.key,
        channel_id=None if channel._state.adding else channel.id,
        purpose=request.purpose,
        subject=request.subject,
        topic=request.topic,
        plan=request.plan,
        budgets=list(dict.fromkeys([budgets.day_budget(), *request.budgets])),
        holder=holders.this_holder(),
        input_tokens=prepared.input_tokens,
        output_tokens=prepared.max_output,
        cost_micros=channel.micros_for(prepared.input_tokens, prepared.max_output),
    )
    exchange = Exchange(prepared, call.id)
    fault_point("call.before_reserve")
    with write():
        call.lease_until = holders.lease_end()
        ledger.reserve(call, channel)
        if request.on_reserved:
            request.on_reserved(call)
    with flights.flying(call.id, exchange.stop, prepared.timeout_seconds):
        release_connection()
        fault_point("call.before_send")
        try:
            exchange.send()
        except BaseException as error:
            exchange.failure = _unexpected(error)
            _settle(call, exchange, on_trial)
            raise
        fault_point("call.before_settle")
        call, backed_off = _settle(call, exchange, on_trial)
    fault_point("call.after_settle")
    if backed_off:
        raise Wait("rate_limited", call.reason, 0)
    if call.status == CallStatus.ANSWERED:
        exchange.finish_stream(call.text)
    return call, exchange


def answer_of(call: Call) -> Answer:
    if call.status != CallStatus.ANSWERED:
        raise CallFailed(call.failure, call.reason, call.id, call.text)
    usage = call.input_tokens, call.output_tokens, call.estimated, call.cost
    return Answer(call.text, call.id, call.model, *usage, call.extras)


def _settle(call: Call, exchange: Exchange, on_trial: bool) -> tuple[Call, bool]:
    """An answer that has been paid for is worth waiting out a restart of the database."""
    for pause in _SETTLE_PAUSES:
        try:
            return _store(call, exchange, on_trial)
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(pause)
    return _store(call, exchange, on_trial)


def _store(call: Call, exchange: Exchange, on_trial: bool) -> tuple[Call, bool]:
    channel, outcome = exchange.prepared.channel, exchange.outcome()
    with write():
        call = ledger.settle(call, outcome)
        if not outcome.failure and channel.limited_since:
            backoff.clear(channel)
        failure = exchange.failure if call.failure == FailureKind.RATE_LIMITED else None
        if failure and not on_trial and backoff.back_off(channel, failure.retry_after):
            # No work was done, so the key is given back for the next try.
            Call.objects.filter(id=call.id).update(key=None)
            return call, True
    return call, False


def _unexpected(error: BaseException) -> Failure:
    if isinstance(error, KeyboardInterrupt):
        return Failure(FailureKind.CANCELLED, CANCELLED)
    return unknown_outcome(type(error).__name__)

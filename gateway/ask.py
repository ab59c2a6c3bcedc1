"""The one way to call a model."""

import time
from collections.abc import Callable
from dataclasses import replace

from django.db import IntegrityError

from core import rows
from core.db import release_connection
from core.phrases import Phrase, phrase
from core.problems import Wait
from gateway import backoff, calls, flights, ledger, vacancies
from gateway.choices import require_usable
from gateway.exchange import Exchange
from gateway.models import Call, CallStatus, Channel
from gateway.prepared import Prepared, prepare
from gateway.requests import Answer, Request
from gateway.sending import answer_of, send

# How long a blocked call waits on its own thread, before it raises Wait to free the thread.
BRIEF_WAIT_SECONDS = 2.0
# Another process announces no vacancy, so a blocked call also looks this often.
_LOOK_SECONDS = 0.5


def ask(request: Request) -> Answer:
    """Send a request once, and give its whole answer. Call it outside write().

    Wait, BudgetSpent and Refused mean that nothing was spent, and that the key can be used
    again. CallFailed is final for the key.
    """
    deadline = time.monotonic() + BRIEF_WAIT_SECONDS
    prepared: Prepared | None = None
    while True:
        seen = vacancies.seen()
        if request.key and (earlier := rows.select(Call, '"key" = %s', [request.key])):
            return _replay(earlier[0], request)
        # Read again, because the owner may have changed it since the caller did.
        channel = require_usable(rows.select(Channel, "id = %s", [request.channel.id])[0])
        try:
            backoff.require_open(channel)
            if prepared is None or rows.values_of(prepared.channel) != rows.values_of(channel):
                prepared = prepare(request, channel)
            return answer_of(send(prepared)[0])
        except IntegrityError:
            # Another runner took the key since the look above.
            if not Call.objects.filter(key=request.key or "").exists():
                raise
        except Wait as wait:
            _wait_briefly(wait, channel, seen, deadline)


def ask_patiently(request: Request, on_wait: Callable[[Phrase], None] | None = None) -> Answer:
    """ask() for a caller with no job to come back to: it sleeps through every Wait."""
    told = None
    while True:
        try:
            return ask(request)
        except Wait as wait:
            if on_wait and wait.reason != told:
                on_wait(told := wait.reason)
            release_connection()
            # For a slot or a reservation, ask() itself waits, and is woken at once.
            if wait.code not in ("channel_busy", "budget_reserved"):
                time.sleep(wait.seconds)


def _replay(call: Call, request: Request) -> Answer:
    if call.status == CallStatus.SENDING and calls.is_abandoned(call):
        calls.interrupt_abandoned_calls()
        call.refresh_from_db()
    if call.status == CallStatus.SENDING:
        raise Wait("call_in_flight", phrase("Waiting for a call that is already in flight."), 1)
    if call.receipt and call.reason == calls.ABANDONED and not call.cancel_requested:
        call = _recover(call, request)
    answer = answer_of(call)
    if request.on_text:
        request.on_text(answer.text)
    return answer


def _recover(call: Call, request: Request) -> Call:
    channel = Channel.objects.get(id=request.channel.id)
    exchange = Exchange(prepare(replace(request, on_text=None), channel), call.id)
    with flights.flying(call.id, exchange.stop, channel.timeout_seconds):
        release_connection()
        recovered = exchange.recover(call.receipt)
    return ledger.settle(call, exchange.outcome()) if recovered else call


def _wait_briefly(wait: Wait, channel: Channel, seen: int, deadline: float) -> None:
    left = deadline - time.monotonic()
    if wait.code == "rate_limited":
        if wait.seconds > max(0, left):
            raise wait
        release_connection()
        time.sleep(wait.seconds)
    elif left > 0:
        release_connection()
        queue = channel.id if wait.code == "channel_busy" else vacancies.BUDGET
        vacancies.wait(queue, seen, min(left, _LOOK_SECONDS))
    elif not calls.interrupt_abandoned_calls():
        raise wait

"""A keyed call is sent at most once and charged once, whatever happens to its caller."""

import signal
from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from core.db import write
from core.problems import Wait
from gateway.calls import cancel_calls, interrupt_abandoned_calls
from gateway.models import Call, Channel
from gateway.protocols import protocol_named
from gateway.protocols.base import Protocol
from tests.gateway.asking import failure_of, in_background, say, today
from tests.support.model_server import Reply
from tests.support.processes import PATIENCE, Boss, wait_until

ASK = """
from gateway.failures import CallFailed
from gateway.models import Channel
from tests.gateway.asking import say
try:
    print(say(Channel.objects.get(), key="step", subject="task", max_output=100).text)
except CallFailed as failure:
    print(failure.kind)
"""


@pytest.fixture
def other_process(channel, tmp_path):
    """Runs code on this test's own database."""
    database, env = settings.DATABASES["default"], {}
    if "postgresql" in database["ENGINE"]:
        env["BOSS_DATABASE_URL"] = "postgresql://{USER}@{HOST}:{PORT}/{NAME}".format(**database)
    with Boss(settings.BOSS_HOME, tmp_path, **env) as runner:
        yield runner


def expire_leases():
    Call.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


@pytest.mark.parametrize(
    ("point", "sends", "answered"),
    [
        ("call.before_reserve", 1, True),
        ("call.before_send", 0, False),
        ("call.before_settle", 1, False),
        ("call.after_settle", 1, True),
    ],
)
def test_a_crash_never_causes_a_second_send(model, channel, other_process, point, sends, answered):
    other_process.python(ASK, env={"BOSS_FAULT": point}, status=-signal.SIGKILL)
    for _ in range(2):
        if answered:
            assert say(channel, key="step").text == "Hello."
        else:
            assert failure_of(channel, key="step").kind == "outcome_unknown"
    assert len(model.requests) == sends
    assert (today().spent, today().reserved) == (25 if answered else Call.objects.get().tokens, 0)


def test_a_call_in_another_process_is_waited_for_and_can_be_cancelled(
    model, channel, other_process
):
    model.replies(Reply(hang=True))
    child = in_background(other_process.python, ASK)
    model.wait_for_requests()
    with pytest.raises(Wait):
        say(channel, key="step")
    with write():
        cancel_calls("task")
    assert child.result(PATIENCE) == failure_of(channel, key="step").kind == "cancelled"


def test_runners_that_race_for_a_key_send_once(model, channel):
    racers = [in_background(say, channel, key="step") for _ in range(12)]
    errors = [racer.exception(PATIENCE) for racer in racers]
    assert None in errors and all(isinstance(error, Wait | None) for error in errors)
    assert (len(model.requests), today().spent, today().reserved) == (1, 25, 0)


def test_a_long_call_keeps_its_lease(model, channel, settings):
    settings.BOSS_LEASE_SECONDS = 0.6
    model.replies(Reply("Hi", hang=True))
    call = in_background(say, channel)
    model.wait_for_requests()
    first = Call.objects.get().lease_until
    wait_until(lambda: Call.objects.get().lease_until > first)
    model.release.set()
    assert call.result(PATIENCE).text == "Hi"


def test_a_caller_that_wakes_late_stores_its_answer_and_is_charged_once(model, channel):
    model.replies(Reply("Late", hang=True))
    call = in_background(say, channel, key="step")
    model.wait_for_requests()
    assert interrupt_abandoned_calls() == 0
    expire_leases()
    assert (interrupt_abandoned_calls(), interrupt_abandoned_calls()) == (1, 0)
    assert today().spent > 8192
    model.release.set()
    assert call.result(PATIENCE).text == say(channel, key="step").text == "Late"
    assert (today().spent, today().reserved) == (25, 0)


def test_a_stored_answer_outlives_its_channel_being_disabled(channel):
    answer = say(channel, key="step")
    Channel.objects.update(enabled=False)
    assert say(channel, key="step") == answer


def test_a_hook_that_raises_stops_the_call_and_leaves_no_trace(model, channel):
    with pytest.raises(ZeroDivisionError):
        say(channel, key="step", on_reserved=lambda call: 1 / 0)
    assert not model.requests and not Call.objects.exists()
    assert say(channel, key="step").text


def test_a_listener_that_raises_leaves_no_reservation_open(channel):
    with pytest.raises(ZeroDivisionError):
        say(channel, on_text=lambda text: 1 / 0)
    assert (Call.objects.get().status, today().reserved) == ("interrupted", 0)


def test_a_protocol_that_can_read_back_recovers_without_sending(model, channel, monkeypatch):
    def keep_receipt_then_send(call, incoming):
        call.keep_receipt({"chat": "42"})
        type(protocol).send(protocol, call, incoming)

    def recover(call, receipt, incoming):
        incoming.add(f"Read from chat {receipt['chat']}")
        return True

    protocol: Protocol = protocol_named(channel.protocol)
    monkeypatch.setitem(vars(protocol), "send", keep_receipt_then_send)
    monkeypatch.setitem(vars(protocol), "recover", recover)
    model.replies(Reply(hang=True, drop=True))
    lost = in_background(say, channel, key="step")
    model.wait_for_requests()
    expire_leases()
    assert say(channel, key="step").text == "Read from chat 42"
    model.release.set()
    assert lost.result(PATIENCE).text == "Read from chat 42"
    assert (len(model.requests), today().spent) == (1, Call.objects.get().tokens)

import base64
import hmac
from datetime import timedelta

import pytest

from core import audit
from core.db import write
from core.models import Event, Job
from core.problems import Problem, Refused
from deliverables.decisions import decide
from ops.models import Destination
from ops.notifications import sending
from ops.notifications.destinations import add_destination, change_destination, send_test
from ops.notifications.due import schedule_notifications
from tests.support import loop, plans
from tests.support.jobs import run_due_jobs, skip_delays

pytestmark = pytest.mark.django_db(transaction=True)


def sweep():
    schedule_notifications()
    run_due_jobs("notify")


def sign_out(*names):
    with write():
        for name in names:
            audit.record("seat.sign_in_needed", name, name=name)


def test_a_webhook_is_signed_and_names_the_work_without_quoting_it(model, receiver):
    _, secret = add_destination("hook", "webhook", receiver.url, actor="owner")
    plan = loop.run(plans.plan(goal="A guide, with password=hunter2hunter2"))
    sweep()
    sweep()

    [(headers, body)], [message] = receiver.requests, receiver.messages
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == "v1," + base64.b64encode(expected).decode()
    assert message["type"] == "plan.completed"
    assert message["summary"].startswith("A plan is done: A guide")
    assert message["link"].endswith(f"/plans/{plan.id}")
    assert b"hunter2" not in body and b"three copies" not in body
    assert not Job.objects.exists()


def test_only_what_still_waits_is_told_and_private_work_is_not_named(model, receiver):
    add_destination("hook", "webhook", receiver.url, actor="owner", events=["decision"])
    model.default.__class__.objects.update(cleared_for_private=True)
    model.script.work = "Too short."
    loop.run(
        plans.plan(plans.task("open"), plans.task("seen"), plans.task("x", data_class="private"))
    )
    decide(loop.task_named("seen").id, "reject", actor="owner", note="No.")
    sweep()

    assert sorted(message["summary"] for message in receiver.messages) == [
        "A result needs a correction",
        "A result needs a correction: Write open",
    ]


def test_a_failed_webhook_is_sent_again_in_order_under_the_same_id(receiver):
    add_destination("hook", "webhook", receiver.url, actor="owner")
    receiver.statuses += [200, 503, 307]
    sign_out("a", "b", "c")
    sweep()
    sweep()
    assert len(receiver.requests) == 2
    assert "503" in Destination.objects.get().last_error_text
    while skip_delays():
        sweep()

    assert [message["subject"] for message in receiver.messages] == list("abbbc")
    assert len({headers["webhook-id"] for headers, _ in receiver.requests}) == 3
    assert Destination.objects.get().status == "enabled"


def test_a_rejected_or_outdated_notice_does_not_hold_up_the_next(receiver, monkeypatch):
    add_destination("hook", "webhook", receiver.url, actor="owner")
    receiver.statuses += [422, 200, 500]
    sign_out("rejected", "fine")
    sweep()
    monkeypatch.setattr(sending, "GIVE_UP_AFTER", timedelta())
    sign_out("old", "new")
    sweep()

    assert [each["subject"] for each in receiver.messages] == ["rejected", "fine", "old", "new"]
    assert Event.objects.filter(kind="destination.missed").count() == 2


def test_nothing_is_told_of_the_time_when_a_destination_was_off(receiver):
    sign_out("before")
    destination, _ = add_destination("hook", "webhook", receiver.url, actor="owner")
    change_destination(destination, actor="owner", enabled=False)
    sign_out("meanwhile")
    sweep()
    change_destination(destination, actor="owner", enabled=True)
    sign_out("after")
    sweep()

    assert [message["subject"] for message in receiver.messages] == ["after"]


def test_apprise_gets_a_burst_as_one_message_and_its_address_stays_secret(receiver, caplog):
    url = f"json://{receiver.host}/planted-token"
    destination, _ = add_destination("chat", "apprise", url, actor="owner")
    sign_out(*(f"seat{number}" for number in range(12)))
    sweep()
    [message] = receiver.messages
    assert "A seat needs signing in: seat0\nhttp" in message["message"]
    assert message["message"].endswith("And 2 more.")

    send_test(destination, actor="owner")
    assert "This is a test" in receiver.messages[-1]["message"]
    receiver.statuses.append(404)
    with pytest.raises(Problem, match="404") as failed:
        send_test(destination, actor="owner")
    kept = [*Destination.objects.values(), *Event.objects.values()]
    assert "planted" not in f"{failed.value}{caplog.text}{kept}"


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "ftp://127.0.0.1/"},
        {"url": "http://"},
        {"url": "http://127.0.0.1:port/"},
        {"kind": "apprise", "url": "nosuch://token"},
        {"secret": "short"},
        {"secret": "whsec_not base64, though long enough"},
        {"events": ["everything"]},
    ],
)
def test_a_destination_that_cannot_work_is_refused(receiver, wrong):
    with pytest.raises(Refused):
        add_destination(**{"name": "a", "kind": "webhook", "url": receiver.url} | wrong, actor="o")
    assert not Destination.objects.exists()

"""The System workspace, through the requests that its buttons send."""

import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core import audit, switches
from core.db import write
from core.models import Token
from core.tokens import authenticate_token
from council.declarations import declared
from gateway import budgets
from gateway.channels import chosen_ids, update_channel
from gateway.models import Budget, Channel
from gateway.seats import all_seats, draft_seat
from ops.models import ActionRun, Destination
from orchestrator.checkups import STARTED
from tests.console.reading import HOSTILE, press, queries, read, submit
from tests.support.chat_sites.fault_site import PROFILE
from tests.support.chat_sites.model import Handler, Model
from tests.support.jobs import run_due_jobs
from tests.support.model_server import ModelServer, Reply

LIST = "/system/channels"


class Hook(Handler):
    def do_POST(self):
        self.server.heard.append(self.body())
        self.reply({})


@pytest.fixture
def server(transactional_db):
    with ModelServer(lambda request: Reply("Ready.")) as running:
        yield running


def test_a_test_runs_as_a_job_and_its_result_stays_on_the_list(server, owner):
    channel = server.channel("main")
    press(owner, read(owner, LIST), "Disable")
    before = read(owner, LIST)
    assert press(owner, before, "Test and enable").status_code == 204
    assert not server.requests
    assert "Testing" in read(owner, LIST).text_content()
    assert press(owner, before, "Test and enable").status_code == 409
    run_due_jobs()
    assert Channel.find(channel.id).enabled

    press(owner, read(owner, LIST), "Test with an image")
    run_due_jobs()
    assert "The last test failed." in read(owner, LIST).text_content()
    assert not Channel.find(channel.id).images


def test_a_test_that_a_crash_interrupted_is_not_sent_again(server, owner):
    channel = server.channel("main")
    press(owner, read(owner, LIST), "Test")
    with write():
        audit.record(STARTED, channel.id, checkup="channel")
    run_due_jobs()
    assert not server.requests
    assert "was interrupted" in read(owner, LIST).text_content()


def test_the_exam_shows_its_score(server, owner):
    server.channel("main")
    press(owner, read(owner, LIST), "Run the reviewer exam")
    run_due_jobs()
    assert re.search(r"failed the reviewer exam, with \d+ of \d+", read(owner, LIST).text_content())


def test_a_button_from_before_a_channel_was_edited_changes_nothing(server, owner):
    channel = server.channel("main")
    page = read(owner, LIST)
    retire, review = press(owner, page, "Retire"), owner.get(f"{LIST}/{channel.id}/declare")
    update_channel(channel, actor="owner", vendor="Another")
    logged = audit.last_event_id()
    refused = [press(owner, page, label) for label in ("Test", "Disable", "Run the reviewer exam")]
    refused += [submit(owner, retire), submit(owner, review)]
    assert [each.status_code for each in refused] == [409] * 5
    assert audit.last_event_id() == logged


def test_roles_are_chosen_together_and_a_retired_channel_loses_its_own(server, owner):
    first, second = server.channel("first"), server.channel("second")
    dialog = press(owner, read(owner, LIST), "Choose roles")
    assert submit(owner, dialog, reviewer=second.id).status_code == 204
    assert submit(owner, dialog, worker=second.id).status_code == 409
    assert chosen_ids() == {"default": first.id, "reviewer": second.id}
    submit(owner, owner.get(f"{LIST}/{second.id}/retire"))
    assert chosen_ids() == {"default": first.id}


def test_reviewing_a_declaration_corrects_it_and_holds_for_a_week(server, owner):
    channel = server.channel("main", created_at=timezone.now() - timedelta(days=8))
    page = read(owner, "/system/declarations")
    assert "Review due" in page.text_content()
    submit(owner, press(owner, page, "Review it"), vendor="Maker", model_version="2026-11")
    now = declared(Channel.find(channel.id))
    assert (now.vendor, now.version, now.review_due) == ("Maker", "2026-11", False)


def test_a_token_is_shown_once_and_an_old_dialog_cannot_revoke_its_namesake(owner):
    def create():
        response = owner.post("/system/tokens/new", {"name": "agent", "scopes": ["deliver"]})
        assert "no-store" in response["Cache-Control"]
        return re.search(r"boss_[\w-]+", response.text)[0]

    secret = create()
    assert authenticate_token(secret).scopes == ["deliver"]
    assert secret not in owner.get("/system/tokens").text
    dialog = press(owner, read(owner, "/system/tokens"), "Revoke")
    submit(owner, dialog)
    assert authenticate_token(secret) is None
    newer = create()
    assert submit(owner, dialog).status_code == 404
    assert authenticate_token(newer)


def test_budgets_and_switches_change_only_from_the_page_that_showed_them(owner):
    page = read(owner, "/system/limits")
    dialog = press(owner, page, "Change")
    assert submit(owner, dialog, tokens=-1).status_code == 400
    assert submit(owner, dialog, tokens=900, profile="balanced").status_code == 204
    assert submit(owner, dialog, money=3).status_code == 409
    assert (budgets.DAILY_TOKENS.get(), budgets.DEFAULT_PROFILE.get()) == (900, "balanced")

    press(owner, page, "Turn off")
    assert switches.PLANNING.get() is False
    press(owner, read(owner, "/system/limits"), "Turn on")
    assert press(owner, page, "Turn off").status_code == 409
    assert switches.PLANNING.get() is True


def test_the_overview_charts_spend_and_hides_the_stores_password(owner, settings):
    settings.BOSS_STORAGE_URL = "webdav://nas:sesame@files.example/boss"
    for ago, tokens in ((0, 500), (3, 1000), (40, 9000)):
        Budget.objects.create(name=f"day:{timezone.localdate() - timedelta(ago)}", spent=tokens)
    page = read(owner, "/system")
    heights = [bar.get("height") for bar in page.cssselect(".chart rect")]
    assert heights == ["0.00%"] * 24 + ["100.00%", "0.00%", "0.00%", "50.00%"]
    assert "No worker is running" in page.text_content()
    assert "files.example" in page.text_content()
    assert "sesame" not in page.text_content()


def test_a_seat_starts_from_a_site_an_address_or_a_file(owner):
    form, here = owner.get("/system/seats/new"), "http://127.0.0.1:9/"
    assert "ChatGPT · not verified" in form.text
    profile = SimpleUploadedFile("own.json", json.dumps(PROFILE | {"url": here}).encode())
    submit(owner, form, name="known", site="open-webui", url=here)
    submit(owner, form, name="learned", way="url", url=here)
    submit(owner, form, name="filed", way="profile", profile=profile)
    made = {seat.name: (seat.config.site, bool(seat.spec.profile.answer)) for seat in all_seats()}
    assert made == {"known": ("open-webui", True), "learned": ("", False), "filed": ("", True)}
    assert submit(owner, form, name="none", way="url")["X-Field"] == "url"
    wrong = {"state": SimpleUploadedFile("state.json", b"[]")}
    refused = owner.post(f"/system/seats/{all_seats()[0].id}/import", wrong)
    assert "not a Playwright storage state" in refused.text


def test_an_action_offered_in_chat_is_described_and_runs_only_once_confirmed(
    transactional_db, owner
):
    offered = read(owner, owner.get("/system?action=check-storage").url)
    dialog = owner.get(offered.xpath("//*[@hx-trigger='load']/@hx-get")[0])
    assert "It changes nothing" in dialog.text
    assert not ActionRun.objects.exists()
    submit(owner, dialog)
    run_due_jobs()
    run = ActionRun.objects.get(action="check-storage", status="done")
    assert run.summary_text in read(owner, "/system/actions").text_content()


def test_a_webhook_shows_its_secret_once_and_its_test_arrives(owner):
    with Model(Hook) as receiver:
        form = owner.get("/system/notifications/new")
        hook = f"{receiver.url}/hook/private-part"
        added = submit(owner, form, name="home", kind="webhook", url=hook, events=["plan"])
        assert "whsec_" in added.text
        page = read(owner, "/system/notifications")
        assert not re.search("whsec_|private-part", page.text_content())
        assert press(owner, page, "Send a test").status_code == 204
        assert "This is a test" in json.dumps(receiver.heard)
    assert [press(owner, page, "Turn off").status_code for _ in range(2)] == [204, 409]
    submit(owner, press(owner, page, "Choose what it hears of"), events=["fuse"])
    assert Destination.objects.values_list("enabled", "events").get() == (False, ["fuse"])
    submit(owner, press(owner, page, "Remove"))
    assert not Destination.objects.exists()


@pytest.mark.parametrize("path", ["", "/channels", "/seats", "/declarations", "/tokens"])
def test_a_list_needs_the_owner_keeps_names_inert_and_has_no_query_per_row(owner, client, path):
    def add(numbers):
        for n in numbers:
            Channel.objects.create(name=f"{HOSTILE}{n}", protocol="openai-chat", model="m")
            Token.objects.create(name=f"{HOSTILE}{n}", scopes=["read"], secret_hash=n)
            draft_seat(f"{HOSTILE} {n}", url="http://127.0.0.1:9/", actor="owner")

    add([0])
    few = queries(owner, f"/system{path}")
    add(range(1, 5))
    assert queries(owner, f"/system{path}") == few
    assert HOSTILE in read(owner, f"/system{path}").text_content()
    assert client.get(f"/system{path}").status_code == 302

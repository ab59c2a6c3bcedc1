"""Web chats through the gateway."""

import pytest

from core import blobs
from core.models import Event
from core.problems import Refused
from gateway import seat_health, seats
from gateway.channels import retire_channel
from gateway.failures import CallFailed
from gateway.models import Channel
from gateway.seat_config import SeatConfig, bridge
from tests.gateway.asking import failure_of, say
from tests.gateway.contract import AnswerContract
from tests.support.chat_sites.fault_site import FaultSite
from tests.support.chat_sites.front_ends import serve
from tests.support.chat_sites.model import Reply
from tests.support.model_server import ModelServer

# Not Gradio, whose server strips the indentation of a short answer before the page has it.
CHAINLIT = {
    "composer": ["#chat-input"],
    "send": ["#chat-submit"],
    "busy": ["#stop-button"],
    "answer": [".ai-message .message-content"],
    "copy_button": ["button:has(.lucide-copy)"],
    "pace_seconds": 0,
}


@pytest.fixture(scope="module", autouse=True)
def no_bridge_left():
    yield
    bridge().stop()


@pytest.fixture(scope="module")
def chainlit(tmp_path_factory):
    with (
        ModelServer() as server,
        serve("chainlit", server, tmp_path_factory.mktemp("chainlit")) as url,
    ):
        yield server, url


@pytest.mark.timeout(900)
class TestWebChat(AnswerContract):
    @pytest.fixture
    def model(self, chainlit):
        server, _ = chainlit
        server.requests.clear()
        server.replies("Hello.")
        return server

    @pytest.fixture
    def channel(self, model, chainlit, transactional_db):
        config = SeatConfig(id="contract", profile=CHAINLIT).model_dump()
        return model.channel(
            protocol="web-chat", base_url=chainlit[1], config=config, json_mode="none"
        )


@pytest.fixture
def site(transactional_db):
    with FaultSite() as running:
        yield running


def add(site, *faults):
    profile = site.seat(*faults).profile.model_dump_json().encode()
    draft = seats.draft_seat("web", actor="owner", profile=profile)
    seats.import_sign_in(draft, site.storage_state("owner"), actor="owner")
    return seats.try_seat(draft, actor="owner")


def test_a_seat_is_a_channel_only_once_it_has_answered(site):
    site.script = Reply("Something went wrong.", status=500)
    with pytest.raises(CallFailed, match="Something went wrong"):
        add(site)
    assert not Channel.objects.exists()
    assert seat_health.describe_seat(seats.find_seat("web"))["status"] == "draft"


def test_an_answer_is_redacted_estimated_and_comes_with_its_evidence_on_request(site):
    channel = add(site).channel
    secret = "sk-" + "a1B2" * 10
    answer = say(channel, f"My key is {secret}", options={"share_link": True})
    assert secret not in site.prompts[-1] and answer.estimated
    assert blobs.read(answer.extras["snapshot"]["files"]["answer.md"]).decode() == answer.text
    assert answer.extras["share_url"].startswith(f"{site.url}/s/")
    assert "share_url" not in say(channel).extras


def test_a_receipt_for_another_prompt_voids_the_turn_and_the_right_one_goes_once(site):
    seat = add(site)
    site.script = lambda prompt: Reply(f"For {prompt}")

    def occupy(call):
        bridge().ask(seat.spec, "someone else", call.id)

    assert say(seat.channel, "me", on_reserved=occupy).text == "For me"
    assert site.prompts[1:] == ["someone else", "me"]
    assert Event.objects.filter(kind="seat.receipt_mismatch").count() == 1


def test_an_expired_sign_in_is_logged_once_for_the_owner(site):
    seat = add(site, "sign-in")
    site.sessions.clear()
    assert failure_of(seat.channel).kind == "sign_in_needed"
    for _ in range(2):
        seat_health.watch_seats()
    assert Event.objects.filter(kind="seat.sign_in_needed", subject=seat.id).count() == 1


def test_a_seat_retired_as_a_channel_loses_its_sign_in(site):
    seat = add(site, "sign-in")
    retire_channel(seat.channel, actor="owner")
    seat_health.watch_seats()
    assert not bridge().store.sign_in(seat.id).exists()


@pytest.mark.slow
def test_a_repair_that_does_not_answer_keeps_the_old_profile(site):
    seat = add(site)
    replies = [Reply(), Reply("Something went wrong.", status=500)]
    site.script = lambda _: replies.pop(0)
    with pytest.raises(CallFailed):
        seats.try_seat(seat, actor="owner", repair=True)
    assert replies == [] and seats.find_seat("web").config == seat.config


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"site": "no-such-site"},
        {"url": "file:///etc/hostname"},
        {"profile": b"{"},
        {"site": "kimi", "profile": b"{}"},
        {"site": "kimi", "pace_seconds": -1},
        {"site": "kimi", "cdp_url": "9222"},
    ],
)
def test_a_seat_that_makes_no_sense_is_refused_and_nothing_is_kept(transactional_db, given):
    with pytest.raises(Refused):
        seats.draft_seat("web", actor="owner", **given)
    assert seats.all_seats() == []

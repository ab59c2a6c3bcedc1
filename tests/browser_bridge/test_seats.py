"""Seats keep to themselves, take turns in order, and stay signed in."""

import asyncio
import base64
import hashlib
import shutil
import threading

import httpx
import pytest

from browser_bridge.live_client import LiveView
from browser_bridge.messages import BridgeError
from sandbox.chromium import QUIET_FLAGS, find_chromium
from tests.support.chat_sites.fault_site import PASSWORD
from tests.support.chat_sites.model import Reply
from tests.support.processes import PATIENCE, Process, wait_until


def test_five_seats_answer_at_once_and_see_nothing_of_each_other(bridge, site, pool):
    seats = [site.seat("sign-in", "throttled") for _ in range(5)]
    for seat in seats:
        bridge.import_state(seat.id, site.storage_state(seat.id))
    everyone = threading.Barrier(5, timeout=PATIENCE)
    site.script = lambda prompt: (everyone.wait(), Reply(f"For {prompt}"))[1]
    for _ in range(2):
        answers = pool.map(lambda seat: bridge.say(seat, seat.id).text, seats)
        assert list(answers) == [f"For {seat.id}" for seat in seats]
    for number, seen in enumerate(site.visitors):
        assert (seen["account"], seen["clipboard"]) == (seen["prompt"], "")
        assert seen.get("stored") == (seen["prompt"] if number >= 5 else None)


def test_a_shared_sign_in_shows_in_the_hashes_and_a_reset_ends_it(bridge, site):
    one, twin, other = (site.seat("sign-in") for _ in range(3))
    state = site.storage_state("shared")
    for seat, own in ((one, state), (twin, state), (other, site.storage_state("other"))):
        bridge.import_state(seat.id, own)
    assert bridge.probe(one).problem is None
    hashes = [set(bridge.status(seat.id).secret_hashes) for seat in (one, twin, other)]
    assert hashes[0] & hashes[1] and not hashes[0] & hashes[2]
    bridge.reset(one.id, sign_out=True)
    assert bridge.status(one.id).secret_hashes == []
    assert bridge.probe(one).problem.kind == "sign_in_needed"


def test_callers_of_one_seat_get_their_own_answers_at_the_seats_pace(bridge, site, pool):
    seat = site.seat(pace_seconds=1)
    site.script = lambda prompt: Reply(f"For {prompt}")
    answers = list(pool.map(lambda prompt: bridge.say(seat, prompt), "abc"))
    assert [answer.text for answer in answers] == ["For a", "For b", "For c"]
    first, second, third = sorted(answer.receipt.sent_at for answer in answers)
    assert min(second - first, third - second) >= 1


def test_cancelling_stops_the_answer_and_a_queued_turn_is_never_sent(bridge, site, pool):
    seat, site.script = site.seat(), Reply(hold=threading.Event())
    running = pool.submit(bridge.say, seat, "running", "running")
    wait_until(lambda: site.conversations)
    queued = pool.submit(bridge.say, seat, "queued", "queued")
    wait_until(lambda: "queued" in bridge.health().turns)
    for call_id in ("queued", "running", "early"):
        bridge.cancel(call_id)
    assert queued.exception(PATIENCE).kind == "not_sent"
    assert running.exception(PATIENCE).kind == "outcome_unknown"
    assert bridge.failure(seat, "early", "early").kind == "not_sent"
    site.script = Reply("Still working.")
    assert bridge.say(seat, "next").text == "Still working."
    assert site.prompts == ["running", "next"]


def test_a_turn_leaves_a_hashed_snapshot_and_publishes_nothing_unasked(bridge, site):
    seat = site.seat()
    bridge.say(seat, call_id="private")
    evidence = bridge.evidence("private")
    files = {name: bridge.snapshot_file("private", name).read_bytes() for name in evidence.files}
    assert {n: hashlib.sha256(data).hexdigest() for n, data in files.items()} == evidence.files
    assert b"scripted model" in files["answer.md"] and b"A question." in files["page.mhtml"]
    assert bridge.screenshot(seat.id) == files["screenshot.jpg"]
    assert evidence.share_url is None


def test_a_share_link_counts_only_on_the_sites_own_domain(bridge, site):
    answer = bridge.say(site.seat(), call_id="shared", share=True)
    name = answer.receipt.conversation_url.split("/c/")[1].rstrip("?")
    assert bridge.evidence("shared").share_url == f"{site.url}/s/{name}"
    bridge.say(site.seat("foreign-link"), call_id="foreign", share=True)
    foreign = bridge.evidence("foreign")
    assert foreign.share_url is None and "elsewhere.invalid" in foreign.notes[0]


def test_a_sign_in_through_the_live_view_survives_a_restart(own_bridge, site):
    seat = site.seat("sign-in")
    assert own_bridge.failure(seat).kind == "sign_in_needed"

    async def sign_in():
        view = await LiveView.open(own_bridge.store.root, seat)
        events = view.events()
        frame = await anext(events)
        assert base64.b64decode(frame["jpeg"]).startswith(b"\xff\xd8")
        while not site.sessions:
            for event in (
                {"type": "no such event"},
                {"type": "mouse", "action": "click", "x": 50, "y": 50, "clicks": 3},
                {"type": "key", "key": "A"},
                {"type": "key", "key": "王"},
                {"type": "key", "key": "Tab"},
                {"type": "text", "text": PASSWORD},
                {"type": "key", "key": "Enter"},
            ):
                await view.send(event)
            await asyncio.to_thread(site.signed_in.wait, 5)
        await asyncio.to_thread(wait_until, lambda: own_bridge.status(seat.id).secret_hashes)
        await view.close()
        assert [event async for event in events][-1] == {"type": "closed", "reason": {}}

    asyncio.run(asyncio.wait_for(sign_in(), PATIENCE))
    wait_until(lambda: not own_bridge.status(seat.id).resting_until)
    own_bridge.stop()
    own_bridge.say(seat)
    assert site.visitors[0]["account"] == "A王"
    assert own_bridge.store.sign_in(seat.id).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("data", [b"", b"[]", b'{"cookies": [{"value": "hunter2"}]}', b"\xff\x00"])
def test_a_bad_storage_state_is_refused_without_being_quoted(bridge, data):
    with pytest.raises(BridgeError, match="save-storage") as caught:
        bridge.import_state("seat", data)
    assert "hunter2" not in str(caught.value)


def test_the_owners_browser_is_used_in_a_background_tab_and_left_running(
    own_bridge, site, pool, tmp_path
):
    options = ["--headless", "--no-sandbox", "--remote-debugging-port=0", *QUIET_FLAGS]
    command = [find_chromium(), *options, f"--user-data-dir={tmp_path / 'own'}", "about:blank"]
    browser = Process(command, tmp_path / "browser")
    try:
        address = "http://" + browser.wait_for(r"ws://(\S+?)/")[1]
        seat = site.seat("throttled").model_copy(update={"cdp_url": address})
        site.script = Reply(hold=threading.Event())
        turn = pool.submit(own_bridge.say, seat)
        wait_until(lambda: site.heard)
        httpx.put(f"{address}/json/new?about:blank", trust_env=False).raise_for_status()
        site.script.hold.set()
        assert turn.result(PATIENCE).text == site.script.text
        own_bridge.stop()
        tabs = httpx.get(f"{address}/json/list", trust_env=False).json()
        assert [tab["url"] for tab in tabs if tab["type"] == "page"] == ["about:blank"] * 2
        assert not own_bridge.store.sign_in(seat.id).exists()
    finally:
        browser.end_group()


@pytest.mark.slow
def test_a_headed_seat_gets_a_screen_or_says_how_to(own_bridge, site, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    seat = site.seat().model_copy(update={"headed": True})
    if shutil.which("Xvfb"):
        own_bridge.say(seat)
        assert "Headless" not in site.visitors[0]["browser"]
    else:
        assert "xvfb" in str(own_bridge.failure(seat))

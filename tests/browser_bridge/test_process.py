"""The bridge's process: who may talk to it, and that it leaves nothing behind."""

import subprocess
import sys

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from browser_bridge import launcher
from browser_bridge.messages import MAX_PROMPT_CHARACTERS
from tests.support.chat_sites.model import Reply
from tests.support.paths import ROOT
from tests.support.processes import wait_until


def test_the_client_does_not_import_playwright():
    code = (
        "import sys, browser_bridge.client, browser_bridge.live_client;"
        "sys.exit('playwright' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_only_the_token_opens_the_bridge(bridge, headers):
    options = launcher.connection_options(launcher.find_or_start(bridge.store))
    with pytest.raises(InvalidStatus, match="401"):
        connect(**{**options, "additional_headers": headers})
    assert bridge.store.endpoint.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "prompt", [" \n", "x" * (MAX_PROMPT_CHARACTERS + 1)], ids=["blank", "huge"]
)
def test_an_unusable_prompt_is_refused_without_starting_anything(own_bridge, site, prompt):
    assert own_bridge.failure(site.seat(), prompt).kind == "refused"
    assert not own_bridge.health().running


def test_a_missing_browser_says_how_to_get_one(own_bridge, site, monkeypatch):
    monkeypatch.setenv("BOSS_CHROMIUM", "no-such-browser")
    failure = own_bridge.failure(site.seat())
    assert failure.kind == "not_sent" and "BOSS_CHROMIUM" in str(failure)


def test_a_wrong_selector_is_named(bridge, site):
    assert "div[[" in str(bridge.failure(site.seat(busy=["div[["])))
    assert site.heard == []


def test_an_idle_bridge_leaves_no_process_and_wakes_when_asked(own_bridge, site, monkeypatch):
    monkeypatch.setenv("BOSS_BRIDGE_IDLE_SECONDS", "1")
    processes = []

    def note_processes(_):
        bridge = psutil.Process(own_bridge.health().pid)
        processes.extend([bridge, *bridge.children(recursive=True)])
        return Reply(pause=1.5)

    site.script = note_processes
    own_bridge.say(site.seat())
    assert len(processes) > 3
    wait_until(
        lambda: not own_bridge.health().running and not any(map(launcher.is_alive, processes))
    )
    site.script = Reply("Awake.")
    assert own_bridge.say(site.seat()).text == "Awake."


@pytest.mark.slow
def test_browsers_past_the_memory_limit_are_closed_between_turns(own_bridge, site, monkeypatch):
    monkeypatch.setenv("BOSS_BRIDGE_MEMORY_MB", "50")
    seat = site.seat("sign-in")
    own_bridge.import_state(seat.id, site.storage_state("owner"))
    own_bridge.say(seat)
    pid = own_bridge.health().pid
    wait_until(lambda: own_bridge.health().browser_processes == 0)
    own_bridge.say(seat)
    assert (own_bridge.health().pid, site.visitors[-1]["account"]) == (pid, "owner")


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_memory_is_flat_on_a_page_that_leaks(own_bridge, site):
    seat, sizes = site.seat("leaks", settle_ms=50), []
    for _ in range(120):
        own_bridge.say(seat)
        sizes.append(own_bridge.health().browser_bytes)
    assert max(sizes[80:]) < 1.25 * max(sizes[:40])

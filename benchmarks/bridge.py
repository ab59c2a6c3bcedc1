"""How soon the bridge has an answer, beside a poller; insertion time; memory over many turns.

Run it from the checkout, on a quiet machine: python -m benchmarks.bridge [FRONT_END ...]
Lag runs from the model's last byte until the caller holds the text. The poller reads the same page
each 250 ms and waits until the text has been the same for 1.2 s, the least wait that published
tools use. Every fifth answer pauses for 6 s, and one that comes back short is counted as cut off.
"""

import argparse
import json
import os
import secrets
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from browser_bridge.chat import page_script
from browser_bridge.client import Bridge
from browser_bridge.launcher import is_alive
from browser_bridge.messages import SeatSpec
from browser_bridge.profiles import Profile
from sandbox.chromium import QUIET_FLAGS, find_chromium
from tests.support.chat_sites import open_webui
from tests.support.chat_sites.fault_site import FaultSite
from tests.support.chat_sites.front_ends import FRONT_ENDS, serve
from tests.support.chat_sites.model import Model, Reply
from tests.support.chat_sites.samples import LONG_PROMPT
from tests.support.processes import wait_until

TEXT = " ".join(f"word{number}" for number in range(60))
STABLE_SECONDS = 1.2
HEADING = "| Site | Busy marker | Lag | Poller's lag | Ratio | Cut off | Poller's | Insertion |"


def timed(ask, model, turns):
    """The median lag of whole answers, and how many were cut off."""
    lags = []
    for number in range(turns):
        model.script = Reply(TEXT, pause=6 if number % 5 == 4 else 0)
        text, held = ask(f"Question {number}"), time.monotonic()
        last_byte = wait_until(lambda: model.heard[-1].last_byte)
        if text.strip() == TEXT:
            lags.append(held - last_byte)
    return statistics.median(lags), turns - len(lags)


def poller(page, profile):
    def ask(prompt):
        page.goto(profile.url)
        page.evaluate(
            "site => __boss.ready(site, 60000)", profile.with_common_markers().model_dump()
        )
        page.locator(profile.composer[0]).last.fill(prompt)
        if profile.send:
            page.locator(profile.send[0]).last.click()
        else:
            page.keyboard.press(profile.send_key)
        answer = page.locator(profile.answer[0]).filter(has_text="word0").last
        text, since = "", time.monotonic()
        while time.monotonic() - since < STABLE_SECONDS or not text:
            time.sleep(0.25)
            if (now := answer.inner_text()) != text:
                text, since = now, time.monotonic()
        return text

    return ask


def compare(name, bridge, folder, turns):
    with Model() as model, serve(name, model, folder / name) as url, sync_playwright() as driver:
        seat, state = SeatSpec(id=name, profile=Profile(url=url, pace_seconds=0)), None
        if name == "open-webui":
            bridge.import_state(name, open_webui.storage_state(url))
            state = json.loads(bridge.store.sign_in(name).read_bytes())
        model.script = Reply(TEXT)
        seat.profile = bridge.learn(seat)

        def turn(prompt):
            return bridge.ask(seat, prompt, secrets.token_hex(8))

        inserted = turn(LONG_PROMPT).insert_seconds
        ours, our_cuts = timed(lambda prompt: turn(prompt).text, model, turns)
        bridge.stop()
        browser = driver.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)
        page = browser.new_page(storage_state=state)
        page.add_init_script(page_script())
        theirs, their_cuts = timed(poller(page, seat.profile), model, turns)
    marker = "yes" if seat.profile.busy else "no"
    print(
        f"| {name} | {marker} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} "
        f"| {our_cuts} | {their_cuts} | {inserted:.2f} s |",
        flush=True,
    )


def memory(bridge, turns):
    os.environ["BOSS_BRIDGE_IDLE_SECONDS"] = "5"
    sizes = []
    with FaultSite() as site:
        seat, site.script = site.seat("leaks"), Reply(delay=0)
        for _ in range(turns):
            bridge.ask(seat, "A question.", secrets.token_hex(8))
            health = bridge.health()
            process = psutil.Process(health.pid)
            sizes.append((health.browser_bytes + process.memory_info().rss) / 2**20)
    fifth = turns // 5
    medians = [statistics.median(sizes[at : at + fifth]) for at in range(0, fifth * 5, fifth)]
    print(f"\nMB of bridge and browser, by fifths of {turns} turns:", *map(round, medians))
    started = [process, *process.children(recursive=True)]
    time.sleep(20)
    print(f"Processes left when idle: {sum(map(is_alive, started))} of {len(started)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("front_ends", nargs="*", metavar="FRONT_END", default=list(FRONT_ENDS))
    parser.add_argument("--turns", type=int, default=10, help="for each front end; 0 skips them")
    parser.add_argument("--memory-turns", type=int, default=500, help="0 skips the memory run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        bridge = Bridge(folder / "bridge")
        try:
            print(HEADING)
            print("|---" * 8 + "|")
            for name in options.front_ends if options.turns else []:
                compare(name, bridge, folder, options.turns)
            if options.memory_turns:
                memory(bridge, options.memory_turns)
        finally:
            bridge.stop()


if __name__ == "__main__":
    main()

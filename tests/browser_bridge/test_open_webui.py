"""The built-in profile against the real Open WebUI: accounts, share links and crashes."""

import json
import threading
from itertools import combinations

import psutil
import pytest

from browser_bridge.messages import SeatSpec
from browser_bridge.profiles import load_site
from tests.support.chat_sites import open_webui
from tests.support.chat_sites.front_ends import serve
from tests.support.chat_sites.model import Model, Reply
from tests.support.chat_sites.samples import LONG_PROMPT, RICH_ANSWER, lines_of
from tests.support.processes import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module")
def model():
    with Model() as running:
        yield running


@pytest.fixture(scope="module")
def url(model, tmp_path_factory):
    with serve("open-webui", model, tmp_path_factory.mktemp("open-webui")) as address:
        yield address


def new_seat(bridge, url, name):
    seat = SeatSpec(id=name, profile=load_site("open-webui").model_copy(update={"url": url}))
    bridge.import_state(name, open_webui.storage_state(url, name))
    return seat


def test_after_a_restart_a_seat_answers_exactly_and_returns_a_share_link(own_bridge, model, url):
    seat = new_seat(own_bridge, url, "sharer")
    assert own_bridge.probe(seat).problem is None
    own_bridge.stop()
    model.script = Reply(RICH_ANSWER, chunk=2000)
    assert own_bridge.say(seat, LONG_PROMPT, "call", share=True).text == RICH_ANSWER
    assert lines_of(model.prompts[-1]) == LONG_PROMPT.splitlines()
    evidence = own_bridge.evidence("call")
    assert (evidence.share_url or "").startswith(f"{url}s/"), evidence.notes
    own_bridge.reset(seat.id, sign_out=True)
    assert own_bridge.failure(seat).kind == "sign_in_needed"


def test_five_accounts_answer_at_once_and_share_nothing(own_bridge, model, url, pool):
    seats = [new_seat(own_bridge, url, f"seat{number}") for number in range(5)]
    everyone = threading.Barrier(5, timeout=240)
    model.script = lambda prompt: (everyone.wait(), Reply(f"For {prompt}"))[1]
    answers = pool.map(lambda seat: own_bridge.say(seat, seat.id, seat.id, 600, share=True), seats)
    assert [(a.text, a.read_from) for a in answers] == [
        (f"For {seat.id}", "copy-button") for seat in seats
    ]
    assert len({own_bridge.evidence(seat.id).share_url for seat in seats} - {None}) == 5
    for one, other in combinations([seat.id for seat in seats], 2):
        mine, theirs = (set(own_bridge.status(each).secret_hashes) for each in (one, other))
        assert mine and not mine & theirs
        assert other not in json.dumps(json.loads(own_bridge.store.sign_in(one).read_bytes()))


def test_a_killed_bridge_reads_the_whole_answer_back(own_bridge, model, url, pool):
    seat, before = new_seat(own_bridge, url, "survivor"), len(model.heard)
    model.script = Reply("The first half, and then the second half.", hold=threading.Event())
    turn = pool.submit(own_bridge.say, seat, "Tell me both halves.", "call", 300)
    wait_until(
        lambda: model.heard[before:] and own_bridge.store.record("call").receipt.conversation_url
    )
    psutil.Process(own_bridge.health().pid).kill()
    # Longer than the quiet period, which must not pass the first half off as the answer.
    threading.Timer(40, model.script.hold.set).start()
    answer = turn.result(300)
    assert (answer.text, answer.recovered) == (model.script.text, True)
    assert len(model.heard) == before + 1

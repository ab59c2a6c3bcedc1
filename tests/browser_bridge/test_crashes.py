"""kill -9 in mid-answer never sends a prompt twice, and never returns part of an answer."""

import threading

import psutil
import pytest

from browser_bridge.client import ReceiptMismatch
from browser_bridge.launcher import is_alive
from browser_bridge.messages import BridgeError
from tests.support.chat_sites.model import Reply
from tests.support.processes import PATIENCE, wait_until

WHOLE = "The first half, and then the second half."


def half_way(bridge, site, pool, seat):
    site.script = Reply(WHOLE, hold=threading.Event())
    turn = pool.submit(bridge.say, seat, call_id="call")
    wait_until(lambda: any(each.pieces for each in list(site.conversations.values())))
    if "no-address" not in seat.profile.url:
        wait_until(lambda: bridge.store.record("call").receipt.conversation_url)
    return turn


def kill(bridge, victim):
    """Gives the processes that must not outlive the victim."""
    process = psutil.Process(bridge.health().pid)
    (driver,) = process.children()
    browsers = driver.children(recursive=True)
    targets = {"bridge": [process], "driver": [driver], "chromium": driver.children()}
    renderers = [each for each in browsers if "--type=renderer" in " ".join(each.cmdline())]
    for target in targets.get(victim, renderers):
        target.kill()
    return browsers if victim in targets else []


@pytest.mark.parametrize(
    "victim",
    [
        "bridge",
        "chromium",
        *(pytest.param(rare, marks=pytest.mark.slow) for rare in ("renderer", "driver")),
    ],
)
def test_the_answer_is_read_back_from_the_conversation(own_bridge, site, pool, victim):
    turn = half_way(own_bridge, site, pool, site.seat())
    doomed = kill(own_bridge, victim)
    assert site.reopened.wait(PATIENCE)
    site.script.interval = 1.5  # The reopened page has to see the answer grow.
    site.script.hold.set()
    answer = turn.result(PATIENCE)
    assert (answer.text, answer.recovered, len(site.heard)) == (WHOLE, True, 1)
    wait_until(lambda: not any(map(is_alive, doomed)), "the old browser to go")


@pytest.mark.parametrize("fault", ["no-address", "stops-writing"])
def test_an_answer_that_may_be_a_stump_is_an_unknown_outcome(own_bridge, site, pool, fault):
    seat = site.seat(fault, quiet_seconds=0.3)
    turn = half_way(own_bridge, site, pool, seat)
    kill(own_bridge, "bridge")
    assert turn.exception(PATIENCE).kind == "outcome_unknown"
    assert own_bridge.failure(seat, call_id="call").kind == "outcome_unknown"
    assert len(site.heard) == 1


def test_a_call_id_is_sent_once_whoever_asks_and_whenever(own_bridge, site, pool):
    seat = site.seat()
    at_once = [pool.submit(own_bridge.say, seat, call_id="call") for _ in range(3)]
    answers = [turn.result(PATIENCE) for turn in at_once]
    own_bridge.stop()
    answers += [own_bridge.say(seat, call_id="call"), own_bridge.read_back("call")]
    assert all(answer == answers[0] for answer in answers)
    with pytest.raises(ReceiptMismatch):
        own_bridge.say(seat, "Another question.", "call")
    with pytest.raises(BridgeError, match="No prompt was sent"):
        own_bridge.read_back("never asked")
    assert len(site.heard) == 1

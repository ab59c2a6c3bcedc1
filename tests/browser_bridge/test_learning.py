"""A profile from nothing but a URL."""

import pytest

from browser_bridge.messages import SeatSpec
from browser_bridge.profiles import Profile
from tests.support.chat_sites.model import Reply
from tests.support.chat_sites.samples import LONG_PROMPT


@pytest.mark.parametrize(
    ("faults", "calibration"),
    [
        (["editor", "attaches"], Reply("OK")),
        (["same-style"], None),
        (["late-history"], Reply("«Let me think about the sea.»moonriver. It is wide.")),
    ],
    ids=["curt model", "model that repeats the prompt", "model that thinks"],
)
def test_one_turn_teaches_a_profile_whatever_the_model_says(bridge, site, faults, calibration):
    seat = SeatSpec(id=site.seat().id, profile=Profile(url=site.address(*faults), pace_seconds=0))
    site.script = lambda prompt: calibration or Reply(prompt)
    seat.profile = bridge.learn(seat)
    assert len(site.heard) == 1
    site.script = Reply("«Hmm.»The first half, and the second.", pause=0.6)
    answer = bridge.say(seat, LONG_PROMPT)
    assert (answer.text, answer.ended_by) == ("The first half, and the second.", "busy-marker")
    assert site.prompts[1:] == [LONG_PROMPT]


def test_learning_repairs_a_profile_and_keeps_what_it_cannot_see(bridge, site):
    seat = site.seat("redesigned")
    seat.profile = bridge.learn(seat)
    bridge.say(seat, call_id="repaired", share=True)
    assert seat.profile.composer[0] == "#ask-box"
    assert bridge.evidence("repaired").share_url

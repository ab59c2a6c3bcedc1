"""The faults that users of such tools report, each on a page that has it."""

import time

import pytest

from tests.support.chat_sites.model import Reply
from tests.support.chat_sites.samples import LONG_PROMPT

WHOLE = "The first half, and the second."


def echo(prompt):
    return Reply(f"Answer to {prompt}", delay=0, interval=0)


@pytest.mark.parametrize(
    ("faults", "profile", "rule"),
    [
        ([], {}, "busy-marker"),
        (["no-marker"], {}, "stream-end"),
        (["no-marker"], {"stream": [], "quiet_seconds": 0.5}, "quiet"),
    ],
)
def test_a_pause_does_not_cut_the_answer_off(bridge, site, faults, profile, rule):
    site.script = Reply(WHOLE, pause=1.2)
    answer = bridge.say(site.seat(*faults, **profile))
    assert (answer.text, answer.ended_by) == (WHOLE, rule)


@pytest.mark.parametrize("profile", [{}, {"stream": []}])
def test_a_preamble_and_long_thinking_give_the_whole_answer_alone(bridge, site, profile):
    site.script = Reply("Let me see. ⏸«private musing»The answer is 42.", chunk=16, pause=1.2)
    assert bridge.say(site.seat(**profile)).text == "Let me see. The answer is 42."


def test_a_part_that_is_drawn_after_the_site_has_finished_is_waited_for(bridge, site):
    site.script = Reply(WHOLE)
    assert bridge.say(site.seat("late-renderer")).text == WHOLE


def test_an_older_answer_on_the_page_is_never_returned(bridge, site):
    seat = site.seat("history", "no-marker", stream=[], quiet_seconds=0.2)
    for text in ("First.", "Second.", "Second."):
        site.script = Reply(text, delay=0.6)
        assert bridge.say(seat, "The same question.").text == text
        assert site.heard[-1].last_byte


def test_history_that_loads_after_the_send_is_not_the_answer(bridge, site):
    site.script = Reply("Fresh.", delay=0.6)
    assert bridge.say(site.seat("late-history")).text == "Fresh."


def test_a_list_that_keeps_three_messages_still_gives_this_answer_on_turn_30(bridge, site):
    seat, site.script = site.seat("short-list", settle_ms=50), echo
    prompts = [f"question {number // 2}" for number in range(30)]
    assert [bridge.say(seat, each).text for each in prompts] == [f"Answer to {p}" for p in prompts]
    assert site.prompts == prompts


@pytest.mark.parametrize("faults", [["draft"], ["editor", "draft"], ["editor", "attaches"]])
def test_the_exact_prompt_arrives_once(bridge, site, faults):
    bridge.say(site.seat(*faults, send=[]), LONG_PROMPT)
    assert site.prompts == [LONG_PROMPT]


@pytest.mark.parametrize(
    ("faults", "profile"),
    [(["truncates"], {}), (["editor", "attaches"], {"insert": ["paste"]}), (["dead-send"], {})],
)
def test_a_prompt_that_cannot_go_whole_is_not_sent(bridge, site, faults, profile):
    assert bridge.failure(site.seat(*faults, **profile), LONG_PROMPT).kind == "not_sent"
    assert site.prompts == []


@pytest.mark.parametrize(
    ("banner", "kind"),
    [
        ("You have reached your message limit.", "rate_limited"),
        ("已达到今日使用上限", "rate_limited"),
        ("Your session has expired.", "sign_in_needed"),
    ],
)
def test_a_banner_is_that_error_and_the_site_is_then_left_alone(bridge, site, banner, kind):
    seat, site.script = site.seat(), Reply(banner, status=400)
    first, second = bridge.failure(seat), bridge.failure(seat)
    assert (first.kind, second.kind, len(site.heard)) == (kind, kind, 1)
    assert banner in str(first) and bridge.status(seat.id).problem.kind == kind


def test_a_limit_notice_beside_an_answer_does_not_cost_the_answer(bridge, site):
    site.script = Reply(WHOLE, pause=1)
    assert bridge.say(site.seat("last-message")).text == WHOLE


def test_an_error_banner_is_not_an_answer_and_slows_the_next_send(bridge, site):
    seat, site.script = site.seat(), Reply("Something went wrong.", status=500)
    started = time.time()
    assert bridge.failure(seat).kind == "refused"
    assert bridge.status(seat.id).resting_until > started + 10


def test_an_answer_about_errors_and_limits_is_still_an_answer(bridge, site):
    site.script = Reply("Error: you have reached your limit. Please sign in again.")
    assert bridge.say(site.seat()).text == site.script.text


def test_a_challenge_goes_to_the_owner(bridge, site):
    failure = bridge.failure(site.seat("challenge"))
    assert (failure.kind, site.heard) == ("sign_in_needed", [])
    assert "challenge" in str(failure)


@pytest.mark.parametrize(
    ("fault", "text"), [("two-answers", WHOLE), ("", "The first half, ✂and the second.")]
)
def test_two_candidates_or_a_continue_button_give_one_whole_answer(bridge, site, fault, text):
    site.script = Reply(text)
    assert bridge.say(site.seat(fault)).text == WHOLE


def test_a_stream_that_breaks_is_never_returned_as_the_answer(bridge, site):
    site.script = Reply(WHOLE, drop=True)
    assert bridge.failure(site.seat("no-address")).kind == "outcome_unknown"
    assert len(site.heard) == 1


def test_a_page_that_reloads_to_a_stump_gives_an_error(bridge, site):
    site.script = Reply(WHOLE, pause=60)
    seat = site.seat("reloads", "stops-writing", quiet_seconds=0.3)
    assert (bridge.failure(seat).kind, len(site.heard)) == ("outcome_unknown", 1)


def test_a_time_out_is_an_error_not_a_part_of_the_answer(bridge, site):
    seat = site.seat()
    bridge.say(seat)
    site.script = Reply(WHOLE, pause=60)
    failure = bridge.failure(seat, timeout=2)
    assert "ran past 2 seconds" in str(failure)
    assert failure.kind == ("outcome_unknown" if len(site.heard) == 2 else "not_sent")

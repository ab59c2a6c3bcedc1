"""What every protocol must do. Subclass it, and give a `channel` fixture that reaches `model`."""

import time

import pytest

from core.db import write
from gateway.ask import ask, ask_patiently
from gateway.calls import cancel_calls
from gateway.channels import retest_channel
from gateway.failures import CallFailed
from gateway.models import Call, Channel
from gateway.requests import Contract, Request, Turn
from tests.gateway.asking import failure_of, in_background, request, say, today
from tests.support.model_server import Reply
from tests.support.processes import PATIENCE, free_port, wait_until

KEY = "contract-key-0123456789"
RESERVED = 300


class AnswerContract:
    """The part that needs no HTTP status, so a web chat can take it too."""

    def test_every_turn_arrives_and_the_answer_comes_back_exactly(self, model, channel):
        text = '第一行 "quoted" \\ \u2028 😀\n\n    indented'
        model.replies(text)
        turns = [
            Turn("system", "Be brief."),
            Turn("user", "Earlier question"),
            Turn("assistant", "Earlier answer"),
            Turn("user", "现在的问题"),
        ]
        assert ask(Request(channel, turns, "test")).text == text
        (sent,) = model.requests
        assert all(turn.text in sent.prompt for turn in turns)

    def test_the_streamed_text_adds_up_to_the_answer(self, model, channel):
        model.replies(Reply(pieces=["One ", "two ", "["]))
        pieces = []
        assert say(channel, on_text=pieces.append).text == "".join(pieces) == "One two ["

    def test_a_key_is_sent_once(self, model, channel):
        assert say(channel, key="step") == say(channel, key="step")
        assert len(model.requests) == 1

    def test_an_empty_answer_is_a_failure(self, model, channel):
        model.replies("")
        assert failure_of(channel).kind in ("refused", "outcome_unknown")
        assert len(model.requests) == 1

    def test_a_schema_that_is_not_enforced_is_spelled_out(self, model, channel):
        Channel.objects.update(json_mode="none")
        say(channel, contract=Contract("pet", {"type": "object", "required": ["whiskers"]}))
        assert "whiskers" in model.requests[0].prompt
        assert model.requests[0].schema is None

    def test_a_call_is_cancelled_before_its_first_byte(self, model, channel):
        model.replies(Reply(hang=True))
        call = in_background(say, channel, subject="task")
        model.wait_for_requests()
        with write():
            cancel_calls("task")
        assert call.exception(PATIENCE).kind == "cancelled"
        assert model.requests[0].abandoned.wait(PATIENCE)


class ProtocolContract(AnswerContract):
    streams = True
    names_the_model = True

    def test_usage_counts_cached_input_and_is_priced(self, model, channel):
        Channel.objects.update(input_price=2, output_price=10)
        model.replies(Reply("Hi", usage=(30, 7), cached=70, model="really-this"))
        answer = say(channel)
        assert (answer.input_tokens, answer.output_tokens, answer.estimated) == (100, 7, False)
        assert answer.cost == pytest.approx(0.00027)
        assert answer.model == ("really-this" if self.names_the_model else channel.model)
        assert (today().spent, today().reserved, today().spent_micros) == (107, 0, 270)

    def test_missing_usage_is_charged_the_reservation(self, model, channel):
        model.replies(Reply("Hi", usage=None))
        answer = say(channel, max_output=RESERVED)
        assert answer.estimated and answer.output_tokens == RESERVED

    def test_the_request_carries_the_key_the_cap_and_the_call_id_and_no_tools(self, model, channel):
        answer = say(channel, max_output=RESERVED)
        (sent,) = model.requests
        assert KEY in sent.headers.get("Authorization", "") + sent.headers.get("X-Api-Key", "")
        assert RESERVED in (sent.body.get("max_tokens"), sent.body.get("max_output_tokens"))
        assert (sent.call_id, sent.headers["X-OmniRoute-No-Memory"]) == (answer.call_id, "true")
        assert "tools" not in sent.body

    def test_text_is_passed_on_before_the_answer_ends(self, model, channel):
        if not self.streams:
            pytest.skip("this program prints only whole messages")
        model.replies(Reply("First words", hang=True))
        say(channel, on_text=lambda text: model.release.set())

    def test_hidden_reasoning_is_dropped(self, model, channel):
        model.replies(Reply("Answer", reasoning="musing"), "musing\n</think>\n\nAnswer")
        assert say(channel).text == say(channel).text == "Answer"

    def test_an_answer_at_its_cap_is_cut_off_and_kept(self, model, channel):
        model.script = lambda _: Reply("Half of", finish_reason="length")
        failure = failure_of(channel)
        assert (failure.kind, Call.objects.get().text) == ("cut_off", "Half of")
        assert len(model.requests) == 1 and today().spent > 0

    def test_a_filtered_answer_is_refused(self, model, channel):
        model.script = lambda _: Reply("I", finish_reason="content_filter")
        assert failure_of(channel).kind == "refused"
        assert today().spent > 0

    @pytest.mark.parametrize(
        ("reply", "kind", "sends", "charged"),
        [
            (Reply("bad model", status=404), "refused", 1, False),
            (Reply(f"wrong key {KEY}", status=401), "sign_in_needed", 1, False),
            (Reply("insufficient_quota", status=429), "refused", 1, False),
            (Reply("overloaded", status=503), "not_sent", 2, False),
            (Reply("oops", status=500), "outcome_unknown", 1, True),
            (Reply(drop=True), "outcome_unknown", 1, True),
            (Reply("Half of", drop=True), "outcome_unknown", 1, True),
        ],
        ids=["404", "401", "no-credit", "503", "500", "dropped", "dropped-midway"],
    )
    def test_each_failure_has_its_kind_and_is_final(
        self, model, channel, reply, kind, sends, charged
    ):
        model.script = lambda _: reply
        first, again = (failure_of(channel, key="step", max_output=RESERVED) for _ in range(2))
        assert (first.kind, again.kind, first.call_id) == (kind, kind, again.call_id)
        assert len(model.requests) == sends
        assert (today().spent > RESERVED, today().spent > 0) == (charged, charged)
        assert today().reserved == 0 and KEY not in str(first)

    def test_a_dead_server_means_not_sent(self, channel):
        Channel.objects.update(base_url=f"http://127.0.0.1:{free_port()}/v1")
        assert failure_of(channel).kind == "not_sent"
        assert today().spent == 0

    def test_a_rate_limit_is_waited_out(self, model, channel):
        times = []
        replies = [Reply("slow down", status=429, headers={"Retry-After": "0.3"}), Reply("Hi")]
        model.script = lambda _: times.append(time.monotonic()) or replies.pop(0)
        assert ask_patiently(request(channel, key="step")).text == "Hi"
        assert times[1] - times[0] >= 0.3 and today().spent == 25

    def test_a_time_out_interrupts_the_call(self, model, channel):
        model.script = lambda _: Reply("Half of", hang=True)
        # On a busy machine a short one can pass before the request has even left.
        for seconds in (0.2, 2, 10, 60):
            failure = failure_of(channel, timeout_seconds=seconds)
            assert f"{seconds} seconds" in str(failure)
            if any(sent.call_id == failure.call_id for sent in model.requests):
                break
        call = Call.objects.get(id=failure.call_id)
        assert (failure.kind, call.status) == ("outcome_unknown", "interrupted")

    def test_cancelling_one_of_two_calls_leaves_the_other(self, model, channel):
        model.script = lambda sent: Reply("kept" if "keep" in sent.prompt else "lost", hang=True)
        kept = in_background(say, channel, "keep", subject="a")
        lost = in_background(say, channel, "lose", subject="b")
        model.wait_for_requests(2)
        with write():
            cancel_calls("b")
        with pytest.raises(CallFailed, match="cancelled"):
            lost.result(PATIENCE)
        wait_until(lambda: model.active == 1)
        model.release.set()
        assert kept.result(PATIENCE).text == "kept"
        assert sum("keep" in sent.prompt for sent in model.requests) == 1

    def test_the_smoke_test_takes_one_call(self, model, channel):
        assert retest_channel(channel, actor="owner").tested_at
        assert len(model.requests) == 1

import threading
from contextlib import contextmanager

import pytest
from django.db import connection

from conversations.models import Message
from conversations.topics import archive_topic, open_topic
from core import live
from core.models import Job
from core.problems import Conflict, Refused
from gateway.budgets import DAILY_TOKENS
from memory import memories
from memory.models import Manifest
from memory.topics import clear_context
from orchestrator.chat.messages import retry_answer, send_message, stop_answer
from orchestrator.chat.receipts import receipts_of
from orchestrator.chat.streaming import text_so_far
from tests.support.jobs import run_due_jobs
from tests.support.model_server import Reply


@contextmanager
def hanging_answer(topic, model, text):
    """An answer whose first words have arrived, from a model that then goes quiet."""
    arrived = threading.Event()
    model.script = lambda request: Reply(text, hang=True)
    answer = send_message(topic, "Tell me a story.", actor="owner")
    worker = threading.Thread(target=lambda: (run_due_jobs("answer"), connection.close()))
    with live.listening(lambda hint: hint["type"] == "text" and arrived.set()):
        worker.start()
        try:
            assert arrived.wait(60)
            yield answer
        finally:
            model.release.set()
            worker.join()
    answer.refresh_from_db()


def test_a_plain_answer_streams_in_one_call_and_shows_its_receipt(chat, model):
    hints = []
    with live.listening(hints.append):
        answer = chat(
            "Hello?",
            Reply(pieces=["Hi", " there", "."], model="real-one", usage=(100, 10)),
            channel=model.channel("other", input_price=1, output_price=2),
        )

    assert (answer.status, answer.text, answer.reply_to.text) == ("done", "Hi there.", "Hello?")
    assert next(hint["text"] for hint in hints if hint["type"] == "text") == "Hi"
    assert len(model.requests) == 1
    receipt = receipts_of([answer])[answer.id]
    assert (receipt.channel, receipt.model, receipt.cost) == ("other", "real-one", 0.00012)
    assert Manifest.find(receipt.manifest_id).subject == answer.id


def test_hints_rebuild_a_long_answer_even_when_doubled(chat):
    pieces, hints = [f"词{number} " * 200 for number in range(30)], []
    with live.listening(hints.append):
        answer = chat("Go on.", Reply(pieces=pieces))
    text = ""
    for hint in [hint for hint in hints if hint["type"] == "text" for _ in range(2)]:
        text = text[: hint["offset"]] + hint["text"]
    assert text.strip() == answer.text == "".join(pieces).strip()
    assert max(hint.get("offset", 0) for hint in hints) > 0


def test_the_next_turn_sees_the_last_on_whichever_channel(chat, model):
    chat("My cat is called Mochi.", "A good name.")
    chat("And my dog?", channel=model.channel("other", protocol="anthropic"))
    turns = [turn["role"] for turn in model.requests[1].body["messages"]]
    assert turns == ["user", "assistant", "user"]
    assert model.requests[1].prompt.count("Mochi") == model.requests[1].prompt.count("my dog") == 1


def test_stop_keeps_the_text_so_far_and_retry_makes_a_new_call(topic, model, channel):
    with hanging_answer(topic, model, "Once upon") as answer:
        assert text_so_far(Message.find(answer.id)) == "Once upon"
        with pytest.raises(Conflict):
            clear_context(topic, actor="owner")
        stop_answer(answer, actor="owner")
        assert model.requests[0].abandoned.wait(60)
    assert (answer.status, answer.text) == ("stopped", "Once upon")

    model.script = lambda request: "The end."
    retry_answer(answer, actor="owner")
    run_due_jobs("answer")
    answer.refresh_from_db()
    assert (answer.status, answer.text, topic.messages.count()) == ("done", "The end.", 2)
    assert "Once upon" not in model.requests[1].prompt
    with pytest.raises(Conflict):
        retry_answer(answer, actor="owner")


def test_an_answer_stopped_before_it_starts_is_never_sent(topic, model, channel):
    stop_answer(send_message(topic, "Hello", actor="owner"), actor="owner")
    run_due_jobs()
    assert not model.requests


@pytest.mark.parametrize(
    ("reply", "status", "text"),
    [
        (Reply("Half", drop=True), "interrupted", "Half"),
        (Reply("Half\n@@plan", finish_reason="length"), "failed", "Half"),
        (Reply("Bad key", status=401), "failed", ""),
        (Reply("@@remember"), "failed", ""),
    ],
)
def test_an_answer_that_does_not_finish_says_why_and_is_not_resent(
    chat, model, reply, status, text
):
    answer = chat("Hello", reply)
    assert (answer.status, answer.text, answer.links) == (status, text, {})
    assert answer.reason_text
    assert (len(model.requests), Job.objects.count()) == (1, 0)


def test_a_spent_budget_fails_the_answer_and_keeps_the_message(chat, model):
    DAILY_TOKENS.set(10, actor="owner")
    answer = chat("Hello")
    assert (answer.status, answer.reply_to.text, model.requests) == ("failed", "Hello", [])
    assert "budget" in answer.reason_text


def test_a_rate_limit_leaves_the_answer_waiting_with_the_reason(chat):
    answer = chat("Hello", Reply("Slow down", status=429, headers={"Retry-After": "60"}))
    assert (answer.status, bool(answer.reason_text), Job.objects.count()) == ("pending", True, 1)


def test_a_private_message_and_its_answer_never_reach_a_channel_that_is_not_cleared(chat, model):
    assert chat("My salary is 9000.", data_class="private").status == "failed"
    home = model.channel("home", cleared_for_private=True)
    assert chat("What is my salary?", "It is 9000.", channel=home).data_class == "private"
    chat("And what was my salary again?")
    assert "9000" not in model.requests[-1].prompt


@pytest.mark.parametrize(
    "options", [{"text": " "}, {"text": "x" * 200_001}, {"effort": "huge"}, {"profile": "x"}]
)
def test_a_message_that_is_refused_stores_nothing(topic, channel, options):
    with pytest.raises(Refused):
        send_message(topic, **{"text": "Hello", **options}, actor="owner")
    assert not Message.objects.exists()


def test_an_untitled_topic_is_named_by_its_first_message_and_an_archived_one_is_closed(channel):
    topic = open_topic("", actor="owner")
    send_message(topic, "Plan the move", actor="owner")
    archive_topic(topic, actor="owner")
    assert topic.title == "Plan the move"
    with pytest.raises(Conflict):
        send_message(topic, "More", actor="owner")


def test_an_answer_in_flight_when_its_memory_is_deleted_is_withheld(topic, model, channel):
    memory = memories.remember("The story is about Zanzibar.", actor="owner")
    with hanging_answer(topic, model, "Zanzibar") as answer:
        memories.delete(memory, actor="owner")
    assert (answer.status, answer.withheld) == ("done", True)

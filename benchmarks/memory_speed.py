"""Building a context, and the wait for the first token, in a topic of 100,000 messages.

A part of benchmarks.memory. The words are made up, and as unevenly common as a language's.
"""

import random
import statistics
import threading
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product

import httpx
from django.conf import settings

from benchmarks.memory import write_lines
from conversations.models import Message
from core import live
from gateway.requests import Request, Turn
from memory import memories
from memory.context import Recall, plan_context
from memory.imports import import_conversation
from orchestrator.chat.messages import send_message
from orchestrator.engine.presence import engine_available
from tests.support.model_server import ModelServer
from tests.support.processes import wait_until

MESSAGES, MEMORIES, QUERIES, TURNS = 100_000, 500, 200, 60
chance = random.Random(1)
SYLLABLES = ["".join(letters) for letters in product("bcdfghklmnprstvw", "aeiou", ["", "n", "r"])]
HAN = [chr(0x4E00 + number) for number in range(3000)]
ENGLISH = ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 3))) for _ in range(20_000)]
CHINESE = ["".join(chance.choices(HAN, k=2)) for _ in range(20_000)]
# Zipf's law, without the commonest few dozen, which are stop words.
COMMONNESS = list(accumulate(1 / rank for rank in range(30, 20_030)))


def sentence(words):
    vocabulary, space = (CHINESE, "") if chance.random() < 0.3 else (ENGLISH, " ")
    return space.join(chance.choices(vocabulary, cum_weights=COMMONNESS, k=words))


def long_history():
    start = datetime(2024, 1, 1, tzinfo=UTC)
    rows = (
        {
            "id": number,
            "speaker": ("Ana", "Bo")[number % 2],
            "time": (start + timedelta(hours=number // 50 * 8)).isoformat(),
            "text": sentence(chance.randint(4, 30)),
        }
        for number in range(MESSAGES)
    )
    return write_lines(settings.BOSS_HOME / "history.jsonl", rows)


def show(name, seconds):
    p95 = statistics.quantiles(seconds, n=20)[-1]
    print(f"| {name} | {statistics.median(seconds) * 1000:.2f} ms | {p95 * 1000:.2f} ms |")


def time_contexts(topic, channel, words):
    for _ in range(QUERIES):
        question = sentence(words)
        request = Request(channel, [Turn("system", "Rules."), Turn("user", question)], "chat")
        began = time.perf_counter()
        plan_context(request, topic and Recall(topic.id, question))
        yield time.perf_counter() - began


def time_bare_calls(model):
    with httpx.Client(trust_env=False) as client:
        for _ in range(TURNS):
            began = time.perf_counter()
            client.post(f"{model.url}/chat/completions", json={"model": "m", "messages": []})
            yield time.perf_counter() - began


def time_first_tokens(topic):
    """From before the message is stored until the hint that a page would be sent."""
    first = threading.Event()
    with engine_available(), live.listening(lambda hint: hint["type"] == "text" and first.set()):
        for _ in range(TURNS + 1):
            first.clear()
            began = time.perf_counter()
            answer = send_message(topic, sentence(8), actor="owner")
            assert first.wait(60)
            yield time.perf_counter() - began
            wait_until(Message.objects.filter(id=answer.id, status="done").exists)


def report():
    history = long_history()
    began = time.perf_counter()
    topic = import_conversation(history, "Long", actor="owner").topic
    print(f"Importing {MESSAGES:,} messages took {time.perf_counter() - began:.0f} s.\n")
    for _ in range(MEMORIES):
        memories.remember(sentence(8), actor="owner")
    print(f"| With {MESSAGES:,} messages and {MEMORIES} memories | Median | p95 |\n|---|---|---|")
    with ModelServer(lambda request: {"notes": []} if request.contract else "Fine.") as model:
        channel = model.channel()
        show("Context, no topic (work, review, council)", list(time_contexts(None, channel, 300)))
        show("Context for 8 words", list(time_contexts(topic, channel, 8)))
        show("Context for 300 words", list(time_contexts(topic, channel, 300)))
        show("A bare HTTP call to the scripted model", list(time_bare_calls(model)))
        cold, *warm = time_first_tokens(topic)
        show("From sending a message to its first token", warm)
        print(f"| The same, the first time after a start | {cold * 1000:.0f} ms | |")

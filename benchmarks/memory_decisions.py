"""Whether the right decision reaches the prompt 500 messages later, and the wrong one does not.

A part of benchmarks.memory. The decisions and their questions are model-written.
"""

import json
import statistics
from collections import defaultdict
from itertools import cycle, islice, product

from django.db import transaction

from benchmarks.memory import DATA
from conversations.models import Message
from conversations.topics import open_topic
from gateway.models import Channel
from gateway.requests import Request, Turn
from gateway.tokens import estimate_tokens, estimate_turns
from memory import memories
from memory.context import Recall, plan_context

# The decision, its first and second value, how the owner mentions it later, and the question.
DECISIONS = [
    (
        "The photo archive is stored in {}.",
        "PostgreSQL",
        "SQLite",
        "I set up {} for the photos.",
        "Which database holds the photos?",
    ),
    (
        "Nightly backups start at {}.",
        "02:30",
        "04:45",
        "So {} it is for the backup.",
        "When does the backup run?",
    ),
    (
        "Our domain registrar is {}.",
        "Gandi",
        "Porkbun",
        "I paid {} for the domain.",
        "Who did we register the domain with?",
    ),
    (
        "The monthly model budget is {} dollars.",
        "1750",
        "2250",
        "Can we stay under {}?",
        "How much can I spend on models?",
    ),
    (
        "Reports are written in {}.",
        "Portuguese",
        "Swedish",
        "The last report was in {}.",
        "What language should the report use?",
    ),
    (
        "The launch venue is in {}.",
        "Lisbon",
        "Tallinn",
        "I booked a hotel in {}.",
        "Where are we launching?",
    ),
    (
        "The newsletter goes out every {}.",
        "Tuesday",
        "Friday",
        "{} suits the newsletter.",
        "Which day do subscribers get the mail?",
    ),
    (
        "The invoices are approved by {}.",
        "accounting",
        "purchasing",
        "I sent the invoice to {}.",
        "Who signs off on an invoice?",
    ),
    ("异地备份放在{}。", "杭州", "成都", "{}那台备份机今天装好了。", "另一份备份在哪个城市？"),
    ("店里的面粉从{}进货。", "山东", "河北", "{}的面粉到了。", "面粉是哪里供的？"),
    ("每月广告预算是{}元。", "3600", "5200", "这个月别超过{}。", "推广一个月能花多少钱？"),
    ("官网的主色是{}。", "墨绿", "靛蓝", "{}配白字挺好看。", "网站用什么颜色？"),
    ("周会定在{}举行。", "星期三", "礼拜五", "{}的周会我会迟到。", "哪天开周会？"),
    ("发货统一用{}。", "顺丰", "圆通", "{}今天来取件了。", "我们发货走哪家快递？"),
    ("合同由{}保管。", "法务部", "档案室", "合同已经交给{}了。", "合同放在谁那里？"),
    ("年会在{}举办。", "厦门", "昆明", "去{}的机票订好了。", "今年年会去哪儿？"),
]
FATES = ("only said", "remembered", "superseded", "deleted", "contradicted")
WINDOWS = (8192, 128_000)


def small_talk(count):
    chinese = (DATA / "chinese-conversation.jsonl").read_text("utf-8").splitlines()
    subjects = ("the photos", "a backup", "the report", "our budget", "the launch", "an invoice")
    remarks = ("I looked at {} again.", "Is there news of {}?", "We can discuss {} tomorrow.")
    english = [remark.format(subject) for remark, subject in product(remarks, subjects)]
    return islice(cycle([json.loads(line)["text"] for line in chinese] + english * 8), count)


def say(topic, *texts):
    roles = cycle(["owner", "boss"])
    return [Message.objects.create(topic=topic, role=next(roles), text=text) for text in texts]


def lived_through(fate):
    """A topic in which every decision was made, mentioned, met this fate, and was left behind."""
    topic, made = open_topic(fate, actor="owner"), []
    for decision, first, _, mention, _ in DECISIONS:
        source, _ = say(topic, decision.format(first), "OK.")
        say(topic, *small_talk(6), mention.format(first), "OK.")
        if fate != "only said":
            origin = memories.Origin.of(source)
            made.append(memories.remember(source.text, "decision", actor="owner", origin=origin))
    for memory, (decision, _, second, *_) in zip(made, DECISIONS, strict=False):
        if fate == "superseded":
            memories.supersede(memory, decision.format(second), actor="owner")
        elif fate == "deleted":
            memories.delete(memory, actor="owner")
        elif fate == "contradicted":
            origin = memories.Origin(topic.id)
            memories.remember(decision.format(second), "decision", actor="owner", origin=origin)
    say(topic, *small_talk(500))
    return topic, made


def measure(fate, topic, made, window):
    counts, sizes = defaultdict(int), []
    for decision, first, second, _, question in DECISIONS:
        request = Request(
            Channel(window=window, window_known=True), [Turn("user", question)], "chat"
        )
        turns = plan_context(request, Recall(topic.id, question)).request.turns
        prompt = "\n".join(turn.text for turn in turns)
        changed = fate in ("superseded", "contradicted")
        counts["right"] += decision.format(second if changed else first) in prompt
        counts["stale"] += decision.format(first) in prompt
        counts["mention"] += first in prompt
        counts["both"] += decision.format(first) in prompt and decision.format(second) in prompt
        sizes.append(estimate_turns(turns))
    retired = fate in ("superseded", "deleted")
    flagged = sum(
        bool(memories.conflicts_with(each)) for each in made if each.status == "confirmed"
    )
    history = sum(map(estimate_tokens, topic.messages.values_list("text", flat=True)))
    cells = [
        "" if fate == "deleted" else counts["right"],
        *([counts["stale"], counts["mention"]] if retired else ["", ""]),
        counts["both"],
        flagged,
        f"{statistics.mean(sizes):.0f} of {history}",
    ]
    print(f"| {fate} | {window} | {' | '.join(map(str, cells))} |")


def report():
    print(
        f"| {len(DECISIONS)} decisions | Window | Right recall | Stale recall "
        "| Old value in passing | Conflicts in the prompt | Conflicts flagged | Context tokens |\n"
        + "|---" * 8
        + "|"
    )
    for fate in FATES:
        with transaction.atomic():
            topic, made = lived_through(fate)
            for window in WINDOWS:
                measure(fate, topic, made, window)
            # Memories belong to no one topic, so each fate starts from an empty store.
            transaction.set_rollback(True)

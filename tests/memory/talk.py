"""Shorthand for tests that need a history, or the prompt that a question would get."""

from conversations.models import Message
from conversations.topics import add_message
from core.ids import new_id
from gateway.requests import Request, Turn
from memory.context import Recall, plan_context


def say(topic, text, role="owner", **options):
    return add_message(topic.id, role, text, **options)


def chatter(topic, count):
    ids = sorted(new_id() for _ in range(count))
    Message.objects.bulk_create(
        Message(id=id, topic=topic, role=("owner", "boss")[n % 2], text=f"Small talk, part {n}.")
        for n, id in enumerate(ids)
    )


def request_for(channel, question, **fields):
    return Request(channel, [Turn("system", "Rules."), Turn("user", question)], "chat", **fields)


def context_for(topic, channel, question, **recall):
    return plan_context(request_for(channel, question), Recall(topic.id, question, **recall))


def prompt_for(topic, channel, question, **recall):
    turns = context_for(topic, channel, question, **recall).request.turns
    return "\n".join(turn.text for turn in turns)


def omissions(context):
    return {each["id"]: each["reason"] for each in context.manifest["left_out"]}

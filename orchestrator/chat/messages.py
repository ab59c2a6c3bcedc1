"""What the owner does in a chat: send, stop, retry."""

from collections.abc import Sequence

from conversations.models import Message, Source, Topic
from conversations.sources import save_sources
from conversations.topics import UNTITLED, rename_topic, store_messages, title_for
from core import jobs
from core.db import write
from core.ids import new_id
from core.models import DataClass
from core.phrases import phrase
from core.problems import Conflict, Refused
from core.texts import accept_choice, accept_text
from core.transitions import move, require_version
from gateway.budgets import DEFAULT_EFFORT, DEFAULT_PROFILE, PROFILES
from gateway.calls import cancel_calls
from gateway.choices import boss_channel, find_channel, require_usable
from gateway.models import Channel, Effort
from memory.retrieval.shelves import index_new_messages
from orchestrator.chat.remembering import obey_remember_that
from orchestrator.chat.streaming import text_so_far

ANSWER_JOB = "answer"
MAX_MESSAGE = 200_000
MAX_ATTACHMENTS = 20
Status = Message.Status


@write()
def send_message(
    topic: Topic,
    text: str,
    attachments: Sequence[Source] = (),
    channel: Channel | None = None,
    effort: str = "",
    profile: str = "",
    *,
    actor: str,
    data_class: str = DataClass.INTERNAL,
    is_owner: bool = True,
) -> Message:
    """Store the message, and return its pending answer, whose `reply_to` is that message.

    Attachments come from conversations.sources.stage_upload(). A sender who is not the owner
    can only propose a memory.
    """
    topic = Topic.find(topic.id)
    text = accept_text(text, phrase("message"), limit=MAX_MESSAGE, required=not attachments)
    require_sendable(topic, attachments, data_class)
    channel = require_usable(channel) if channel else boss_channel()
    data_class = DataClass.highest([data_class, *(each.data_class for each in attachments)])
    for source in attachments:
        source.data_class = DataClass.highest([source.data_class, data_class])
    saved = save_sources(topic.id, {source.id: source for source in attachments}, actor=actor)
    first_id, second_id = sorted([new_id(), new_id()])
    message = Message(
        id=first_id,
        topic=topic,
        role=Message.Role.OWNER,
        text=text,
        data_class=data_class,
        attachments=list(saved),
    )
    answer = Message(
        id=second_id,
        topic=topic,
        role=Message.Role.BOSS,
        status=Status.PENDING,
        data_class=data_class,
        reply_to=message,
        options=options_of(channel, effort, profile),
    )
    store_messages(message, answer, actor=actor)
    if topic.title == UNTITLED:
        rename_topic(topic, title_for(text or attachments[0].label), actor=actor)
    obey_remember_that(message, actor=actor, is_owner=is_owner)
    # In this transaction, so that the first token waits for no commit of the index's own.
    index_new_messages([topic.id])
    jobs.schedule(ANSWER_JOB, answer.id, channel.queue)
    return answer


@write()
def stop_answer(answer: Message, *, actor: str) -> Message:
    """What has arrived is kept. An answer that has already ended is left as it is."""
    answer = Message.find(answer.id)
    if answer.status == Status.PENDING:
        move(answer, Status.STOPPED, actor=actor, text=text_so_far(answer))
        jobs.revoke(ANSWER_JOB, answer.id)
        cancel_calls(answer.id)
    return answer


@write()
def retry_answer(
    answer: Message, channel: Channel | None = None, *, actor: str, version: int | None = None
) -> Message:
    """A new call for an answer that was stopped, was interrupted or failed."""
    answer = Message.find(answer.id, role=Message.Role.BOSS, reply_to__isnull=False)
    require_version(answer, version)
    _require_active(answer.topic)
    channel = require_usable(channel or find_channel(answer.options["channel"]))
    move(
        answer,
        Status.PENDING,
        actor=actor,
        text="",
        notices=[],
        attempt=answer.attempt + 1,
        options=answer.options | {"channel": channel.id},
    )
    jobs.schedule(ANSWER_JOB, answer.id, channel.queue)
    return answer


def options_of(channel: Channel, effort: str, profile: str) -> dict[str, str]:
    return {
        "channel": channel.id,
        "effort": accept_choice(effort or DEFAULT_EFFORT.get(), Effort.values),
        "profile": accept_choice(profile or DEFAULT_PROFILE.get(), list(PROFILES)),
    }


def _require_active(topic: Topic) -> None:
    if topic.status == Topic.Status.ARCHIVED:
        raise Conflict("archived", phrase("This topic is archived. Restore it to go on."))


def require_sendable(topic: Topic, attachments: Sequence[Source], data_class: str) -> None:
    _require_active(topic)
    accept_choice(data_class, DataClass.values)
    if len(attachments) > MAX_ATTACHMENTS or any(each.kind != "file" for each in attachments):
        reason = phrase("Attach only files, and at most %(limit)s.", limit=MAX_ATTACHMENTS)
        raise Refused("bad_attachments", reason)

"""A message that the owner marks as a goal goes straight to the planner, with no chat call."""

from collections.abc import Sequence

from conversations.models import Message, Source, Topic
from conversations.sources import numbered
from conversations.topics import UNTITLED, rename_topic, store_messages, title_for
from core.db import write
from core.models import DataClass
from gateway.choices import boss_channel
from gateway.models import Channel
from orchestrator.chat.messages import options_of, require_sendable
from orchestrator.planner.services import request_draft
from plans.models import Draft


@write()
def send_goal(
    topic: Topic,
    text: str,
    attachments: Sequence[Source] = (),
    channel: Channel | None = None,
    effort: str = "",
    profile: str = "",
    *,
    actor: str,
    data_class: str = DataClass.INTERNAL,
) -> Draft:
    """The attachments become the plan's sources."""
    topic = Topic.find(topic.id)
    require_sendable(topic, attachments, data_class)
    channel = channel or boss_channel()
    files = {each.id: each for each in attachments}
    draft = request_draft(
        text,
        actor=actor,
        topic_id=topic.id,
        sources={key: files[file_id] for key, file_id in numbered(files).items()},
        channel=channel,
        profile=profile,
        effort=effort,
        data_class=DataClass.highest([data_class, *(each.data_class for each in attachments)]),
    )
    message = Message(
        topic=topic,
        role=Message.Role.OWNER,
        text=draft.goal,
        data_class=draft.data_class,
        attachments=list(files),
        links={"draft": draft.id},
        options=options_of(channel, draft.effort, draft.profile),
    )
    store_messages(message, actor=actor)
    if topic.title == UNTITLED:
        rename_topic(topic, title_for(draft.goal), actor=actor)
    return draft

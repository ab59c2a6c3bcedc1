"""Topics, and the messages in them."""

import textwrap

from django.utils import timezone

from conversations.models import Message, Topic
from core import audit
from core.db import write

_TITLE_LENGTH = 80


@write()
def open_topic(about: str, *, actor: str) -> Topic:
    title = textwrap.wrap(" ".join(about[:400].split()), _TITLE_LENGTH) or ["…"]
    topic = Topic.objects.create(title=title[0] + "…" * (len(title) > 1))
    audit.record("topic.opened", topic.id, actor=actor, topic=topic.id)
    return topic


@write()
def add_message(
    topic_id: str, role: str, text: str, *, actor: str = audit.BOSS, **links: str
) -> Message:
    message = Message.objects.create(topic_id=topic_id, role=role, text=text, links=links)
    Topic.objects.filter(id=topic_id).update(active_at=timezone.now())
    audit.record("message.added", message.id, actor=actor, topic=topic_id, role=role)
    return message

"""Topics, and the messages in them."""

import textwrap

from django.utils import timezone

from conversations.models import Message, Topic
from core import audit
from core.db import write
from core.phrases import phrase
from core.problems import Conflict, NotFound
from core.texts import accept_text, storable

MAX_TITLE = 200
UNTITLED = "…"
_TITLE_LENGTH = 80


def title_for(about: str) -> str:
    lines = textwrap.wrap(" ".join(storable(about[:400]).split()), _TITLE_LENGTH) or [UNTITLED]
    return lines[0] + "…" * (len(lines) > 1)


def open_topic(about: str, *, actor: str) -> Topic:
    """With nothing to go by, the topic takes its title from its first message."""
    return _open(title_for(about), actor)


@write()
def named_topic(name: str, *, create_as: str = "") -> Topic:
    """The topic with this title or id. Given an actor, one is opened if there is none."""
    name = accept_text(name, phrase("topic name"), limit=MAX_TITLE)
    found = list(Topic.objects.filter(id=name) or Topic.objects.filter(title=name)[:5])
    if len(found) > 1:
        reason = phrase(
            "Several topics are called %(name)s. Give one of their ids instead: %(ids)s.",
            name=name,
            ids=[topic.id for topic in found],
        )
        raise Conflict("ambiguous_topic", reason)
    if not found and not create_as:
        reason = phrase("There is no topic called %(name)s. Check the name.", name=name)
        raise NotFound("not_found", reason)
    return found[0] if found else _open(name, create_as)


def rename_topic(topic: Topic, title: str, *, actor: str) -> None:
    title = accept_text(" ".join(title.split()), phrase("topic name"), limit=MAX_TITLE)
    _change(topic, "topic.renamed", actor, title=title)


def archive_topic(topic: Topic, *, actor: str) -> None:
    _change(topic, "topic.archived", actor, status=Topic.Status.ARCHIVED)


def restore_topic(topic: Topic, *, actor: str) -> None:
    _change(topic, "topic.restored", actor, status=Topic.Status.ACTIVE)


def set_vectors(topic: Topic, enabled: bool, *, actor: str) -> None:
    _change(
        topic, "topic.vectors_on" if enabled else "topic.vectors_off", actor, use_vectors=enabled
    )


def add_message(
    topic_id: str,
    role: str,
    text: str,
    *,
    actor: str = audit.BOSS,
    data_class: str = "internal",
    **links: str,
) -> Message:
    message = Message(topic_id=topic_id, role=role, text=text, data_class=data_class, links=links)
    store_messages(message, actor=actor)
    return message


@write()
def store_messages(*messages: Message, actor: str) -> None:
    """Save new messages of one topic."""
    topic_id = messages[0].topic_id
    Message.objects.bulk_create(messages)
    Topic.objects.filter(id=topic_id).update(active_at=timezone.now())
    for message in messages:
        audit.record("message.added", message.id, actor=actor, topic=topic_id, role=message.role)


@write()
def _open(title: str, actor: str) -> Topic:
    topic = Topic.objects.create(title=title)
    audit.record("topic.opened", topic.id, actor=actor, topic=topic.id)
    return topic


@write()
def _change(topic: Topic, event: str, actor: str, **changes: object) -> None:
    Topic.objects.filter(id=topic.id).update(**changes)
    topic.refresh_from_db()
    audit.record(event, topic.id, actor=actor, topic=topic.id)

"""Bringing an outside conversation into a topic."""

from dataclasses import dataclass
from pathlib import Path

from django.utils import timezone

from conversations.models import Message, Topic
from conversations.topics import named_topic
from core import audit
from core.db import write
from core.ids import new_id
from core.phrases import phrase
from core.problems import Refused
from memory.echoes import retired_wordings
from memory.retrieval.shelves import index_new_messages
from memory.retrieval.terms import terms_of
from memory.transcripts import Line, bad_line, read_transcript

# Other writers wait for one batch. An import that dies halfway is completed by running it again.
_BATCH = 2000


@dataclass(frozen=True)
class Imported:
    topic: Topic
    added: int
    already_there: int


def import_conversation(path: Path, topic_name: str, *, actor: str) -> Imported:
    """The whole file is checked before anything is stored."""
    lines = _distinct(path)
    topic = named_topic(topic_name, create_as=actor)
    stored = topic.messages.filter(imported_id__isnull=False).values_list("imported_id", "text")
    known = {str(imported_id): text for imported_id, text in stored.iterator()}
    for line in lines:
        if known.get(str(line.id), line.text) != line.text:
            why = phrase(
                "This topic already has the id %(id)s, with other text. "
                "Use another id, or another topic.",
                id=line.id,
            )
            raise bad_line(line.number, why)
    new = [line for line in lines if str(line.id) not in known]
    for start in range(0, len(new), _BATCH):
        _store(topic, new[start : start + _BATCH], actor)
        index_new_messages([topic.id])
    return Imported(topic, len(new), len(lines) - len(new))


def _distinct(path: Path) -> list[Line]:
    lines: dict[str, Line] = {}
    for line in read_transcript(path):
        first = lines.setdefault(str(line.id), line)
        if (first.speaker, first.text) != (line.speaker, line.text):
            why = phrase(
                "The id %(id)s is also on line %(first)s. Give each message its own.",
                id=line.id,
                first=first.number,
            )
            raise bad_line(line.number, why)
    if not lines:
        raise Refused(
            "empty", phrase("The file holds no messages. Check that it is the right one.")
        )
    return list(lines.values())


def _store(topic: Topic, lines: list[Line], actor: str) -> None:
    now, retired = timezone.now(), retired_wordings()
    messages = []
    # Ids made within one microsecond are in no order of their own.
    for message_id, line in zip(sorted(new_id() for _ in lines), lines, strict=True):
        terms = set(terms_of(line.text)) if retired else set()
        message = Message(
            id=message_id,
            topic=topic,
            role=Message.Role.IMPORTED,
            imported_id=line.id,
            speaker=line.speaker,
            text=line.text,
            created_at=line.time or now,
            withheld=any(wording.is_restated_by(terms) for wording in retired),
        )
        messages.append(message)
    with write():
        Message.objects.bulk_create(messages, ignore_conflicts=True)
        Topic.objects.filter(id=topic.id).update(active_at=now)
        audit.record("topic.imported", topic.id, actor=actor, topic=topic.id, messages=len(lines))

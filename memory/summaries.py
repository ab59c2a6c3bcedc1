"""The rolling summary. A model adds and strikes notes; code keeps each note's source messages.

The model never rewrites old notes, so nothing drifts, and a note can be traced to its messages
when one of them is withheld.
"""

import logging
from typing import Annotated

from django.db.models import Max
from pydantic import BaseModel, ConfigDict, Field

from conversations.models import Message
from core import audit, jobs
from core.db import write
from core.jobs import Lease, Step
from core.models import DataClass
from core.problems import Problem, Unavailable
from core.prompts import language_of, render_prompt
from core.texts import storable
from gateway.answers import parse_json_answer
from gateway.choices import boss_channel
from gateway.models import Channel
from gateway.requests import Contract, Request, Turn
from gateway.schemas import schema_of
from gateway.tokens import estimate_tokens, input_room
from memory.context import ask_in_context
from memory.context.cutting import cut_to
from memory.models import Summary
from memory.notes import Note, latest_summary, screen
from memory.retrieval.terms import terms_of

logger = logging.getLogger(__name__)
SUMMARY_JOB = "summary"
# Fewer than the window of recent messages ever holds, so nothing falls between the two.
EVERY = 24
_MOST_MESSAGES, _MESSAGE_TOKENS, _OUTPUT_TOKENS, _MOST_ROOM = 72, 400, 4000, 24_000
_NOTES_A_SECTION, _SOURCES_A_NOTE = 40, 6


class NewNote(BaseModel):
    model_config = ConfigDict(extra="forbid")
    section: Summary.Section
    text: Annotated[str, Field(max_length=400)]
    messages: Annotated[list[int], Field(max_length=_SOURCES_A_NOTE)] = []


class Changes(BaseModel):
    model_config = ConfigDict(extra="forbid")
    notes: Annotated[list[NewNote], Field(max_length=24)]
    obsolete: Annotated[list[int], Field(max_length=40)] = []


def summarise_if_due(topic_id: str) -> None:
    """Inside write(), once the topic's new messages are indexed."""
    if _due(topic_id, latest_summary(topic_id)):
        jobs.ensure(SUMMARY_JOB, topic_id, "models")


def _due(topic_id: str, summary: Summary | None) -> range:
    """The positions to summarise. They end on a round number, so a rerun makes the same call."""
    last = Message.objects.filter(topic_id=topic_id).aggregate(last=Max("position"))["last"] or 0
    return range(summary.messages if summary else 0, (last + 1) // EVERY * EVERY)


def _run(lease: Lease) -> None:
    try:
        _summarise(lease)
    except Unavailable:
        raise
    except Problem as problem:
        # Search still reaches these messages, and the next round of them tries again.
        logger.warning("The topic %s was not summarised: %s", lease.subject, problem.code)


def _summarise(lease: Lease) -> None:
    topic_id, channel = lease.subject, boss_channel()
    previous = latest_summary(topic_id)
    due = _due(topic_id, previous)
    kept = [note for note, retired in screen(previous.items if previous else []) if not retired]
    room = min(input_room(channel, _OUTPUT_TOKENS, _contract()), _MOST_ROOM) - 400
    shown = _newest_notes(kept, channel, room // 3)
    messages, end = _batch(topic_id, due, channel, room // 2)
    if not messages:
        return
    version = previous.version + 1 if previous else 1
    classes = [*(each.data_class for each in messages), *(note["data_class"] for note in shown)]
    language = language_of(" ".join(message.text[:200] for message in messages))
    request = Request(
        channel,
        [
            Turn("system", render_prompt("memory/summary_rules", language)),
            Turn("user", render_prompt("memory/summary", language, notes=shown, messages=messages)),
        ],
        "summary",
        key=f"summary:{messages[0].id}:{due.stop}",
        subject=f"summary:{topic_id}",
        contract=_contract(),
        max_output=_OUTPUT_TOKENS,
        temperature=0,
        effort="low",
        data_class=DataClass.highest(classes),
        topic=topic_id,
    )
    answer = ask_in_context(request, inputs=[f"{each.role}:{each.id}" for each in messages])
    changes = parse_json_answer(answer.text, Changes)
    struck = set(changes.obsolete) & {note["id"] for note in shown}
    first_id = max((note["id"] for note in kept), default=0) + 1
    added = _traced(changes.notes, messages, first_id, request.data_class)
    with write():
        lease.finish()
        summary = Summary.objects.create(
            topic_id=topic_id,
            version=version,
            items=_bounded([note for note in kept if note["id"] not in struck] + added),
            first_message_id=previous.first_message_id if previous else messages[0].id,
            last_message_id=messages[-1].id,
            messages=end,
        )
        audit.record("summary.written", summary.id, topic=topic_id, version=version)


def _contract() -> Contract:
    return Contract("summary", schema_of(Changes))


def _newest_notes(notes: list[Note], channel: Channel, room: int) -> list[Note]:
    shown: list[Note] = []
    for note in reversed(notes):
        if note["data_class"] == DataClass.PRIVATE and not channel.cleared_for_private:
            continue
        if (room := room - estimate_tokens(note["text"]) - 12) < 0:
            break
        shown.insert(0, note)
    return shown


def _batch(topic_id: str, due: range, channel: Channel, room: int) -> tuple[list[Message], int]:
    """The next messages that fit, and the position after them. Imports are only searched."""
    waiting = Message.objects.filter(
        topic_id=topic_id, position__gte=due.start, position__lt=due.stop, withheld=False
    ).exclude(role=Message.Role.IMPORTED)
    if not channel.cleared_for_private:
        waiting = waiting.exclude(data_class=DataClass.PRIVATE)
    messages: list[Message] = []
    for message in waiting.order_by("position")[: _MOST_MESSAGES + 1]:
        if estimate_tokens(message.text) > _MESSAGE_TOKENS:
            message.text = cut_to(message.text, _MESSAGE_TOKENS, "")
        room -= estimate_tokens(message.text) + 12
        if room < 0 or len(messages) == _MOST_MESSAGES:
            return messages, message.position or 0
        messages.append(message)
    return messages, due.stop


def _traced(
    new: list[NewNote], messages: list[Message], first_id: int, data_class: str
) -> list[Note]:
    """Models miscite, so the nearest message in words is a source too. A note needs a source."""
    terms = {message.id: set(terms_of(message.text)) for message in messages}
    notes: list[Note] = []
    for note in new:
        words = set(terms_of(note.text))
        shared, nearest = max((len(words & each), message_id) for message_id, each in terms.items())
        sources = {message.id for message in messages if message.position in note.messages}
        if words and (sources := sources | ({nearest} if shared else set())):
            notes.append(
                {
                    "id": first_id + len(notes),
                    "section": note.section.value,
                    "text": storable(" ".join(note.text.split())),
                    "sources": sorted(sources),
                    "data_class": str(data_class),
                }
            )
    return notes


def _bounded(notes: list[Note]) -> list[Note]:
    """The newest of each section, each said once."""
    sections: dict[str, dict[str, Note]] = {}
    for note in notes:
        sections.setdefault(note["section"], {}).setdefault(note["text"], note)
    newest = (list(section.values())[-_NOTES_A_SECTION:] for section in sections.values())
    return sorted((note for section in newest for note in section), key=lambda note: note["id"])


STEP = Step(_run)

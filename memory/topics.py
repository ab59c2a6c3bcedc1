"""What concerns a topic as a whole: its counts, and clearing its context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from conversations.models import Message, Topic
from core import audit, jobs
from core.db import write
from core.phrases import phrase
from core.problems import Conflict
from gateway.calls import cancel_calls
from gateway.models import Call
from memory.models import Use
from memory.retrieval import index
from memory.summaries import SUMMARY_JOB
from plans.models import Task


@dataclass(frozen=True)
class Counts:
    messages: int
    model_calls: int
    # Tasks that wait for the owner. A task and its deliverables count once.
    pending_decisions: int


def counts_of(topics: Sequence[Topic]) -> dict[str, Counts]:
    """By topic id, in three queries."""
    ids = [topic.id for topic in topics]
    tallies = [
        _tally(rows, ids)
        for rows in (
            Message.objects.all(),
            Call.objects.all(),
            Task.objects.filter(next_move__in=Task.NEEDS_OWNER),
        )
    ]
    return {each: Counts(*(tally.get(each, 0) for tally in tallies)) for each in ids}


@write()
def clear_context(topic: Topic, *, actor: str) -> None:
    """Remove messages and summaries. Memories, work, evidence, manifests and the audit stay."""
    if topic.messages.filter(position=None, status=Message.Status.PENDING).exists():
        raise Conflict("answering", phrase("The boss is still answering. Stop it, then clear."))
    jobs.revoke(SUMMARY_JOB, topic.id)
    cancel_calls(f"summary:{topic.id}")
    # A call keeps its answer for a replay, which is a copy of a message or of a summary.
    Call.objects.filter(topic=topic.id, purpose__in=["chat", "summary"]).update(text="")
    Use.objects.filter(message_id__in=topic.messages.values("id")).delete()
    topic.memories.update(message=None)
    topic.summaries.all().delete()
    removed, _ = topic.messages.all().delete()
    index.drop(topic.id)
    audit.record("topic.cleared", topic.id, actor=actor, topic=topic.id, messages=removed)


def _tally(rows: QuerySet[Any], topic_ids: list[str]) -> dict[str, int]:
    return dict(rows.filter(topic__in=topic_ids).values_list("topic").annotate(Count("topic")))

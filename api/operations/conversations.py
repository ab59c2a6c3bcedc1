from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from django.db.models import Count
from pydantic import Field

from api.callers import Caller
from api.documents.base import Document, RecordDocument
from api.documents.plans import (
    DraftDocument,
    PlanDocument,
    UsageDocument,
    describe_draft,
    describe_plan,
)
from api.inputs import Body, one_of
from api.operation import Commit, reads, writes
from api.paging import Filters, Page, page_of
from conversations import topics
from conversations.models import Topic
from core import audit
from core.models import Scope
from gateway.budgets import usage_of
from memory.topics import clear_context, counts_of
from plans.drafts import OPEN

Status = Annotated[str, one_of(Topic.Status.values)]


class ConversationFilters(Filters):
    LOOKUPS = {"q": "title__icontains"}

    status: Status | None = None
    q: str | None = Field(None, max_length=200, description="Words in the title.")


class NewConversation(Body):
    title: str = Field("", description="With none, it is named after its first message.")


class ConversationChanges(Body):
    title: str | None = None
    status: Status | None = None
    use_vectors: bool | None = None


class ConversationDocument(RecordDocument):
    title: str
    active_at: datetime
    use_vectors: bool
    messages: int
    model_calls: int
    pending_decisions: int


class WorkSummaryDocument(Document):
    id: str
    status: str = Field(description="That of the latest plan, or `idle` when there is none.")
    last_event_id: int = Field(description="Follow the events after this one, and miss nothing.")
    draft: DraftDocument | None = Field(description="The latest draft that is still open.")
    plan: PlanDocument | None = Field(description="The latest plan.")
    task_counts: dict[str, int] = Field(description="By status, over all its plans.")
    pending_decisions: int
    usage: UsageDocument


def describe_conversations(rows: Sequence[Topic]) -> list[ConversationDocument]:
    counts = counts_of(rows)
    return [ConversationDocument.of(topic, **asdict(counts[topic.id])) for topic in rows]


def shown_conversation(id: str) -> ConversationDocument:
    return describe_conversations([Topic.find(id)])[0]


@reads
def list_conversations(query: ConversationFilters) -> Page[ConversationDocument]:
    """List conversations. Work that was started by the API or the command line has one too."""
    return page_of(Topic.objects.all(), query, describe_conversations)


@reads
def get_conversation(id: str) -> ConversationDocument:
    """Read a conversation's title and counts."""
    return shown_conversation(id)


@reads
def summarise_work(id: str) -> WorkSummaryDocument:
    """Read the current result of a conversation, built from the real state."""
    topic, seen = Topic.find(id), audit.last_event_id()
    draft = topic.drafts.filter(status__in=OPEN).order_by("id").last()
    plan = topic.plans.order_by("id").last()
    return WorkSummaryDocument(
        id=topic.id,
        status=plan.status if plan else "idle",
        last_event_id=seen,
        draft=describe_draft(draft) if draft else None,
        plan=describe_plan(plan) if plan else None,
        task_counts=dict(topic.tasks.values_list("status").annotate(Count("id"))),
        pending_decisions=counts_of([topic])[topic.id].pending_decisions,
        usage=UsageDocument.of(usage_of(topic=topic.id)),
    )


@writes(Scope.OWNER, shown_conversation, 201)
def open_conversation(caller: Caller, body: NewConversation) -> Commit:
    """Open a conversation."""

    def commit() -> str:
        topic = topics.open_topic(body.title, actor=caller.actor)
        if body.title.strip() and topic.title != body.title:
            topics.rename_topic(topic, body.title, actor=caller.actor)
        return topic.id

    return commit


@writes(Scope.OWNER, shown_conversation)
def change_conversation(caller: Caller, id: str, body: ConversationChanges) -> Commit:
    """Rename, archive or restore a conversation, or switch its vector search."""

    def commit() -> str:
        topic = Topic.find(id)
        if body.title is not None:
            topics.rename_topic(topic, body.title, actor=caller.actor)
        if body.status not in (None, topic.status):
            archive = body.status == Topic.Status.ARCHIVED
            (topics.archive_topic if archive else topics.restore_topic)(topic, actor=caller.actor)
        if body.use_vectors is not None:
            topics.set_vectors(topic, body.use_vectors, actor=caller.actor)
        return topic.id

    return commit


@writes(Scope.OWNER, shown_conversation)
def clear_conversation(caller: Caller, id: str) -> Commit:
    """Remove a conversation's messages and summaries. Memories, work and the audit log stay."""

    def commit() -> str:
        clear_context(Topic.find(id), actor=caller.actor)
        return id

    return commit

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from api.callers import Caller
from api.documents.base import Document, RecordDocument, StatefulDocument
from api.inputs import Body, Classified, ConversationId, Id, Query, Versioned, named, one_of
from api.operation import Commit, reads, writes
from api.operations.messages import MessageDocument, describe_message
from api.paging import MAX_PAGE, Filters, Page, one_by_one, page_of
from conversations.models import Topic
from core.models import Scope
from memory import memories, search
from memory.models import Manifest, Memory

Kind = Annotated[str, one_of(Memory.Kind.values)]


class MemoryFilters(Filters):
    LOOKUPS = {"q": "text__icontains"}

    status: Annotated[str, one_of(Memory.Status.values)] | None = Field(
        None, description="Without it, superseded and deleted memories are left out."
    )
    kind: Kind | None = None
    conversation_id: ConversationId = None
    q: str | None = Field(None, max_length=200, description="Exact words in the text.")


class Search(Query):
    q: Annotated[str, named("q", "query", min_length=1, max_length=2000)]
    conversation_id: ConversationId = None
    limit: int = Field(10, ge=1, le=MAX_PAGE)


class NewMemory(Body):
    text: str
    kind: Kind = "fact"
    data_class: Classified = "internal"
    conversation_id: ConversationId = None


class MemoryChanges(Versioned):
    text: str | None = None
    kind: Kind | None = None
    data_class: Classified | None = None


class NewWording(Versioned):
    text: str


class ManifestFilters(Filters):
    conversation_id: ConversationId = None
    purpose: Id | None = None
    subject: Id | None = None


class MemoryDocument(StatefulDocument):
    kind: str
    text: str
    data_class: str
    conversation_id: str | None
    message_id: str | None
    links: dict[str, str]
    proposed_by: str
    confirmed_by: str
    revision: int
    supersedes_id: str | None
    uses: int
    used_at: datetime | None


class FoundDocument(Document):
    """The best matches, best first."""

    memories: list[MemoryDocument]
    messages: list[MessageDocument]


class ManifestDocument(RecordDocument):
    """What one model call was given, and what it was not: ids and numbers, never a text."""

    purpose: str
    subject: str
    channel: str
    conversation_id: str
    data_class: str
    tokens: int
    content: dict[str, Any]


def describe_memory(memory: Memory) -> MemoryDocument:
    return MemoryDocument.of(memory, conversation_id=memory.topic_id)


def describe_manifest(manifest: Manifest) -> ManifestDocument:
    return ManifestDocument.of(manifest, status="recorded", conversation_id=manifest.topic_id)


def shown_memory(id: str) -> MemoryDocument:
    return describe_memory(Memory.find(id))


@reads
def list_memories(query: MemoryFilters) -> Page[MemoryDocument]:
    """List long-term memories."""
    rows = Memory.objects.all() if query.status else Memory.objects.filter(status__in=Memory.LIVE)
    return page_of(rows, query, one_by_one(describe_memory))


@reads
def get_memory(id: str) -> MemoryDocument:
    """Read a memory."""
    return shown_memory(id)


@reads
def search_memory(query: Search) -> FoundDocument:
    """Search memories and messages, in Chinese or English, as the boss does."""
    topic = Topic.find(query.conversation_id) if query.conversation_id else None
    remembered = search.search_memories(query.q, topic=topic, limit=query.limit)
    said = search.search_messages(query.q, topic, limit=query.limit)
    return FoundDocument(
        memories=[describe_memory(hit.record) for hit in remembered],
        messages=[describe_message(hit.record) for hit in said],
    )


@writes(Scope.OWNER, shown_memory, 201)
def remember(caller: Caller, body: NewMemory) -> Commit:
    """Add a confirmed memory."""
    topic_id = Topic.find(body.conversation_id).id if body.conversation_id else None
    origin = memories.Origin(topic_id, data_class=body.data_class)
    return lambda: memories.remember(body.text, body.kind, actor=caller.actor, origin=origin).id


@writes(Scope.OWNER, shown_memory)
def edit_memory(caller: Caller, id: str, body: MemoryChanges) -> Commit:
    """Edit a memory. New text makes a new revision, with a new id."""
    changes = body.model_dump(exclude={"client_request_id"})
    return lambda: memories.edit(Memory.find(id), actor=caller.actor, **changes).id


@writes(Scope.OWNER, shown_memory)
def confirm_memory(caller: Caller, id: str, body: Versioned) -> Commit:
    """Confirm a candidate, so that prompts may hold it."""

    def commit() -> str:
        memories.confirm(Memory.find(id), actor=caller.actor, version=body.version)
        return id

    return commit


@writes(Scope.OWNER, shown_memory, 201)
def supersede_memory(caller: Caller, id: str, body: NewWording) -> Commit:
    """Replace a memory by a confirmed one with new wording."""
    return lambda: (
        memories.supersede(Memory.find(id), body.text, actor=caller.actor, version=body.version).id
    )


@writes(Scope.OWNER, shown_memory)
def delete_memory(caller: Caller, id: str, body: Versioned) -> Commit:
    """Delete a memory. No prompt holds it again."""

    def commit() -> str:
        memories.delete(Memory.find(id), actor=caller.actor, version=body.version)
        return id

    return commit


@reads
def list_manifests(query: ManifestFilters) -> Page[ManifestDocument]:
    """List the context manifests, one for each model call."""
    return page_of(Manifest.objects.all(), query, one_by_one(describe_manifest))


@reads
def get_manifest(id: str) -> ManifestDocument:
    """Read a context manifest. Its id is that of its call."""
    return describe_manifest(Manifest.find(id))

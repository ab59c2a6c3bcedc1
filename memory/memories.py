"""The life of a memory. The owner and the product's own events confirm; a model only proposes."""

from dataclasses import dataclass, field

from django.utils import timezone

from conversations.models import Message
from core import audit
from core.db import write
from core.models import DataClass
from core.phrases import phrase
from core.problems import Conflict
from core.texts import accept_choice, accept_text
from core.transitions import move, require_version, update
from memory.echoes import Wording, mark_echoes
from memory.models import Memory
from memory.retrieval import index
from memory.retrieval.shelves import MEMORIES
from memory.retrieval.terms import terms_of
from memory.search import search_memories

MAX_LENGTH = 2000
Status = Memory.Status


@dataclass(frozen=True)
class Origin:
    """Where a statement came from."""

    topic_id: str | None = None
    message_id: str | None = None
    data_class: str = DataClass.INTERNAL
    links: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, message: Message) -> "Origin":
        return cls(message.topic_id, message.id, message.data_class)


NOWHERE = Origin()


@write()
def remember(text: str, kind: str = "fact", *, actor: str, origin: Origin = NOWHERE) -> Memory:
    """A confirmed memory: the owner's own words, or a fact that code saw happen."""
    memory = propose(text, kind, actor=actor, origin=origin)
    if memory.status == Status.CANDIDATE:
        confirm(memory, actor=actor)
    return memory


@write()
def propose(
    text: str,
    kind: str = "fact",
    *,
    actor: str,
    origin: Origin = NOWHERE,
    supersedes: Memory | None = None,
) -> Memory:
    """A candidate, which no prompt holds until it is confirmed. Saying it twice makes one."""
    text = _accept(text, kind, origin.data_class)
    if known := Memory.objects.filter(status__in=Memory.LIVE, text=text).first():
        if origin.data_class == DataClass.PRIVATE:
            _classify(known, known.kind, origin.data_class, actor)
        return known
    inherited = [supersedes.data_class] if supersedes else []
    memory = Memory.objects.create(
        kind=kind,
        status=Status.CANDIDATE,
        text=text,
        data_class=DataClass.highest([origin.data_class, *inherited]),
        topic_id=origin.topic_id,
        message_id=origin.message_id,
        links=origin.links,
        proposed_by=actor,
        supersedes=supersedes,
        revision=supersedes.revision + 1 if supersedes else 1,
        position=index.append(MEMORIES, [index.Entry(text, timezone.now())]),
    )
    audit.record("memory.proposed", memory.id, actor=actor, **memory.audit_scope())
    return memory


@write()
def confirm(memory: Memory, *, actor: str, version: int | None = None) -> None:
    require_version(memory, version)
    move(memory, Status.CONFIRMED, actor=actor, confirmed_by=actor)
    if replaced := Memory.objects.filter(id=memory.supersedes_id, status__in=Memory.LIVE).first():
        _retire(replaced, Status.SUPERSEDED, actor, memory)


@write()
def supersede(
    memory: Memory, successor: str | Memory, *, actor: str, version: int | None = None
) -> Memory:
    """Replace a memory by new wording, or by another memory. The successor is confirmed."""
    require_version(memory, version)
    if isinstance(successor, str):
        successor = _reword(memory, successor, actor)
    if successor.id == memory.id or successor.status not in Memory.LIVE:
        raise Conflict("bad_successor", phrase("A memory needs a different one to supersede it."))
    _retire(memory, Status.SUPERSEDED, actor, successor)
    if successor.status == Status.CANDIDATE:
        confirm(successor, actor=actor)
    if successor.supersedes_id is None:
        update(successor, supersedes=memory, revision=memory.revision + 1)
    return successor


@write()
def edit(
    memory: Memory,
    *,
    actor: str,
    text: str | None = None,
    kind: str | None = None,
    data_class: str | None = None,
    version: int | None = None,
) -> Memory:
    """Returns the memory as it now stands: a new revision, if the text changed."""
    require_version(memory, version)
    if memory.status not in Memory.LIVE:
        raise Conflict("wrong_state", phrase("A superseded or deleted memory cannot be edited."))
    kind, data_class = kind or memory.kind, data_class or memory.data_class
    text = _accept(memory.text if text is None else text, kind, data_class)
    _classify(memory, kind, data_class, actor)
    if text == memory.text:
        return memory
    if memory.status == Status.CONFIRMED:
        return supersede(memory, text, actor=actor)
    revised = _reword(memory, text, actor)
    if revised.supersedes_id == memory.id:
        # It takes over what the old candidate was going to supersede.
        update(revised, supersedes=memory.supersedes or memory)
    _retire(memory, Status.SUPERSEDED, actor, revised)
    return revised


@write()
def delete(memory: Memory, *, actor: str, version: int | None = None) -> None:
    require_version(memory, version)
    _retire(memory, Status.DELETED, actor)


def conflicts_with(memory: Memory) -> list[Memory]:
    """Confirmed memories that say nearly the same with a difference, for the owner to settle."""
    hits = search_memories(memory.text, statuses=[Status.CONFIRMED], limit=6)
    return [hit.record for hit in hits if may_conflict(memory, hit.record)]


def may_conflict(one: Memory, other: Memory) -> bool:
    first, second = set(terms_of(one.text)), set(terms_of(other.text))
    alike = len(first & second) >= max(1, max(len(first), len(second)) / 2)
    return alike and bool(first - second and second - first)


def _accept(text: str, kind: str, data_class: str) -> str:
    accept_choice(kind, Memory.Kind.values)
    accept_choice(data_class, DataClass.values)
    return accept_text(text, phrase("memory"), limit=MAX_LENGTH)


def _reword(memory: Memory, text: str, actor: str) -> Memory:
    origin = Origin(memory.topic_id, memory.message_id, memory.data_class, memory.links)
    return propose(text, memory.kind, actor=actor, origin=origin, supersedes=memory)


def _classify(memory: Memory, kind: str, data_class: str, actor: str) -> None:
    if (kind, data_class) == (memory.kind, memory.data_class):
        return
    if data_class == DataClass.PRIVATE:
        mark_echoes(memory, Wording.of(memory.text), data_class=data_class)
    update(memory, kind=kind, data_class=data_class)
    audit.record("memory.edited", memory.id, actor=actor, **memory.audit_scope())


def _retire(memory: Memory, status: str, actor: str, successor: Memory | None = None) -> None:
    # Turning down a suggestion takes nothing back that the owner said.
    if memory.status != Status.CONFIRMED:
        move(memory, status, actor=actor)
        return
    wording = Wording.of(memory.text, successor.text if successor else "")
    move(memory, status, actor=actor, wording=wording.as_json())
    mark_echoes(memory, wording, withheld=True)

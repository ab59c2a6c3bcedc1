"""Taking in work, from our own workers or from outside."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from core import audit, blobs, rows
from core.db import write
from core.jobs import Lease
from core.phrases import Phrase, phrase
from core.problems import Conflict, Forbidden, Refused
from core.texts import storable
from core.transitions import update
from deliverables.casefile import current_deliverables
from deliverables.models import Deliverable, Evidence
from deliverables.policy import MAX_REWORKS
from plans.control import task_for
from plans.models import Task
from plans.moves import move_task, next_attempt

Location, Status = Deliverable.Location, Deliverable.Status
TAKES_DELIVERY = Task.JUDGED_BY_OWNER | {Task.Status.WAITING_TOOL}


@dataclass(frozen=True)
class Parcel:
    """One deliverable on its way in. Its bytes are already in the store."""

    name: str
    location: str
    blob: blobs.Blob | None = None
    reference: str = ""
    summary: str = ""
    author: str = ""
    limits: Sequence[Phrase] = ()
    hold: Phrase | None = None
    rollback_reference: str = ""
    evidence: Sequence[Evidence] = field(default_factory=list)


def text_parcel(name: str, text: str, **fields: Any) -> Parcel:
    return Parcel(name, Location.INLINE, blobs.put(storable(text).encode()), **fields)


def file_parcel(name: str, chunks: bytes | Iterable[bytes], **fields: Any) -> Parcel:
    return Parcel(name, Location.BLOB, blobs.put(chunks), **fields)


def hand_in(task: Task, parcels: Sequence[Parcel], lease: Lease) -> None:
    """Inside write(): our own worker's results go to be checked."""
    move_task(task, Task.Status.VERIFYING, lease=lease)
    _register(task, parcels, Deliverable.Origin.PRODUCT, audit.BOSS, Status.VERIFYING)


def open_for_delivery(task_id: str, *, by_owner: bool, version: int | None = None) -> Task:
    """The task, if this caller may deliver to it now. Ask before storing a large upload."""
    task = task_for(phrase("deliver to"), task_id, TAKES_DELIVERY, version)
    if not by_owner and not task.outside:
        raise Forbidden("not_outside", phrase("Only the owner can replace a worker's result."))
    if not by_owner and task.status != Task.Status.WAITING_TOOL and task.reworks >= MAX_REWORKS:
        raise Conflict(
            "reworks_spent",
            phrase("It has already been reworked twice. The owner decides what happens next."),
        )
    return task


@write()
def deliver(
    task_id: str,
    parcels: Sequence[Parcel],
    *,
    actor: str,
    by_owner: bool,
    more_to_come: bool = False,
    version: int | None = None,
) -> list[Deliverable]:
    """Take work from outside. Checking starts once every promised deliverable is in."""
    task = open_for_delivery(task_id, by_owner=by_owner, version=version)
    parcels = _named(task, parcels)
    again = task.status != Task.Status.WAITING_TOOL
    present = {
        each.name
        for each in current_deliverables(task)
        if again or each.status == Status.DRAFT or each.version == task.revision
    }
    complete = not more_to_come and len(present | {each.name for each in parcels}) == len(
        task.expected
    )
    if again:
        if not (complete or task.outside):
            raise Refused("deliver_together", phrase("Send all the replacements in one request."))
        move_task(
            task,
            Task.Status.VERIFYING if complete else Task.Status.QUEUED,
            actor=actor,
            may_run=True,
            revision=next_revision(task),
            reworks=task.reworks + 1,
            **next_attempt(task),
        )
    elif complete:
        move_task(task, Task.Status.VERIFYING, actor=actor)
    else:
        update(task)
    delivered = _register(task, parcels, Deliverable.Origin.OUTSIDE, actor, Status.DRAFT)
    if complete:
        mark(task, Status.VERIFYING)
        for each in delivered:
            each.status = Status.VERIFYING
    return delivered


def next_revision(task: Task) -> int:
    """A reopening has already started the next version; any other correction starts it now."""
    used = task.deliverables.filter(version=task.revision).exists()
    return task.revision + used


def mark(task: Task, status: str) -> None:
    """Inside write(): the status of the task's current deliverables. A rollback stays one."""
    where = 'task_id = %s AND "current" AND status <> %s'
    rows.update(Deliverable, {"status": status}, where, [task.id, Status.ROLLED_BACK.value])


def _named(task: Task, parcels: Sequence[Parcel]) -> list[Parcel]:
    """Where a task promises one deliverable, a parcel with no name is that one."""
    names = [each["name"] for each in task.expected]
    only = names[0] if len(names) == 1 else ""
    named = [Parcel(**{**vars(parcel), "name": parcel.name or only}) for parcel in parcels]
    given = [parcel.name for parcel in named]
    if not given or len(set(given)) < len(given) or not set(given) <= set(names):
        raise Refused(
            "unknown_deliverable",
            phrase("Deliver under the names that the task expects: %(names)s.", names=names),
        )
    return named


def _register(
    task: Task, parcels: Sequence[Parcel], origin: str, actor: str, status: str
) -> list[Deliverable]:
    first = origin == Deliverable.Origin.PRODUCT and task.attempt == 1
    earlier = {} if first else {each.name: each for each in current_deliverables(task)}
    types = {each["name"]: each["type"] for each in task.expected}
    made = []
    evidence: list[Evidence] = []
    for parcel in parcels:
        deliverable = _deliverable(task, parcel, types[parcel.name], origin, actor, status)
        if replaced := earlier.get(parcel.name):
            deliverable.supersedes = replaced
            ended = (
                Status.ROLLED_BACK if replaced.status == Status.ROLLED_BACK else Status.SUPERSEDED
            )
            Deliverable.objects.filter(id=replaced.id).update(current=False, status=ended)
        for each in parcel.evidence:
            each.task, each.attempt, each.deliverable = task, task.attempt, deliverable
            each.data_class = each.data_class or task.data_class
            if origin == Deliverable.Origin.OUTSIDE:
                each.claimed, each.supplied_by = True, actor
        audit.record(
            "deliverable.added",
            deliverable.id,
            actor=actor,
            task=task.id,
            sha256=deliverable.sha256,
            **task.audit_scope(),
        )
        made.append(deliverable)
        evidence += parcel.evidence
    rows.insert(*made)
    rows.insert(*evidence)
    return made


def _deliverable(
    task: Task, parcel: Parcel, kind: str, origin: str, actor: str, status: str
) -> Deliverable:
    return Deliverable(
        task=task,
        name=parcel.name,
        type=kind,
        summary=storable(parcel.summary),
        status=status,
        version=task.revision,
        attempt=task.attempt,
        origin=origin,
        author=(actor if origin == Deliverable.Origin.OUTSIDE else parcel.author or actor)[:200],
        data_class=task.data_class,
        location=parcel.location,
        reference=storable(parcel.reference),
        size=parcel.blob.size if parcel.blob else None,
        sha256=parcel.blob.sha256 if parcel.blob else "",
        limits=list(parcel.limits),
        hold=parcel.hold or {},
        rollback_reference=storable(parcel.rollback_reference),
    )

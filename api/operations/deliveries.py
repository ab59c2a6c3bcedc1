"""Work that is handed in from outside: files, text, addresses and references."""

from dataclasses import replace
from typing import Annotated

from django.core.files import File
from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from api.callers import Caller
from api.documents.results import DeliverableDocument, describe_deliverable
from api.documents.tasks import TaskDocument
from api.files import Content, FileBody, Incoming
from api.inputs import Seconds, Versioned, one_of
from api.operation import Commit, writes
from api.operations.tasks import settled_task
from core import blobs
from core.models import Scope
from core.phrases import phrase
from core.problems import Refused
from deliverables import attestation, delivery
from deliverables.claims import MAX_EVIDENCE_BYTES, claimed_evidence
from deliverables.delivery import Parcel
from deliverables.models import Deliverable, Evidence
from deliverables.references import REFERENCES, USUAL_REFERENCE, reference_parcel
from plans.contract import DELIVERABLE_TYPES
from plans.models import Task

Location, Kind = Deliverable.Location, Evidence.Kind
Line = Annotated[str, Field(max_length=4000)]


class Claim(Content):
    """A log or a receipt. It is the deliverer's own word, so alone it accepts nothing."""

    kind: Annotated[str, one_of(Evidence.ATTACHABLE)] = Kind.LOG.value
    criterion: str = Field("", max_length=280, description="The criterion that it bears on.")


class Delivery(FileBody, Versioned):
    UPLOADS = ("file", "evidence")

    url: Line | None = Field(None, description="The address of what was deployed or published.")
    reference: Line | None = Field(None, description="A commit, an image digest, a receipt number.")
    location: Annotated[str, one_of(REFERENCES)] | None = Field(
        None, description="What kind of reference it is, if its type does not say."
    )
    type: Annotated[str, one_of(DELIVERABLE_TYPES)] | None = None
    summary: str = Field("", max_length=20_000)
    limits: list[Line] = Field([], max_length=100, description="What it does not cover.")
    rollback_reference: Line = ""
    evidence: list[Claim | SkipJsonSchema[InstanceOf[File]]] = Field([], max_length=20)  # type: ignore[type-arg]
    more_to_come: bool = Field(False, description="Hold the checks until a later delivery.")
    wait: Seconds = 0


class DeliveredDocument(DeliverableDocument):
    """The first deliverable of the request."""

    deliverables: list[DeliverableDocument] = Field(description="All that the request held.")
    task: TaskDocument


def shown_delivery(ids: list[str], body: Delivery) -> DeliveredDocument:
    task = settled_task(Deliverable.find(ids[0]).task_id, body.wait)
    made = [describe_deliverable(Deliverable.find(each)) for each in ids]
    return DeliveredDocument.of(made[0], deliverables=made, task=task)


@writes(Scope.DELIVER, shown_delivery, 201)
def deliver(caller: Caller, id: str, body: Delivery) -> Commit:
    """Hand in work for a task, or a corrected version after reading the findings.

    Give one of `content`, `content_base64`, `path`, `url`, `reference` or an uploaded `file`.
    `name` is one of the task's `expected` names, and may be left out when there is only one.
    Checks start once every expected deliverable is in. Delivering accepts nothing.
    """
    task = delivery.open_for_delivery(id, by_owner=caller.is_owner, version=body.version)
    files = body.files(caller)
    references = [each for each in (body.url, body.reference) if each is not None]
    if len(files) + len(references) != max(1, len(body.file)):
        reason = phrase(
            "Deliver one of: content, content_base64, path, url, reference, or a multipart file."
        )
        raise Refused("one_content_needed", reason)
    parcels = [_file(task, body, each) for each in files] or [_reference(task, body, *references)]
    described = [
        replace(
            parcel,
            summary=body.summary,
            limits=[phrase("%(text)s", text=each) for each in body.limits],
            rollback_reference=body.rollback_reference,
            evidence=[_claimed(each) for each in body.evidence],
        )
        for parcel in parcels
    ]
    return lambda: [
        each.id
        for each in delivery.deliver(
            task.id,
            described,
            actor=caller.actor,
            by_owner=caller.is_owner,
            more_to_come=body.more_to_come,
            version=body.version,
        )
    ]


class Attestation(Claim):
    commit: str = Field(max_length=64, description="The commit that was tested.")


def shown_attested(id: str) -> DeliverableDocument:
    return describe_deliverable(Deliverable.find(id))


@writes(Scope.DELIVER, shown_attested, 201)
def attest(caller: Caller, id: str, body: Attestation) -> Commit:
    """Give the test log of a delivered commit, with a token other than the deliverer's."""
    Deliverable.find(id)  # Before anything is stored for it.
    log = _claimed(body)
    return lambda: attestation.attest(id, log, body.commit, actor=caller.actor).deliverable_id


def _expected(task: Task, body: Delivery, name: str) -> dict[str, str]:
    """A file's own name does not matter when the task can mean only one thing."""
    only = len(task.expected) == 1 and not body.name
    found = next((each for each in task.expected if only or each["name"] == name), None)
    if found is None or body.type not in (None, found["type"]):
        reason = phrase(
            "Deliver under a name and type that the task expects: %(names)s.",
            names=[f"{each['name']} ({each['type']})" for each in task.expected],
        )
        raise Refused("unknown_deliverable", reason)
    return dict(found)


def _file(task: Task, body: Delivery, file: Incoming) -> Parcel:
    name = _expected(task, body, file.name)["name"]
    return Parcel(name, Location.INLINE if file.is_text else Location.BLOB, blobs.put(file.chunks))


def _reference(task: Task, body: Delivery, reference: str) -> Parcel:
    expected = _expected(task, body, body.name)
    usual = USUAL_REFERENCE.get(expected["type"], Location.OPERATION)
    location = Location.URL if body.url is not None else body.location or usual
    return reference_parcel(expected["name"], location, reference)


def _claimed(claim: "Claim | File[bytes]") -> Evidence:
    if isinstance(claim, File):
        data, kind, criterion = claim.read(MAX_EVIDENCE_BYTES + 1), Kind.LOG.value, ""
        claim.seek(0)
    else:
        given = claim.inline()
        data = b"".join(given[0].chunks) if len(given) == 1 else b""
        kind, criterion = claim.kind, claim.criterion
    return claimed_evidence(kind, claim.name, data, criterion)

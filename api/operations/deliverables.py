from typing import Annotated

from django.http import FileResponse, HttpRequest
from pydantic import Field

from api.callers import Caller
from api.documents.base import Document, Place, without_secrets
from api.documents.results import (
    DeliverableDocument,
    EvidenceDocument,
    VerificationDocument,
    describe_deliverable,
    describe_evidence,
    describe_verification,
)
from api.http.middleware import PREFIX
from api.inputs import Body, ConversationId, Id, named, one_of
from api.operation import Commit, reads, streams, writes
from api.operations.tasks import PlanId
from api.paging import Filters, Page, one_by_one, page_of
from core.models import Scope
from deliverables import previews
from deliverables.decisions import record_rollback
from deliverables.models import Deliverable, Evidence, VerificationRun
from plans.contract import DELIVERABLE_TYPES
from plans.models import Task


class VersionFilters(Filters):
    status: Annotated[str, one_of(Deliverable.Status.values)] | None = None
    current: bool | None = Field(None, description="Only the latest version of each, or not.")


class DeliverableFilters(VersionFilters):
    LOOKUPS = {"plan_id": "task__plan_id", "conversation_id": "task__topic_id", "needs_me": ""}

    task_id: Annotated[Id | None, named("task_id", "task")] = None
    plan_id: PlanId = None
    conversation_id: ConversationId = None
    type: Annotated[str, one_of(DELIVERABLE_TYPES)] | None = None
    needs_me: bool = Field(False, description="Only those that wait for the owner.")


class Rollback(Body):
    note: str = ""
    reference: str = Field("", description="Where the undoing is recorded.")


class PreviewDocument(Document):
    id: str
    status: str
    name: str
    kind: previews.Kind
    mime: str
    text: str = Field(description="Plain text. Escape it before you put it in a page.")
    rows: list[list[str]]
    truncated: bool


class AccessDocument(Document):
    id: str
    status: str
    name: str
    location: str
    mime: str
    size: int | None
    sha256: str
    reference: Place
    download_url: str | None = Field(description="A path on this server. It needs the token too.")


def shown_deliverable(id: str) -> DeliverableDocument:
    return describe_deliverable(Deliverable.find(id))


@reads
def list_deliverables(query: DeliverableFilters) -> Page[DeliverableDocument]:
    """List deliverables, every version included."""
    rows = Deliverable.objects.all()
    if query.needs_me:
        rows = rows.filter(current=True, task__next_move__in=Task.NEEDS_OWNER)
    return page_of(rows, query, one_by_one(describe_deliverable))


@reads
def list_task_deliverables(id: str, query: VersionFilters) -> Page[DeliverableDocument]:
    """List a task's deliverables, every version included."""
    return page_of(Task.find(id).deliverables.all(), query, one_by_one(describe_deliverable))


@reads
def list_verification_runs(id: str, query: Filters) -> Page[VerificationDocument]:
    """List each reading of a task's deliverables, with its facts and findings."""
    runs = VerificationRun.objects.filter(deliverable__task=Task.find(id))
    return page_of(runs, query, one_by_one(describe_verification))


@reads
def list_evidence(id: str, query: Filters) -> Page[EvidenceDocument]:
    """List all the evidence of a task, that of earlier versions included."""
    return page_of(Task.find(id).evidence.all(), query, one_by_one(describe_evidence))


@reads
def get_deliverable(id: str) -> DeliverableDocument:
    """Read what is known about a deliverable."""
    return shown_deliverable(id)


@reads
def preview_deliverable(id: str) -> PreviewDocument:
    """Read a deliverable's text, up to 200,000 characters, and a table's first rows."""
    deliverable = Deliverable.find(id)
    preview = previews.preview_of(deliverable)
    text = without_secrets(preview.text) if preview.kind == "reference" else preview.text
    return PreviewDocument.of(deliverable, **vars(preview) | {"text": text})


@reads
def access_deliverable(id: str) -> AccessDocument:
    """Learn where a deliverable is: its download path, or its outside reference."""
    deliverable = Deliverable.find(id)
    path = f"/{PREFIX}deliverables/{deliverable.id}/download" if deliverable.sha256 else None
    return AccessDocument.of(deliverable, download_url=path)


@streams("*/*")
def download_deliverable(id: str, request: HttpRequest) -> FileResponse:
    """Download a deliverable's exact bytes."""
    deliverable = Deliverable.find(id)
    return previews.download_response(request, deliverable.sha256, deliverable.name)


@streams("*/*")
def download_evidence(id: str, request: HttpRequest) -> FileResponse:
    """Download a piece of evidence."""
    evidence = Evidence.find(id)
    return previews.download_response(request, evidence.sha256, evidence.source)


@writes(Scope.OWNER, shown_deliverable)
def roll_back_deliverable(caller: Caller, id: str, body: Rollback) -> Commit:
    """Record that you undid an accepted deliverable. The product itself undoes nothing."""
    return lambda: (
        record_rollback(id, actor=caller.actor, note=body.note, reference=body.reference).id
    )

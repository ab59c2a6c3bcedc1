"""Councils. Pausing, resuming and cancelling one are controls of its task."""

import tempfile
from datetime import datetime
from typing import Any, Literal

from django.http import FileResponse, HttpRequest
from pydantic import Field

from api.callers import Caller
from api.documents.base import StatefulDocument
from api.files import SourceList, stage
from api.inputs import Body, ConversationId, Query, Seconds, Waiting
from api.operation import Commit, reads, streams, writes
from api.paging import Filters, Page, one_by_one, page_of
from api.waiting import wait_until
from core.models import Scope
from council.convening import Options
from council.models import Council
from council.report.bundle import BUNDLE_NAME, write_bundle
from council.report.contents import contents
from council.report.formats import Report
from deliverables.previews import file_response
from orchestrator import councils
from plans.models import Task


class CouncilFilters(Filters):
    LOOKUPS = {"conversation_id": "task__topic_id", "outcome": "status"}

    outcome: Literal["consensus", "dissent", "aborted"] | None = None
    conversation_id: ConversationId = None


class NewCouncil(Options, Body):
    question: str
    sources: SourceList = {}
    conversation_id: ConversationId = None
    wait: Seconds = 0


class ReportFormat(Query):
    format: Literal["md", "html", "json", "zip"] = Field(
        "md", description="`zip` holds all three, with every raw answer and their hashes."
    )


class CouncilLineDocument(StatefulDocument):
    question: str
    outcome: str | None = Field(description="`consensus`, `dissent` or `aborted`, once it ends.")
    task_id: str
    plan_id: str
    conversation_id: str
    max_rounds: int
    max_tokens: int
    ended_at: datetime | None


class CouncilDocument(CouncilLineDocument):
    rounds: int
    conclusion: str
    report: str | None = Field(description="In Markdown, once it ends.")
    proceedings: dict[str, Any] = Field(description="Rules, seats, objections and rounds so far.")


def describe_council(council: Council) -> CouncilLineDocument:
    sitting = council.status == Council.Status.SITTING
    return CouncilLineDocument.of(
        council,
        status=council.state,
        reason=council.task.reason if sitting else council.reason,
        outcome=None if sitting else council.status,
        plan_id=council.task.plan_id,
        conversation_id=council.task.topic_id,
    )


def settled_council(id: str, body: NewCouncil | Waiting) -> CouncilDocument:
    task = Council.find(id).task
    working = Task.objects.filter(id=task.id, next_move=Task.Next.WORKER)
    wait_until(lambda: not working.exists(), body.wait, task.topic_id)
    council = Council.find(id)
    line, so_far = describe_council(council), contents(council)
    return CouncilDocument.of(
        line,
        rounds=so_far["rounds"],
        conclusion=so_far["conclusion"],
        report=Report.of(council).markdown() if line.outcome else None,
        proceedings=so_far,
    )


@reads
def list_councils(query: CouncilFilters) -> Page[CouncilLineDocument]:
    """List councils."""
    return page_of(Council.objects.select_related("task"), query, one_by_one(describe_council))


@reads
def get_council(id: str, query: Waiting) -> CouncilDocument:
    """Read a council's progress, and its report once it has ended."""
    return settled_council(id, query)


@writes(Scope.SUBMIT, settled_council, 201)
def start_council(caller: Caller, body: NewCouncil) -> Commit:
    """Put a hard question to five or six models, for five rounds or more.

    `seats` are channel names in role order: builder, engineer, auditor, cost assessor, opponent
    and perhaps values. With none, the owner's default seats sit. Unless the owner asks, a council
    with sources waits for the owner's Run, and share links and shared seats are refused.
    """
    if body.share_links or body.allow_sharing:
        caller.require(Scope.OWNER)
    sources = stage(caller, body.sources)
    return lambda: (
        councils.start_council(
            body.question,
            body.model_dump(include=set(Options.model_fields)),
            actor=caller.actor,
            sources=sources,
            topic_id=body.conversation_id,
            run="all" if caller.is_owner else "none",
        ).id
    )


@streams("*/*")
def download_council_report(id: str, query: ReportFormat, request: HttpRequest) -> FileResponse:
    """Download the report of a council that has ended."""
    council = Council.find(id)
    report, name = Report.of(council), f"report.{query.format}"
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    if query.format == "zip":
        write_bundle(council, report, file)
    else:
        file.write(report.files()[name].encode())
    return file_response(request, file, BUNDLE_NAME if query.format == "zip" else name)

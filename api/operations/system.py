import tempfile
from typing import Annotated, Any

from django.http import FileResponse, HttpRequest, HttpResponse
from pydantic import Field

from api.callers import Caller
from api.documents.base import Document, Sentence, StatefulDocument
from api.inputs import Body, Id, named, one_of
from api.operation import Commit, reads, streams, writes
from api.paging import Filters, Page, Paged, one_by_one, page_in_memory, page_of
from core.models import Scope
from core.phrases import phrase
from core.problems import Refused
from deliverables.previews import file_response
from ops.actions.catalogue import ACTIONS
from ops.actions.running import start_action
from ops.dossier.export import write_dossier
from ops.metrics import exposition
from ops.models import ActionRun
from ops.status import snapshot
from plans.models import Plan

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


class ActionDocument(Document):
    id: str
    status: str
    title: Sentence
    purpose: Sentence
    scope: Sentence
    risk: Sentence
    expected: Sentence
    needs_worker: bool


class ActionRunDocument(StatefulDocument):
    action: str
    target: str
    actor: str
    summary: Sentence
    next_step: Sentence
    details: list[Sentence]
    slow: str = Field(description="Says so once the action has taken more than 60 seconds.")
    before: dict[str, Any]
    after: dict[str, Any]


class StatusDocument(Document):
    status: str = Field(description="`ok`, or `degraded` while a queue has no worker.")
    database: str
    machine: dict[str, float]
    workers: list[dict[str, Any]]
    jobs_waiting: dict[str, int]
    longest_wait_seconds: int
    plans: dict[str, int]
    tasks: dict[str, int]
    waiting_for_owner: int
    channels: dict[str, str]
    calls_in_flight: int
    tokens_today: int
    cost_today: float
    switches: dict[str, bool]
    last_event: int


class Confirmation(Body):
    action: Annotated[str, one_of(ACTIONS)]
    worker: Annotated[Id | None, named("worker", "target")] = None
    confirm: bool = Field(False, description="Must be true: nothing runs without it.")


def describe_run(run: ActionRun) -> ActionRunDocument:
    return ActionRunDocument.of(run, summary=run.reason, slow=run.slow_text)


def shown_run(id: str) -> ActionRunDocument:
    return describe_run(ActionRun.find(id))


@reads
def list_system_actions(query: Paged) -> Page[ActionDocument]:
    """List the fixed system actions, each with its purpose, scope, risk and expected result."""
    listed = (ActionDocument.of(action, status="available") for action in ACTIONS.values())
    return page_in_memory(listed, query)


@writes(Scope.OWNER, shown_run, 202)
def run_system_action(caller: Caller, body: Confirmation) -> Commit:
    """Confirm a system action, and start it."""
    if not body.confirm:
        action = ACTIONS[body.action]
        reason = phrase(
            "%(scope)s Risk: %(risk)s To run it, send confirm as true.",
            scope=action.scope,
            risk=action.risk,
        )
        raise Refused("confirmation_needed", reason)
    return lambda: start_action(body.action, actor=caller.actor, target=body.worker or "").id


@reads
def list_system_action_runs(query: Filters) -> Page[ActionRunDocument]:
    """List the runs of system actions."""
    return page_of(ActionRun.objects.all(), query, one_by_one(describe_run))


@reads
def get_system_action_run(id: str) -> ActionRunDocument:
    """Read a run's summary, next step and details."""
    return shown_run(id)


@reads
def get_status() -> StatusDocument:
    """Read the state of the installation: workers, queues, tasks, spend and switches."""
    return StatusDocument(**snapshot())


@streams("text/plain")
def get_metrics() -> HttpResponse:
    """Read the metrics, in Prometheus's text format."""
    return HttpResponse(exposition(), content_type=_PROMETHEUS_TEXT)


@streams("*/*")
def download_dossier(caller: Caller, id: str, request: HttpRequest) -> FileResponse:
    """Download an accepted plan with its evidence, as a ZIP file that can be checked offline."""
    plan = Plan.find(id)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        write_dossier(plan, file, actor=caller.actor)
    except BaseException:
        file.close()
        raise
    return file_response(request, file, f"dossier-{plan.id}.zip")

from typing import Annotated

from pydantic import Field, SkipValidation

from api.callers import Caller
from api.documents.plans import (
    DraftDocument,
    PlanDocument,
    PlanLineDocument,
    describe_plan,
    describe_plan_lines,
)
from api.files import SourceList, stage
from api.inputs import Body, ConversationId, Seconds, Versioned, Waiting, one_of
from api.operation import Commit, reads, writes
from api.operations.drafts import DRAFTING_WAIT, settled_draft
from api.paging import Filters, Page, page_of
from api.waiting import wait_until
from core.models import Scope
from orchestrator.planner import services
from plans import control
from plans.contract import PlanFile
from plans.freezing import RunGrant, Terms
from plans.models import Draft, Plan
from plans.plan_files import parse_plan, with_sources
from plans.progress import is_moving


class PlanFilters(Filters):
    status: Annotated[str, one_of(Plan.Status.values)] | None = None
    conversation_id: ConversationId = None


class Agreement(Body):
    run: bool | RunGrant = Field(
        False,
        description="Your Run, given ahead: `sources` to low-risk tasks that read sources, and "
        "true or `all` to every task. Other low-risk tasks start by themselves anyway.",
    )
    self_correct: bool = Field(False, description="Let it rework failed results, twice at most.")

    @property
    def terms(self) -> Terms:
        grant: RunGrant = self.run if isinstance(self.run, str) else "all" if self.run else "none"
        return Terms(grant, self.self_correct)


class Confirmation(Agreement, Versioned):
    pass


class NewPlan(Agreement):
    # Validated as a plan file is, for the same messages.
    plan: SkipValidation[PlanFile]
    sources: SourceList = {}
    conversation_id: ConversationId = None


class Replanning(Confirmation):
    note: str = Field("", description="What to do differently. With a note, you get a draft.")
    wait: Seconds = DRAFTING_WAIT


class Rerun(Agreement):
    sources: dict[str, str] = Field({}, description="New sources, under the ids that they replace.")


def shown_plan(id: str) -> PlanDocument:
    return describe_plan(Plan.find(id))


def shown_successor(id: str, body: Replanning) -> PlanDocument | DraftDocument:
    if Draft.objects.filter(id=id).exists():
        return settled_draft(id, Waiting(wait=body.wait))
    return shown_plan(id)


@reads
def list_plans(query: PlanFilters) -> Page[PlanLineDocument]:
    """List plans, with one line for each task."""
    return page_of(Plan.objects.all(), query, describe_plan_lines)


@reads
def get_plan(id: str, query: Waiting) -> PlanDocument:
    """Read a plan, with its tasks, findings and deliverables.

    With `wait`, it answers once nothing more will happen without a person or an outside agent.
    """
    plan = Plan.find(id)
    wait_until(lambda: not is_moving(plan), query.wait, plan.topic_id)
    return describe_plan(plan)


@writes(Scope.OWNER, shown_plan, 201)
def confirm_draft(caller: Caller, id: str, body: Confirmation) -> Commit:
    """Confirm a draft, which creates its plan."""
    return lambda: (
        services.confirm_draft(id, body.terms, actor=caller.actor, version=body.version).id
    )


@writes(Scope.OWNER, shown_plan, 201)
def create_plan(caller: Caller, body: NewPlan) -> Commit:
    """Create a confirmed plan from the plan contract, with no planner.

    Its sources may be inside `plan`, as in a plan file, or beside it.
    """
    file = parse_plan(body.plan)
    beside = stage(caller, body.sources, taken=file.sources)
    file, sources = with_sources(file, beside), stage(caller, file.sources) | beside
    return lambda: (
        services.create_plan(
            file.without_sources(),
            sources,
            body.terms,
            actor=caller.actor,
            topic_id=body.conversation_id,
        ).id
    )


@writes(Scope.OWNER, shown_plan)
def cancel_plan(caller: Caller, id: str, body: Versioned) -> Commit:
    """Cancel a plan, and stop its calls in flight."""
    return lambda: control.cancel_plan(id, actor=caller.actor, version=body.version).id


@writes(Scope.OWNER, shown_successor, 201)
def replan(caller: Caller, id: str, body: Replanning) -> Commit:
    """Make the successor of a cancelled, failed or partial plan. Accepted results carry over."""
    actor, version = caller.actor, body.version
    if body.note.strip():
        return lambda: services.request_replan(id, body.note, actor=actor, version=version).id
    return lambda: services.replan(id, body.terms, actor=actor, version=version).id


@writes(Scope.OWNER, shown_plan, 201)
def run_plan_again(caller: Caller, id: str, body: Rerun) -> Commit:
    """Run the same tasks as a new plan, perhaps on new sources."""
    sources = stage(caller, body.sources)
    return lambda: services.run_again(id, sources, body.terms, actor=caller.actor).id

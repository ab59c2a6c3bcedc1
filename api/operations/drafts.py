from typing import Annotated

from pydantic import Field

from api.callers import Caller
from api.documents.plans import DraftDocument, describe_draft, describe_drafts
from api.files import SourceList, stage
from api.inputs import Body, Classified, ConversationId, Id, Seconds, Versioned, Waiting, one_of
from api.operation import Commit, reads, writes
from api.paging import Filters, Page, page_of
from api.waiting import wait_until
from core.models import Scope
from gateway.budgets import PROFILES
from gateway.choices import find_channel
from gateway.models import Effort
from orchestrator.planner import services
from plans.models import Draft

DRAFTING_WAIT = 30


class DraftFilters(Filters):
    status: Annotated[str, one_of(Draft.Status.values)] | None = None
    conversation_id: ConversationId = None


class NewDraft(Body):
    goal: str = Field(description="What you want, in your own words.")
    sources: SourceList = {}
    conversation_id: ConversationId = None
    data_class: Classified = "internal"
    channel: Id | None = Field(None, description="The planner. Only the owner may choose.")
    profile: Annotated[str, one_of(PROFILES)] | None = None
    effort: Annotated[str, one_of(Effort.values)] | None = None
    wait: Seconds = DRAFTING_WAIT


class Replacement(Versioned):
    note: str = Field("", description="Your answer to its questions, or what to change.")
    sources: SourceList = {}
    wait: Seconds = DRAFTING_WAIT


def settled_draft(id: str, body: NewDraft | Replacement | Waiting) -> DraftDocument:
    draft = Draft.find(id)
    drafting = Draft.objects.filter(id=draft.id, status=Draft.Status.VALIDATING)
    wait_until(lambda: not drafting.exists(), body.wait, draft.topic_id)
    return describe_draft(draft)


@reads
def list_drafts(query: DraftFilters) -> Page[DraftDocument]:
    """List plan drafts."""
    return page_of(Draft.objects.all(), query, describe_drafts)


@reads
def get_draft(id: str, query: Waiting) -> DraftDocument:
    """Read a plan draft. Once the owner confirms it, `plan_id` names its plan."""
    return settled_draft(id, query)


@writes(Scope.SUBMIT, settled_draft, 201)
def submit_goal(caller: Caller, body: NewDraft) -> Commit:
    """Have the boss draft a plan for a goal. Nothing runs until the owner confirms it.

    A draft that is still `validating` when the wait ends goes on; read it again later.
    """
    if body.channel or body.profile or body.effort:
        caller.require(Scope.OWNER)
    channel = find_channel(body.channel) if body.channel else None
    sources = stage(caller, body.sources)
    return lambda: (
        services.request_draft(
            body.goal,
            actor=caller.actor,
            topic_id=body.conversation_id,
            sources=sources,
            channel=channel,
            **body.model_dump(include={"profile", "effort", "data_class"}),
        ).id
    )


@writes(Scope.SUBMIT, settled_draft, 201)
def replace_draft(caller: Caller, id: str, body: Replacement) -> Commit:
    """Answer a draft's questions or ask for a change, and get a new draft."""
    sources = stage(caller, body.sources, taken=Draft.find(id).sources)
    return lambda: (
        services.replace_draft(
            id, body.note, actor=caller.actor, sources=sources, version=body.version
        ).id
    )

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from api.documents.base import Document, Place, RecordDocument, StatefulDocument
from api.documents.tasks import TaskDocument, describe_tasks
from conversations.models import Source
from gateway.budgets import usage_of
from plans.models import Draft, Plan, Task


class SourceDocument(RecordDocument):
    conversation_id: str
    ref: str = Field(description="What to write in a `sources` map to use it.")
    kind: str
    label: str
    url: Place | None
    sha256: str
    size: int | None
    data_class: str


class UsageDocument(Document):
    tokens: int
    cost: float | None = Field(description="Dollars. Null when no call had a price.")
    calls: int
    estimated: bool


class TaskLineDocument(Document):
    id: str
    key: str
    title: str
    status: str


class _PlanFields(StatefulDocument):
    goal: str
    conversation_id: str
    draft_id: str | None
    predecessor_id: str | None
    language: str
    profile: str
    effort: str
    budget_tokens: int | None
    self_correct: bool
    auto_accept: bool
    boss_channel_id: str | None
    worker_channel_id: str | None
    reviewer_channel_id: str | None


class PlanLineDocument(_PlanFields):
    """A plan in a list, with one line for each task."""

    tasks: list[TaskLineDocument]


class PlanDocument(_PlanFields):
    successor_id: str | None
    sources: dict[str, SourceDocument]
    usage: UsageDocument
    tasks: list[TaskDocument]


class DraftDocument(StatefulDocument):
    goal: str
    note: str
    conversation_id: str
    replaces_id: str | None
    predecessor_id: str | None
    plan_id: str | None = Field(description="The plan that confirming it created.")
    channel_id: str | None
    sources: dict[str, SourceDocument]
    intent: str = ""
    summary: str = ""
    assumptions: list[str] = []
    questions: list[str] = []
    risks: list[str] = []
    limitations: list[str] = []
    tasks: list[dict[str, Any]] = Field([], description="Proposed tasks, as in the plan contract.")
    plan: dict[str, Any] | None = Field(description="The whole proposal, in the plan contract.")


_PROPOSED = ("intent", "summary", "assumptions", "questions", "risks", "limitations", "tasks")


def describe_source(source: Source) -> SourceDocument:
    # The location of a file or a repository is a path on this host.
    url = source.location if source.kind == Source.Kind.URL else None
    return SourceDocument.of(
        source, status="ready", conversation_id=source.topic_id, ref=f"source:{source.id}", url=url
    )


def describe_plan(plan: Plan) -> PlanDocument:
    """The plan as it is now, whatever has happened since `plan` was read."""
    plan = Plan.objects.select_related("reviewer_channel", "successor").get(id=plan.id)
    successor = getattr(plan, "successor", None)
    return PlanDocument.of(
        plan,
        conversation_id=plan.topic_id,
        successor_id=successor and successor.id,
        sources=_sources([plan.sources])[0],
        tasks=describe_tasks(list(plan.tasks.order_by("id"))),
        usage=UsageDocument.of(usage_of(plan=plan.id)),
    )


def describe_plan_lines(plans: Sequence[Plan]) -> list[PlanLineDocument]:
    lines = defaultdict(list)
    tasks = Task.objects.filter(plan__in=plans).order_by("id")
    for task in tasks.values("plan_id", *TaskLineDocument.model_fields):
        lines[task["plan_id"]].append(task)
    return [
        PlanLineDocument.of(plan, conversation_id=plan.topic_id, tasks=lines[plan.id])
        for plan in plans
    ]


def describe_drafts(drafts: Sequence[Draft]) -> list[DraftDocument]:
    plans = dict(Plan.objects.filter(draft__in=drafts).values_list("draft_id", "id"))
    return [
        DraftDocument.of(
            draft,
            conversation_id=draft.topic_id,
            plan_id=plans.get(draft.id),
            sources=sources,
            plan=draft.content or None,
            **{
                name: draft.content.get(name, DraftDocument.model_fields[name].default)
                for name in _PROPOSED
            },
        )
        for draft, sources in zip(drafts, _sources([each.sources for each in drafts]), strict=True)
    ]


def describe_draft(draft: Draft) -> DraftDocument:
    return describe_drafts([Draft.objects.get(id=draft.id)])[0]


def _sources(maps: list[dict[str, str]]) -> list[dict[str, SourceDocument]]:
    found = Source.objects.filter(id__in={id for each in maps for id in each.values()})
    described = {source.id: describe_source(source) for source in found}
    return [{key: described[id] for key, id in each.items() if id in described} for each in maps]

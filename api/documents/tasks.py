from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import F
from pydantic import Field

from api.documents.base import Document, Sentence, StatefulDocument
from api.documents.results import (
    CheckDocument,
    DecisionDocument,
    DeliverableDocument,
    EvidenceDocument,
    ReviewDocument,
    describe_check,
    describe_decision,
    describe_deliverable,
    describe_evidence,
)
from deliverables.actions import next_step, offers
from deliverables.casefile import CaseFile, Line, open_cases
from deliverables.models import Decision
from plans.models import Criterion, Dependency, Task


class ActionDocument(Document):
    action: str
    disabled: Sentence = Field(description="Why it cannot be done now. Empty when it can.")
    needs_note: bool


class VerdictDocument(Document):
    verdict: str
    evidence_id: str = ""
    quote: str = ""
    reason: str = ""
    limits: str = ""
    rework_instructions: str = ""
    unquoted: bool = False


class CriterionDocument(Document):
    id: str
    text: Sentence
    deliverable: str
    method: str = "check"
    required: bool
    expect: dict[str, Any] = {}
    version: int = 1
    amendment_note: str = ""
    check: CheckDocument | None = None
    review: VerdictDocument | None = None


class ExpectedDocument(Document):
    name: str
    type: str


class TaskDocument(StatefulDocument):
    key: str = Field(description="The task's id in the plan contract.")
    plan_id: str
    conversation_id: str
    title: str
    goal: str
    capability: str
    next_move: str
    next_step: Sentence
    actions: list[ActionDocument]
    depends_on: list[str] = Field(description="The keys of its parents.")
    sources: dict[str, str]
    risk: str
    risk_tags: list[str]
    data_class: str
    channel_id: str | None
    revision: int
    reworks: int
    correction: str
    expected: list[ExpectedDocument]
    criteria: list[CriterionDocument]
    deliverables: list[DeliverableDocument] = Field(description="The latest version of each.")
    evidence: list[EvidenceDocument]
    review: ReviewDocument | None
    decision: DecisionDocument | None = Field(description="The latest, on this revision.")


def describe_tasks(tasks: Sequence[Task]) -> list[TaskDocument]:
    """Load each task's plan and its reviewer channel first, and the queries are constant."""
    ids = [task.id for task in tasks]
    parents = defaultdict(list)
    links = Dependency.objects.filter(child_id__in=ids).order_by("parent_id")
    for child, key in links.values_list("child_id", "parent__key"):
        parents[child].append(key)
    decided = Decision.objects.filter(task_id__in=ids, revision=F("task__revision"))
    decisions = {each.task_id: each for each in decided.order_by("id")}
    return [
        _describe(case, parents[case.task.id], decisions.get(case.task.id))
        for case in open_cases(tasks)
    ]


def describe_task(task: Task) -> TaskDocument:
    """The task as it is now, whatever has happened since `task` was read."""
    fresh = Task.objects.select_related("plan__reviewer_channel").get(id=task.id)
    return describe_tasks([fresh])[0]


def _describe(case: CaseFile, parents: list[str], decision: Decision | None) -> TaskDocument:
    task = case.task
    # Until something is delivered, the case has no lines, but the criteria are what is asked for.
    delivered = {each.name for each in case.deliverables}
    waiting = [each for each in case.criteria if each.deliverable not in delivered]
    return TaskDocument.of(
        task,
        conversation_id=task.topic_id,
        next_step=next_step(task),
        actions=[ActionDocument.of(each) for each in offers(task, case)],
        depends_on=parents,
        criteria=[*map(_judged, case.lines()), *map(_criterion, waiting)],
        deliverables=[describe_deliverable(each) for each in case.deliverables],
        evidence=[describe_evidence(each) for each in case.evidence],
        review=case.review and ReviewDocument.of(case.review),
        decision=decision and describe_decision(decision),
    )


def _judged(line: Line) -> CriterionDocument:
    check = describe_check(line.check) if line.check else None
    if line.criterion:
        return _criterion(line.criterion, check, line.verdict)
    return CriterionDocument(
        id=line.key,
        text=line.title,
        deliverable=line.deliverable,
        required=line.required,
        check=check,
    )


def _criterion(
    criterion: Criterion, check: CheckDocument | None = None, verdict: dict[str, Any] | None = None
) -> CriterionDocument:
    return CriterionDocument.of(criterion, id=criterion.key, check=check, review=verdict)

"""Current result: a topic's open draft and latest plan, with what waits for the owner first."""

import re
from dataclasses import dataclass

from django.db.models import Case, Exists, OuterRef, When
from django.http import HttpRequest

from console.conversation.draft_view import DraftView
from console.paging import Page, page_of
from console.tasks.outline import Outline, outline_of
from console.work.cards import Card, cards_of
from conversations.models import Topic
from deliverables.actions import inbox
from plans.drafts import OPEN
from plans.models import Draft, Plan, Task
from plans.succession import REPLANNABLE

CARDS = 12
_LISTED = 10
Next = Task.Next
_URGENCY = (
    Next.OWNER,
    Next.OWNER_RUN,
    Next.OWNER_RETRY,
    Next.DELIVERER,
    Next.WORKER,
    Next.CHECKER,
    Next.PARENT,
)


@dataclass(frozen=True)
class PlanView:
    plan: Plan
    outline: Outline
    # Those that wait for a person, or that the owner asked to see; then the rest.
    urgent: list[Card]
    others: list[Card]

    @property
    def can_cancel(self) -> bool:
        return self.plan.status not in {*Plan.CLOSED, Plan.Status.COMPLETED}

    @property
    def can_replan(self) -> bool:
        return self.plan.status in REPLANNABLE

    @property
    def has_more(self) -> bool:
        return self.outline.total > len(self.urgent) + len(self.others)


@dataclass(frozen=True)
class Result:
    draft: DraftView | None
    plan: PlanView | None
    also_waiting: list[Plan]
    plans: Page[Plan]
    drafts: Page[Draft]
    pinned: bool

    @property
    def needs_owner(self) -> bool:
        return bool(
            self.draft or self.pinned or self.also_waiting or (self.plan and self.plan.urgent)
        )

    @property
    def history(self) -> int:
        """How many plans and drafts there are besides those on show."""
        return len(self.plans) + len(self.drafts) - bool(self.plan) - bool(self.draft)


def current_result(request: HttpRequest, topic: Topic) -> Result:
    asked = request.GET
    plans = topic.plans.select_related("worker_channel", "reviewer_channel").order_by("-id")
    drafts = topic.drafts.select_related("channel").order_by("-id")
    plan, draft = plans.first(), drafts.filter(status__in=OPEN).first()
    if asked.get("task"):
        plan, draft = plans.get(id=Task.find(asked["task"], topic=topic).plan_id), None
    elif asked.get("plan"):
        plan, draft = plans.get(id=Plan.find(asked["plan"], topic=topic).id), None
    elif asked.get("draft"):
        draft = Draft.find(asked["draft"], topic=topic)
    waiting = plans.filter(Exists(inbox().filter(plan=OuterRef("pk"))))
    page = int(number) if re.fullmatch("[0-9]{1,5}", number := asked.get("page", "")) else 0
    return Result(
        draft=DraftView(draft, page) if draft else None,
        plan=_view(plan, asked.get("task", "")) if plan else None,
        also_waiting=list(waiting.exclude(id=plan.id)[:_LISTED]) if plan else [],
        plans=page_of(request, plans, size=_LISTED, param="plans"),
        drafts=page_of(
            request, drafts.filter(plan=None).defer("content"), size=_LISTED, param="drafts"
        ),
        pinned=any(asked.get(name) for name in ("task", "plan", "draft")),
    )


def _view(plan: Plan, wanted: str) -> PlanView:
    ranks = [When(next_move=each, then=rank) for rank, each in enumerate(_URGENCY, 1)]
    urgency = Case(When(id=wanted, then=0), *ranks, default=len(ranks) + 1)
    cards = cards_of(list(plan.tasks.order_by(urgency, "id")[:CARDS]), wanted)
    others = sorted((each for each in cards if not each.urgent), key=lambda each: each.task.id)
    urgent = [each for each in cards if each.urgent]
    return PlanView(plan, outline_of(plan, "?task="), urgent, others)

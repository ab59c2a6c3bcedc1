"""Section 2: the topic's drafts, plans and open tasks, from their own rows."""

from django.db.models import Count

from conversations.models import Source
from core.models import DataClass
from core.prompts import render_prompt
from memory.context.packing import Item, Section
from memory.echoes import Screen
from plans.drafts import OPEN
from plans.models import Draft, Plan, Task

_PLANS, _TASKS = 3, 12


def state_items(topic_id: str, language: str) -> list[Item]:
    """The draft under discussion and the plans under way, or else the plan that ended last."""
    drafts = Draft.objects.filter(topic_id=topic_id, status__in=OPEN).order_by("-id")
    plans = (
        Plan.objects.filter(topic_id=topic_id).only("status", "goal", "created_at").order_by("-id")
    )
    latest = plans[:1]
    current = latest and (plans.filter(status__in=Plan.UNDER_WAY)[:_PLANS] or latest)
    return [
        *(_draft(draft, language) for draft in drafts.exclude(status=Draft.Status.VALIDATING)[:1]),
        *(_plan(plan, language) for plan in current),
    ]


def _draft(draft: Draft, language: str) -> Item:
    tasks = draft.content.get("tasks", [])[:_TASKS]
    screen, goal = Screen(draft.created_at), draft.content.get("goal") or draft.goal
    titles, questions = [task["title"] for task in tasks], draft.content.get("questions", [])
    text = render_prompt(
        "memory/plan",
        language,
        kind="draft",
        status="not confirmed" if draft.status == Draft.Status.DRAFT else draft.status,
        goal=screen.shown(goal),
        counts=[],
        tasks=[{"title": screen.shown(title), "status": "", "reason": ""} for title in titles],
        questions=[screen.shown(question) for question in questions],
    )
    sources = Source.objects.filter(id__in=draft.sources.values())
    classes = [draft.data_class, *sources.values_list("data_class", flat=True)]
    if any(map(screen.is_private, [goal, *titles, *questions])):
        classes.append(DataClass.PRIVATE)
    return Item(Section.STATE, "draft", draft.id, text, DataClass.highest(classes))


def _plan(plan: Plan, language: str) -> Item:
    tasks = plan.tasks.order_by("id").only("title", "status", "reason", "plan_id")
    shown = tasks.exclude(status__in=Task.FINISHED)[:_TASKS] or tasks[:_TASKS]
    screen = Screen(plan.created_at)
    text = render_prompt(
        "memory/plan",
        language,
        kind="plan",
        status=plan.status,
        goal=screen.shown(plan.goal),
        counts=plan.tasks.values_list("status").annotate(Count("id")).order_by("status"),
        tasks=[
            {"title": screen.shown(each.title), "status": each.status, "reason": each.reason_text}
            for each in shown
        ],
        questions=[],
    )
    classes = list(plan.tasks.values_list("data_class", flat=True).distinct())
    if any(map(screen.is_private, [plan.goal, *(each.title for each in shown)])):
        classes.append(DataClass.PRIVATE)
    return Item(Section.STATE, "plan", plan.id, text, DataClass.highest(classes))

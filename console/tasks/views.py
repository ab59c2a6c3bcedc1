from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from console.conversation.composer import PROFILE_LABELS
from console.filters import filtered
from console.graph import MAX_DRAWN
from console.paging import page_of
from console.tasks.outline import TALLIES, graph_of, outline_of
from console.work.cards import cards_of
from conversations.sources import load_sources
from core.models import Event
from deliverables.actions import inbox
from gateway.budgets import usage_of
from orchestrator.capabilities import CATALOGUE
from plans.models import Dependency, Plan, Task

_LINK = "/tasks/"
_PLAN_FILTERS = {
    "": (_("All"), Q()),
    "pending": (_("Needs me"), Q(id__in=inbox().values("plan_id"))),
    "open": (_("Under way"), Q(status__in=Plan.UNDER_WAY)),
    "done": (_("Done"), Q(status=Plan.Status.COMPLETED)),
    "stopped": (_("Stopped"), Q(status__in={*Plan.CLOSED, "failed", "partial"})),
}
_TASK_FILTERS = {
    "": (_("All"), Q()),
    "pending": (_("Needs me"), Q(next_move__in=Task.NEEDS_OWNER)),
    "open": (_("Under way"), ~Q(status__in={*Task.FINISHED, "failed"})),
    "done": (_("Done"), Q(status=Task.Status.COMPLETED)),
    "stopped": (_("Stopped"), Q(status__in=("failed", "interrupted", "rejected", "cancelled"))),
}


def plans(request: HttpRequest) -> HttpResponse:
    rows, bar = filtered(request, Plan.objects.all(), _PLAN_FILTERS, search="goal")
    page = page_of(request, rows.select_related("topic"))
    tallies = Task.objects.filter(plan__in=page.rows).values("plan_id").annotate(**TALLIES)
    by_plan = {each["plan_id"]: each for each in tallies}
    context = {
        "page": page,
        "rows": [(plan, by_plan.get(plan.id)) for plan in page],
        **bar,
    }
    return render(request, "console/tasks/plans.html", context)


def plan(request: HttpRequest, plan_id: str) -> HttpResponse:
    plan = Plan.find(plan_id)
    tasks, bar = filtered(request, plan.tasks.all(), _TASK_FILTERS, search="title")
    context = {
        "plan": plan,
        "outline": outline_of(plan, _LINK),
        "successor": Plan.objects.filter(predecessor=plan).first(),
        "sources": load_sources(plan.sources),
        "page": page_of(request, tasks, size=50, order="pk"),
        "profile": PROFILE_LABELS.get(plan.profile),
        **bar,
    }
    return render(request, "console/tasks/plan.html", context)


def task(request: HttpRequest, task_id: str) -> HttpResponse:
    task = Task.find(task_id)
    parents = Dependency.objects.filter(child=task).values("parent_id")[: MAX_DRAWN * 10]
    children = Dependency.objects.filter(parent=task).values("child_id")[: MAX_DRAWN * 10]
    near = Task.objects.filter(Q(id=task.id) | Q(id__in=parents) | Q(id__in=children))
    context = {
        "task": task,
        "card": cards_of([task])[0],
        "capability": CATALOGUE.get(task.capability),
        "graph": graph_of(near, _LINK),
        "sources": load_sources(task.sources),
        "usage": usage_of(subject=task.id),
        "runs": task.runs.select_related("channel").order_by("-attempt")[:20],
        "events": page_of(request, Event.objects.filter(subject=task.id), size=50),
    }
    return render(request, "console/tasks/task.html", context)

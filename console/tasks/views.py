from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from console.graph import MAX_DRAWN
from console.paging import page_of
from console.tasks.outline import TALLIES, graph_of, outline_of
from console.work.cards import cards_of
from conversations.sources import load_sources
from core.models import Event
from core.texts import storable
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
    show, words = _asked(request)
    rows = Plan.objects.filter(_PLAN_FILTERS[show][1], goal__icontains=words)
    page = page_of(request, rows.select_related("topic"))
    tallies = Task.objects.filter(plan__in=page.rows).values("plan_id").annotate(**TALLIES)
    by_plan = {each["plan_id"]: each for each in tallies}
    context = {
        "page": page,
        "rows": [(plan, by_plan.get(plan.id)) for plan in page],
        "filters": _PLAN_FILTERS,
        "show": show,
    }
    return render(request, "console/tasks/plans.html", context)


def plan(request: HttpRequest, plan_id: str) -> HttpResponse:
    plan = Plan.find(plan_id)
    show, words = _asked(request)
    tasks = plan.tasks.filter(_TASK_FILTERS[show][1], title__icontains=words)
    context = {
        "plan": plan,
        "outline": outline_of(plan, _LINK),
        "successor": Plan.objects.filter(predecessor=plan).first(),
        "sources": load_sources(plan.sources),
        "page": page_of(request, tasks, size=50, order="pk"),
        "filters": _TASK_FILTERS,
        "show": show,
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


def _asked(request: HttpRequest) -> tuple[str, str]:
    show = request.GET.get("show", "")
    return show if show in _PLAN_FILTERS else "", storable(request.GET.get("q", "").strip()[:200])

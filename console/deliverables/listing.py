"""The list of deliverables, and its filters."""

from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from console.filters import asked
from console.paging import page_of
from deliverables.models import Deliverable
from plans.contract import DELIVERABLE_TYPES
from plans.models import Plan, Task

_PERIODS = {"1": _("Past day"), "7": _("Past week"), "30": _("Past month")}
_LOOKUPS = {"plan": "task__plan_id", "task": "task_id", "type": "type", "status": "status"}
_PLANS_OFFERED = 30


def listing(request: HttpRequest) -> dict[str, Any]:
    chosen = {name: asked(request, name) for name in (*_LOOKUPS, "days", "mine", "q")}
    rows = Deliverable.objects.filter(
        **{path: chosen[name] for name, path in _LOOKUPS.items() if chosen[name]}
    )
    if not chosen["status"]:
        rows = rows.filter(current=True)
    if chosen["days"] in _PERIODS:
        rows = rows.filter(created_at__gte=timezone.now() - timedelta(days=int(chosen["days"])))
    if chosen["mine"]:
        rows = rows.filter(current=True, task__next_move=Task.Next.OWNER)
    if words := chosen["q"]:
        rows = rows.filter(Q(name__icontains=words) | Q(task__title__icontains=words))
    latest = Plan.objects.order_by("-id").values("id")[:_PLANS_OFFERED]
    plans = Plan.objects.filter(Q(id__in=latest) | Q(id=chosen["plan"])).order_by("-id")
    selects = [
        ("status", _("Any status"), Deliverable.Status.choices),
        ("type", _("Any type"), [(each, each) for each in DELIVERABLE_TYPES]),
        ("plan", _("Any plan"), [(each.id, str(each)) for each in plans.only("goal")]),
        ("days", _("Any time"), list(_PERIODS.items())),
    ]
    if chosen["plan"] or chosen["task"]:
        tasks = Task.objects.filter(
            Q(id=chosen["task"]) if chosen["task"] else Q(plan_id=chosen["plan"])
        )
        selects.append(
            ("task", _("Any task"), list(tasks.order_by("id").values_list("id", "title")[:200]))
        )
    return {
        "page": page_of(request, rows.select_related("task").defer("task__goal")),
        "selects": [(name, label, options, chosen[name]) for name, label, options in selects],
        "chosen": chosen,
        "filtering": any(chosen.values()),
    }

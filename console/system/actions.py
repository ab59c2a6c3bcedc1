"""The fixed system actions. Each is described, and confirmed, before it runs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from console.filters import asked
from console.paging import page_of
from console.responses import done
from core.audit import OWNER
from core.texts import accept_choice
from ops.actions.catalogue import ACTIONS
from ops.actions.running import start_action
from ops.models import ActionRun
from ops.status import known_workers

_TONES = {"done": "good", "attention": "warn", "failed": "bad"}


def listing(request: HttpRequest) -> HttpResponse:
    page = page_of(request, ActionRun.objects.defer("before", "after"), size=10)
    context = {
        "actions": ACTIONS.values(),
        "offered": ACTIONS.get(asked(request, "action")),
        "page": page,
        "runs": [(run, ACTIONS.get(run.action), _TONES.get(run.status, "busy")) for run in page],
    }
    return render(request, "console/system/actions.html", context)


def confirm(request: HttpRequest, action_id: str) -> HttpResponse:
    action = ACTIONS[accept_choice(action_id, list(ACTIONS))]
    if request.method != "POST":
        context = {"chosen": action, "workers": known_workers() if action.needs_worker else []}
        return render(request, "console/system/action.html", context)
    start_action(action.id, actor=OWNER, target=request.POST.get("worker", ""))
    return done(request, go="/system/actions")

"""A task's controls and decisions. GET gives the dialog that asks first; POST acts."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from console.responses import done, typed
from console.work.scope import as_seen, in_topic
from core.audit import OWNER
from deliverables.acceptance import unsettled
from deliverables.casefile import open_case
from deliverables.decisions import DECISIONS, decide
from deliverables.rework import suggested_correction
from gateway.choices import worker_channel
from orchestrator.controls import CONTROLS
from plans.models import Task

_WITH_A_DIALOG = {*DECISIONS, "run", "cancel"}
_DONE = {
    "accept": _("Accepted."),
    "rework": _("The correction is queued."),
    "reject": _("Rejected."),
    "reopen": _("Reopened."),
    "cancel": _("The task is cancelled."),
}


def act(request: HttpRequest, topic_id: str, task_id: str, action: str) -> HttpResponse:
    posted = request.method == "POST"
    if action not in ({*CONTROLS, *DECISIONS} if posted else _WITH_A_DIALOG):
        raise Http404
    task = as_seen(request, in_topic(Task, task_id, topic_id))
    if not posted:
        return render(
            request, f"console/work/{action}.html", {"task": task, **_asked(task, action)}
        )
    if action in DECISIONS:
        decide(task.id, action, actor=OWNER, note=typed(request, "note"), version=task.version)
    else:
        CONTROLS[action](task.id, actor=OWNER, version=task.version)
    return done(request, str(_DONE.get(action, "")))


def _asked(task: Task, action: str) -> dict[str, Any]:
    if action == "accept":
        return {"unproven": unsettled(open_case(task))}
    if action == "rework":
        worker = task.channel and worker_channel()
        return {"suggested": suggested_correction(open_case(task)), "worker": worker}
    return {}

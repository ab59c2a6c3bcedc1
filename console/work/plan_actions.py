"""Confirming and replacing a draft; cancelling, replanning and running a plan again."""

from typing import cast, get_args

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from console.responses import done, typed
from console.work.scope import as_seen, in_topic
from conversations.sources import Sources, load_sources, stage_sources, stage_upload
from core.audit import OWNER
from core.db import write
from core.phrases import phrase
from core.problems import Conflict
from core.texts import accept_choice
from orchestrator.planner import services
from plans.control import cancel_plan
from plans.freezing import RunGrant, Terms
from plans.models import Draft, Plan


@require_POST
def confirm(request: HttpRequest, topic_id: str, draft_id: str) -> HttpResponse:
    draft = as_seen(request, in_topic(Draft, draft_id, topic_id))
    services.confirm_draft(draft.id, _terms(request), actor=OWNER, version=draft.version)
    return _show_latest(request, topic_id, _("The plan is confirmed."))


def replace(request: HttpRequest, topic_id: str, draft_id: str) -> HttpResponse:
    draft = as_seen(request, in_topic(Draft, draft_id, topic_id))
    if request.method != "POST":
        return render(request, "console/work/replace.html", {"draft": draft})
    with write():
        if Draft.objects.filter(replaces=draft, status=Draft.Status.VALIDATING).exists():
            raise Conflict("stale", phrase("It is already being drafted again. Wait for that one."))
        services.replace_draft(draft.id, typed(request, "note"), actor=OWNER, version=draft.version)
    return _show_latest(request, topic_id)


def cancel(request: HttpRequest, topic_id: str, plan_id: str) -> HttpResponse:
    plan = as_seen(request, in_topic(Plan, plan_id, topic_id))
    if request.method != "POST":
        return render(request, "console/work/cancel_plan.html", {"plan": plan})
    cancel_plan(plan.id, actor=OWNER, version=plan.version)
    return done(request, _("The plan is cancelled."))


def replan(request: HttpRequest, topic_id: str, plan_id: str) -> HttpResponse:
    plan = as_seen(request, in_topic(Plan, plan_id, topic_id))
    if request.method != "POST":
        return render(request, "console/work/replan.html", {"plan": plan})
    if note := typed(request, "note").strip():
        services.request_replan(plan.id, note, actor=OWNER, version=plan.version)
    else:
        services.replan(plan.id, _terms(request), actor=OWNER, version=plan.version)
    return _show_latest(request, topic_id)


def run_again(request: HttpRequest, topic_id: str, plan_id: str) -> HttpResponse:
    plan = as_seen(request, in_topic(Plan, plan_id, topic_id))
    sources, plans = load_sources(plan.sources), plan.topic.plans
    if request.method != "POST":
        context = {"plan": plan, "sources": sources, "plans": plans.count()}
        return render(request, "console/work/run_again.html", context)
    changed = _new_sources(request, sources)
    with write():
        # Running again leaves the plan's version alone, so a repeat is told by the count of plans.
        if typed(request, "plans") != str(plans.count()):
            raise Conflict(
                "stale", phrase("Another plan was started in the meantime. Look at it first.")
            )
        services.run_again(plan.id, changed, _terms(request), actor=OWNER)
    return _show_latest(request, topic_id)


def _new_sources(request: HttpRequest, old: Sources) -> Sources:
    urls = {key: url for key in old if (url := typed(request, f"url:{key}").strip())}
    return stage_sources(urls, folder=None) | {
        key: stage_upload(upload.name or "file", upload.chunks(), source.data_class)
        for key, source in old.items()
        if (upload := request.FILES.get(f"file:{key}")) is not None
    }


def _terms(request: HttpRequest) -> Terms:
    run = accept_choice(request.POST.get("run", "none"), get_args(RunGrant))
    return Terms(cast(RunGrant, run), self_correct=bool(request.POST.get("self_correct")))


def _show_latest(request: HttpRequest, topic_id: str, message: str = "") -> HttpResponse:
    """A page that is held on one plan or draft would not show the new one."""
    held = "?" in request.headers.get("HX-Current-URL", "?")
    return done(request, message, go=reverse("console:topic", args=[topic_id]) if held else "")

import json
from contextlib import suppress

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from console.deliverables.highlights import highlight
from console.deliverables.listing import listing
from console.deliverables.versions import MAX_DIFF_LINES, case_of, differences, versions_of
from console.responses import done, typed
from console.work.scope import as_seen
from core.audit import OWNER
from core.db import write
from deliverables.decisions import record_rollback
from deliverables.models import Decision, Deliverable, Evidence
from deliverables.previews import Preview, download_response, preview_of
from verifiers.quotes import squeeze

_VERSIONS_LISTED = 50


def index(request: HttpRequest) -> HttpResponse:
    return render(request, "console/deliverables/shelf.html", listing(request))


def detail(request: HttpRequest, deliverable_id: str) -> HttpResponse:
    deliverable = Deliverable.find(deliverable_id)
    case = case_of(deliverable)
    decisions = list(deliverable.task.decisions.order_by("id"))
    accepted = [each for each in decisions if each.kind == Decision.Kind.ACCEPT]
    context = {
        "deliverable": deliverable,
        "task": deliverable.task,
        "case": case,
        "lines": list(case.lines()),
        "run": case.verifications.get(deliverable.id),
        "decisions": decisions,
        "acceptance": accepted[-1] if accepted and deliverable.status == "accepted" else None,
        "versions": versions_of(deliverable)[:_VERSIONS_LISTED],
    }
    return render(request, "console/deliverables/shelf.html", listing(request) | context)


def preview(request: HttpRequest, deliverable_id: str) -> HttpResponse:
    """Fetched apart from its page, which then never waits for the store, or fails with it."""
    deliverable = Deliverable.find(deliverable_id)
    shown = preview_of(deliverable)
    context = {"deliverable": deliverable, "preview": shown, "compact": "compact" in request.GET}
    quotes = {
        number: line.verdict["quote"]
        for number, line in enumerate(case_of(deliverable).lines(), 1)
        if line.verdict and line.evidence and line.evidence.kind == Evidence.Kind.CONTENT
    }
    content = render_to_string(
        "console/deliverables/content.html", context | {"text": _text(shown)}
    )
    context["content"] = highlight(content, quotes, anchored=not context["compact"])
    return render(request, "console/deliverables/preview.html", context)


def diff(request: HttpRequest, deliverable_id: str, other_id: str) -> HttpResponse:
    deliverable = Deliverable.find(deliverable_id)
    other = Deliverable.find(other_id, task=deliverable.task, name=deliverable.name)
    old, new = preview_of(other), preview_of(deliverable)
    context = {
        "lines": list(differences(_text(old), _text(new))),
        "same": (other.sha256, other.reference) == (deliverable.sha256, deliverable.reference),
        "cut": any(
            each.truncated or _text(each).count("\n") > MAX_DIFF_LINES for each in (old, new)
        ),
    }
    return render(request, "console/deliverables/diff.html", context)


def download(request: HttpRequest, deliverable_id: str) -> HttpResponseBase:
    deliverable = Deliverable.find(deliverable_id)
    return download_response(
        request, deliverable.sha256, deliverable.name, inline="inline" in request.GET
    )


def evidence(request: HttpRequest, evidence_id: str) -> HttpResponseBase:
    found = Evidence.find(evidence_id)
    name = f"{found.kind}-{found.id}" + ".txt" * (found.sha256 == found.text_sha256)
    return download_response(request, found.sha256, name, inline=True)


def rollback(request: HttpRequest, deliverable_id: str) -> HttpResponse:
    deliverable = Deliverable.find(deliverable_id)
    if request.method != "POST":
        as_seen(request, deliverable.task)
        return render(request, "console/deliverables/rollback.html", {"deliverable": deliverable})
    with write():
        as_seen(request, Deliverable.find(deliverable_id).task)
        record_rollback(
            deliverable.id,
            actor=OWNER,
            note=typed(request, "note"),
            reference=typed(request, "reference"),
        )
    return done(request, _("The rollback is recorded."))


def _text(shown: Preview) -> str:
    """JSON on one line is indented, provided that only white space changes."""
    if shown.kind == "json" and "\n" not in shown.text.strip():
        with suppress(ValueError, RecursionError):
            indented = json.dumps(json.loads(shown.text), ensure_ascii=False, indent=2)
            if len(indented) < 10 * len(shown.text) and squeeze(indented) == squeeze(shown.text):
                return indented
    return shown.text

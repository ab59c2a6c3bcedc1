"""How a view answers an action, and how a Problem reaches the owner."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import trigger_client_event

from core.outages import explain
from core.phrases import phrase
from core.problems import Problem, Refused


def done(request: HttpRequest, message: str = "", *, go: str = "") -> HttpResponse:
    """The page closes its dialog and shows `message`, then refreshes or moves to `go`."""
    if not _from_script(request):
        return redirect(go or "/")
    detail = {"message": str(message), "go": go}
    return trigger_client_event(HttpResponse(status=204), "boss:done", detail)


def typed(request: HttpRequest, name: str) -> str:
    """A field's text with the line ends that were typed: a browser sends each as CR LF."""
    return request.POST.get(name, "").replace("\r\n", "\n")


def valid(form: forms.BaseForm) -> dict[str, Any]:
    """The form's clean values, or a Problem that names the first field in error."""
    if form.is_valid():
        return form.cleaned_data
    name, errors = next(iter(form.errors.items()))
    why = " ".join(map(str, errors))
    if name in form.fields and form[name].label:
        reason = phrase("%(field)s: %(why)s", field=str(form[name].label), why=why)
    else:
        reason = phrase("%(why)s", why=why)
    raise Refused("bad_form", reason, field=name)


class ShowProblems(MiddlewareMixin):
    """A script gets the sentence, to show beside what was typed. A navigation gets a page."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        problem = error if isinstance(error, Problem) else explain(error)
        match = request.resolver_match
        if problem is None or match is None or "console" not in match.app_names:
            return None
        if not _from_script(request):
            context = {"problem": str(problem)}
            return render(request, "console/problem.html", context, status=problem.http_status)
        headers = {"X-Problem": problem.code, "X-Field": str(problem.details.get("field", ""))}
        return HttpResponse(
            str(problem), "text/plain; charset=utf-8", problem.http_status, headers=headers
        )


def _from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers

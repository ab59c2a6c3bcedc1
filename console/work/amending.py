"""Amending a criterion, for when the check itself was wrong."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from console.responses import done, valid
from console.work.scope import as_seen, in_topic
from core.audit import OWNER
from deliverables.rejudging import amend_criterion
from plans.models import Criterion, Task


class AmendmentForm(forms.Form):
    text = forms.CharField(label=_("Criterion"), widget=forms.Textarea({"rows": 2}))
    method = forms.ChoiceField(label=_("How it is judged"), choices=Criterion.Method.choices)
    expect = forms.JSONField(
        label=_("What code checks"),
        help_text=_('JSON, such as {"min_words": 200} or {"contains": ["off-site"]}.'),
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
    )
    required = forms.BooleanField(label=_("Required"), required=False)
    note = forms.CharField(label=_("Why it changes"), required=False)


def amend(request: HttpRequest, topic_id: str, task_id: str) -> HttpResponse:
    task = as_seen(request, in_topic(Task, task_id, topic_id))
    key = request.GET.get("criterion", "")
    if request.method == "POST":
        changes = valid(AmendmentForm(request.POST))
        note = changes.pop("note")
        if changes["method"] in ("review", "owner"):
            del changes["expect"]
        amend_criterion(task.id, key, changes, actor=OWNER, note=note, version=task.version)
        return done(request, str(_("The criterion is amended, and the work is judged again.")))
    criteria = [each for each in task.current_criteria() if not each.built_in]
    context: dict[str, object] = {"task": task, "criteria": criteria}
    if chosen := next((each for each in criteria if each.key == key), None):
        initial = {
            name: getattr(chosen, name) or None for name in ("text", "method", "required", "expect")
        }
        context["form"] = AmendmentForm(initial=initial)
    return render(request, "console/work/amend.html", context)

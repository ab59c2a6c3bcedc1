"""Budgets and switches."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from console.conversation.composer import PROFILE_LABELS, DailyCapForm
from console.responses import done, valid
from console.system.versions import require_seen, version_of, versions_of
from core import switches
from core.audit import OWNER
from core.db import write
from core.preferences import Preference
from core.texts import accept_choice
from gateway import budgets
from gateway.models import Effort

BUDGETS: dict[str, Preference[Any]] = {
    "tokens": budgets.DAILY_TOKENS,
    "money": budgets.DAILY_MONEY,
    "profile": budgets.DEFAULT_PROFILE,
    "effort": budgets.DEFAULT_EFFORT,
}
# Each switch's label, and what turning it off does.
SWITCHES = {
    switches.PLANNING: (
        _("Planning"),
        _("When off, no model drafts a plan. Plan files still run."),
    ),
    switches.AUTO_RUN: (
        _("Automatic running"),
        _("When off, a new plan’s tasks wait for your Run, unless you allow them all."),
    ),
    switches.VERIFIERS: (
        _("Verifiers"),
        _("When off, code checks no deliverable, and an unchecked one never counts as passed."),
    ),
    switches.WEB_VERIFIER: (
        _("Web verifier"),
        _("When off, no site is opened to check it, and none counts as passed."),
    ),
    switches.AUTO_ACCEPT: (_("Automatic acceptance"), _("When off, you decide on every result.")),
}
_NAMED = {switch.name: switch for switch in SWITCHES}


class BudgetForm(DailyCapForm):
    profile = forms.ChoiceField(label=_("Default budget profile"), choices=PROFILE_LABELS.items())
    effort = forms.ChoiceField(label=_("Default reasoning effort"), choices=Effort.choices)


def show(request: HttpRequest) -> HttpResponse:
    chosen, versions = _chosen(), versions_of(_NAMED)
    states = zip(SWITCHES.items(), budgets.read_preferences(*SWITCHES), strict=True)
    context = {
        "chosen": chosen,
        "effort": Effort(chosen["effort"]).label,
        "profiles": [(name, PROFILE_LABELS[name], each) for name, each in budgets.PROFILES.items()],
        "switches": [
            (switch.name, *words, on, versions[switch.name]) for (switch, words), on in states
        ],
    }
    return render(request, "console/system/limits.html", context)


def set_budgets(request: HttpRequest) -> HttpResponse:
    names = [each.name for each in BUDGETS.values()]
    if request.method != "POST":
        context = {"version": version_of(*names), "form": BudgetForm(initial=_chosen())}
        return render(request, "console/system/budgets.html", context)
    with write():
        require_seen(request, *names)
        form = BudgetForm(request.POST, initial=_chosen())
        values = valid(form)
        for name in form.changed_data:
            BUDGETS[name].set(values[name], actor=OWNER)
    return done(request, gettext("The budgets are set."))


@require_POST
@write()
def flip(request: HttpRequest, name: str) -> HttpResponse:
    switch = _NAMED[accept_choice(name, list(_NAMED))]
    require_seen(request, name)
    switch.set(accept_choice(request.POST.get("to", ""), ["on", "off"]) == "on", actor=OWNER)
    return done(request)


def _chosen() -> dict[str, Any]:
    return dict(zip(BUDGETS, budgets.read_preferences(*BUDGETS.values()), strict=True))

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from console.responses import done
from core.audit import OWNER
from deliverables.exam import exam_summary
from gateway.choices import channels_in_use
from orchestrator.trial import request_trial, trial_state

EXAMPLE_GOALS = (
    _("Write a short guide to backing up a home NAS"),
    _("Compare SQLite and PostgreSQL for a family photo library, and recommend one"),
    _("Plan a week of dinners for four, with a shopping list as a CSV file"),
)


def start(request: HttpRequest) -> HttpResponse:
    channels = channels_in_use()
    context = {
        "channels": [(each, exam_summary(each)) for each in channels],
        "ready": any(each.enabled for each in channels),
        "trial": trial_state(),
        "goals": EXAMPLE_GOALS,
    }
    return render(request, "console/start/start.html", context)


@require_POST
def trial(request: HttpRequest) -> HttpResponse:
    request_trial(actor=OWNER)
    return done(request)

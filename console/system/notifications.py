from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from console.responses import done, valid
from console.system.versions import require_seen, version_of, versions_of
from core.audit import OWNER
from core.db import write
from ops.models import Destination, Occasion
from ops.notifications import destinations


def _occasions() -> Any:
    return forms.MultipleChoiceField(
        label=_("Tell me when"),
        choices=Occasion.choices,
        initial=Occasion.values,
        widget=forms.CheckboxSelectMultiple,
    )


class DestinationForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    kind = forms.ChoiceField(label=_("Kind"), choices=Destination.Kind.choices)
    url = forms.CharField(
        label=_("Address"),
        help_text=_(
            "An Apprise URL, such as feishu://TOKEN or ntfys://HOST/TOPIC, or the webhook’s URL. "
            "It is stored encrypted, and never shown again."
        ),
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )
    language = forms.ChoiceField(
        label=_("Language"), choices=settings.LANGUAGES, initial=get_language
    )
    events = _occasions()


class OccasionsForm(forms.Form):
    events = _occasions()


def listing(request: HttpRequest) -> HttpResponse:
    found = list(Destination.objects.order_by("id"))
    versions = versions_of(each.id for each in found)
    rows = [
        (each, [Occasion(event).label for event in each.events], versions[each.id])
        for each in found
    ]
    return render(request, "console/system/notifications.html", {"rows": rows})


@never_cache
def add(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "console/system/new_destination.html", {"form": DestinationForm()})
    added, secret = destinations.add_destination(
        actor=OWNER, **valid(DestinationForm(request.POST))
    )
    if secret:
        return render(request, "console/system/secret.html", {"name": added.name, "secret": secret})
    return done(request, gettext("It is added. Send it a test."))


@require_POST
def test(request: HttpRequest, destination_id: str) -> HttpResponse:
    destinations.send_test(Destination.find(destination_id), actor=OWNER)
    return done(request, gettext("The test was delivered."))


@require_POST
@write()
def switch(request: HttpRequest, destination_id: str) -> HttpResponse:
    destination = Destination.find(destination_id)
    require_seen(request, destination.id)
    destinations.change_destination(destination, actor=OWNER, enabled=not destination.enabled)
    return done(request)


def choose_occasions(request: HttpRequest, destination_id: str) -> HttpResponse:
    destination = Destination.find(destination_id)
    if request.method != "POST":
        form = OccasionsForm(initial={"events": destination.events})
        context = {"destination": destination, "form": form, "version": version_of(destination.id)}
        return render(request, "console/system/occasions.html", context)
    with write():
        require_seen(request, destination.id)
        events = valid(OccasionsForm(request.POST))["events"]
        destinations.change_destination(destination, actor=OWNER, events=events)
    return done(request)


def remove(request: HttpRequest, destination_id: str) -> HttpResponse:
    destination = Destination.find(destination_id)
    if request.method != "POST":
        return render(request, "console/system/forget.html", {"destination": destination})
    destinations.remove_destination(destination, actor=OWNER)
    return done(request, gettext("The destination is removed."))

"""Adding a seat. It opens no browser: the seat is a draft until it is signed in and tested."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from browser_bridge.profiles import MAX_PROFILE_BYTES
from console.responses import done, valid
from core.audit import OWNER
from gateway.seat_health import known_sites
from gateway.seats import draft_seat


def _text(label: Any, help_text: Any = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False)


class SeatForm(forms.Form):
    way = forms.ChoiceField(choices=[(way, way) for way in ("site", "url", "profile")])
    site = _text(_("Site"))
    profile = forms.FileField(label=_("Profile file"), required=False)
    url = _text(_("Address of the chat"))
    name = forms.CharField(label=_("Name"), help_text=_("What pickers and commands call it."))

    vendor = _text(_("Vendor"))
    family = _text(_("Model family"))
    account = _text(_("Account"), _("Any label. A council refuses two seats on one account."))
    pace_seconds = forms.FloatField(
        label=_("Seconds between prompts"), min_value=0, max_value=3600, required=False
    )
    cdp_url = _text(
        _("Attach to your own browser"), _("Its debugging address, such as http://127.0.0.1:9222.")
    )
    headed = forms.BooleanField(
        label=_("Use a browser with a window"),
        help_text=_("For sites that refuse a headless one. It needs a display, or Xvfb."),
        required=False,
    )
    share_links = forms.BooleanField(
        label=_("Make a share link for each answer"),
        help_text=_("A share link publishes the chat to anyone who has it."),
        required=False,
    )
    trust_reviews = forms.BooleanField(
        label=_("Trust its reviews without the exam"),
        help_text=_("Its verdict can then accept low-risk work without you."),
        required=False,
    )

    def clean(self) -> None:
        way = self.cleaned_data.get("way")
        if way and not self.cleaned_data.get(way) and way not in self.errors:
            self.add_error(way, self.fields[way].error_messages["required"])


def add(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        sites = sorted(known_sites(), key=lambda site: (site["title"] or site["name"]).casefold())
        context = {"form": SeatForm(), "sites": sites}
        return render(request, "console/system/new_seat.html", context)
    values = valid(SeatForm(request.POST, request.FILES))
    way, site, file = values.pop("way"), values.pop("site"), values.pop("profile")
    seat = draft_seat(
        actor=OWNER,
        site=site if way == "site" else "",
        profile=file.read(MAX_PROFILE_BYTES + 1) if way == "profile" else None,
        **values,
    )
    return done(request, go=reverse("console:seat", args=[seat.id]))

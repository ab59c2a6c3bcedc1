"""What the owner declares each channel to be, for a council's independence check."""

from datetime import datetime

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from console.responses import done, valid
from console.system.versions import require_seen, version_of
from core.audit import OWNER
from core.db import write
from council.declarations import declarations_of, declared, review_declaration
from gateway.channels import channels_in_use, update_channel
from gateway.models import Channel


class DeclarationForm(forms.Form):
    vendor = forms.CharField(
        label=_("Vendor"), help_text=_("Who made the model, whoever serves it."), required=False
    )
    family = forms.CharField(label=_("Model family"), required=False)
    model_version = forms.CharField(label=_("Model version"), required=False)
    account = forms.CharField(
        label=_("Account"),
        help_text=_("Any label. A council refuses two seats on one account."),
        required=False,
    )


def listing(request: HttpRequest) -> HttpResponse:
    channels = channels_in_use()
    rows = [
        (channel, declaration, datetime.fromisoformat(declaration.reviewed_at))
        for channel, declaration in zip(channels, declarations_of(channels), strict=True)
    ]
    rows.sort(key=lambda row: not row[1].review_due)
    return render(request, "console/system/declarations.html", {"rows": rows})


def review(request: HttpRequest, channel_id: str) -> HttpResponse:
    channel = Channel.find(channel_id, retired_at=None)
    if request.method != "POST":
        initial = {name: getattr(channel, name) for name in ("vendor", "family", "account")}
        form = DeclarationForm(initial=initial | {"model_version": declared(channel).version})
        context = {"channel": channel, "form": form, "version": version_of(channel.id)}
        return render(request, "console/system/declare.html", context)
    values = valid(DeclarationForm(request.POST))
    model_version = values.pop("model_version")
    with write():
        require_seen(request, channel.id)
        channel = update_channel(channel, actor=OWNER, **values)
        review_declaration(channel, actor=OWNER, version=model_version)
    return done(request, gettext("The declaration is confirmed for a week."))

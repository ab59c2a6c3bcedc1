"""Adding and changing a channel. The gateway validates; the form only reads types."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from console.responses import done, valid
from core.audit import OWNER
from core.phrases import phrase
from core.problems import Problem, Refused
from deliverables.exam import request_exam
from gateway import channels
from gateway.models import Channel
from gateway.presets import PRESETS
from gateway.protocols import TYPED_PROTOCOLS

_CONNECTION = ("protocol", "base_url", "api_key", "model")
_PRICES = ("input_price", "output_price")
_MODELS_LISTED = 2000


def _text(label: Any, help_text: Any = "", *, required: bool = False, **attrs: str) -> Any:
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false", **attrs})
    return forms.CharField(label=label, help_text=help_text, required=required, widget=widget)


def _flag(label: Any, help_text: Any = "") -> Any:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


class ChannelForm(forms.Form):
    FIRST = ("base_url", "api_key", "model", "name")

    base_url = _text(_("Base URL"), required=True, inputmode="url")
    api_key = forms.CharField(
        label=_("API key"),
        help_text=_("It is stored encrypted, and never shown again."),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    model = _text(_("Model"), list="models")
    name = _text(_("Name"), _("What pickers and commands call it. Left empty, the model’s name."))

    protocol = forms.ChoiceField(label=_("Protocol"), choices=[(p, p) for p in TYPED_PROTOCOLS])
    vendor = _text(_("Vendor"))
    family = _text(_("Model family"))
    window = forms.IntegerField(label=_("Context window, in tokens"), required=False)
    output_cap = forms.IntegerField(label=_("Longest answer, in tokens"), required=False)
    concurrency = forms.IntegerField(label=_("Calls at once"), required=False)
    timeout_seconds = forms.IntegerField(label=_("Time-out, in seconds"), required=False)
    input_price = forms.FloatField(label=_("Dollars a million input tokens"), required=False)
    output_price = forms.FloatField(label=_("Dollars a million output tokens"), required=False)
    images = _flag(_("Test whether it reads images"))
    cleared_for_private = _flag(_("It may see private data"))
    trust_reviews = _flag(
        _("Trust its reviews without the exam"),
        _("Its verdict can then accept low-risk work without you."),
    )

    def __init__(self, request: HttpRequest, channel: Channel | None) -> None:
        names = [name for name in self.base_fields if name != "api_key"]
        initial = {name: getattr(channel, name) for name in names} if channel else {}
        super().__init__(request.POST if request.method == "POST" else None, initial=initial)
        if channel and channel.protocol not in TYPED_PROTOCOLS:
            for name in _CONNECTION:
                del self.fields[name]
        elif channel and channel.sealed_key:
            self.fields["api_key"].help_text = _("Leave it empty to keep the stored key.")


def add(request: HttpRequest) -> HttpResponse:
    form = ChannelForm(request, None)
    if not form.is_bound:
        return render(request, "console/start/channel.html", {"form": form, "presets": PRESETS})
    values = valid(form)
    first = not channels.channels_in_use()
    name = values.pop("name") or values["model"].rpartition("/")[2][:80] or values["protocol"]
    channel = channels.add_channel(name, actor=OWNER, **values)
    _examine(channel)
    message = gettext("%(name)s answered, and is saved.") % {"name": channel.name}
    return done(request, message, go="/start" if first else "/system/channels")


def change(request: HttpRequest, channel_id: str) -> HttpResponse:
    channel = Channel.find(channel_id, retired_at=None)
    form = ChannelForm(request, channel)
    if not form.is_bound:
        return render(request, "console/start/channel.html", {"form": form, "channel": channel})
    values = valid(form)
    changes = {
        name: values[name]
        for name in form.changed_data
        if values[name] is not None or name in _PRICES
    }
    _require_key_for_new_address(
        channel, values.get("base_url", channel.base_url), values.get("api_key", "")
    )
    changes.pop("images", None)
    channel = channels.update_channel(channel, actor=OWNER, **changes)
    if channel.tested_at is None or "images" in form.changed_data:
        try:
            _examine(channels.retest_channel(channel, actor=OWNER, images=values["images"]))
        except Problem as problem:
            reason = phrase("It is saved, but its test failed. %(why)s", why=problem.reason)
            raise Refused(problem.code, reason) from problem
    return done(request, gettext("The channel is saved."), go="/system/channels")


@require_POST
def list_models(request: HttpRequest) -> HttpResponse:
    typed = {
        name: request.POST.get(name, "").strip() for name in ("protocol", "base_url", "api_key")
    }
    if (saved := request.POST.get("channel")) and not typed["api_key"]:
        channel = Channel.find(saved, retired_at=None)
        _require_key_for_new_address(channel, typed["base_url"], "")
        typed["api_key"] = channel.api_key
    models = channels.list_models(None, **typed)[:_MODELS_LISTED]
    return render(request, "console/start/models.html", {"models": models})


def _require_key_for_new_address(channel: Channel, base_url: str, api_key: str) -> None:
    """A stored key is never shown, so it is not sent anywhere new without being typed again."""
    if channel.sealed_key and base_url != channel.base_url and not api_key:
        reason = phrase("The URL changed. Give the key for the new one.")
        raise Refused("key_needed", reason, field="api_key")


def _examine(channel: Channel) -> None:
    if not channel.trust_reviews and not channel.exam:
        request_exam(channel, actor=OWNER)

"""The channel list. Adding and editing are in console.start.channel_form."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from console.responses import done, valid
from console.system.standing import ROLE_LABELS, channel_rows
from console.system.versions import require_seen, version_of
from core.audit import OWNER
from core.db import write
from core.phrases import phrase
from core.problems import Conflict
from deliverables.exam import request_exam
from gateway import channels
from gateway.choices import CLI_PROTOCOLS, ROLES, require_usable
from gateway.models import Channel
from gateway.seat_config import PROTOCOL_NAME
from orchestrator.checkups import request_checkup

_ROLE_NAMES = [choice.name for choice in ROLES.values()]


class RolesForm(forms.Form):
    def __init__(self, request: HttpRequest) -> None:
        chosen, in_use = channels.chosen_ids(), channels.channels_in_use()
        super().__init__(request.POST if request.method == "POST" else None, initial=chosen)
        unset = {
            "boss": _("Same as the default"),
            "worker": _("Same as the default"),
            "reviewer": _("Same as the boss"),
        }
        for role in ROLES:
            offered = [
                (each.id, each.name)
                for each in in_use
                if each.enabled or each.id == chosen.get(role)
                if role not in CLI_PROTOCOLS or each.protocol == role
            ]
            if offered:
                choices = [("", unset.get(role, _("None"))), *offered]
                self.fields[role] = forms.ChoiceField(
                    label=ROLE_LABELS[role], choices=choices, required=False
                )


def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "console/system/channels.html", {"rows": channel_rows()})


def choose_roles(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        context = {"version": version_of(*_ROLE_NAMES), "form": RolesForm(request)}
        return render(request, "console/system/roles.html", context)
    with write():
        require_seen(request, *_ROLE_NAMES)
        form = RolesForm(request)
        values = valid(form)
        for role in form.changed_data:
            channel = Channel.find(values[role]) if values[role] else None
            channels.choose_channel(role, channel, actor=OWNER)
    return done(request, _("The roles are set."))


@require_POST
@write()
def test(request: HttpRequest, channel_id: str) -> HttpResponse:
    channel = _as_seen(request, channel_id)
    checkup = "images" if request.POST.get("images") else "channel"
    request_checkup(checkup, channel.id, channel.queue, actor=OWNER)
    return done(request)


@require_POST
@write()
def examine(request: HttpRequest, channel_id: str) -> HttpResponse:
    channel = require_usable(_as_seen(request, channel_id))
    if "sitting" in channel.exam:
        raise Conflict("under_test", phrase("The reviewer exam is running."))
    request_exam(channel, actor=OWNER)
    return done(request)


@require_POST
@write()
def disable(request: HttpRequest, channel_id: str) -> HttpResponse:
    channels.disable_channel(_as_seen(request, channel_id), actor=OWNER)
    return done(request, _("The channel is disabled. Test it to enable it again."))


def retire(request: HttpRequest, channel_id: str) -> HttpResponse:
    channel = Channel.find(channel_id, retired_at=None)
    if channel.protocol == PROTOCOL_NAME:
        reason = phrase("Remove a web chat on its seat's page, which also erases its sign-in.")
        raise Conflict("is_a_seat", reason)
    if request.method != "POST":
        context = {"channel": channel, "version": version_of(channel.id)}
        return render(request, "console/system/retire.html", context)
    with write():
        channels.retire_channel(_as_seen(request, channel_id), actor=OWNER)
    return done(request, _("The channel is retired."))


def _as_seen(request: HttpRequest, channel_id: str) -> Channel:
    channel = Channel.find(channel_id, retired_at=None)
    require_seen(request, channel.id)
    return channel

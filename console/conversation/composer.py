"""Sending a message or a goal, and the pickers beside it."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from console.responses import done, typed, valid
from conversations.models import Source, Topic
from conversations.sources import stage_upload
from conversations.topics import open_topic
from core.audit import OWNER
from core.db import write
from core.idempotency import Answer, Once
from core.ids import new_id
from core.models import DataClass
from gateway import budgets
from gateway.choices import ROLES, channels_in_use, find_channel
from gateway.models import Channel, Effort
from orchestrator.chat.goals import send_goal
from orchestrator.chat.messages import send_message

PROFILE_LABELS = {
    "conservative": _("Conservative budget"),
    "balanced": _("Balanced budget"),
    "generous": _("Generous budget"),
    "unlimited": _("No task cap"),
}


@dataclass(frozen=True)
class Pickers:
    channels: list[Channel]
    chosen: dict[str, str]
    private: bool
    daily_tokens: int
    daily_money: float
    efforts = Effort.choices
    profiles = tuple((name, PROFILE_LABELS[name]) for name in budgets.PROFILES)


class DailyCapForm(forms.Form):
    tokens = forms.IntegerField(
        label=_("Tokens a day"), min_value=0, max_value=10**12, help_text=_("0 means no cap.")
    )
    money = forms.FloatField(
        label=_("Dollars a day"),
        min_value=0,
        max_value=10**6,
        help_text=_("0 means no cap. Only channels with prices count."),
    )


def pickers(topic: Topic | None) -> Pickers:
    """A topic keeps the choices of its latest message."""
    channels = [each for each in channels_in_use() if each.enabled]
    chosen = {
        "channel": ROLES["boss"].get() or ROLES["default"].get(),
        "effort": budgets.DEFAULT_EFFORT.get(),
        "profile": budgets.DEFAULT_PROFILE.get(),
    }
    recent = list(topic.messages.order_by("-id").defer("text")[:30]) if topic else []
    last: dict[str, Any] = next((each.options for each in recent if each.options), {})
    private = next((each.data_class == "private" for each in recent if each.role == "owner"), False)
    if any(each.id == last.get("channel") for each in channels):
        chosen |= last
    return Pickers(channels, chosen, private, budgets.DAILY_TOKENS.get(), budgets.DAILY_MONEY.get())


@require_POST
def send(request: HttpRequest, topic_id: str = "") -> HttpResponse:
    form = request.POST
    data_class = DataClass.PRIVATE if form.get("private") else DataClass.INTERNAL
    channel = find_channel(form["channel"]) if form.get("channel") else None
    files = [
        stage_upload(each.name or "file", each.chunks(), data_class)
        for each in request.FILES.getlist("files")
    ]
    text = typed(request, "text")
    service = send_goal if form.get("as") == "goal" else send_message

    def store() -> Answer:
        topic = Topic.find(topic_id) if topic_id else open_topic("", actor=OWNER)
        choices = channel, form.get("effort", ""), form.get("profile", "")
        service(topic, text, files, *choices, actor=OWNER, data_class=data_class)
        return 200, topic.id

    sent_to = _once(request, files).run(store)[1]
    return done(request, go="" if topic_id else reverse("console:topic", args=[sent_to]))


def daily_cap(request: HttpRequest) -> HttpResponse:
    caps: dict[str, Any] = {"tokens": budgets.DAILY_TOKENS, "money": budgets.DAILY_MONEY}
    if request.method != "POST":
        form = DailyCapForm(initial={name: cap.get() for name, cap in caps.items()})
        today = budgets.read_budgets([budgets.day_budget()])
        context = {"form": form, "spent": sum(each.spent for each in today)}
        return render(request, "console/conversation/daily_cap.html", context)
    values = valid(DailyCapForm(request.POST))
    with write():
        for name, cap in caps.items():
            cap.set(values[name], actor=OWNER)
    return done(request, str(_("The daily cap is set.")))


def _once(request: HttpRequest, files: list[Source]) -> Once:
    """When the answer was lost on its way back, sending the same thing again pays for nothing."""
    sent = repr([request.path, sorted(request.POST.lists()), [each.sha256 for each in files]])
    return Once("console", f"{request.POST.get('nonce') or new_id()}{sent}", "")

"""Convening a council. The seats are checked as they are chosen, before anything is spent."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from console.filters import asked
from console.responses import done, typed, valid
from conversations.models import Topic
from conversations.sources import stage_upload
from core.audit import OWNER
from core.idempotency import Answer, Once
from core.ids import new_id
from core.problems import Problem
from council import convening
from council.roles import Role
from council.verdict import MIN_ROUNDS
from gateway.choices import channels_in_use
from orchestrator.councils import start_council

_DUTIES = {
    Role.BUILDER: _("Makes the best case."),
    Role.ENGINEER: _("Says how it would really be done."),
    Role.AUDITOR: _("Looks for fallacies and holes."),
    Role.COST_ASSESSOR: _("Counts what it costs."),
    Role.OPPONENT: _("Argues against."),
    Role.VALUES: _("Optional. Speaks for values."),
}


class SeatingForm(forms.Form):
    chair = forms.ChoiceField(label=_("Chair"), help_text=_("Keeps the minutes."), required=False)
    max_rounds = forms.IntegerField(
        label=_("Most rounds"), min_value=MIN_ROUNDS, max_value=convening.MAX_ROUNDS
    )
    max_tokens = forms.IntegerField(
        label=_("Token fuse"), help_text=_("The council is stopped here."), min_value=1
    )
    share_links = forms.BooleanField(
        label=_("Make share links on web seats"),
        help_text=_("A share link publishes the chat to anyone who has it."),
        required=False,
    )

    def __init__(self, data: Any = None) -> None:
        offered = [(each.id, each.name) for each in channels_in_use() if each.enabled]
        super().__init__(data or _suggested([channel_id for channel_id, _name in offered]))
        self.channels = len(offered)
        self.fields["chair"].choices = [("", _("The boss channel")), *offered]  # type: ignore[attr-defined]
        for role, duty in _DUTIES.items():
            optional = role == Role.VALUES
            self.fields[role.value] = forms.ChoiceField(
                label=role.label,
                help_text=duty,
                choices=[("", _("Nobody"))] * optional + offered,
                required=not optional,
            )

    def seats(self) -> list[forms.BoundField]:
        return [self[role] for role in Role.values]

    def options(self) -> dict[str, Any]:
        values = dict(valid(self))
        seats = [seat for role in Role.values if (seat := values.pop(role))]
        # The override names the seats that it was given for, and covers no others.
        allowed = self.data.get("allow_sharing") == ",".join(seats)
        return values | {"seats": seats, "chair": values["chair"] or None, "allow_sharing": allowed}


def convene(request: HttpRequest) -> HttpResponse:
    topic = Topic.find(topic_id) if (topic_id := asked(request, "topic")) else None
    if request.method != "POST":
        form = SeatingForm()
        context = {"form": form, "topic": topic, "nonce": new_id(), **_seating(form)}
        return render(request, "console/councils/new.html", context)
    options, question = SeatingForm(request.POST).options(), typed(request, "question")
    files = enumerate(request.FILES.getlist("files"), 1)
    sources = {f"s{n}": stage_upload(each.name or "file", each.chunks()) for n, each in files}

    def start() -> Answer:
        council = start_council(
            question, options, actor=OWNER, sources=sources, topic_id=topic.id if topic else None
        )
        if request.POST.get("remember"):
            convening.save_default_seats(options["seats"], actor=OWNER)
        return 200, council.id

    # Sent again after a lost answer, the same form does not pay for a second council.
    sent = repr([question, options, [each.sha256 for each in sources.values()]])
    council_id = Once("console", f"{request.POST.get('nonce') or new_id()}{sent}", "").run(start)[1]
    return done(request, go=reverse("console:council", args=[council_id]))


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    return render(request, "console/councils/seating.html", _seating(SeatingForm(request.POST)))


def _seating(form: SeatingForm) -> dict[str, Any]:
    try:
        seating = convening.seating(form.options())
    except Problem as problem:
        return {"problem": str(problem)}
    overdue = sorted({each.name for each in seating.declarations if each.review_due})
    return {"seating": seating, "overdue": overdue}


def _suggested(usable: list[str]) -> dict[str, Any]:
    """The saved seats, or else the channels in turn."""
    seats = convening.DEFAULT_SEATS.get()
    if not seats or not set(seats) <= set(usable):
        seats = (usable * len(Role))[: len(Role) - 1]
    limits = convening.Options().model_dump(include={"max_rounds", "max_tokens"})
    return limits | dict(zip(Role.values, seats, strict=False))

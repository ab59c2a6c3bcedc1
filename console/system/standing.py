"""How each channel and seat stands, in the words that every System page uses."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from console.system.versions import versions_of
from core.models import Event
from core.phrases import render
from core.problems import Problem
from deliverables.exam import exam_summary
from gateway.choices import channels_in_use, chosen_ids
from gateway.models import Channel, FailureKind
from gateway.seat_config import PROTOCOL_NAME
from gateway.seat_health import describe_seat
from gateway.seats import Seat
from orchestrator.checkups import UNDER_WAY, last_checkups

ROLE_LABELS: dict[str, Any] = {
    "default": _("Default"),
    "boss": _("Boss"),
    "worker": _("Worker"),
    "reviewer": _("Reviewer"),
    "codex-cli": "Codex",
    "claude-cli": "Claude Code",
    "opencode-cli": "OpenCode",
}
# A label and a tone.
State = tuple[Any, str]


@dataclass(frozen=True)
class Tested:
    checkup: Event | None

    @property
    def testing(self) -> bool:
        return self.checkup is not None and self.checkup.kind in UNDER_WAY

    @property
    def failure(self) -> str:
        return render(self.checkup.data.get("reason")) if self.checkup else ""


@dataclass(frozen=True)
class ChannelRow(Tested):
    channel: Channel
    roles: list[Any]
    version: int

    @property
    def is_seat(self) -> bool:
        return self.channel.protocol == PROTOCOL_NAME

    @property
    def exam(self) -> str:
        return exam_summary(self.channel)

    @property
    def state(self) -> State:
        if self.testing:
            return _("Testing"), "busy"
        if not self.channel.enabled:
            return _("Disabled"), "plain"
        if (until := self.channel.limited_until) and until > timezone.now():
            return FailureKind.RATE_LIMITED.label, "warn"
        return _("Enabled"), "good"


@dataclass(frozen=True)
class SeatRow(Tested):
    seat: Seat
    facts: dict[str, Any]

    @property
    def state(self) -> State:
        health = self.facts["health"]
        if self.testing:
            return _("Testing"), "busy"
        if health in FailureKind.values:
            return FailureKind(health).label, "warn"
        if not self.seat.channel:
            return _("Not tested yet"), "warn"
        if not self.seat.channel.enabled:
            return _("Disabled"), "plain"
        return (_("Healthy"), "good") if health == "ok" else (_("Not checked"), "plain")


def channel_rows() -> list[ChannelRow]:
    channels, chosen = channels_in_use(), chosen_ids()
    ids = [channel.id for channel in channels]
    checkups, versions = last_checkups(ids), versions_of(ids)
    return [
        ChannelRow(
            checkups.get(channel.id),
            channel,
            [ROLE_LABELS[role] for role, holder in chosen.items() if holder == channel.id],
            versions[channel.id],
        )
        for channel in channels
    ]


def seat_rows(seats: list[Seat]) -> list[SeatRow]:
    checkups = last_checkups(seat.id for seat in seats)
    return [SeatRow(checkups.get(seat.id), seat, _facts(seat)) for seat in seats]


def _facts(seat: Seat) -> dict[str, Any]:
    """A site's file that was edited badly must not hide the other seats, or this one's Remove."""
    try:
        return describe_seat(seat)
    except Problem as problem:
        return {"health": FailureKind.NOT_SENT, "problem": str(problem)}

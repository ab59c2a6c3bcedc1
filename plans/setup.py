"""The settings that a plan is validated against, and then freezes."""

from dataclasses import dataclass

from core.phrases import phrase
from core.problems import Refused
from gateway import choices
from gateway.budgets import DEFAULT_EFFORT, DEFAULT_PROFILE, PROFILES
from gateway.local.setup import PROTOCOL as BUILT_IN
from gateway.models import Channel, Effort


@dataclass(frozen=True)
class Setup:
    boss: Channel | None
    worker: Channel | None
    reviewer: Channel | None
    profile: str
    effort: str


def current_setup(
    *, profile: str | None = None, effort: str | None = None, boss: Channel | None = None
) -> Setup:
    """Today's choices. `boss` is the channel that drafted the plan, if one did."""
    profile, effort = profile or DEFAULT_PROFILE.get(), effort or DEFAULT_EFFORT.get()
    for value, allowed in ((profile, list(PROFILES)), (effort, Effort.values)):
        if value not in allowed:
            raise Refused(
                "bad_choice",
                phrase("%(value)s is not one of: %(allowed)s.", value=value[:40], allowed=allowed),
            )
    # The built-in model is a trial of the whole loop: `--local` never spends on another channel.
    if trial_channel(boss) or not choices.channels_in_use():
        return Setup(boss, boss, boss, profile, effort)
    chosen = boss or choices.boss_channel(), choices.worker_channel(), choices.reviewer_channel()
    return Setup(*chosen, profile, effort)


def trial_channel(channel: Channel | None) -> Channel | None:
    """The channel, if it is the built-in model."""
    return channel if channel and channel.protocol == BUILT_IN else None

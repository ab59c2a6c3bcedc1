"""A rate limit holds back the whole channel, in every process, up to a deadline."""

from datetime import timedelta

from django.utils import timezone

from core.db import write
from core.phrases import phrase
from core.problems import Wait
from gateway.failures import CallFailed
from gateway.models import Channel, FailureKind

DEADLINE = timedelta(minutes=30)
_SHORTEST, _LONGEST_GUESS, _LONGEST = 0.1, 60, 24 * 3600
# A limit that nobody has met for this long is over, and the next one starts a new deadline.
_FORGOTTEN = timedelta(minutes=5)


def require_open(channel: Channel) -> None:
    now, until = timezone.now(), channel.limited_until
    if until is None or until <= now:
        return
    named = {"name": channel.name, "until": f"{until:%Y-%m-%d %H:%M:%S} UTC"}
    if until - (channel.limited_since or now) > DEADLINE:
        reason = phrase(
            "%(name)s is rate-limited until %(until)s. Retry then, or use another channel.", **named
        )
        raise CallFailed(FailureKind.RATE_LIMITED, reason)
    reason = phrase("Waiting until %(until)s, because %(name)s is rate-limited.", **named)
    raise Wait("rate_limited", reason, (until - now).total_seconds())


def back_off(channel: Channel, retry_after: float | None) -> bool:
    """Inside write(): hold the channel back. False if that goes past the deadline."""
    now = timezone.now()
    row = Channel.objects.filter(id=channel.id)
    since, until = row.values_list("limited_since", "limited_until").get()
    if since is None or until is None or now - until > _FORGOTTEN:
        since = until = now
    if retry_after is None:
        # Waiting as long again as the limit has lasted doubles the pause each time.
        retry_after = min(_LONGEST_GUESS, max(1, (now - since).total_seconds()))
    until = max(until, now + timedelta(seconds=min(_LONGEST, max(_SHORTEST, retry_after))))
    row.update(limited_since=since, limited_until=until)
    return until - since <= DEADLINE


@write()
def clear(channel: Channel) -> None:
    """The channel has answered. A limit that another call has met since then stands."""
    over = Channel.objects.filter(id=channel.id, limited_until__lte=timezone.now())
    over.update(limited_since=None, limited_until=None)

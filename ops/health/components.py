"""Checks of the moving parts. None starts a browser or calls a model."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from core import blobs, jobs
from core.models import Event
from core.phrases import phrase
from core.redis_server import require_redis
from core.workers import running_workers
from gateway.choices import channels_in_use
from gateway.seat_health import bridge_health, describe_seat
from gateway.seats import all_seats
from ops.health.findings import Finding
from ops.models import Destination
from ops.status import unserved_queues

REACHABLE, UNREACHABLE = "channel.reachable", "channel.unreachable"
_LONG_WAIT = timedelta(minutes=10)


def check_workers() -> Iterator[Finding]:
    if settings.BOSS_REDIS_URL:
        require_redis()
    workers = running_workers()
    if not workers:
        fix = phrase("Run `boss up`, or `boss worker` when scaled out.")
        yield Finding("workers", "warning", phrase("No worker is running."), fix)
    elif unserved := unserved_queues(workers):
        text = phrase("No worker takes jobs from: %(queues)s.", queues=unserved)
        yield Finding("workers", "warning", text, phrase("Resume a drained worker, or start one."))
    elif late := jobs.claimable().filter(due_at__lt=timezone.now() - _LONG_WAIT).count():
        text = phrase("Jobs that have waited more than ten minutes: %(count)s.", count=late)
        yield Finding("workers", "warning", text, phrase("See that beat runs, or add a worker."))
    else:
        text = phrase("Every queue is served. Workers: %(count)s.", count=len(workers))
        yield Finding("workers", "ok", text)


def check_store() -> Iterator[Finding]:
    next(blobs.store().list("long-term"), None)
    yield Finding("storage", "ok", phrase("The file store answers."))


def check_bridge() -> Iterator[Finding]:
    health = bridge_health()
    text = phrase("The bridge is not running. It starts when a web chat is used.")
    if health.running:
        megabytes = health.browser_bytes // 1024**2
        text = phrase("The bridge is running, and its browsers use %(mb)s MB.", mb=megabytes)
    yield Finding("bridge", "ok", text)
    for seat in all_seats():
        if seat.channel and seat.channel.enabled and (why := describe_seat(seat)["problem"]):
            text = phrase("The seat %(name)s: %(why)s", name=seat.name, why=why)
            yield Finding("seats", "warning", text, phrase("Open it on the System page."))


def check_channels() -> Iterator[Finding]:
    enabled = [channel for channel in channels_in_use() if channel.enabled]
    if not enabled:
        text = phrase("No channel is enabled, so no model can be asked.")
        yield Finding("channels", "warning", text, phrase("Add one on the System page."))
        return
    yield Finding("channels", "ok", phrase("Enabled channels: %(count)s.", count=len(enabled)))
    for channel in enabled:
        if is_unreachable(channel.id):
            text = phrase("The channel %(name)s did not answer its last check.", name=channel.name)
            yield Finding("channels", "warning", text, phrase("Test it on the System page."))


def is_unreachable(channel_id: str) -> bool:
    seen = Event.objects.filter(subject=channel_id, kind__in=[REACHABLE, UNREACHABLE])
    return seen.order_by("-id").values_list("kind", flat=True).first() == UNREACHABLE


def check_destinations() -> Iterator[Finding]:
    for each in Destination.objects.filter(enabled=True).exclude(last_error={}):
        text = phrase("Notifications to %(name)s fail.", name=each.name)
        yield Finding("notifications", "warning", text, each.last_error)

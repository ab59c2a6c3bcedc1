"""A destination's job: tell it the news in order, at least once, and try again while it is down."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone, translation

from core import audit
from core.db import release_connection, write
from core.jobs import Lease, Step
from core.models import Event
from core.problems import Problem
from ops.models import Destination
from ops.notifications import senders
from ops.notifications.notices import Notice, kinds_for, notice_of

RETRY_SECONDS = (5, 30, 120, 600, 1800)
GIVE_UP_AFTER = timedelta(days=1)
_PAGE = 500


def _catch_up(lease: Lease) -> None:
    destination = Destination.objects.filter(id=lease.subject, enabled=True).first()
    if destination is None:
        return
    head = audit.last_event_id()
    unread = Event.objects.filter(id__gt=destination.cursor, id__lte=head).order_by("id")
    events = list(unread.filter(kind__in=kinds_for(destination.events))[:_PAGE])
    with translation.override(destination.language):
        news = [(event, notice) for event in events if (notice := notice_of(event))]
        one_by_one = destination.kind == Destination.Kind.WEBHOOK
        for group in [[each] for each in news] if one_by_one else filter(None, [news]):
            if not _tell(destination, group[-1][0], [notice for _, notice in group], lease):
                return
    with write():
        more = len(events) == _PAGE
        _note(destination, lease, cursor=events[-1].id if more else head)
        if more:
            lease.again("default")
        else:
            lease.finish()


def _tell(destination: Destination, last: Event, notices: list[Notice], lease: Lease) -> bool:
    """False if the job has been put off, to try these again."""
    release_connection()
    try:
        senders.send(destination, notices)
    except Problem as problem:
        rejected = isinstance(problem, senders.NotDelivered) and problem.for_good
        with write():
            _note(destination, lease, failures=F("failures") + 1, last_error=problem.reason)
            if rejected or timezone.now() - last.at > GIVE_UP_AFTER:
                _note(destination, lease, cursor=last.id)
                audit.record("destination.missed", destination.id, notices=len(notices))
                return True
            delay = RETRY_SECONDS[min(destination.failures, len(RETRY_SECONDS) - 1)]
            lease.again("default", delay=delay)
        return False
    destination.failures = 0
    with write():
        sent = {"failures": 0, "last_error": {}, "last_sent_at": timezone.now()}
        _note(destination, lease, cursor=last.id, **sent)
    return True


def _note(destination: Destination, lease: Lease, **changes: Any) -> None:
    lease.check()
    Destination.objects.filter(id=destination.id).update(**changes)


STEP = Step(_catch_up)

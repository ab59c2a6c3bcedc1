"""Testing a channel or a seat as a job, so that no page waits for a model or a browser."""

from collections.abc import Callable, Iterable
from functools import partial

from django.db.models import Max

from core import audit, jobs
from core.db import release_connection, write
from core.jobs import Lease, Step
from core.models import Event
from core.phrases import Phrase, phrase
from core.problems import Conflict, Problem
from gateway.channels import retest_channel
from gateway.models import Channel

CHECKUP_JOB = "checkup"
REQUESTED, STARTED = "checkup.requested", "checkup.started"
PASSED, FAILED = "checkup.passed", "checkup.failed"
UNDER_WAY = (REQUESTED, STARTED)


def _test_channel(channel_id: str, actor: str, *, images: bool | None = None) -> None:
    retest_channel(Channel.find(channel_id), actor=actor, images=images)


def _test_seat(seat_id: str, actor: str, *, repair: bool = False) -> None:
    # The bridge's client is loaded only by those who have a seat.
    from gateway.seats import find_seat, try_seat

    try_seat(find_seat(seat_id), actor=actor, repair=repair)


def _probe_seat(seat_id: str, actor: str) -> None:
    from gateway.seat_health import probe_seat
    from gateway.seats import find_seat

    probe_seat(find_seat(seat_id))


# The first two take a channel's id, and the others a seat's.
CHECKUPS: dict[str, Callable[[str, str], None]] = {
    "channel": _test_channel,
    "images": partial(_test_channel, images=True),
    "seat": _test_seat,
    "repair": partial(_test_seat, repair=True),
    "probe": _probe_seat,
}


@write()
def request_checkup(checkup: str, subject: str, queue: str, *, actor: str) -> None:
    last = last_checkups([subject]).get(subject)
    if last and last.kind in UNDER_WAY:
        raise Conflict("under_test", phrase("A test is already under way. Wait for its result."))
    audit.record(REQUESTED, subject, actor=actor, checkup=checkup)
    jobs.schedule(CHECKUP_JOB, subject, queue)


def last_checkups(subjects: Iterable[str]) -> dict[str, Event]:
    """Each subject's latest `checkup.*` event. A failed one has `reason` in its data."""
    logged = Event.objects.filter(subject__in=list(subjects), kind__startswith="checkup.")
    latest = logged.values("subject").annotate(last=Max("id")).values("last")
    return {event.subject: event for event in Event.objects.filter(id__in=latest)}


def _run(lease: Lease) -> None:
    asked, error = last_checkups([lease.subject])[lease.subject], None
    if asked.kind == STARTED:
        # Its call may have been sent, and only the owner may send one again.
        error = phrase("The test was interrupted. Start it again.")
    else:
        with write():
            lease.check()
            audit.record(STARTED, asked.subject, **asked.data)
        release_connection()
        try:
            CHECKUPS[asked.data["checkup"]](asked.subject, asked.actor)
        except Problem as problem:
            error = problem.reason
    with write():
        lease.finish()
        _end(asked.subject, error)


def _end(subject: str, error: Phrase | None) -> None:
    checkup = last_checkups([subject])[subject].data["checkup"]
    audit.record(FAILED if error else PASSED, subject, checkup=checkup, reason=error or {})


STEP = Step(_run, give_up=_end)

"""Finds work that no message will bring: lost messages, dead holders and leases that ran out."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from core import dispatch, holders, jobs
from core.db import unsynced, write
from core.models import Job
from gateway.calls import interrupt_abandoned_calls

# A job that is still unclaimed is offered again: soon at first, then rarely, because by then it is
# probably just waiting its turn in a queue.
_OFFER_AGAIN = timedelta(seconds=5)
_LONG_WAIT = timedelta(seconds=30)
_BATCH = 500


def recover() -> None:
    """End the leases of dead processes. Their jobs then go through the ordinary claim."""
    dead = holders.dead_holders()
    # Calls first: a job that runs again must find its call already marked as interrupted.
    interrupt_abandoned_calls()
    if not dead:
        return
    with write():
        Job.objects.filter(holder__in=dead).update(**jobs.UNHELD)
    for holder in dead:
        holders.bury(holder)


def offer_due_jobs() -> None:
    now = timezone.now()
    forgotten = (
        Q(offered_at=None)
        | Q(offered_at__lt=now - _LONG_WAIT)
        | Q(offered_at__lt=now - _OFFER_AGAIN, due_at__gt=now - _LONG_WAIT)
    )
    due = jobs.claimable().filter(forgotten).order_by("due_at").values_list("id", "queue")
    while batch := list(due[:_BATCH]):
        # Marked before it is sent: a job that has run by then may already be due anew.
        with unsynced(), write():
            Job.objects.filter(id__in=[job_id for job_id, _ in batch]).update(offered_at=now)
        if not all(dispatch.send(job_id, queue) for job_id, queue in batch):
            return


def forget_offers() -> None:
    """For a worker that starts or resumes: earlier messages may have gone with a broker."""
    with unsynced(), write():
        Job.objects.exclude(offered_at=None).update(offered_at=None)

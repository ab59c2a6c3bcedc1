"""Runs jobs in the test's own process, with no broker."""

from django.utils import timezone

from core import jobs
from core.models import Job
from orchestrator.engine.runner import run_job


def run_due_jobs(*kinds, limit=5000, raise_bugs=True):
    """Run due jobs (of these kinds) until none is, and return their ids in order.

    Needs a test that really commits: `pytest.mark.django_db(transaction=True)`. An exception
    that is no Problem reaches the test, unless `raise_bugs=False` leaves it to the retry rule.
    """
    ran = []
    while due := [job_id for job_id in due_jobs() if not kinds or job_id.split(":")[0] in kinds]:
        ran += [job_id for job_id in due if run_job(job_id, raise_bugs=raise_bugs)]
        assert len(ran) <= limit, f"jobs keep coming: {ran[-5:]}"
    return ran


def due_jobs():
    return list(jobs.claimable().order_by("due_at", "id").values_list("id", flat=True))


def skip_delays():
    """Make every delayed job due now, and say how many there were."""
    now = timezone.now()
    return Job.objects.filter(due_at__gt=now).update(due_at=now)

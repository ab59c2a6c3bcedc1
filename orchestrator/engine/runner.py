"""Runs one job: claim it, run its step, and see that the job is ended or due again."""

import logging
from contextlib import suppress

from django.utils.module_loading import import_string

from core import jobs, outages
from core.db import release_connection, savepoint, unsynced, write
from core.faults import fault_point
from core.jobs import Lease, LeaseLost, Step
from core.models import Job
from core.phrases import Phrase, phrase
from core.problems import Problem, Unavailable, Wait
from orchestrator.engine.heartbeat import kept_alive
from orchestrator.steps import STEPS

logger = logging.getLogger(__name__)
RETRY_SECONDS = (1, 5, 20)
UNAVAILABLE_SECONDS = 10
# How long a job rests when even its give_up() fails, or this version does not know its kind.
STUCK_SECONDS = 300


def run_job(job_id: str, *, raise_bugs: bool = False) -> bool:
    """False if the job is not due, or someone else has it."""
    with unsynced(), write():
        lease = jobs.claim(job_id)
    release_connection()
    if lease is None:
        return False
    fault_point("job.claimed")
    with kept_alive(lease), suppress(LeaseLost):
        try:
            _step(job_id).run(lease)
        except LeaseLost:
            raise
        except Exception as error:
            problem = error if isinstance(error, Problem) else outages.explain(error)
            if problem is None and raise_bugs:
                raise
            _settle(lease, problem, error)
        else:
            fault_point("job.ran")
            if not lease.ended:
                with write():
                    lease.finish()
    return True


def _step(job_id: str) -> Step:
    step: Step = import_string(STEPS[job_id.partition(":")[0]])
    return step


def _settle(lease: Lease, problem: Problem | None, error: Exception) -> None:
    if not isinstance(problem, Unavailable):
        logger.error("The job %s failed.", lease.job_id, exc_info=error)
    with write():
        job = Job.objects.filter(id=lease.job_id, lease=lease.token).first()
        if job is None:
            raise LeaseLost
        try:
            with savepoint():
                if isinstance(problem, Unavailable):
                    _wait(lease, job, problem)
                else:
                    _retry_or_give_up(lease, job, problem.reason if problem else _bug(error))
        except Exception:
            logger.exception("The job %s could not be settled.", job.id)
            lease.again(job.queue, delay=STUCK_SECONDS, failures=job.failures)


def _wait(lease: Lease, job: Job, problem: Unavailable) -> None:
    delay = problem.seconds if isinstance(problem, Wait) else UNAVAILABLE_SECONDS
    lease.again(job.queue, delay=delay, failures=job.failures)
    if on_wait := _step(job.id).on_wait:
        on_wait(lease.subject, problem.reason)


def _retry_or_give_up(lease: Lease, job: Job, reason: Phrase) -> None:
    if job.failures < len(RETRY_SECONDS):
        lease.again(job.queue, delay=RETRY_SECONDS[job.failures], failures=job.failures + 1)
        return
    lease.finish()
    if give_up := _step(job.id).give_up:
        give_up(lease.subject, reason)


def _bug(error: Exception) -> Phrase:
    # Only the type: the message may hold a path or a prompt, and this is shown to users.
    return phrase(
        "An internal error (%(name)s) stopped this step. See the server's log, then retry.",
        name=type(error).__name__,
    )

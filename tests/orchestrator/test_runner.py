import threading
import time

import pytest
from django.utils import timezone

from core import jobs
from core.db import write
from core.jobs import Step
from core.models import Job
from core.phrases import phrase, render
from core.problems import Unavailable, Wait
from orchestrator.engine.runner import run_job
from orchestrator.steps import STEPS
from tests.support.jobs import due_jobs, run_due_jobs, skip_delays

pytestmark = pytest.mark.django_db(transaction=True)
STEP = None


@pytest.fixture
def schedule(monkeypatch):
    def schedule(run, **hooks):
        monkeypatch.setitem(STEPS, "probe", f"{__name__}.STEP")
        monkeypatch.setattr(f"{__name__}.STEP", Step(run, **hooks))
        with write():
            jobs.schedule("probe", "one", "models")

    return schedule


def raising(error):
    def run(*_):
        raise error

    return run


def test_a_doubled_message_runs_the_step_once(schedule):
    ran = []
    schedule(lambda lease: ran.append((lease.subject, run_job(lease.job_id))))
    assert [run_job("probe:one"), run_job("probe:one")] == [True, False]
    assert ran == [("one", False)]
    assert not Job.objects.exists()


def test_a_step_that_is_scheduled_again_while_it_runs_runs_again(schedule):
    runs = []

    def run(lease):
        runs.append(lease.token)
        if len(runs) == 1:
            with write():
                jobs.schedule("probe", "one", "default")

    schedule(run)
    assert run_due_jobs() == ["probe:one"] * 2
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    "error", [Wait("x", phrase("Busy."), 30), Unavailable("x", phrase("Busy."))]
)
def test_a_step_that_must_wait_says_why_and_is_never_given_up(schedule, error):
    reasons = []
    schedule(raising(error), on_wait=lambda subject, reason: reasons.append(render(reason)))
    for _ in range(6):
        assert run_due_jobs() == ["probe:one"]
        assert skip_delays() == 1
    assert reasons == ["Busy."] * 6
    assert Job.objects.values_list("queue", "failures").get() == ("models", 0)


def test_a_bug_is_retried_three_times_and_then_given_up_without_its_message(schedule):
    reasons = []
    schedule(raising(ValueError("/a/path")), give_up=lambda _, why: reasons.append(render(why)))
    runs = 0
    while run_due_jobs(raise_bugs=False):
        runs += 1
        skip_delays()
    assert runs == 4
    [reason] = reasons
    assert "ValueError" in reason and "/a/path" not in reason
    assert not Job.objects.exists()


def test_a_job_whose_give_up_fails_is_kept_for_later(schedule):
    schedule(raising(ValueError()), give_up=raising(KeyError()))
    Job.objects.update(failures=3)
    run_job("probe:one")
    job = Job.objects.get()
    assert job.lease == "" and job.due_at > timezone.now()


def test_a_job_outlives_its_lease_time_while_its_process_lives(schedule, settings, monkeypatch):
    settings.BOSS_LEASE_SECONDS = 0.2
    monkeypatch.setattr("orchestrator.engine.heartbeat._thread", None)
    renewed = threading.Event()

    def run(lease):
        first, deadline = Job.objects.get().lease_until, time.monotonic() + 30
        while not renewed.is_set() and time.monotonic() < deadline:
            time.sleep(0.02)
            if Job.objects.get().lease_until > first:
                renewed.set()

    schedule(run)
    run_job("probe:one")
    assert renewed.is_set() and not due_jobs()

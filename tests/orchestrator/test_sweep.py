from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from core import dispatch, jobs
from core.db import write
from core.models import Job, StoredPreference
from orchestrator.engine.chores import schedule_due_chores
from orchestrator.engine.sweep import offer_due_jobs
from orchestrator.steps import CHORES, STEPS
from tests.support.jobs import due_jobs, run_due_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def ago(seconds):
    return timezone.now() - timedelta(seconds=seconds)


def test_the_sweep_offers_what_is_due_and_unheld_without_flooding_the_broker(monkeypatch):
    sent = []
    monkeypatch.setattr(dispatch, "send", lambda job_id, queue: not sent.append(job_id))
    with write():
        for name in ("due", "held", "expired"):
            jobs.schedule("probe", name, "default")
        jobs.schedule("probe", "later", "default", delay=600)
    Job.objects.filter(id="probe:held").update(lease_until=ago(-600))
    Job.objects.filter(id="probe:expired").update(lease_until=ago(1))
    for _ in range(5):
        offer_due_jobs()
    assert sorted(sent) == ["probe:due", "probe:expired"]
    Job.objects.filter(id="probe:due").update(offered_at=ago(60))
    offer_due_jobs()
    assert sent[2:] == ["probe:due"]


@pytest.mark.parametrize("days_since", [2, -400])
def test_a_chore_runs_once_an_interval_even_if_the_clock_was_wrong(days_since):
    schedule_due_chores()
    assert not due_jobs()
    stamp = StoredPreference.objects.filter(name="chore.expired-records")
    stamp.update(value=ago(days_since * 86400).isoformat())
    for ran in (1, 0):
        schedule_due_chores()
        assert run_due_jobs().count("chore:expired-records") == ran


def test_every_registered_step_and_chore_exists():
    assert all(isinstance(import_string(path), jobs.Step) for path in STEPS.values())
    assert all(callable(import_string(chore.path)) for chore in CHORES.values())

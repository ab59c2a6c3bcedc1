import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from core import jobs
from core.db import write
from core.models import Job

pytestmark = pytest.mark.django_db(transaction=True)
claim = write()(jobs.claim)
schedule = write()(jobs.schedule)


def test_one_of_many_runners_gets_the_job(at_once):
    schedule("step", "a", "default")
    assert sum(lease is not None for lease in at_once(lambda _: claim("step:a"))) == 1


def test_a_job_cannot_be_claimed_before_it_is_due():
    schedule("step", "a", "default", delay=600)
    assert claim("step:a") is None


@pytest.mark.parametrize("action", ["check", "finish"])
@pytest.mark.parametrize("event", ["revoked", "rescheduled", "taken over"])
def test_a_runner_that_lost_its_lease_moves_nothing(event, action):
    schedule("step", "a", "default")
    lease = claim("step:a")
    with write():
        if event == "revoked":
            jobs.revoke("step", "a")
        elif event == "rescheduled":
            jobs.schedule("step", "a", "default")
        else:
            Job.objects.update(lease_until=timezone.now())
            assert jobs.claim("step:a")
    with pytest.raises(jobs.LeaseLost), write():
        getattr(lease, action)()


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(["schedule", "ensure", "revoke"]), max_size=5), st.booleans())
def test_changes_in_one_transaction_end_as_they_would_one_by_one(actions, existed):
    expected = "before" if existed else None
    with write():
        jobs.schedule("step", "a", "before") if existed else jobs.revoke("step", "a")
    with write():
        for number, action in enumerate(actions):
            if action == "revoke":
                jobs.revoke("step", "a")
                expected = None
            else:
                getattr(jobs, action)("step", "a", str(number))
                expected = expected if action == "ensure" and expected else str(number)
    assert Job.objects.values_list("queue", flat=True).first() == expected

"""kill -9, at named points and at seeded instants. The harness checks every promise at the end."""

import os

import pytest

from tests.crash.harness import fault_points, trial

BOTH_MODES = pytest.mark.parametrize("mode", ["boss", "scaled_boss"])
KILLS = int(os.environ.get("CRASH_KILLS", 200))
SEED = int(os.environ.get("CRASH_SEED", 1))


def test_a_few_kills_lose_nothing_and_send_nothing_twice(boss):
    with trial(boss) as run:
        for point in ("call.before_settle", "task.worked", "task.reviewed", "council.statement"):
            run.die_at(point)
        run.die_at_random()
    assert run.retried, "The first kill leaves a call in flight, which only a retry sends again."


@pytest.mark.slow
@pytest.mark.timeout(1800)
@BOTH_MODES
def test_a_death_at_every_named_point_is_survived(request, mode):
    assert {"job.claimed", "council.heard", "call.before_send"} < set(fault_points())
    with trial(request.getfixturevalue(mode)) as run:
        for point in fault_points():
            run.die_at(point)


@pytest.mark.slow
@pytest.mark.timeout(7200)
@BOTH_MODES
def test_two_hundred_kills_at_random_instants_are_survived(request, mode):
    with trial(request.getfixturevalue(mode), SEED) as run:
        for _ in range(KILLS):
            run.die_at_random()

"""Separate processes on real PostgreSQL and Redis."""

import signal

import httpx
import pytest

from tests.support.probes import NO_TIMERS, Probes
from tests.support.processes import wait_until


def start(boss, *commands, **options):
    processes = [boss.start(*command.split(), **options) for command in commands]
    for process in processes:
        process.wait_for("Working on|Beat is running|Serving")
    return processes


def test_each_queue_goes_to_its_worker_and_a_verifier_needs_no_keys(scaled_boss, tmp_path):
    boss, probes = scaled_boss, Probes(scaled_boss, **NO_TIMERS)
    elsewhere = tmp_path / "elsewhere"
    [general] = start(boss, "worker --queues default,models")
    [verifier] = start(boss, "worker --queues verify", env={"BOSS_HOME": str(elsewhere)})
    boss("schedule", "--queue", "verify", "check")
    assert probes.wait("end", "check") == [verifier.pid]
    assert not (elsewhere / "keys" / "vault.key").exists()

    # More at once than the database has pooled connections; the follower hears through Redis.
    follower = boss.start("wait", *[f"hold{number}" for number in range(60)])
    assert set(probes.wait("start", "hold", 60)) == {general.pid}
    probes.release()
    assert follower.wait(50) == 0
    assert [general.stop(), verifier.stop()] == [0, 0]
    assert "{" not in general.err + verifier.err


def test_a_command_works_alone_when_no_worker_is_running(scaled_boss):
    probes = Probes(scaled_boss, **NO_TIMERS)
    command = scaled_boss.start("wait", "one")
    assert command.wait(50) == 0
    assert probes.noted("end") == [command.pid]


def test_work_outlives_restarts_of_redis_and_postgresql(scaled_boss, redis_server, postgres):
    boss = scaled_boss
    probes = Probes(boss, BOSS_SWEEP_SECONDS="0.2", BOSS_LEASE_SECONDS="2")
    worker, beat, web = start(boss, "worker", "beat", "web --port 0")
    health = web.wait_for(r"http://[\d.:]+\d").group() + "/healthz"

    redis_server.stop()
    boss("schedule", "unannounced")
    redis_server.start()
    probes.wait("end", "unannounced")

    boss("schedule", "hold")
    probes.wait("start", "hold")
    postgres.restart()
    probes.release()
    probes.wait("end", "hold")
    boss("wait", "chain")
    wait_until(lambda: httpx.get(health, timeout=60, trust_env=False).status_code == 200)
    assert len(probes.noted("end", "hold")) == 1
    assert [process.stop() for process in (worker, beat, web)] == [0, 0, 0]


@pytest.mark.slow
def test_a_frozen_worker_loses_its_job_and_moves_nothing_when_it_wakes(scaled_boss):
    boss = scaled_boss
    probes = Probes(
        boss, BOSS_SWEEP_SECONDS="0.2", BOSS_LEASE_SECONDS="2", BOSS_FAULT_MESSAGES="double"
    )
    frozen, _ = start(boss, "worker", "beat")
    boss("schedule", "hold")
    probes.wait("start")
    frozen.send_signal(signal.SIGSTOP)
    [other] = start(boss, "worker")
    assert probes.wait("start", count=2) == [frozen.pid, other.pid]
    frozen.send_signal(signal.SIGCONT)
    probes.release()
    probes.wait("end")
    assert frozen.stop() == 0
    assert probes.noted("end") == [other.pid]

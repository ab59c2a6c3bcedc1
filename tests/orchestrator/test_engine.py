"""The default way to run, with real processes."""

import shutil
import signal

import psutil
import pytest

from tests.support.model_server import ModelServer, Reply
from tests.support.probes import NO_TIMERS, Probes
from tests.support.processes import Boss, wait_until


@pytest.fixture
def probes(boss):
    return Probes(boss, **NO_TIMERS)


def test_another_command_wakes_the_engine_even_in_a_deep_folder(migrated_home, tmp_path):
    home = shutil.copytree(migrated_home, tmp_path / ("很深的文件夹" * 8) / "home")
    with Boss(home, tmp_path) as boss:
        probes = Probes(boss, **NO_TIMERS)
        engine = boss.up()
        boss("wait", "chain")
        assert probes.wait("end", "chain", 6) == [engine.pid] * 6
        boss("schedule", "--delay", "0.3", "later")
        assert probes.wait("end", "later") == [engine.pid]


def test_a_hundred_jobs_run_at_once_and_sigterm_lets_them_finish(boss, probes):
    engine = boss.up()
    boss("schedule", "child", *[f"hold{number}" for number in range(100)])
    probes.wait("start", "hold", 100)
    [child] = probes.wait("child")
    probes.wait("end", "child")
    engine.terminate()
    engine.wait_for(r"Running steps \(100\) have 20 s")
    boss("schedule", "late")
    probes.release()
    assert engine.wait(60) == 0
    assert len(probes.noted("end", "hold")) == 100
    assert not probes.noted("start", "late")
    assert not psutil.pid_exists(child)
    assert "{" not in engine.err


def test_a_job_past_the_grace_is_picked_up_by_the_next_start(boss, probes):
    first = boss.up(env={"BOSS_GRACE_SECONDS": "0"})
    boss("schedule", "hold", "child")
    probes.wait("start", "hold")
    [child] = probes.wait("child")
    assert first.stop() == 0
    assert not psutil.pid_exists(child)
    probes.release()
    second = boss.up()
    assert probes.wait("end", "hold") == [second.pid]


def test_after_a_kill_work_goes_on_at_once_and_no_call_is_sent_twice(boss, probes):
    with ModelServer(lambda request: Reply(hang=True)) as model:
        boss.python(
            "from types import SimpleNamespace\n"
            "from tests.support.model_server import ModelServer\n"
            f"ModelServer.channel(SimpleNamespace(url={model.url!r}))"
        )
        first = boss.up()
        boss("schedule", "call", "hold")
        model.wait_for_requests(1)
        probes.wait("start", "hold")
        first.crash()
        probes.release()
        second = boss.up()
        assert probes.wait("end", count=2) == [second.pid] * 2
        assert probes.noted("failed") == ["outcome_unknown"]
        assert len(model.requests) == 1


def test_beat_alone_finishes_work_when_every_message_is_dropped(boss):
    probes = Probes(boss, BOSS_FAULT_MESSAGES="drop", BOSS_SWEEP_SECONDS="0.05")
    boss("wait", "chain", "other")
    boss.up()
    probes.wait("end", "chain", 6)
    assert len(probes.noted("start")) == 7


def test_a_command_is_the_engine_until_it_leaves_and_finishes_the_jobs_of_others(boss, probes):
    command = boss.start("wait", "first", "last")
    assert command.wait(60) == 0
    assert probes.noted("end") == [command.pid] * 2

    leaver = boss.start("wait", "hold-mine")
    probes.wait("start", "hold-mine")
    server = boss.up()
    boss("schedule", "meanwhile")
    assert probes.wait("end", "meanwhile") == [leaver.pid]
    boss.python(
        "from core import audit, db\nwith db.write(): audit.record('probe.ended', 'hold-mine')"
    )
    leaver.wait_for("Finishing the steps")
    boss("schedule", "afterwards")
    assert probes.wait("end", "afterwards") == [server.pid]
    probes.release()
    assert leaver.wait(60) == 0
    assert probes.noted("start", "hold") == probes.noted("end", "hold") == [leaver.pid]


def test_a_waiting_command_takes_over_from_an_engine_that_is_killed(boss, probes):
    engine = boss.up()
    command = boss.start("wait", "hold")
    assert probes.wait("start") == [engine.pid]
    engine.crash()
    probes.release()
    assert command.wait(50) == 0
    assert probes.noted("end") == [command.pid]


def test_a_suspended_follower_does_not_hold_up_the_engine(boss, probes):
    boss.up()
    follower = boss.start("wait", "hold")
    probes.wait("start")
    follower.send_signal(signal.SIGSTOP)
    boss("schedule", *[f"quick{number}" for number in range(300)])
    probes.wait("end", "quick", 300)


def test_a_drained_worker_takes_no_job_until_it_is_resumed(boss, probes):
    def set_drained(wanted):
        boss.python(
            "import time; from core.workers import *\n"
            f"set_drained(running_workers()[0].id, {wanted})\n"
            f"while [w.drained for w in running_workers()] != [{wanted}]: time.sleep(0.02)"
        )

    boss.up()
    wait_until((boss.home / "run" / "worker.json").exists)
    set_drained(True)
    boss("schedule", "one")
    assert boss.python("from core.models import Job; print(Job.objects.get().lease)") == ""
    set_drained(False)
    probes.wait("end", "one")

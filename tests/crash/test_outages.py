"""Everything else that goes wrong over months, while work is under way."""

import resource
import signal

import psutil
import pytest

from tests.crash.harness import READY, trial
from tests.support.processes import Boss, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def test_three_workers_survive_a_kill_a_freeze_restarts_and_doubled_messages(
    scaled_boss, redis_server, postgres
):
    def under_load():
        for _ in range(4):
            run.submit()
        run.let_work(6)

    scaled_boss.env |= {"BOSS_FAULT_MESSAGES": "double", "BOSS_LEASE_SECONDS": "3"}
    with trial(scaled_boss) as run:
        killed, frozen, _ = workers = [run.start_engine() for _ in range(3)]
        for worker in workers:
            worker.wait_for(READY)
        run.late_answers = True
        run.submit("council")
        under_load()
        killed.crash()
        run.after_a_kill()

        freeze_in_mid_call(run, frozen)
        # Its leases run out, and the others finish all that they can without it.
        run.finish()
        frozen.send_signal(signal.SIGCONT)

        run.submit("council")
        for server in (redis_server, postgres):
            under_load()
            server.restart()
        under_load()
    assert [worker.poll() for worker in workers[1:]] == [None, None]


def freeze_in_mid_call(run, worker):
    def has_a_call():
        run.submit()
        run.let_work(1)
        worker.send_signal(signal.SIGSTOP)
        if worker.pid in run.ask("callers"):
            return True
        worker.send_signal(signal.SIGCONT)
        return False

    wait_until(has_a_call)


def test_writes_that_find_no_room_corrupt_nothing_and_work_goes_on_afterwards(boss):
    """A limit on the size of files stands in for the full disk: it cuts a write short too."""
    boss.env |= {"BOSS_LEASE_SECONDS": "3"}
    with trial(boss) as run:
        run.late_answers = True
        engine = run.start_engine()
        engine.wait_for(READY)
        for _ in range(3):
            run.submit()
        run.let_work(2)
        process, unlimited = psutil.Process(engine.pid), resource.RLIM_INFINITY
        room = (boss.home / "boss.sqlite3-wal").stat().st_size + 10_000
        process.rlimit(resource.RLIMIT_FSIZE, (room, unlimited))
        engine.wait_for("The database cannot be used")
        process.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert engine.poll() is None


@pytest.mark.parametrize("mode", ["boss", "scaled_boss"])
def test_a_backup_under_load_restores_on_a_clean_folder(request, mode, tmp_path):
    boss = request.getfixturevalue(mode)
    with trial(boss) as run:
        run.start_engine().wait_for(READY)
        run.submit("council")
        backup = boss.start("backup", "live.zip", "--with-keys")
        while backup.poll() is None:
            run.submit()
            run.let_work(4)
        assert backup.returncode == 0, backup.err
        assert "Stop it" in boss("restore", "live.zip", "--force", status=2).stderr

    with Boss(tmp_path / "clean", tmp_path) as clean:
        assert clean.json("restore", "live.zip")["paused"] > 0
        assert clean.json("doctor")["status"] == "passed"
        left = clean.python("from tests.crash.owner import *; print(*unsettled(), sep='\\n')")
        assert all(job.startswith("plan-summary:") for job in left.splitlines())

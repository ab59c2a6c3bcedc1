"""`boss council`, in real processes."""

import json
import signal
import sqlite3
import threading
from collections import Counter
from contextlib import closing

import psutil
import pytest

from tests.council.cast import ATTACK, Cast, holds_out
from tests.council.commands import COUNCIL, add_channels, kill_everything, query
from tests.council.examples import BACKUPS
from tests.support.model_server import ModelServer, Reply
from tests.support.processes import wait_until


@pytest.fixture
def models(boss):
    with ModelServer(Cast()) as server:
        add_channels(boss, server)
        yield server


def test_the_exit_status_and_the_json_follow_the_outcome(boss, models):
    done = boss(*COUNCIL, "--json", "--out", "out", "--save-seats")
    result = json.loads(done.stdout)
    assert (result["outcome"], result["rounds"], result["task_status"]) == (
        "consensus",
        5,
        "completed",
    )
    assert "R5 Opponent: For (objections: 1)" in done.stderr
    out = boss.workdir / "out"
    assert (out / "report.md").read_text() == result["report"]
    assert {path.name for path in out.iterdir()} == {
        *("report.md", "report.html", "report.json", "evidence.zip")
    }

    models.script = Cast(R5=holds_out)
    result = boss.json("council", BACKUPS.question, "--max-rounds", 5, status=3)
    assert (result["outcome"], ATTACK in result["report"]) == ("dissent", True)
    assert boss.json(*COUNCIL, "--max-tokens", 100, status=1)["outcome"] == "aborted"
    refused = boss.json("council", "Why?", "--seats", "seat1,seat1,seat2,seat3,seat4", status=2)
    assert refused["error"]["code"] == "not_independent"


def test_after_kill_9_in_round_three_a_restart_finishes_and_asks_no_seat_twice(boss, models):
    def unfinished(asked, usual):
        return Reply(hang=True) if asked.round == 3 else None

    models.script = cast = Cast(R2=unfinished, R3=unfinished, R4=unfinished)
    process = boss.start(*COUNCIL)
    wait_until(lambda: query(boss, "select count(*) from council_statement") == [(12,)])
    wait_until(lambda: len(cast.heard) == 18)
    kill_everything(process, boss)

    result = boss.json("council", "--follow", query(boss, "select id from council_council")[0][0])
    assert (result["outcome"], result["rounds"], result["complete_rounds"]) == ("consensus", 6, 5)
    assert [each["missing_in"] for each in result["seats"]] == [[], [3], [3], [3], []]
    assert set(Counter((each.role, each.round) for each in cast.heard).values()) == {1}


@pytest.mark.slow
def test_a_frozen_process_is_aborted_by_its_watchdog_and_reports_when_it_wakes(boss, models):
    reached = threading.Event()
    models.script = Cast(
        R2=lambda asked, usual: asked.round == 2 and (reached.set() or Reply(hang=True))
    )
    process = boss.start(*COUNCIL, "--json", env={"BOSS_LEASE_SECONDS": "3"})
    assert reached.wait(90)
    with closing(sqlite3.connect(boss.home / "boss.sqlite3", timeout=30)) as database:
        database.execute("BEGIN IMMEDIATE")  # So that it is not frozen while holding this lock.
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
    wait_until(lambda: query(boss, "select status from council_council") == [("aborted",)])
    process.send_signal(signal.SIGCONT)
    assert process.wait(90) == 1
    assert "no sign of life" in json.loads(process.out)["report"]


@pytest.mark.slow
def test_scaled_out_a_council_is_watched_by_the_watchdog_service(scaled_boss):
    with ModelServer(Cast()) as server:
        add_channels(scaled_boss, server)
        watchdog = scaled_boss.start("watchdog")
        worker = scaled_boss.start("worker")
        scaled_boss.start("beat")
        watchdog.wait_for("The watchdog is running")
        assert scaled_boss.json(*COUNCIL)["outcome"] == "consensus"
    assert not psutil.Process(worker.pid).children()
    assert watchdog.stop() == 0

"""`boss run`, `inbox`, `decide`, `task` and `plan`, as real processes."""

import json
import os
import pty
import threading

import pytest

from tests.support import plans
from tests.support.model_server import ModelServer, Reply
from tests.support.plans import GUIDE, Script
from tests.support.processes import wait_until

CHAIN = plans.plan(plans.task("a"), plans.task("b", depends_on=["a"]))


@pytest.fixture
def stub():
    with ModelServer(Script()) as server:
        yield server


@pytest.fixture
def boss(boss, stub):
    boss.add_channel(stub)
    return boss


def plan_file(boss, content, name="plan.json"):
    (boss.workdir / name).write_text(json.dumps(content))
    return ["--plan", name]


def test_a_goal_becomes_an_accepted_file_with_only_json_on_standard_output(boss):
    (boss.workdir / "out").mkdir()
    (boss.workdir / "out/guide.md").write_text("Mine")

    done = boss("run", "Write a backup guide", "--yes", "--out", "out", "--json")

    plan = json.loads(done.stdout)
    assert (plan["status"], plan["tasks"][0]["status"]) == ("completed", "completed")
    assert (boss.workdir / "out/guide.md").read_text() == GUIDE + "\n"
    assert (boss.workdir / "out/guide.md.old1").read_text() == "Mine"
    assert "Write guide: In review" in done.stderr


def test_work_that_waits_exits_3_and_is_settled_from_the_inbox(boss, stub):
    stub.script.work = "Too short. \x1b[2J"
    shown = boss("run", *plan_file(boss, CHAIN), "--yes", status=3)
    assert "At least 20 words" in shown.stdout
    assert "\x1b" not in shown.stdout + shown.stderr
    [waiting] = boss.json("inbox")

    refused = boss.json("decide", waiting["id"], "accept", status=2)
    assert "failed check" in refused["error"]["message"]
    stub.script.work = GUIDE
    corrected = boss.json("decide", waiting["id"], "rework", "--out", "out")

    assert corrected["status"] == "completed"
    assert sorted(path.name for path in (boss.workdir / "out").iterdir()) == ["a.md", "b.md"]


def test_without_yes_nothing_runs_until_the_draft_is_confirmed(boss, stub):
    draft = boss.json("run", *plan_file(boss, plans.plan()), status=3)
    assert (draft["status"], stub.requests) == ("draft", [])

    assert boss.json("plan", "confirm", draft["id"])["status"] == "completed"


def test_refused_input_exits_2_and_failure_exits_1_and_both_name_the_cause(boss, stub):
    cycle = plans.plan(plans.task(depends_on=["guide"]))
    refused = boss.json("run", *plan_file(boss, cycle), "--yes", status=2)
    assert "cycle" in refused["error"]["message"]
    assert "--plan" in boss("run", status=2).stderr

    stub.script.work = Reply("The key has expired", status=401)
    failed = boss("run", *plan_file(boss, plans.plan()), "--yes", status=1)
    assert "The key has expired" in failed.stdout
    assert "boss task retry" in failed.stdout


def test_yes_lets_a_task_read_a_given_source_and_an_outside_task_takes_a_file(boss, stub):
    (boss.workdir / "notes.txt").write_text("The NAS has four bays.")
    (boss.workdir / "mine.md").write_text(GUIDE)
    content = plans.plan(plans.task("a"), plans.outside_task("b", depends_on=["a"]))

    boss("run", *plan_file(boss, content), "--source", "notes.txt", "--yes", status=3)

    assert "four bays" in stub.requests[0].prompt
    assert boss.json("task", "deliver", "b", "mine.md")["status"] == "completed"


def test_on_a_terminal_it_asks_to_confirm_and_to_decide(boss, stub):
    mine = [{"id": "tone", "text": "Reads well", "method": "owner"}]
    stub.script.plan = plans.plan(plans.task(criteria=mine))
    person, terminal = pty.openpty()
    os.write(person, b"y\naccept\n")

    done = boss.on_terminal(terminal, "run", "Write a backup guide", "--json")

    assert json.loads(done)["status"] == "completed"
    assert b"another address" in os.read(person, 65536)
    os.close(person)
    os.close(terminal)


@pytest.mark.parametrize("with_server", [False, True])
def test_two_runs_at_once_disturb_nothing(boss, stub, with_server):
    if with_server:
        boss.up()
    both = threading.Barrier(2, timeout=80)

    def work(request):
        if "NAS (a)" in request.prompt:
            both.wait()
        return GUIDE

    stub.script.work = work
    short = boss.start("run", *plan_file(boss, plans.plan(plans.task("a")), "1.json"), "--yes")
    stub.wait_for_requests(1)
    long = boss.start("run", *plan_file(boss, CHAIN, "2.json"), "--yes")

    assert (short.wait(90), long.wait(90)) == (0, 0)
    assert len(stub.requests) == 6


def test_fifty_independent_tasks_really_run_at_once(boss, stub):
    everyone = threading.Barrier(50, timeout=80)
    stub.script.work = lambda request: everyone.wait() * 0 or GUIDE
    content = plans.plan(*(plans.task(f"t{number}") for number in range(50)))

    boss("run", *plan_file(boss, content), "--yes")

    assert (stub.peak, len(stub.requests)) == (50, 100)


@pytest.mark.parametrize("fault", ["drop", "double"])
def test_beat_alone_finishes_a_plan_and_a_doubled_message_does_nothing(boss, stub, fault):
    env = {"BOSS_FAULT_MESSAGES": fault, "BOSS_SWEEP_SECONDS": "0.1"}

    boss("run", *plan_file(boss, CHAIN), "--yes", env=env)

    assert len(stub.requests) == 4


def test_after_a_kill_the_call_in_flight_waits_for_a_retry_and_the_rest_goes_on(boss, stub):
    stub.script.work = Reply(hang=True)
    running = boss.start("run", *plan_file(boss, CHAIN), "--yes")
    stub.wait_for_requests(1)
    running.crash()
    stub.script.work = GUIDE

    plan = boss.json("plan", "follow", boss.json("plan", "list")[0]["id"], status=3)
    assert [task["status"] for task in plan["tasks"]] == ["interrupted", "blocked_dependency"]
    assert len(stub.requests) == 1

    assert boss.json("task", "retry", "a")["status"] == "completed"
    assert len(stub.requests) == 5


def test_the_main_flow_runs_on_postgresql_and_redis(scaled_boss, stub):
    scaled_boss.add_channel(stub)
    worker = scaled_boss.start("worker")
    scaled_boss.start("beat")
    wait_until(lambda: worker.err)
    stub.script.plan = CHAIN

    plan = scaled_boss.json("run", "Write a backup guide", "--yes", "--out", "out")

    assert [task["status"] for task in plan["tasks"]] == ["completed", "completed"]
    assert (scaled_boss.workdir / "out/b.md").read_text() == GUIDE + "\n"

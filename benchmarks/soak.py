"""Runs many tasks through one `boss up`, and watches what the process holds.

    python -m benchmarks.soak [--tasks 10000] [--postgres]

It exits 1 if memory, threads, file handles or connections were still growing in the second half.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psutil

from tests.support import plans
from tests.support.model_server import ModelServer
from tests.support.processes import Boss
from tests.support.servers import Postgres, Redis

CHAINS, LENGTH = 10, 5
# How far the last quarter's median may lie above that of the second quarter, as a ratio and a sum.
ALLOWED = {"MB": (1.1, 0), "threads": (1.1, 2), "handles": (1.1, 6), "connections": (1.1, 2)}


def one_plan(number):
    return plans.plan(
        *(
            plans.task(
                f"c{chain}t{place}",
                goal=f"Explain backups ({number}, {chain}, {place})",
                depends_on=[f"c{chain}t{place - 1}"] if place else [],
            )
            for chain in range(CHAINS)
            for place in range(LENGTH)
        )
    )


def held_by(process):
    return {
        "MB": process.memory_info().rss // 1024**2,
        "threads": process.num_threads(),
        "handles": process.num_fds(),
        "connections": len(process.net_connections("tcp")),
    }


def soak(boss, tasks):
    """One sample after each plan."""
    # Each answer differs, so that every task stores a file of its own.
    script = plans.Script(work=lambda request: f"{plans.GUIDE}\n\n{request.call_id}")
    with ModelServer(script) as model:
        boss.add_channel(model)
        server = boss.up()
        with boss.api(server) as api:
            api.patch("budgets/settings", json={"daily_tokens": 0}).raise_for_status()
            for number in range(tasks // (CHAINS * LENGTH)):
                plan = api.post("plans", json={"plan": one_plan(number)}).raise_for_status().json()
                while plan["status"] in ("ready", "executing", "verifying"):
                    plan = api.get(f"plans/{plan['id']}?wait=60").json()
                assert plan["status"] == "completed", plan["status"]
                model.requests.clear()
                yield held_by(psutil.Process(server.pid))


def report(samples):
    """Whether everything is flat. The first quarter is the warm-up."""
    size = len(samples) // 4
    quarters = [samples[size * n : size * (n + 1)] for n in range(4)]
    print(f"{'':12}{'Q1':>8}{'Q2':>8}{'Q3':>8}{'Q4':>8}")
    flat = True
    for name, (ratio, slack) in ALLOWED.items():
        medians = [median(sample[name] for sample in quarter) for quarter in quarters]
        grew = medians[3] > medians[1] * ratio + slack
        print(f"{name:12}", *(f"{m:8.0f}" for m in medians), "  grew" if grew else "", sep="")
        flat &= not grew
    return flat


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=10_000, help="at least 200")
    parser.add_argument("--postgres", action="store_true", help="on PostgreSQL and Redis")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder, env = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if options.postgres:
            env["BOSS_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
            env["BOSS_REDIS_URL"] = stack.enter_context(Redis()).url
        boss = stack.enter_context(Boss(folder / "home", folder, **env))
        samples = list(soak(boss, max(options.tasks, 200)))
    sys.exit(0 if report(samples) else 1)


if __name__ == "__main__":
    main()

"""Three task graphs through the API of a running `boss up`, beside the bare SDK on the same stub.

Run it from the checkout, on a quiet machine: python -m benchmarks.graphs [--large]
A task is executed, stored, read back, checked, reviewed and accepted. The floor makes only its
two calls, and stores nothing.
"""

import re
import sqlite3
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import openai
import psutil

from tests.support import plans
from tests.support.model_server import ModelServer
from tests.support.processes import Boss

ROUNDS = 5
# Each graph is a list of independent chains, and a chain is its tasks' milliseconds a call.
GRAPHS = {
    "chain of 20": [[0] * 20],
    "50 at once, 0.2 s a call": [[200]] * 50,
    "uneven": [[500, 50, 500, 50, 500], [50, 500, 50, 500, 50]],
    "50 at once, 2 s a call": [[2000]] * 50,
}
LARGE = {"100 tasks": [[0] * 10] * 10, "1,000 tasks": [[0] * 10] * 100}
SCRIPT = plans.Script()


def slow_model(request):
    time.sleep(sum(map(int, re.findall(r"wait (\d+) ms", request.prompt)[:1])) / 1000)
    return SCRIPT(request)


def plan_of(chains):
    return plans.plan(
        *(
            plans.task(
                f"c{chain}t{place}",
                goal=f"Explain backups, and wait {delay} ms",
                depends_on=[f"c{chain}t{place - 1}"] if place else [],
            )
            for chain, delays in enumerate(chains)
            for place, delay in enumerate(delays)
        )
    )


def time_product(api, database, chains):
    """From the request until the plan's row says completed, as another process sees it."""
    body = {"plan": plan_of(chains)}
    began = time.perf_counter()
    plan_id = api.post("plans", json=body).raise_for_status().json()["id"]
    query = "SELECT status FROM plans_plan WHERE id = ?"
    while (status := database.execute(query, [plan_id]).fetchone()[0]) != "completed":
        assert status in ("executing", "verifying"), status
        time.sleep(0.002)
    return time.perf_counter() - began


def time_floor(client, chains):
    def run(delays):
        for delay in delays * 2:
            messages = [{"role": "user", "content": f"wait {delay} ms"}]
            client.chat.completions.create(model="scripted", messages=messages)

    began = time.perf_counter()
    with ThreadPoolExecutor(min(len(chains), 64)) as pool:
        list(pool.map(run, chains))
    return time.perf_counter() - began


def report(name, chains, ours, floor, cpu):
    tasks, ideal = sum(map(len, chains)), 2 * max(map(sum, chains)) / 1000
    if ideal:
        figures = f"{ours / ideal:.2f} × ideal (the SDK alone: {floor / ideal:.2f} ×)"
    else:
        figures = f"{ours / tasks * 1000:.1f} ms a task ({ours / floor:.1f} × the SDK alone)"
    print(f"{name:26} {figures:46} {cpu / tasks * 1000:.1f} ms of CPU a task", flush=True)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer(slow_model) as model,
        Boss(Path(folder) / "home", Path(folder)) as boss,
    ):
        boss.add_channel(model)
        server = boss.up()
        api, engine = boss.api(server), psutil.Process(server.pid)
        client = openai.OpenAI(base_url=model.url, api_key="none", max_retries=0)
        with closing(sqlite3.connect(boss.home / "boss.sqlite3")) as database:
            time_product(api, database, [[0, 0]])
            time_floor(client, [[0]])
            for name, chains in (GRAPHS | (LARGE if "--large" in sys.argv else {})).items():
                ours, floor, used = [], [], sum(engine.cpu_times()[:2])
                for _ in range(ROUNDS if name in GRAPHS else 1):
                    ours.append(time_product(api, database, chains))
                    floor.append(time_floor(client, chains))
                cpu = (sum(engine.cpu_times()[:2]) - used) / len(ours)
                report(name, chains, statistics.median(ours), statistics.median(floor), cpu)
        boss.started.pop().stop()


if __name__ == "__main__":
    main()

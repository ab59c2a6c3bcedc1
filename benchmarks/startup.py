"""What `boss up` costs: time until ready, idle memory and CPU, and how soon it takes a job.

Run it from the checkout, on a quiet machine: python -m benchmarks.startup
Times are also given as multiples of importing Django alone, measured in the same run.
"""

import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

from tests.support.processes import Boss, free_port

RUNS = 5
IDLE_SECONDS = 30
# From one process's commit until it sees the job's row removed by the engine in another.
ROUND_TRIP = """
import statistics, time
from core import jobs
from core.db import write
from core.models import Job
times = []
for _ in range(100):
    with write():
        jobs.schedule("chore", "nothing", "default")
    began = time.perf_counter()
    while Job.objects.filter(id="chore:nothing").exists():
        time.sleep(0.0005)
    times.append(time.perf_counter() - began)
print(statistics.median(times))
"""


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def start_until_healthy(boss):
    port = free_port()
    server = boss.start("up", "--port", port)
    while "/login/" not in server.out:
        assert server.poll() is None, server.err
        time.sleep(0.005)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.open(f"http://127.0.0.1:{port}/healthz").close()


def time_start(boss):
    seconds = timed(lambda: start_until_healthy(boss))
    boss.started[-1].stop()
    return seconds


def idle_cost(server):
    """Resident MB, and percent of one core."""
    process = psutil.Process(server.pid)
    time.sleep(5)
    percent = process.cpu_percent(IDLE_SECONDS)
    family = [process, *process.children(recursive=True)]
    return sum(each.memory_info().rss for each in family) / 1e6, percent


def main():
    with tempfile.TemporaryDirectory() as folder:
        bosses = [Boss(Path(folder) / f"home{run}", folder) for run in range(RUNS)]
        django = [sys.executable, "-c", "import django.db.models, django.core.asgi"]
        cases = {
            "Importing Django alone": lambda boss: timed(lambda: subprocess.check_call(django)),
            "boss --help": lambda boss: timed(lambda: boss("--help")),
            "boss up, new data folder": time_start,
            "boss up, later starts": time_start,
            "boss token list": lambda boss: timed(lambda: boss("token", "list")),
        }
        try:
            times = {name: statistics.median(map(case, bosses)) for name, case in cases.items()}
            megabytes, percent = idle_cost(bosses[0].up())
            round_trip = float(bosses[0].python(ROUND_TRIP))
        finally:
            for process in (process for boss in bosses for process in boss.started):
                process.end_group()
    print(f"| Median of {RUNS} | Result | Against Django alone |\n|---|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {seconds:.2f} s | {seconds / times['Importing Django alone']:.1f} × |")
    print(f"| Idle for {IDLE_SECONDS} s | {megabytes:.0f} MB, {percent:.1f}% of a core | |")
    print(f"| An empty job, scheduled by another process | {round_trip * 1000:.1f} ms | |")


if __name__ == "__main__":
    main()

"""`boss` with a `probe` step and two commands, to watch the engine from outside its processes.

A probe notes its start and its end in the file `notes`. The first letters of its name say what it
does in between. `schedule [--queue Q] [--delay S] NAME...` schedules some; `wait NAME...` also
sees that there is an engine, until they have ended.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import click
import django

os.environ["DJANGO_SETTINGS_MODULE"] = "boss_project.settings"
django.setup()

from cli.main import boss  # noqa: E402
from core import audit, jobs  # noqa: E402
from core.db import write  # noqa: E402
from core.follow import follow  # noqa: E402
from core.models import Event, Job  # noqa: E402
from gateway.ask import ask  # noqa: E402
from gateway.choices import default_channel  # noqa: E402
from gateway.failures import CallFailed  # noqa: E402
from gateway.requests import Request, Turn  # noqa: E402
from orchestrator.engine.presence import engine_available  # noqa: E402
from orchestrator.steps import STEPS  # noqa: E402


def note(*words):
    with Path("notes").open("a") as notes:
        notes.write(" ".join(map(str, words)) + "\n")


def run(lease):
    name = lease.subject
    note("start", name, os.getpid())
    if name.startswith("child"):
        note("child", name, subprocess.Popen(["sleep", "300"], start_new_session=True).pid)
    if name.startswith("call"):
        try:
            ask(Request(default_channel(), [Turn("user", "Hi")], "probe", key=name))
        except CallFailed as failure:
            note("failed", name, failure.kind)
    while name.startswith("hold") and not Path("release").exists():
        time.sleep(0.1)
    with write():
        lease.finish()
        audit.record("probe.ended", name)
        if name.startswith("chain") and len(name) < 10:
            jobs.schedule("probe", f"{name}+", "models")
    note("end", name, os.getpid())


STEP = jobs.Step(run)
STEPS["probe"] = "__main__.STEP"


@click.group()
def probes():
    pass


@probes.command()
@click.argument("names", nargs=-1)
@click.option("--queue", default="default")
@click.option("--delay", default=0.0)
@write()
def schedule(names, queue="default", delay=0):
    for name in names:
        jobs.schedule("probe", name, queue, delay=delay)


@probes.command()
@click.argument("names", nargs=-1)
def wait(names):
    with engine_available():
        after, left = audit.last_event_id(), set(names)
        schedule.callback(names)
        print("waiting", flush=True)
        # Far beyond the tests' patience, so that only a hint can wake it.
        for item in follow(after, idle=600):
            if isinstance(item, Event) and not (left := left - {item.subject}):
                print(Job.objects.count(), "left", flush=True)
                return


(probes if sys.argv[1] in probes.commands else boss)()

"""Runs work on real processes that keep dying, and then audits the books against the model's."""

import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count

from tests.council.cast import Asked, Cast
from tests.support import plans
from tests.support.model_server import ModelServer
from tests.support.paths import ROOT
from tests.support.processes import wait_until

READY = "/login/|Working on|Beat is running"
_ANSWERED_TOKENS = 25


def fault_points():
    """Read from the source, so that a new point is tested without being listed."""
    files = (path for top in ROOT.glob("*/__init__.py") for path in top.parent.rglob("*.py"))
    text = "".join(
        path.read_text() for path in files if "tests" not in path.parts[len(ROOT.parts) :]
    )
    return sorted(set(re.findall(r'fault_point\("([\w.]+)"\)', text)))


@contextmanager
def trial(boss, seed=0):
    """`boss` is in either mode. On leaving, the work is finished and every promise is checked."""
    with ModelServer() as model:
        running = Trial(boss, model, seed)
        with running.owner:
            try:
                running.ask("add_channels", model.url)
                yield running
                running.finish()
                running.audit()
            finally:
                running.owner.kill()


class Trial:
    def __init__(self, boss, model, seed):
        self.boss, self.model, self.random = boss, model, random.Random(seed)
        self.scaled = "BOSS_REDIS_URL" in boss.env
        self.retried, self.kills, self.late_answers = [], 0, False
        self._names, self._committed, self._engine = count(), None, None
        self._script, self._cast = plans.Script(), Cast()
        model.script = self._answer
        boss.env |= {"BOSS_SWEEP_SECONDS": "0.3"}
        self.owner = subprocess.Popen(
            [
                sys.executable,
                "-c",
                "import django; django.setup(); import tests.crash.owner as o; o.serve()",
            ],
            env=boss.env | {"DJANGO_SETTINGS_MODULE": "boss_project.settings"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        if self.scaled:
            self.beat = boss.start("beat")
            boss.start("watchdog")

    def ask(self, name, *arguments):
        """A request to the owner's process, repeated while the database is down."""

        def answer():
            print(json.dumps([name, arguments]), file=self.owner.stdin, flush=True)
            said = json.loads(self.owner.stdout.readline())
            return "result" in said and said

        return wait_until(answer, name)["result"]

    def submit(self, kind="plan"):
        self.ask(f"submit_{kind}", f"{kind}{next(self._names)}")

    def start_engine(self, **env):
        """What runs jobs: `boss up`, or a worker when scaled out."""
        self._engine = self.boss.start(*["worker"] if self.scaled else ["up", "--port", 0], env=env)
        return self._engine

    def die_at(self, point):
        kind = {"council": "council", "draft": "goal"}.get(point.partition(".")[0], "plan")
        if kind != "council" or not self.ask("sitting"):
            self.submit(kind)
        engine = self.start_engine(BOSS_FAULT=point)
        wait_until(engine.poll, lambda: f"a death at {point}:\n{engine.err}")
        assert engine.returncode == -9, engine.err
        self.after_a_kill()

    def die_at_random(self):
        self.submit("goal" if self.random.random() < 0.1 else "plan")
        if not self.ask("sitting"):
            self.submit("council")
        engine = self.start_engine()
        self.let_work(self.random.randint(1, 12), 0.1)
        engine.crash()
        if self.scaled and self.random.random() < 0.1:
            self.beat.crash()
            self.beat = self.boss.start("beat")
        self.after_a_kill()

    def let_work(self, calls, jitter=0):
        """Until so many more calls have arrived, or nothing is left to do."""
        wanted = len(self.model.requests) + calls
        pause = self.random.uniform(0, jitter)
        wait_until(lambda: len(self.model.requests) >= wanted or not self.ask("unsettled"))
        time.sleep(pause)

    def after_a_kill(self):
        self.kills += 1
        self._committed = self.ask("committed", self._committed)
        self.retried += self.ask("retry")

    def finish(self):
        def settled():
            idle = not self.ask("unsettled")
            self.retried += (again := self.ask("retry"))
            return idle and not again

        if not self._engine or self._engine.poll() is not None:
            self.start_engine()
        wait_until(settled, lambda: f"stuck: {self.ask('unsettled')}", timeout=120 + 5 * self.kills)

    def audit(self):
        self.ask("committed", self._committed)
        self.books = books = self.ask("books")
        self._audit_calls(books["calls"])
        for name, (spent, reserved) in books["budgets"].items():
            assert (spent, reserved) == (books["charged"].get(name, 0), 0), name
        # Seats that were cut off may cost a council its consensus, and then the owner decides.
        waiting = [
            each for each in books["unfinished"] if each[:2] != ["council/v1", "owner_decision"]
        ]
        assert waiting == []
        assert "sitting" not in books["councils"] and "validating" not in books["drafts"]
        assert (books["damage"], books["unproven"]) == ([], [])
        statuses = Counter(status for status, _, _ in books["calls"].values())
        print(
            f"{self.kills} kills, {books['tasks']} tasks, {Counter(books['councils'])}, {statuses}"
        )

    def _audit_calls(self, calls):
        arrived = Counter(request.call_id for request in self.model.requests)
        assert max(arrived.values()) == 1, "a call id reached the model twice"
        assert arrived.keys() <= calls.keys(), "a call was sent and never charged"
        for call_id, (status, _, tokens) in calls.items():
            assert status != "answered" or (call_id in arrived and tokens == _ANSWERED_TOKENS)
        # Nor under a new id: the same question is put again only after the owner's retry.
        retries = Counter(_mark(goal) for goal, _ in self.retried)
        for (mark, *step), times in Counter(map(_question, self.model.requests)).items():
            assert times <= 1 + retries[mark], (mark, step)
        # And a retry is never asked for when the answer was stored.
        lost = Counter(subject for status, subject, _ in calls.values() if status != "answered")
        assert self.late_answers or Counter(task for _, task in self.retried) <= lost

    def _answer(self, request):
        # Long enough for a kill to find calls in flight.
        time.sleep(0.03)
        return (self._cast if request.contract in ("statement", "minutes") else self._script)(
            request
        )


def _mark(text):
    return re.search(r"<((?:plan|council|goal)\d+(?:\.\w)?)>", text)[1]


def _question(request):
    asked = Asked(request.prompt)
    seat = (asked.role, asked.round) if request.contract in ("statement", "minutes") else ()
    return _mark(request.prompt), request.contract, *seat

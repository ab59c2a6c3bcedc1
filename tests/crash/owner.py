"""The owner, in a process that is never killed: a request a line in, a line of JSON out.

It calls the services directly, so that it can work while the server is dead.
"""

import json
import sys
import tempfile
from collections import Counter

from django.db import connection

from core import audit, outages
from core.models import Event, Job
from core.workers import running_workers
from council.models import Council
from deliverables.models import Review
from deliverables.rejudging import review_again
from gateway.models import Budget, Call
from ops.dossier.check import check
from ops.dossier.export import write_dossier
from ops.health.checks import check_storage
from orchestrator.councils import start_council
from orchestrator.planner.services import request_draft
from plans.control import retry_task
from plans.models import Draft, Plan, Task
from tests.council.cast import seat_channels
from tests.council.examples import BACKUPS
from tests.support import loop, plans
from tests.support.model_server import ModelServer


def add_channels(url):
    seat_channels(ModelServer(), base_url=url)


def submit_plan(name):
    """A diamond, with a budget. Each task's goal holds a mark by which its calls are counted."""
    parents = {"a": "", "b": "a", "c": "a", "d": "bc"}
    tasks = [
        plans.task(key, goal=f"Explain backups <{name}.{key}>", depends_on=list(after))
        for key, after in parents.items()
    ]
    loop.confirm(plans.plan(*tasks, budget_tokens=10_000_000))


def submit_council(name):
    seats = [f"seat{number}" for number in range(1, 6)]
    start_council(f"{BACKUPS.question} <{name}>", {"seats": seats}, actor="owner")


def submit_goal(name):
    request_draft(f"A guide to backups <{name}>", actor="owner")


def retry():
    """Does what a crash leaves to the owner, and gives each such task's goal and id."""
    stopped = list(Task.objects.filter(status="interrupted"))
    for task in stopped:
        retry_task(task.id, actor="owner")
    unreviewed = [
        task
        for task in Task.objects.filter(status="owner_decision")
        if Review.objects.filter(task=task, attempt=task.attempt, status="failed").exists()
    ]
    for task in unreviewed:
        review_again(task.id, actor="owner")
    return [[task.goal, task.id] for task in stopped + unreviewed]


def committed(earlier):
    """The audit chain's head, and what has been paid for. `earlier` must still be part of it."""
    head = Event.objects.latest("id")
    now = {
        "head": [head.id, head.hash],
        "answered": Call.objects.filter(status="answered").count(),
        "completed": Task.objects.filter(status="completed").count(),
    }
    if earlier:
        assert Event.objects.get(id=earlier["head"][0]).hash == earlier["head"][1]
        assert now["answered"] >= earlier["answered"] and now["completed"] >= earlier["completed"]
    return now


def unsettled():
    return [
        *Job.objects.values_list("id", flat=True),
        *Call.objects.filter(status="sending").values_list("key", flat=True),
        *Task.objects.filter(next_move__in=["worker", "checker"]).values_list("goal", flat=True),
    ]


def callers():
    """The process id of each worker that has a call in flight."""
    holders = set(Call.objects.filter(status="sending").values_list("holder", flat=True))
    return [worker.pid for worker in running_workers() if worker.id in holders]


def sitting():
    return Council.objects.filter(status="sitting").count()


def books():
    """Everything that the harness judges at the end."""
    charged = Counter()
    for call in Call.objects.all():
        charged.update(dict.fromkeys(call.budgets, call.tokens))
    unfinished = Task.objects.exclude(status="completed")
    return {
        "calls": {c.id: [c.status, c.subject, c.tokens] for c in Call.objects.all()},
        "charged": charged,
        "budgets": {b.name: [b.spent, b.reserved] for b in Budget.objects.all()},
        "unfinished": [[t.capability, t.status, t.reason_text] for t in unfinished],
        "tasks": Task.objects.count(),
        "councils": [*Council.objects.values_list("status", flat=True)],
        "drafts": [*Draft.objects.values_list("status", flat=True)],
        "damage": [each.as_json() for each in check_storage() if each.level != "ok"],
        "unproven": [f for plan in Plan.objects.filter(status="completed") for f in _faults(plan)],
    }


def _faults(plan):
    with tempfile.NamedTemporaryFile() as file:
        write_dossier(plan, file, actor=audit.OWNER)
        file.flush()
        return check(file.name)[1]


def serve():
    for line in sys.stdin:
        name, arguments = json.loads(line)
        try:
            answer = {"result": globals()[name](*arguments)}
        except Exception as error:
            if not outages.explain(error):
                raise
            answer = {"down": str(error)}
        connection.close()
        print(json.dumps(answer), flush=True)

"""Drives the task loop in the test's own process, against a scripted model on loopback."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import connection

from conversations.sources import stage_sources
from orchestrator.engine.runner import run_job
from orchestrator.planner.services import create_plan
from plans.freezing import Terms
from plans.models import Task
from plans.plan_files import parse_plan
from tests.support.jobs import run_due_jobs


def confirm(content, folder=None, **terms):
    file = parse_plan(content)
    sources = stage_sources(file.sources, folder=folder)
    return create_plan(file.without_sources(), sources, Terms(**terms), actor="owner")


def run(content, folder=None, **terms):
    """Confirm a plan, and run it until nothing is due."""
    plan = confirm(content, folder, **terms)
    run_due_jobs()
    plan.refresh_from_db()
    return plan


@contextmanager
def in_background(task):
    """Run one task's steps on another thread, and wait for it on leaving."""

    def work():
        try:
            while run_job(f"task:{task.id}", raise_bugs=True):
                pass
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        yield
        running.result()


def task_named(key="guide"):
    return Task.objects.filter(key=key).latest("id")


def statuses(plan):
    return dict(plan.tasks.values_list("key", "status"))


def calls(server, contract=None):
    """The requests under one contract. Work has none."""
    return [request for request in server.requests if request.contract == contract]

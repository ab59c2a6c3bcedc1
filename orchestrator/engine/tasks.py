"""The Celery tasks: one that runs any job, and two that beat runs on a timer."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from core import dispatch, outages
from core.db import release_connection
from ops.notifications.due import schedule_notifications
from orchestrator.engine import chores, runner, sweep
from orchestrator.engine.gate import gate

logger = logging.getLogger(__name__)
app = dispatch.celery_app()


@app.task(name=dispatch.RUN_JOB)
def run_job(job_id: str) -> None:
    with gate.entry() as admitted, riding_out_outages():
        if admitted:
            runner.run_job(job_id)


@app.task(name="boss.sweep")
def sweep_jobs() -> None:
    with riding_out_outages():
        sweep.recover()
        sweep.offer_due_jobs()
        schedule_notifications()


@app.task(name="boss.chores")
def schedule_chores() -> None:
    with riding_out_outages():
        chores.schedule_due_chores()


@contextmanager
def riding_out_outages() -> Iterator[None]:
    """Whatever fails here is still due in the database, and a later sweep finds it."""
    try:
        yield
    except Exception as error:
        problem = outages.explain(error)
        logger.error("%s", problem or "The engine hit an error.", exc_info=problem is None)
        connection.close()
    finally:
        release_connection()

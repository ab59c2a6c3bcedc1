"""What the commands that set work going share: follow it, save it, report it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import click
from django.utils.translation import gettext as _

from api.documents import plan_document, task_document
from cli.asking import settle
from cli.bootstrap import print_json
from cli.following import OnEvent, follow_plan
from cli.saving import save_deliverables
from cli.showing import plan_lines, task_lines
from cli.terminal import has_person, say, tell
from core import audit
from core.phrases import phrase
from core.problems import Conflict
from orchestrator.engine.presence import engine_available, engine_is_running
from plans.models import Plan, Task
from plans.progress import is_moving

DONE, FAILED, WAITING = 0, 1, 3
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Save the deliverables here.",
)


def see_through(
    plan: Plan, after: int, *, for_delivery: bool = False, on_event: OnEvent | None = None
) -> Plan:
    """Inside engine_available(). On a terminal, it also asks for decisions."""
    postponed: set[str] = set()
    with _saying_how_to_return(plan):
        while True:
            plan = follow_plan(plan, after, for_delivery=for_delivery, on_event=on_event)
            after = audit.last_event_id()
            if not (has_person() and settle(plan, postponed)):
                return plan


def report_plan(plan: Plan, out: Path | None, *, as_json: bool) -> NoReturn:
    if out:
        save_deliverables(plan, out)
    if as_json:
        print_json(plan_document(plan))
    else:
        say("\n".join(plan_lines(plan)))
    raise click.exceptions.Exit(exit_status(plan))


def exit_status(plan: Plan) -> int:
    if plan.status in Plan.UNDER_WAY:
        return WAITING
    return DONE if plan.status == Plan.Status.COMPLETED else FAILED


def report_task(task: Task, after: int, out: Path | None, *, as_json: bool) -> None:
    """After an action. With no engine, the work that it set going would not run: do it here."""
    if is_moving(task.plan) and (out or not engine_is_running()):
        with engine_available(), _saying_how_to_return(task.plan):
            follow_plan(task.plan, after)
    if out:
        save_deliverables(task.plan, out)
    task = Task.find(task.id)
    if as_json:
        print_json(task_document(task))
    else:
        say("\n".join(task_lines(task)))
    if task.status == Task.Status.FAILED:
        raise click.exceptions.Exit(FAILED)


def find_task(name: str) -> Task:
    """By its id, or by its id in the plan where only one open plan has that."""
    tasks = Task.objects.filter(key=name).exclude(plan__status__in=Plan.CLOSED)
    named = list(tasks.exclude(status__in=Task.FINISHED)[:6]) or list(tasks[:6])
    if len(named) > 1:
        reason = phrase(
            "Several tasks are called %(name)s. Give one of these ids: %(ids)s.",
            name=name,
            ids=[task.id for task in named],
        )
        raise Conflict("ambiguous", reason)
    return named[0] if named else Task.find(name)


@contextmanager
def _saying_how_to_return(plan: Plan) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, click.Abort):
        tell("\n" + _("The plan is kept. Go on with: boss plan follow %(id)s") % {"id": plan.id})
        raise

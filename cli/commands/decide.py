"""`boss decide`: the owner's decision on finished work."""

from pathlib import Path

import click

from cli.running import find_task, out_option, report_task
from cli.terminal import json_option
from core import audit
from deliverables.decisions import DECISIONS, decide


@click.command("decide")
@click.argument("task")
@click.argument("decision", type=click.Choice(DECISIONS))
@click.option("--note", default="", help="Why, or what to change. It is kept.")
@out_option
@json_option
def command(task: str, decision: str, note: str, out: Path | None, as_json: bool) -> None:
    """Settle a task. A rework with no note uses the findings as its note."""
    after = audit.last_event_id()
    made = decide(find_task(task).id, decision, actor=audit.OWNER, note=note)
    report_task(made.task, after, out, as_json=as_json)

"""`boss task`: controls for one task."""

from pathlib import Path

import click

from cli.running import find_task, out_option, report_task
from cli.terminal import json_option
from core import audit, blobs
from deliverables.delivery import Parcel, deliver, open_for_delivery
from deliverables.models import Deliverable
from orchestrator.controls import CONTROLS

_HELP = {
    "run": "Start a task that waits for your Run.",
    "pause": "Pause a task. A call in flight is kept for when you resume.",
    "resume": "Resume a paused task.",
    "cancel": "Cancel a task, and stop its call.",
    "retry": "Run a failed or interrupted task again, as a new call.",
    "verify": "Check and review the same deliverables again.",
    "retry-review": "Review the same deliverables again.",
}


@click.group("task")
def command() -> None:
    """Run, pause, resume, cancel, retry or deliver to a task."""


def _add_control(action: str) -> None:
    @command.command(action, help=_HELP[action])
    @click.argument("task")
    @out_option
    @json_option
    def control(task: str, out: Path | None, as_json: bool) -> None:
        after = audit.last_event_id()
        moved = CONTROLS[action](find_task(task).id, actor=audit.OWNER)
        report_task(moved, after, out, as_json=as_json)


for _action in CONTROLS:
    _add_control(_action)


@command.command("deliver")
@click.argument("task")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@json_option
def deliver_files(task: str, files: tuple[Path, ...], as_json: bool) -> None:
    """Hand in FILES, named as the task expects. Where it expects one, any name will do."""
    target = open_for_delivery(find_task(task).id, by_owner=True)
    named = len(target.expected) > 1
    parcels = [
        Parcel(file.name if named else "", Deliverable.Location.BLOB, blobs.put_file(file))
        for file in files
    ]
    after = audit.last_event_id()
    deliver(target.id, parcels, actor=audit.OWNER, by_owner=True)
    report_task(target, after, None, as_json=as_json)

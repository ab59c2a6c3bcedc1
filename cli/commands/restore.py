"""`boss restore`."""

from pathlib import Path

import click
from django.utils.translation import gettext as _

from cli.bootstrap import print_json
from cli.terminal import json_option, say, tell
from core.phrases import render
from ops.backup.restoring import restore
from ops.health.records import check_sealed_keys
from orchestrator.restoring import hold_unfinished_work
from plans.models import Task


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the data that is here.")
@json_option
def command(file: Path, force: bool, as_json: bool) -> None:
    """Check a backup's hashes, and restore it. Unfinished work is left paused."""
    manifest = restore(file, overwrite=force, hold_work=hold_unfinished_work)
    paused = Task.objects.filter(status=Task.Status.PAUSED).count()
    if as_json:
        print_json({"taken_at": manifest.created_at, "paused": paused, "lost": manifest.lost})
    else:
        taken = f"{manifest.created_at:%Y-%m-%d %H:%M} UTC"
        say(_("The backup of %(taken)s is restored.") % {"taken": taken})
    if paused:
        tell(_("Paused tasks: %(count)s. `boss inbox` lists them.") % {"count": paused})
    if manifest.lost:
        tell(_("Some stored files were lost before this backup. `boss doctor` lists them."))
    for finding in check_sealed_keys():
        if finding.level != "ok":
            tell(render(finding.sentence))

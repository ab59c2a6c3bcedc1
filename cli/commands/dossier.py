"""`boss dossier`. Checking one needs no data folder, so only exporting sets Django up."""

import json
from pathlib import Path

import click

from cli.terminal import json_option, say
from ops.dossier.check import check


@click.group("dossier")
def command() -> None:
    """Export an accepted plan with its evidence, or check such an export offline."""


@command.command()
@click.argument("plan_id", metavar="PLAN")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def export(plan_id: str, file: Path, force: bool, as_json: bool) -> None:
    """Write a plan's dossier as a ZIP file, and print its fingerprint."""
    from cli.bootstrap import bootstrapped

    with bootstrapped(migrate=True, as_json=as_json):
        from core.audit import OWNER
        from ops.dossier.export import write_dossier
        from ops.files import written_whole
        from plans.models import Plan

        with written_whole(file, overwrite=force) as opened:
            fingerprint = write_dossier(Plan.find(plan_id), opened, actor=OWNER)
    say(json.dumps({"file": str(file), "fingerprint": fingerprint}) if as_json else fingerprint)


@command.command("check")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@json_option
def check_dossier(file: str, as_json: bool) -> None:
    """Check a dossier's hashes, quotes, decisions and audit rows."""
    fingerprint, faults = check(file)
    if as_json:
        status = "failed" if faults else "passed"
        say(json.dumps({"status": status, "fingerprint": fingerprint, "faults": faults}))
    else:
        say("\n".join(faults) or f"The dossier is whole. Its fingerprint is {fingerprint}")
    raise click.exceptions.Exit(int(bool(faults)))

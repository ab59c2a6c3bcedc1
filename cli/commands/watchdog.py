"""`boss watchdog`: the council watchdog as a service."""

import click
from django.utils.translation import gettext as _

from council.watchdog.patrol import watch
from orchestrator.engine.shutdown import until_stopped


@click.command("watchdog")
def command() -> None:
    """Watch every council until stopped. Without it, a worker starts one when a council sits."""
    with until_stopped():
        click.echo(_("The watchdog is running."), err=True)
        watch(until=lambda idle: False)

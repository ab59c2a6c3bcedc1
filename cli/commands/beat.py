"""`boss beat`: the scheduler alone."""

import click
from django.utils.translation import gettext as _

from cli.serving import wait_for_signal
from core.redis_server import require_redis
from orchestrator.engine.beat import beating
from orchestrator.engine.shutdown import until_stopped


@click.command("beat")
def command() -> None:
    """Dispatch whatever is due, and start housekeeping. Needs BOSS_REDIS_URL."""
    require_redis()
    with until_stopped(), beating():
        click.echo(_("Beat is running."), err=True)
        wait_for_signal()

"""`boss web`: the web server alone."""

import click
from django.utils.translation import gettext as _

from cli.serving import address_options, open_port, serving, wait_for_signal
from core import address
from core.redis_server import require_redis
from orchestrator.engine.shutdown import until_stopped


@click.command("web")
@address_options
def command(host: str, port: int) -> None:
    """Run the web server. Needs BOSS_REDIS_URL; `boss login-link` prints a way in."""
    require_redis()
    with until_stopped(), open_port(host, port) as listener, serving(listener):
        click.echo(_("Serving %(url)s.") % {"url": address.base_url()}, err=True)
        wait_for_signal()

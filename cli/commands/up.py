"""`boss up`: the web server, a worker and beat in one process."""

import click
from django.conf import settings
from django.utils.translation import gettext as _

from cli.commands.login_link import print_login_link
from cli.serving import address_options, open_port, serving, wait_for_signal
from core import address, audit
from core.phrases import render
from core.redis_server import require_redis
from orchestrator.engine.presence import standing_by, whole_engine
from orchestrator.engine.shutdown import until_stopped


@click.command("up")
@address_options
@click.option("--local", is_flag=True, help="Add the built-in model, which needs no key.")
def command(host: str, port: int, local: bool) -> None:
    """Run everything, and print a one-time sign-in link."""
    if settings.BOSS_REDIS_URL:
        require_redis()
    engine = whole_engine if settings.BOSS_REDIS_URL else standing_by
    with until_stopped(), open_port(host, port) as listener:
        if local:
            _add_built_in_model()
        # The engine innermost, so that a signal stops claiming before anything else.
        with serving(listener), engine():
            _greet(host)
            wait_for_signal()


def _add_built_in_model() -> None:
    # Imported here: only --local needs the gateway's protocols at start-up.
    from deliverables.exam import request_exam
    from gateway.local.setup import ensure_local_channel

    channel = ensure_local_channel(lambda step: click.echo(render(step), err=True))
    if not channel.exam:
        request_exam(channel, actor=audit.OWNER)


def _greet(host: str) -> None:
    running = _("AI BOSS is running at %(url)s, with its data in %(home)s. Ctrl-C stops it.")
    click.echo(running % {"url": address.base_url(), "home": settings.BOSS_HOME}, err=True)
    if host in ("0.0.0.0", "::") and not settings.BOSS_PUBLIC_URL:
        click.echo(_("On another device, put this machine's address in the link."), err=True)
    print_login_link()

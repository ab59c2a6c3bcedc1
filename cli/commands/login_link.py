"""`boss login-link`: the way in for whoever can use the data folder."""

import click
from django.utils.translation import gettext as _

from cli.bootstrap import print_json
from core import address, tokens


@click.command("login-link")
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the port last served.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(port: int | None, as_json: bool) -> None:
    """Print a one-time sign-in link as the last line."""
    if as_json:
        print_json({"url": _new_link(port)})
    else:
        print_login_link(port)


def print_login_link(port: int | None = None) -> None:
    link = _new_link(port)
    click.echo(_("Open this link to sign in. It works once, within an hour:"), err=True)
    click.echo(link)


def _new_link(port: int | None) -> str:
    return f"{address.base_url(port)}/login/{tokens.create_login_secret()}"

"""`boss token`: API tokens."""

import click
from django.utils.translation import gettext as _

from cli.bootstrap import print_json
from core import audit, tokens
from core.models import Scope, Token


@click.group("token")
def command() -> None:
    """Create, list and revoke API tokens."""


@command.command()
@click.argument("name")
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(Scope.values),
    multiple=True,
    required=True,
    help="What the token may do. Repeat it for several. Every scope can read.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def create(name: str, scopes: tuple[str, ...], as_json: bool) -> None:
    """Print a new token as the last line."""
    token, secret = tokens.create_token(name, scopes, actor=audit.OWNER)
    if as_json:
        print_json({"id": token.id, "name": token.name, "scopes": token.scopes, "token": secret})
    else:
        click.echo(_("Keep this token now: it cannot be shown again."), err=True)
        click.echo(secret)


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_tokens(as_json: bool) -> None:
    """List the tokens in use, with their scopes and last use."""
    in_use = Token.objects.filter(revoked_at=None).order_by("name")
    rows = list(in_use.values("id", "name", "scopes", "created_at", "last_used_at"))
    if as_json:
        print_json(rows)
        return
    for row in rows:
        used = f"{row['last_used_at']:%Y-%m-%d %H:%M} UTC" if row["last_used_at"] else _("unused")
        click.echo(f"{row['name']}\t{','.join(row['scopes'])}\t{used}")


@command.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Make a token stop working at once."""
    tokens.revoke_token(name, actor=audit.OWNER)
    click.echo(_("The token %(name)s is revoked.") % {"name": name}, err=True)

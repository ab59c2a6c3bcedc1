"""`boss mcp`: the MCP server, for an agent that starts it as a child process."""

from pathlib import Path

import anyio
import click

from api.callers import Caller
from core.models import Scope, Token
from orchestrator.engine.presence import engine_available

_SCOPES = (Scope.READ.value, Scope.SUBMIT.value, Scope.DELIVER.value)


def _plain_name(context: click.Context, option: click.Parameter, name: str) -> str:
    if not (name.isprintable() and 0 < len(name) <= 60):
        raise click.BadParameter("Give 1 to 60 characters on one line.")
    return name


@click.command("mcp")
@click.option("--name", default="agent", callback=_plain_name, help="The agent, in the audit log.")
@click.option(
    "--scope",
    "scopes",
    type=click.Choice(_SCOPES),
    multiple=True,
    default=_SCOPES,
    help="Allow only this. It can be given more than once.",
)
@click.option(
    "--files",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Let the agent name files in this folder by path.",
)
def command(name: str, scopes: tuple[str, ...], files: Path | None) -> None:
    """Serve MCP on standard input and output.

    It can read, submit and deliver, and never confirm or accept.
    """
    from api.mcp.server import serve_stdio  # The SDK is too slow to load for --help.

    actor = f"mcp:{name}"
    # Never saved: whoever can start this command can read the data folder anyway.
    token = Token(id=actor, name=name, scopes=list(scopes))
    with engine_available():
        anyio.run(serve_stdio, Caller(token, actor, files))

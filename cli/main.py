"""The `boss` command. A subcommand's module is imported only when it runs, so help is instant."""

from importlib import import_module

import click

# Each name is a module in cli/commands that defines `command`.
COMMANDS = {
    "up": "Run everything, and print a sign-in link.",
    "run": "Draft, confirm, run and follow a plan.",
    "inbox": "List what waits for the owner.",
    "decide": "Accept, rework, reject or reopen a task.",
    "ask": "Send standard input to a channel.",
    "council": "Put a question to a five-model council.",
    "verify": "Check files against an expectation.",
    "channel": "Add, test and choose model channels.",
    "seat": "Add and check web chats.",
    "memory": "Import and search conversations.",
    "token": "Create, list and revoke API tokens.",
    "login-link": "Print a one-time sign-in link.",
    "mcp": "Serve MCP on standard input and output.",
    "web": "Scaled out: run the web server.",
    "worker": "Scaled out: run a worker.",
    "beat": "Scaled out: run the scheduler.",
    "bridge": "Scaled out: run the browser bridge.",
    "watchdog": "Scaled out: run the council watchdog.",
}


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"cli.commands.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ai-boss")
def boss() -> None:
    """AI BOSS: state a goal, confirm the plan, get a checked and reviewed result.

    Exit status: 0 done, 1 failed, 2 wrong use or refused input, 3 waiting for the owner.
    """


def main() -> None:
    boss(prog_name="boss")

"""The `boss` command. A subcommand's module is imported only when it runs, so help is instant."""

from importlib import import_module
from typing import Any

import click

# Each name is a module in cli/commands that defines `command`.
COMMANDS = {
    "up": "Run everything, and print a sign-in link.",
    "run": "Draft, confirm, run and follow a plan.",
    "inbox": "List what waits for the owner.",
    "decide": "Accept, rework, reject or reopen a task.",
    "task": "Run, pause, resume, cancel, retry or deliver to a task.",
    "plan": "List, confirm, follow, cancel, replan or repeat plans.",
    "ask": "Send standard input to a channel.",
    "council": "Put a question to a five-model council.",
    "verify": "Check files against an expectation.",
    "channel": "Add, test and choose model channels.",
    "seat": "Add and check web chats.",
    "memory": "Import and search conversations.",
    "token": "Create, list and revoke API tokens.",
    "login-link": "Print a one-time sign-in link.",
    "dossier": "Export an accepted plan's evidence, or check it offline.",
    "backup": "Back up the database and the stored files.",
    "restore": "Restore a backup.",
    "doctor": "Check the installation, and say how to fix it.",
    "mcp": "Serve MCP on standard input and output.",
    "web": "Scaled out: run the web server.",
    "worker": "Scaled out: run a worker.",
    "beat": "Scaled out: run the scheduler.",
    "bridge": "Scaled out: run the browser bridge.",
    "watchdog": "Scaled out: run the council watchdog.",
}

# Every other command finds Django set up and the database migrated: see cli.bootstrap.
WITHOUT_DJANGO = {"verify", "dossier"}
# These must start on a database that is damaged, old or too new.
WITHOUT_MIGRATION = {"doctor", "restore"}
HELP = ["-h", "--help"]


class LazyCommands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["boss.words"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        words = ctx.meta["boss.words"]
        name = next((word for word in words if word != "--"), "")
        if name not in COMMANDS or name in WITHOUT_DJANGO:
            return super().invoke(ctx)
        from cli.bootstrap import bootstrapped  # Django is too heavy for `boss --help`.

        migrate = name not in WITHOUT_MIGRATION and set(HELP).isdisjoint(words)
        with bootstrapped(migrate=migrate, as_json="--json" in words):
            return super().invoke(ctx)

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


@click.group(cls=LazyCommands, context_settings={"help_option_names": HELP})
@click.version_option(package_name="ai-boss")
def boss() -> None:
    """AI BOSS: state a goal, confirm the plan, get a checked and reviewed result.

    Exit status: 0 done, 1 failed, 2 wrong use or refused input, 3 waiting for the owner.
    """


def main() -> None:
    boss(prog_name="boss")

"""`boss plan`: going back to a draft or a plan."""

from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import click

from cli.bootstrap import print_json
from cli.running import out_option, report_plan, see_through
from cli.terminal import json_option, say
from conversations.sources import stage_sources
from core import audit
from orchestrator.engine.presence import engine_available
from orchestrator.planner import services
from plans.control import cancel_plan
from plans.freezing import Terms
from plans.models import Plan

_TERMS = Terms(run="sources")


@click.group("plan")
def command() -> None:
    """List, confirm, follow, cancel, replan or repeat plans."""


@command.command("list")
@click.option("--limit", type=click.IntRange(1), default=20, help="Show the newest N.")
@json_option
def list_plans(limit: int, as_json: bool) -> None:
    """List the latest plans."""
    rows = list(Plan.objects.order_by("-id").values("id", "status", "goal")[:limit])
    if as_json:
        print_json(rows)
    for row in [] if as_json else rows:
        say(f"{row['id']}\t{row['status']}\t{' '.join(row['goal'].split())[:80]}")


@command.command()
@click.argument("draft")
@click.option("--self-correct", is_flag=True, help="Correct failed work unasked, up to twice.")
@out_option
@json_option
def confirm(draft: str, self_correct: bool, out: Path | None, as_json: bool) -> None:
    """Confirm a draft, and follow its plan."""
    terms = Terms("sources", self_correct)
    _follow(lambda: services.confirm_draft(draft, terms, actor=audit.OWNER), out, as_json)


@command.command()
@click.argument("plan")
@click.option("--wait", is_flag=True, help="Also wait for deliveries from outside.")
@out_option
@json_option
def follow(plan: str, wait: bool, out: Path | None, as_json: bool) -> None:
    """Follow a plan until it rests, and save what it has made."""
    _follow(lambda: Plan.find(plan), out, as_json, for_delivery=wait)


@command.command()
@click.argument("plan")
@json_option
def cancel(plan: str, as_json: bool) -> None:
    """Cancel a plan, and stop its calls. Accepted results stay."""
    cancelled = cancel_plan(plan, actor=audit.OWNER)
    if as_json:
        print_json({"id": cancelled.id, "status": cancelled.status})
    else:
        say(cancelled.get_status_display())


@command.command()
@click.argument("plan")
@out_option
@json_option
def replan(plan: str, out: Path | None, as_json: bool) -> None:
    """Run what is left of a cancelled, failed or partly done plan, on today's channels."""
    _follow(lambda: services.replan(plan, _TERMS, actor=audit.OWNER), out, as_json)


@command.command()
@click.argument("plan")
@click.option("--source", "sources", type=(str, str), multiple=True, metavar="ID URL_OR_FILE")
@out_option
@json_option
def again(plan: str, sources: tuple[tuple[str, str], ...], out: Path | None, as_json: bool) -> None:
    """Run a whole plan again, with new sources in place of those with the same ids."""
    staged = stage_sources(dict(sources), folder=Path.cwd())
    _follow(lambda: services.run_again(plan, staged, _TERMS, actor=audit.OWNER), out, as_json)


def _follow(
    start: Callable[[], Plan], out: Path | None, as_json: bool, *, for_delivery: bool = False
) -> NoReturn:
    after = audit.last_event_id()
    plan = start()
    with engine_available():
        report_plan(see_through(plan, after, for_delivery=for_delivery), out, as_json=as_json)

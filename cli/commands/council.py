"""`boss council`: put one question to five models, and print the report."""

from pathlib import Path
from typing import Any, NoReturn

import click
from django.utils.translation import gettext as _

from cli.bootstrap import print_json
from cli.council_progress import tell_progress
from cli.running import DONE, FAILED, WAITING, out_option, see_through
from cli.saving import make_way
from cli.terminal import json_option, say, tell
from conversations.sources import numbered, stage_sources
from core import audit
from council.convening import MAX_ROUNDS, save_default_seats
from council.declarations import review_declaration
from council.models import Council
from council.report.bundle import BUNDLE_NAME, write_bundle
from council.report.contents import contents
from council.report.formats import Report
from council.verdict import MIN_ROUNDS
from orchestrator.councils import start_council
from orchestrator.engine.presence import engine_available
from plans.models import Task


@click.command("council")
@click.argument("question", required=False)
@click.option(
    "--seats",
    metavar="A,B,C,D,E[,F]",
    help="Channels for builder, engineer, auditor, cost assessor, opponent and, if wanted, values.",
)
@click.option("--source", "sources", multiple=True, metavar="URL_OR_FILE", help="Repeatable.")
@click.option("--chair", metavar="CHANNEL", help="Default: the boss channel.")
@click.option("--max-rounds", type=click.IntRange(MIN_ROUNDS, MAX_ROUNDS), help="Default: 10.")
@click.option("--max-tokens", type=click.IntRange(min=1), help="Default: 1,500,000.")
@click.option("--share-links", is_flag=True, help="Publish each web seat's chats as links.")
@click.option("--allow-sharing", is_flag=True, help="Sit although the seats are not independent.")
@click.option(
    "--save-seats",
    is_flag=True,
    help="Make these the default seats, and their declarations reviewed.",
)
@click.option("--follow", metavar="ID", help="Go on with an earlier council, or show its report.")
@out_option
@json_option
def command(
    question: str | None,
    seats: str | None,
    sources: tuple[str, ...],
    *,
    save_seats: bool,
    follow: str | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Put QUESTION to a council. It exits 0 only once the report is accepted."""
    if follow and (question or seats or sources or any(options.values())):
        raise click.UsageError(_("--follow takes only --out and --json."))
    if not (question or follow):
        raise click.UsageError(_("Give a question, or --follow ID."))
    if out:
        out.mkdir(parents=True, exist_ok=True)
    after = audit.last_event_id()
    council = Council.find(follow) if follow else _start(question or "", seats, sources, options)
    if save_seats:
        _save_seats(council)
    with engine_available():
        see_through(council.task.plan, after, on_event=tell_progress)
        # A correction sits a new council.
        _finish(
            Council.objects.filter(task=council.task_id).latest("attempt"), out, as_json=as_json
        )


def _start(
    question: str, seats: str | None, listed: tuple[str, ...], options: dict[str, Any]
) -> Council:
    names = [name.strip() for name in (seats or "").replace("，", ",").split(",") if name.strip()]
    given = {name: value for name, value in options.items() if value is not None}
    sources = stage_sources(numbered(listed), folder=Path.cwd())
    council = start_council(question, given | {"seats": names}, actor=audit.OWNER, sources=sources)
    tell(
        _("The council is convened. To return to it: boss council --follow %(id)s")
        % {"id": council.id}
    )
    return council


def _save_seats(council: Council) -> None:
    channels = [seat.channel for seat in council.seats.all()]
    save_default_seats([channel.id for channel in channels], actor=audit.OWNER)
    for channel in channels:
        review_declaration(channel, actor=audit.OWNER)


def _finish(council: Council, out: Path | None, *, as_json: bool) -> NoReturn:
    task = council.task
    report = None if council.status == Council.Status.SITTING else Report.of(council)
    if report and out:
        _save(council, report, out)
    if as_json:
        state = {"status": council.state, "task": task.id, "task_status": task.status}
        found = report.data if report else contents(council)
        print_json(found | state | {"plan": task.plan_id, "report": report and report.markdown()})
    elif report:
        say(report.markdown())
    if task.status != Task.Status.COMPLETED:
        tell(f"{task.get_status_display()}. {task.reason_text}")
    if task.status in Task.JUDGED_BY_OWNER:
        tell(_("Settle it with: boss decide %(id)s accept|rework|reject") % {"id": task.id})
    raise click.exceptions.Exit(_exit_status(council))


def _exit_status(council: Council) -> int:
    if council.status == Council.Status.ABORTED:
        return FAILED
    if council.task.status == Task.Status.COMPLETED:
        return DONE
    return WAITING if council.task.next_move in (Task.Next.OWNER, Task.Next.OWNER_RUN) else FAILED


def _save(council: Council, report: Report, folder: Path) -> None:
    for name, text in report.files().items():
        make_way(folder / name)
        (folder / name).write_bytes(text.encode())
    make_way(folder / BUNDLE_NAME)
    with (folder / BUNDLE_NAME).open("wb") as file:
        write_bundle(council, report, file)
    tell(_("Saved the report and its evidence in %(folder)s.") % {"folder": folder})

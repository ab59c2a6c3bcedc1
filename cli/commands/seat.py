"""`boss seat`: web chats as channels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import click
from django.utils.translation import gettext as _

from browser_bridge.profiles import MAX_PROFILE_BYTES
from browser_bridge.storage_state import MAX_STATE_BYTES
from cli.bootstrap import print_json
from cli.terminal import json_option
from core.audit import OWNER
from core.phrases import phrase
from core.problems import Problem
from gateway import seat_health, seats
from gateway.models import FailureKind
from gateway.seats import Seat

_name = click.argument("name")
_state = click.option(
    "--storage-state", type=click.File("rb"), help="Sign in with a Playwright storage state."
)


class _SignInNeeded(Problem):
    exit_status = 3


@click.group("seat")
def command() -> None:
    """Add and check web chats. A vendor's terms may forbid automating its site."""


@command.command()
@_name
@click.option("--site", help="A known site: see `boss seat sites`.")
@click.option("--profile", type=click.File("rb"), help="A profile file.")
@click.option("--url", help="Alone: learn the profile from this page. Else: where the site is.")
@click.option("--vendor", help="Who made the model.")
@click.option("--family", help="The model's family.")
@click.option("--model", help="The model that the site is set to use.")
@click.option("--account", help="A label for the account that is signed in.")
@click.option("--window", type=int, help="Tokens of prompt and answer that the site takes.")
@click.option("--pace", "pace_seconds", type=float, help="The least seconds between two sends.")
@_state
@click.option("--cdp", "cdp_url", metavar="URL", help="Use your own running browser.")
@click.option("--headed", is_flag=True, help="For a site that refuses a headless browser.")
@click.option("--share-links", is_flag=True, help="Publish EVERY chat of this seat as a link.")
@click.option("--trust-reviews", is_flag=True, help="Its reviews can accept work, with no exam.")
@json_option
def add(
    name: str,
    profile: IO[bytes] | None,
    storage_state: IO[bytes] | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Test a web chat and save it as a channel."""
    given = {key: value for key, value in options.items() if value is not None}
    file = profile.read(MAX_PROFILE_BYTES + 1) if profile else None
    is_new = all(each.name != name for each in seats.all_seats())
    seat = seats.draft_seat(name, actor=OWNER, profile=file, **given)
    try:
        with _waiting_for_sign_in(seat):
            _import(seat, storage_state)
            click.echo(_("Opening %(url)s, and testing it.") % {"url": seat.url}, err=True)
            seat = seats.try_seat(seat, actor=OWNER)
    except Problem as problem:
        if is_new and not isinstance(problem, _SignInNeeded):
            seats.remove_seat(seat, actor=OWNER)
        raise
    advice = _(
        "Turn off the site's own memory, so that one chat cannot colour the next. Its terms may "
        "forbid automation, and accounts have been banned for it."
    )
    click.echo(advice, err=True)
    _show(seat, as_json)


@command.command("list")
@json_option
def list_seats(as_json: bool) -> None:
    """List the seats, with their health when last used."""
    if as_json:
        print_json([seat_health.describe_seat(seat) for seat in seats.all_seats()])
    else:
        for seat in seats.all_seats():
            _show(seat, as_json=False)


@command.command()
@click.argument("name", required=False)
@click.option("--send", is_flag=True, help="Also make a real call.")
@click.option("--repair", is_flag=True, help="Learn the profile again, after a redesign.")
@_state
@json_option
def check(
    name: str | None, send: bool, repair: bool, storage_state: IO[bytes] | None, as_json: bool
) -> None:
    """See that a seat, or every seat, is signed in and would take a prompt.

    A seat that is a draft or disabled is sent a real call, and enabled if it answers.
    """
    if name is None:
        if send or repair or storage_state:
            raise click.UsageError(_("Name the seat."))
        _check_all(as_json)
        return
    seat = seats.find_seat(name)
    _import(seat, storage_state)
    with _waiting_for_sign_in(seat):
        if send or repair or not (seat.channel and seat.channel.enabled):
            seat = seats.try_seat(seat, actor=OWNER, repair=repair)
        else:
            seat_health.probe_seat(seat)
    _show(seat, as_json)
    _exit_by_health([seat])


@command.command()
@_name
@json_option
def remove(name: str, as_json: bool) -> None:
    """Retire a seat, and erase its sign-in."""
    seat = seats.find_seat(name)
    seats.remove_seat(seat, actor=OWNER)
    if as_json:
        print_json({"id": seat.id, "name": seat.name, "status": "retired"})


@command.command()
@_name
def profile(name: str) -> None:
    """Print a seat's profile, to edit or to use with --profile."""
    click.echo(seats.find_seat(name).spec.profile.model_dump_json(indent=2, exclude_defaults=True))


@command.command()
@json_option
def sites(as_json: bool) -> None:
    """List the sites that --site knows."""
    known = seat_health.known_sites()
    if as_json:
        print_json(known)
        return
    for site in known:
        verified = _("verified") if site["verified"] else _("not verified against the live site")
        click.echo("\t".join([site["name"], site["url"], verified]))


def _check_all(as_json: bool) -> None:
    every = seats.all_seats()
    for seat in every:
        seat_health.probe_seat(seat)
    click.get_current_context().invoke(list_seats, as_json=as_json)
    _exit_by_health(every)


def _exit_by_health(checked: list[Seat]) -> None:
    troubles = {seat_health.describe_seat(seat)["health"] for seat in checked} - {"ok"}
    if troubles:
        raise click.exceptions.Exit(3 if troubles == {FailureKind.SIGN_IN_NEEDED} else 1)


def _import(seat: Seat, storage_state: IO[bytes] | None) -> None:
    if storage_state:
        seats.import_sign_in(seat, storage_state.read(MAX_STATE_BYTES + 1), actor=OWNER)


@contextmanager
def _waiting_for_sign_in(seat: Seat) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        if problem.code != FailureKind.SIGN_IN_NEEDED:
            raise
        reason = phrase(
            "%(why)s The live view is in the console, under System. Then run `boss seat check "
            "%(name)s`, which also takes --storage-state.",
            why=problem.reason,
            name=seat.name,
        )
        raise _SignInNeeded(problem.code, reason) from problem


def _show(seat: Seat, as_json: bool) -> None:
    row = seat_health.describe_seat(seat)
    if as_json:
        print_json(row)
    else:
        cells = [row[key] for key in ("name", "url", "status", "health", "problem")]
        click.echo("\t".join(cells).rstrip())

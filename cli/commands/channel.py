"""`boss channel`: model channels."""

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from django.utils.translation import gettext as _

from cli.bootstrap import print_json
from cli.terminal import json_option
from core.audit import OWNER
from core.phrases import phrase, render
from core.problems import Problem, Refused
from deliverables.exam import exam_summary, sit_exam
from gateway import channels
from gateway.choices import ROLES
from gateway.local.setup import ensure_local_channel
from gateway.models import Channel
from gateway.presets import PRESETS
from gateway.protocols import TYPED_PROTOCOLS

_name = click.argument("name")
_images = click.option("--images/--no-images", default=None, help="Also test that it sees images.")
_SETTINGS = [
    click.option("--protocol", type=click.Choice(TYPED_PROTOCOLS)),
    click.option("--base-url", metavar="URL"),
    click.option("--model"),
    click.option("--api-key-env", metavar="VAR", help="The variable that holds the key."),
    click.option("--program", metavar="PATH", help="A CLI channel's program, if not on PATH."),
    click.option("--vendor", help="Who made the model. Guessed from its name."),
    click.option("--family", help="The model's family. Guessed from its name."),
    click.option("--account", help="A label for the account that pays."),
    click.option("--window", type=int, help="The context window, in tokens."),
    click.option("--output-cap", type=int, help="The longest answer, in tokens."),
    click.option("--concurrency", type=int, help="Calls at once."),
    click.option("--timeout", "timeout_seconds", type=int, help="Seconds for one call."),
    click.option("--input-price", type=float, help="Dollars for a million tokens."),
    click.option("--output-price", type=float, help="Dollars for a million tokens."),
    click.option("--small/--no-small", default=None, help="It needs short prompts."),
    click.option(
        "--private/--no-private",
        "cleared_for_private",
        default=None,
        help="It may be sent private material.",
    ),
    click.option(
        "--trust-reviews/--no-trust-reviews",
        default=None,
        help="Its reviews can accept work, with no exam.",
    ),
]


def _settings(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SETTINGS):
        function = option(function)
    return function


@click.group("channel")
def command() -> None:
    """Add, test and choose model channels."""


@command.command()
@_name
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Gives the protocol and URL.")
@_settings
@_images
@json_option
def add(name: str, as_json: bool, **options: Any) -> None:
    """Test a channel and save it, then set it the reviewer exam. The first is the default."""
    channel = channels.add_channel(name, actor=OWNER, **_given(options))
    _show(channel if channel.trust_reviews else _examined(channel), as_json)


@command.command()
@json_option
def local(as_json: bool) -> None:
    """Set up the built-in trial model."""
    _show(ensure_local_channel(lambda step: _tell(render(step))), as_json)


@command.command("list")
@json_option
def list_channels(as_json: bool) -> None:
    """List the channels, with what each is chosen for."""
    chosen = channels.chosen_ids()
    rows = [channels.describe_channel(each, chosen) for each in channels.channels_in_use()]
    if as_json:
        print_json(rows)
    else:
        for row in rows:
            click.echo(_line(row))


@command.command()
@_name
@click.option("--name", "new_name", help="A new name.")
@_settings
@json_option
def update(name: str, new_name: str | None, as_json: bool, **options: Any) -> None:
    """Change a channel. A new URL, key or model disables it until it is tested."""
    changes = _given({**options, "name": new_name})
    channel = channels.update_channel(channels.find_channel(name), actor=OWNER, **changes)
    if not channel.enabled:
        _tell(_("It is disabled until `boss channel test` passes."))
    _show(channel, as_json)


@command.command()
@_name
@_images
@json_option
def test(name: str, images: bool | None, as_json: bool) -> None:
    """Make a real call, and enable the channel if it answers."""
    _show(channels.retest_channel(channels.find_channel(name), actor=OWNER, images=images), as_json)


@command.command()
@_name
@json_option
def exam(name: str, as_json: bool) -> None:
    """Set the reviewer exam again."""
    _show(_examined(channels.find_channel(name)), as_json)


@command.command()
@_name
@click.option("--as", "role", type=click.Choice(list(ROLES)), default="default")
@json_option
def use(name: str, role: str, as_json: bool) -> None:
    """Choose a channel for a role. Plans that are already confirmed keep theirs."""
    channel = channels.find_channel(name)
    channels.choose_channel(role, channel, actor=OWNER)
    _show(channel, as_json)


@command.command()
@_name
@json_option
def models(name: str, as_json: bool) -> None:
    """List the models that a channel's server offers."""
    listed = channels.list_models(channels.find_channel(name))
    if as_json:
        print_json([asdict(model) for model in listed])
    else:
        for model in listed:
            click.echo(model.id if model.id.isprintable() else ascii(model.id))


@command.command()
@_name
@json_option
def disable(name: str, as_json: bool) -> None:
    """Stop using a channel until it is tested again."""
    channels.disable_channel(channels.find_channel(name), actor=OWNER)
    _show(channels.find_channel(name), as_json)


@command.command()
@_name
@json_option
def remove(name: str, as_json: bool) -> None:
    """Retire a channel and erase its key. Its history stays."""
    channel = channels.find_channel(name)
    channels.retire_channel(channel, actor=OWNER)
    _show(Channel.find(channel.id), as_json)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    if "program" in given:
        given["config"] = {"program": str(Path(given.pop("program")).absolute())}
    if "api_key_env" in given:
        given["api_key"] = os.environ.get(given.pop("api_key_env"), "")
        if not given["api_key"].strip():
            # The value is not repeated, in case it is the key itself.
            reason = phrase(
                "The variable named by --api-key-env is empty or not set. Export the key in a "
                "variable, and give that variable's name."
            )
            raise Refused("key_not_set", reason)
    return given


def _examined(channel: Channel) -> Channel:
    """The channel is saved whatever happens here."""
    _tell(_("Setting %(name)s the reviewer exam.") % {"name": channel.name})
    try:
        sit_exam(channel, actor=OWNER)
    except Problem as problem:
        _tell(str(problem))
    channel.refresh_from_db()
    _tell(exam_summary(channel))
    return channel


def _show(channel: Channel, as_json: bool) -> None:
    row = channels.describe_channel(channel)
    if as_json:
        print_json(row)
    else:
        click.echo(_line(row))


def _line(row: dict[str, Any]) -> str:
    reviews = _("reviews trusted") if row["reviews_trusted"] else _("reviews are advice")
    cells = [row["name"], row["protocol"], row["model"], row["status"], reviews]
    return "\t".join([*cells, ",".join(row["roles"])]).rstrip()


def _tell(text: str) -> None:
    click.echo(text, err=True)

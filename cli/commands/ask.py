"""`boss ask`: one call to one channel."""

import sys
from dataclasses import asdict

import click

from cli.bootstrap import print_json
from core.phrases import phrase, render
from core.problems import Refused
from gateway.ask import ask_patiently
from gateway.choices import find_channel
from gateway.models import Effort
from gateway.requests import Request, Turn

MAX_INPUT_BYTES = 32 * 1024**2


@click.command("ask")
@click.argument("channel")
@click.option("--max-output", type=click.IntRange(min=1), help="The answer's cap, in tokens.")
@click.option("--effort", type=click.Choice(Effort.values), help="Reasoning effort.")
@click.option("--private", is_flag=True, help="Send only if the channel is cleared for it.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with usage and cost.")
def command(
    channel: str, max_output: int | None, effort: str | None, private: bool, as_json: bool
) -> None:
    """Send standard input to CHANNEL, and print the answer."""
    # Only a terminal gets the answer as it comes: a pipe must never get half of a failed one.
    live = not as_json and sys.stdout.isatty()
    request = Request(
        find_channel(channel),
        [Turn("user", _read_input())],
        "ask",
        max_output=max_output,
        effort=effort,
        data_class="private" if private else "internal",
        on_text=(lambda text: click.echo(_plain(text), nl=False)) if live else None,
    )
    answer = ask_patiently(request, lambda reason: click.echo(render(reason), err=True))
    if as_json:
        fields = asdict(answer)
        print_json({**fields.pop("extras"), **fields, "channel": request.channel.name})
    else:
        click.echo(b"" if live else answer.text.encode())


def _read_input() -> str:
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise Refused("too_large", phrase("The input is over 32 MiB. Send less."))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Refused("not_text", phrase("The input is not UTF-8 text. Save it as UTF-8."))
    return text


def _plain(text: str) -> str:
    """A model's text must not steer the terminal."""
    return "".join(each for each in text if each in "\n\t" or each >= "\xa0" or each.isprintable())

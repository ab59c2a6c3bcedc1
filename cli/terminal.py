"""Writing to a terminal. Text from models and pages must not be able to steer it."""

import re
import sys

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return _CONTROL.sub("", text)


def say(text: str = "") -> None:
    click.echo(inert(text))


def tell(text: str = "", **style: bool | str) -> None:
    """Progress, on standard error."""
    click.secho(inert(text), err=True, **style)  # type: ignore[arg-type]


def has_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()

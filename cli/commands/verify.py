"""`boss verify`: the verifiers alone. It needs no data folder, no database and no Django."""

from __future__ import annotations

import atexit
import gc
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verifiers.engine import verify_file, warming_up
from verifiers.jsontext import load_json
from verifiers.report import Refused, Report

if TYPE_CHECKING:
    from verifiers.expectation import Expectation

_FILE = click.Path(exists=True, dir_okay=False)
_COLOURS = {"passed": "green", "failed": "red", "unsupported": "yellow"}


@click.command()
@click.argument("files", nargs=-1, required=True, type=_FILE)
@click.option("--expect", type=_FILE, help="A JSON file of what each file must meet.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON a file.")
def command(files: tuple[str, ...], expect: str | None, as_json: bool) -> None:
    """Check that FILES are what their names claim, open, and meet an expectation.

    Exit status: 0 all passed, 1 one failed, 2 refused input, 3 one could not be judged.
    """
    statuses = set()
    with warming_up(files[0]):
        expectations = _load_expectation(Path(expect)) if expect else {}
        for file in files:
            try:
                report = _verify(Path(file), expectations)
            except OSError as error:
                raise click.UsageError(f"{file} cannot be read: {error.strerror}.") from None
            statuses.add(report.status)
            line = (
                json.dumps({"path": file, **report.as_json()}) if as_json else _show(file, report)
            )
            click.echo(line)
    atexit.register(gc.freeze)  # The collection at exit only lengthens a short run.
    sys.exit(1 if "failed" in statuses else 3 if "unsupported" in statuses else 0)


def _verify(path: Path, expectations: dict[str, Expectation]) -> Report:
    if path.is_file():
        return verify_file(path, expectations, name=path.name)
    import shutil
    import tempfile

    # A pipe can be read only once, and a file is read twice: for its hash, and by its parser.
    with tempfile.NamedTemporaryFile() as copy, path.open("rb") as pipe:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        return verify_file(Path(copy.name), expectations, name=path.name)


def _load_expectation(path: Path) -> dict[str, Expectation]:
    # Pydantic would search every installed package for plug-ins, and none is used.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Imported here because Pydantic takes longer to load than a small file takes to check.
    from pydantic import ValidationError

    from verifiers.expectation import Expectation

    try:
        expectation = Expectation.model_validate(load_json(path.read_bytes()))
    except Refused as refused:
        raise click.BadParameter(f"{path}: {refused}", param_hint="--expect") from None
    except ValidationError as invalid:
        problems = (
            _problem(error["type"], error["loc"], error["msg"], [*Expectation.model_fields])
            for error in invalid.errors()
        )
        raise click.BadParameter(f"{path}: {' '.join(problems)}", param_hint="--expect") from None
    return {"expect": expectation} if expectation.asked() else {}


def _problem(kind: str, place: tuple[int | str, ...], message: str, keys: list[str]) -> str:
    from difflib import get_close_matches

    where = ".".join(map(str, place))
    if kind == "model_type" and not place:
        return 'An expectation is one JSON object, such as {"min_words": 200}.'
    if kind == "extra_forbidden" and len(place) == 1:
        close = get_close_matches(where.lower(), keys, 1, 0.7)
        advice = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(keys)}."
        return f"Unknown key {where!r}. {advice}"
    return f"{where}: {message.removeprefix('Value error, ')}.".removeprefix(": ")


def _show(file: str, report: Report) -> str:
    facts = ", ".join(
        f"{key} {value}" for key, value in report.facts.items() if type(value) in (int, str)
    )
    lines = [file, facts, *(f"{item.severity}: {item.message}" for item in report.findings)]
    # Findings quote the file, which must not be able to send escape codes to the terminal.
    safe = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
    return click.style(report.status, fg=_COLOURS[report.status]) + " " + "\n  ".join(safe)

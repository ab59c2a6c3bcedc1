"""What happens around every command but `verify`: set-up before it, and plain errors after it.

cli.main calls this, so a command module imports models at its top and just raises a Problem.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click
import django
from django.core.exceptions import ImproperlyConfigured
from django.core.serializers.json import DjangoJSONEncoder
from django.utils import translation

from core import outages, schema
from core.db import release_connection
from core.phrases import phrase
from core.problems import Problem


def print_json(value: Any) -> None:
    """One line of JSON on standard output."""
    click.echo(json.dumps(value, ensure_ascii=False, cls=DjangoJSONEncoder).encode())


@contextmanager
def bootstrapped(*, migrate: bool, as_json: bool) -> Iterator[None]:
    try:
        _set_up_django()
        if migrate:
            schema.migrate_if_needed()
            release_connection()
        yield
    except ImproperlyConfigured as error:
        _fail("bad_setting", str(error), 2, as_json)
    except click.ClickException as error:
        if as_json:
            print_json({"error": {"code": "wrong_use", "message": error.format_message()}})
        raise
    except Exception as error:
        if not (problem := _explain(error)):
            raise
        _fail(problem.code, str(problem), problem.exit_status, as_json, **problem.details)


def _set_up_django() -> None:
    # Not setdefault: the shell may still name the settings of some other Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "boss_project.settings"
    django.setup()
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "")
    translation.activate("zh-hans" if locale.startswith("zh") else "en")


def _explain(error: Exception) -> Problem | None:
    if isinstance(error, Problem):
        return error
    if problem := outages.explain(error):
        return problem
    if isinstance(error, OSError) and error.filename:
        reason = phrase(
            "%(path)s cannot be used: %(why)s. Check the path and its permissions.",
            path=str(error.filename),
            why=error.strerror,
        )
        return Problem("file_unusable", reason)
    return None


def _fail(code: str, message: str, status: int, as_json: bool, /, **details: Any) -> NoReturn:
    click.echo(f"boss: {message}", err=True)
    if as_json:
        print_json({"error": {**details, "code": code, "message": message}})
    raise click.exceptions.Exit(status)

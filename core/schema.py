"""Brings the database to this version of the code, or refuses to touch it."""

import pkgutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from core.locks import lock
from core.phrases import phrase
from core.problems import Problem

_ADVISORY_LOCK = 0xB056
_BACKUPS_KEPT = 3

Migrations = set[tuple[str, str]]


def migrate_if_needed() -> None:
    """Compares names only, so that it costs two queries when nothing has changed."""
    with lock("migrate"), _only_migrator():
        applied, shipped = applied_migrations(), shipped_migrations()
        refuse_newer(applied)
        if applied == shipped:
            return
        if connection.vendor != "sqlite":
            _migrate()
        elif applied:
            with _engine_stopped():
                _back_up()
                _migrate()
        else:
            _create_sqlite()


def refuse_newer(applied: Migrations) -> None:
    if unknown := applied - shipped_migrations():
        raise Problem(
            "database_newer",
            phrase(
                "The database was written by a newer AI BOSS (it has the migration %(name)s). "
                "Upgrade AI BOSS, or restore a backup made by this version.",
                name=".".join(min(unknown)),
            ),
        )


def shipped_migrations() -> Migrations:
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
    }


def applied_migrations() -> Migrations:
    with connection.cursor() as cursor:
        if "django_migrations" not in connection.introspection.table_names(cursor):
            return set()
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


@contextmanager
def _only_migrator() -> Iterator[None]:
    """The file lock covers one machine; PostgreSQL may be shared by several."""
    if connection.vendor != "postgresql":
        yield
        return
    # Once without the pool, which would hide why the server refuses behind a long time-out.
    with connection.wrap_database_errors:
        connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def _migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _create_sqlite() -> None:
    """Built in memory and copied in one commit: quick, and an interrupted start leaves no half."""
    on_disk = connection.connection
    in_memory = {**connection.get_connection_params(), "database": ":memory:"}
    with closing(connection.get_new_connection(in_memory)) as draft:
        draft.isolation_level = None
        connection.connection = draft
        try:
            _migrate()
        finally:
            connection.connection = on_disk
        with connection.wrap_database_errors:
            draft.backup(on_disk)


def _engine_stopped() -> IO[bytes]:
    try:
        return lock("engine", wait=False)
    except BlockingIOError:
        reason = phrase("An older AI BOSS is running on this data folder. Stop it, then try again.")
        raise Problem("engine_older", reason) from None


def _back_up() -> None:
    folder = Path(settings.BOSS_HOME) / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    draft = folder / "before-migration.partial"
    draft.unlink(missing_ok=True)
    with connection.wrap_database_errors, closing(sqlite3.connect(draft)) as copy:
        connection.connection.backup(copy)
    draft.rename(folder / f"before-migration-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
    for old in sorted(folder.glob("before-migration-*.sqlite3"))[:-_BACKUPS_KEPT]:
        old.unlink()

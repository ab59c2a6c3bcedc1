"""Replaces the database all at once, or not at all."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.db import connection, transaction


def replaced_database(set_aside: Path) -> AbstractContextManager[None]:
    """Inside, Django uses an empty database. It becomes the real one if nothing is raised."""
    return _in_another_file(set_aside) if connection.vendor == "sqlite" else _in_a_transaction()


@contextmanager
def _in_a_transaction() -> Iterator[None]:
    ours = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        for table in connection.introspection.table_names(cursor):
            if table.startswith(ours):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")
        yield


@contextmanager
def _in_another_file(set_aside: Path) -> Iterator[None]:
    real = connection.settings_dict["NAME"]
    draft = Path(f"{real}.restoring")
    connection.close()
    _remove(draft)
    try:
        connection.settings_dict["NAME"] = draft
        try:
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"] = real
        with connection.wrap_database_errors:
            _put_in_place(draft, Path(real), set_aside)
    finally:
        _remove(draft)


def _put_in_place(draft: Path, real: Path, set_aside: Path) -> None:
    """Through SQLite, not by renaming, so that a process with the file open sees the change."""
    set_aside.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        _copy(real, set_aside / real.name)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        for part in _parts(real):
            if part.exists():
                part.replace(set_aside / part.name)
    _copy(draft, real)


def _copy(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _remove(database: Path) -> None:
    for part in _parts(database):
        part.unlink(missing_ok=True)


def _parts(database: Path) -> list[Path]:
    return [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm")]

"""Plain SQL, for the few statements that every step runs.

The ORM takes far longer to build such a statement than SQLite takes to run it.
"""

from datetime import datetime
from typing import Any

from django.db import connection


def change(statement: str, *values: Any) -> int:
    """The number of rows changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, _adapted(values))
        return int(cursor.rowcount)


def first_row(statement: str, *values: Any) -> tuple[Any, ...] | None:
    with connection.cursor() as cursor:
        cursor.execute(statement, _adapted(values))
        row: tuple[Any, ...] | None = cursor.fetchone()
        return row


def _adapted(values: tuple[Any, ...]) -> list[Any]:
    as_stored = connection.ops.adapt_datetimefield_value
    return [as_stored(value) if isinstance(value, datetime) else value for value in values]

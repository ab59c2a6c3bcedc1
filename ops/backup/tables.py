"""Tables as JSON Lines, which either database can write and read."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import islice
from typing import IO, Any

from django.apps.registry import Apps
from django.db import connection, models, transaction

Model = type[models.Model]
# Django makes most of these afresh. Sessions and sign-in links are ways in, and are left behind.
_LEFT_OUT = (
    "admin.",
    "contenttypes.",
    "sessions.",
    "auth.group",
    "auth.permission",
    "core.loginlink",
)
_BATCH = 200


def saved_models(registry: Apps) -> dict[str, Model]:
    every = {model._meta.label_lower: model for model in registry.get_models()}
    return {label: model for label, model in every.items() if not label.startswith(_LEFT_OUT)}


@contextmanager
def one_instant() -> Iterator[None]:
    """Every query inside sees the same state, and no writer is kept waiting."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield
        return
    # Not atomic(), which is set to take SQLite's write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.connection.rollback()


def dump(model: Model) -> Iterator[bytes]:
    """A line with the columns' names, then a line for each row."""
    columns = [field.attname for field in model._meta.concrete_fields]
    yield _line(columns)
    yield from map(_line, model._base_manager.order_by().values_list(*columns).iterator(_BATCH))


def load(model: Model, file: IO[bytes]) -> int:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in json.loads(next(file))]
    rows = (model(**dict(_values(fields, json.loads(line)))) for line in file)
    count = 0
    while batch := list(islice(rows, _BATCH)):
        count += len(model._base_manager.bulk_create(batch))
    return count


def _values(fields: list[Any], row: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    for field, value in zip(fields, row, strict=True):
        yield field.attname, field.to_python(value)


def _line(row: Iterable[Any]) -> bytes:
    return json.dumps(row, default=_as_text).encode() + b"\n"


def _as_text(value: date | bytes | memoryview) -> str:
    # Django's own encoder drops microseconds, which the audit chain's hashes cover.
    return value.isoformat() if isinstance(value, date) else base64.b64encode(value).decode()

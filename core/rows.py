"""Whole records in plain SQL, for the statements that every step and call runs: see core.sql.

Values still pass through their fields, so both databases work. A `where` is SQL written in the
code; anything else goes in `params`.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from core import sql

M = TypeVar("M", bound=Model)


def select(model: type[M], where: str, params: Sequence[Any]) -> list[M]:
    database = connections[DEFAULT_DB_ALIAS]
    rows = fetch(f"SELECT {_columns(model)} FROM {model._meta.db_table} WHERE {where}", params)
    found = []
    for row in map(list, rows):
        for index, column, convert in _converters(model):
            row[index] = convert(row[index], column, database)
        found.append(model.from_db(DEFAULT_DB_ALIAS, list(_fields(model)), row))
    return found


def get(model: type[M], record_id: str) -> M:
    [record] = select(model, "id = %s", [record_id])
    return record


def insert(*records: Model) -> None:
    """Records of one model, which already have their ids."""
    if not records:
        return
    model = type(records[0])
    values = [_prepared(model, values_of(record)) for record in records]
    statement = f"INSERT INTO {model._meta.db_table} ({_columns(model)}) VALUES {slots(values[0])}"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.executemany(statement, values)
    for record in records:
        record._state.adding, record._state.db = False, DEFAULT_DB_ALIAS


def update(
    model: type[Model], changes: Mapping[str, Any], where: str, params: Sequence[Any]
) -> int:
    assignments = ", ".join(f'"{_fields(model)[name].column}" = %s' for name in changes)
    statement = f"UPDATE {model._meta.db_table} SET {assignments} WHERE {where}"
    return sql.change(statement, *_prepared(model, changes), *params)


def fetch(statement: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, params)
        return list(cursor.fetchall())


def slots(values: Sequence[Any]) -> str:
    return f"({', '.join(['%s'] * len(values))})"


def values_of(record: Model) -> dict[str, Any]:
    return {name: getattr(record, name) for name in _fields(type(record))}


def _prepared(model: type[Model], values: Mapping[str, Any]) -> list[Any]:
    database, fields = connections[DEFAULT_DB_ALIAS], _fields(model)
    return [fields[name].get_db_prep_save(value, database) for name, value in values.items()]


@cache
def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {field.attname: field for field in model._meta.concrete_fields}


@cache
def _columns(model: type[Model]) -> str:
    return ", ".join(f'"{field.column}"' for field in _fields(model).values())


@cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    columns = [field.get_col(model._meta.db_table) for field in _fields(model).values()]
    return [
        (index, column, convert)
        for index, column in enumerate(columns)
        for convert in (
            *database.ops.get_db_converters(column),
            *column.get_db_converters(database),
        )
    ]

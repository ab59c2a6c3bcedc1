"""Cells as the values of a Table Schema field's type. A cell that is not one becomes null."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from verifiers.judging import cannot_judge
from verifiers.report import Finding, Refused
from verifiers.tables.table import Table
from verifiers.tables.values import any_dates, dates_as, plain_numbers, where

Field = Mapping[str, Any]

_SHAPES = {
    ("string", "email"): r"[^@\s]+@[^@\s.]+(?:\.[^@\s.]+)+",
    ("string", "uri"): r"[A-Za-z][A-Za-z0-9+.-]*:\S+",
    ("string", "uuid"): r"[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}",
    ("string", "binary"): r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?",
    ("yearmonth", "default"): r"[0-9]{4}-(?:0[1-9]|1[0-2])",
    ("duration", "default"): (r"-?P(?:(?:\d+[YMWD])+|(?:\d+[YMWD])*T(?:\d+(?:\.\d+)?[HMS])+)"),
    ("geopoint", "default"): (
        r"-?(?:180(?:\.0+)?|(?:1[0-7]\d|\d?\d)(?:\.\d+)?), ?-?(?:90(?:\.0+)?|[0-8]?\d(?:\.\d+)?)"
    ),
}
ISO_FORMS = {"date": "YYYY-MM-DD", "time": "hh:mm:ss", "datetime": "YYYY-MM-DDThh:mm:ss"}


def typed(
    table: Table, cells: pl.Series, field: Field, note: Callable[[Finding], None]
) -> pl.Series:
    """Raises Refused for a type that cannot be judged, or a column that is ambiguous."""
    kind, form = field["type"], field["format"]
    if kind == "any" or (kind, form) == ("string", "default"):
        return cells
    if shape := _SHAPES.get((kind, form)):
        return where(cells, cells.str.contains(f"^(?:{shape})$"))
    if kind in ("integer", "number"):
        return _numbers(table, cells, field, note)
    if kind == "year":
        return where(cells, cells.str.len_bytes() == 4).cast(pl.Int64, strict=False)
    if kind == "boolean":
        true = cells.is_in(field["trueValues"])
        return where(true, true | cells.is_in(field["falseValues"]))
    if kind in ISO_FORMS and (form in ("default", "any") or "%" in form):
        return _moments(table, cells, kind, form.removeprefix("fmt:"))
    if kind in ("object", "array"):
        good = [cell for cell in cells.drop_nulls().unique() if _is_json(cell, kind)]
        return where(cells, cells.is_in(good))
    raise Refused(cannot_judge(f"type {kind}, format {form}", f"“{cells.name}”"))


def _numbers(
    table: Table, cells: pl.Series, field: Field, note: Callable[[Finding], None]
) -> pl.Series:
    kind = pl.Int64 if field["type"] == "integer" else pl.Float64
    if not field["bareNumber"]:
        cells = cells.str.replace_all(r"^([-+]?)[^\d.,+-]+|\D+$", "${1}")
    marks = field["decimalChar"], field["groupChar"]
    values = cells.cast(kind, strict=False)
    # Beside semicolons, 1.234 may well be a thousand.
    unsure = kind == pl.Float64 and table.facts.get("delimiter") == ";"
    if values.null_count() == cells.null_count() and not any(marks) and not unsure:
        return values
    plain = plain_numbers(table, cells, note, *marks)
    if kind == pl.Int64:
        return plain.cast(pl.Int128, strict=False)
    # The standard counts NaN and INF as numbers.
    return plain.cast(kind).fill_null(where(values, ~values.is_finite()))


def _moments(table: Table, cells: pl.Series, kind: str, form: str) -> pl.Series:
    if "%" not in form:
        loose = form == "any"
        return any_dates(table, cells) if loose and kind == "date" else iso(cells, kind, table)
    form = form.replace(".%f", "%.f")
    try:
        if kind == "date":
            values = dates_as(cells, form)
        elif kind == "time":
            values = cells.str.to_time(form, strict=False)
        else:
            values = cells.str.to_datetime(form, time_unit="us", strict=False)
            values = values.dt.replace_time_zone(None)
    except pl.exceptions.PolarsError:
        raise Refused(cannot_judge(f"format {form}", f"“{cells.name}”")) from None
    # A workbook's date cell has a value and no spelling, and reaches us in ISO form.
    return values.fill_null(iso(cells, kind, table)) if "sheet" in table.facts else values


def iso(cells: pl.Series, kind: str, table: Table) -> pl.Series:
    """ISO 8601 values. A time with an offset is taken to UTC."""
    if kind == "date":
        dates = cells.str.to_date("%Y-%m-%d", strict=False)
        full = cells.str.len_bytes() == len("YYYY-MM-DD")
        return dates if full.all() else where(dates, full)
    if kind == "time":
        return cells.str.to_time("%H:%M:%S%.f", strict=False)
    if "sheet" in table.facts:  # Midnight reaches us as a bare date.
        cells = cells.str.replace(r"^(.{10})$", "${1}T00:00:00")
    cells = where(cells, cells.str.contains(r"^\d{4}-\d\d-\d\d[T ]")).str.replace(" ", "T")
    values = cells.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False)
    if values.null_count() == cells.null_count():
        return values
    zoned = cells.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", strict=False)
    return values.fill_null(zoned.dt.replace_time_zone(None))


def _is_json(cell: str, kind: str) -> bool:
    try:
        return isinstance(json.loads(cell), dict if kind == "object" else list)
    except (ValueError, RecursionError):
        return False

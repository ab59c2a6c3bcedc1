"""The child's side of `queries`. Sums are decimal, so 0.1 + 0.2 is 0.3 at any number of rows."""

import re
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from pathlib import Path
from typing import Any

import polars as pl

from verifiers import limits
from verifiers.report import excerpt, finding
from verifiers.tables.filtering import apply_filters, folded, values_of
from verifiers.tables.loading import read_table
from verifiers.tables.operands import Operands

Query = Mapping[str, Any]
_PERIODS = {"year": "%Y", "quarter": "%Y-Q%q", "month": "%Y-%m", "day": "%Y-%m-%d"}
# Only a quotient is rounded: to this many more places than its dividend has.
_QUOTIENT_PLACES = 6


def describe(path: str, name: str, sheet: str | None) -> dict[str, Any]:
    table = read_table(Path(path), name, sheet=sheet)
    operands = Operands(table, {})

    def column(name: str) -> dict[str, Any]:
        cells = table.frame[name].drop_nulls()
        counts = cells.alias("").to_frame().group_by(pl.nth(0), maintain_order=True).len()
        commonest = counts.sort("len", descending=True, maintain_order=True).to_series()
        return {
            "name": name,
            "type": operands.kind(name),
            "empty": table.frame.height - cells.len(),
            "distinct": counts.height,
            "commonest": [
                excerpt(cell) for cell in commonest.head(30 if counts.height <= 30 else 5)
            ],
        }

    return table.facts | {
        "rows": table.frame.height,
        "columns": [column(name) for name in table.header],
        "notes": [note.as_json() for note in table.findings],
    }


def answer(path: str, name: str, query: Query) -> dict[str, Any]:
    options = {key: query[key] for key in ("sheet", "header_row", "footer_rows")}
    operands = Operands(read_table(Path(path), name, **options), query)
    apply_filters(operands, query)
    with localcontext(Context(prec=80, rounding=ROUND_HALF_UP)):
        rows = _listed(operands, query) if query["select"] else _aggregated(operands, query)
    result_rows = len(rows)
    for order in reversed(query["sort"]):
        index = query["headings"].index(order["by"])
        known = [row for row in rows if row[index] is not None]
        known.sort(key=lambda row: row[index], reverse=order["descending"])
        rows = known + [row for row in rows if row[index] is None]
    rows = rows[: query["limit"]]
    limits.RESULT_ROWS.enforce(len(rows))
    notes = {note.message: note.as_json() for note in (*operands.table.findings, *operands.notes)}
    given = [value for rule in query["filters"] for value in values_of(rule)]
    return {
        "columns": query["headings"],
        "rows": [[_written(cell) for cell in row] for row in rows],
        "labels": len(query["groups"]),
        "table_rows": operands.table.frame.height,
        "matched_rows": operands.used.sum(),
        "result_rows": result_rows,
        "given": [*given, *([str(query["limit"])] if query["limit"] else [])],
        "notes": list(notes.values()),
    }


def _written(cell: object) -> str | None:
    return None if cell is None else f"{cell:f}" if isinstance(cell, Decimal) else str(cell)


def _ordered(operands: Operands, name: str) -> pl.Series:
    """A column in the type by which it sorts."""
    read = {"number": operands.numbers, "date": operands.dates, "text": operands.text}
    return read[operands.kind(name)](name)


def _listed(operands: Operands, query: Query) -> list[list[Any]]:
    sorted_by = [order["by"] for order in query["sort"]]
    columns = (
        _ordered(operands, name) if name in sorted_by else operands.text(name)
        for name in query["select"]
    )
    return [list(row) for row in zip(*(c.filter(operands.used) for c in columns), strict=True)]


def _aggregated(operands: Operands, query: Query) -> list[list[Any]]:
    labels = [_labels(operands, group) for group in query["groups"]]
    inputs = [_input(operands, aggregate) for aggregate in query["aggregates"]]
    frame = pl.DataFrame(
        [
            *(folded(column).alias(f"key{i}") for i, column in enumerate(labels)),
            *(column.alias(f"label{i}") for i, column in enumerate(labels)),
            *(column.alias(f"input{i}") for i, column in enumerate(inputs)),
        ]
    ).filter(operands.used)
    parts = [
        _parts(pl.col(f"input{i}"), aggregate).alias(f"result{i}")
        for i, aggregate in enumerate(query["aggregates"])
    ]
    keys = [f"key{i}" for i in range(len(labels))]
    if keys:
        first = (pl.col(f"label{i}").first() for i in range(len(labels)))
        frame = frame.group_by(keys).agg(*first, *parts).sort(keys, nulls_last=True).drop(keys)
    else:
        frame = frame.select(parts)
    columns = [column.to_list() for column in frame.iter_columns()]
    for index, aggregate in enumerate(query["aggregates"], len(keys)):
        columns[index] = _finish(columns[index], aggregate["function"])
    for index in range(len(keys)):
        columns[index] = _sortable(columns[index])
    return [list(row) for row in zip(*columns, strict=True)]


def _sortable(labels: list[str | None]) -> list[Any]:
    """Labels that are all whole numbers sort as numbers: 2 before 10."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,30}", label or "0") for label in labels):
        return [label and int(label) for label in labels]
    return labels


def _labels(operands: Operands, group: Query) -> pl.Series:
    if group["by"] == "value":
        return operands.text(group["column"])
    return operands.dates(group["column"]).dt.strftime(_PERIODS[group["by"]])


def _input(operands: Operands, aggregate: Query) -> pl.Series:
    name, function = aggregate["column"], aggregate["function"]
    if name is None:
        return operands.used.cast(pl.Int64)
    if function.startswith("count"):
        return folded(operands.text(name))
    if function in ("min", "max") and operands.kind(name) == "date":
        return operands.dates(name)
    values = operands.numbers(name)
    if aggregate["times"]:
        factors = operands.numbers(aggregate["times"])
        # A product keeps the larger scale of its factors, so both are widened to hold it whole.
        wide = pl.Decimal(38, min(24, _scale(values) + _scale(factors)))
        values = values.cast(wide) * factors.cast(wide)
    if empty := (values.is_null() & operands.used).sum():
        operands.notes.append(
            finding(
                "%(count)s rows have no value in “%(column)s”, and are left out of its figures.",
                code="empty-cells",
                severity="warning",
                count=empty,
                column=name,
            )
        )
    return values


def _scale(values: pl.Series) -> int:
    assert isinstance(values.dtype, pl.Decimal)
    return values.dtype.scale


def _parts(values: pl.Expr, aggregate: Query) -> pl.Expr:
    """What Polars works out for each group. Division is left to `_finish`, which is decimal."""
    function, known = aggregate["function"], values.drop_nulls()
    if function == "mean":
        return pl.struct(total=values.sum(), count=values.count())
    if function == "median":
        ends = (known.sort().head((values.count() + extra) // 2).last() for extra in (1, 2))
        return pl.struct(total=pl.Expr.__add__(*ends), count=pl.lit(2))
    simple = {"count": values.count(), "count_distinct": known.n_unique(), "min": values.min()}
    return (simple | {"max": values.max()}).get(function, values.sum())


def _finish(parts: list[Any], function: str) -> list[Any]:
    if function in ("mean", "median"):
        return [_quotient(part["total"], part["count"]) for part in parts]
    if function == "share":
        whole = sum(parts)
        return [_quotient(part * 100, whole) for part in parts]
    return parts


def _quotient(dividend: Decimal | int | None, divisor: Decimal | int) -> Decimal | None:
    if dividend is None or not divisor:
        return None
    places = _QUOTIENT_PLACES - int(Decimal(dividend).as_tuple().exponent)
    return round(Decimal(dividend) / divisor, places).normalize()

"""Which rows a query counts."""

import operator
import re
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from functools import reduce
from typing import Any

import polars as pl

from verifiers.report import Refused, excerpt, finding
from verifiers.tables.layout import TOTAL_LABEL
from verifiers.tables.operands import Operands
from verifiers.words import fold

Filter = Mapping[str, Any]
_ORDER: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def apply_filters(operands: Operands, query: Mapping[str, Any]) -> None:
    # Text comparisons go first, so that they can remove a row whose number is unreadable.
    for rule in sorted(query["filters"], key=lambda rule: _kind(operands, rule) != "text"):
        operands.used &= _matches(operands, rule).fill_null(rule["op"] in ("!=", "not_in"))
    if query["aggregates"]:
        _refuse_subtotals(operands, query)


def values_of(rule: Filter) -> list[str]:
    given = rule["value"] if isinstance(rule["value"], list) else [rule["value"]]
    return [str(value) for value in given if value is not None]


def _kind(operands: Operands, rule: Filter) -> str:
    values = values_of(rule)
    if not values or rule["op"] == "contains":
        return "text"
    column = operands.kind(rule["column"])
    for kind, shape in (("date", r"\d{4}-\d\d-\d\d"), ("number", r"-?\d+(\.\d+)?(e[-+]\d+)?")):
        if all(re.fullmatch(shape, value) for value in values):
            return kind if column == kind or rule["op"] in _ORDER else "text"
    if rule["op"] in _ORDER and column != "text":
        raise _not_comparable(rule)
    return "text"


def _not_comparable(rule: Filter) -> Refused:
    return Refused(
        finding(
            "“%(column)s” cannot be compared with “%(value)s”. Write a plain number, or a date "
            "as YYYY-MM-DD.",
            code="query",
            column=rule["column"],
            value=excerpt(rule["value"]),
        )
    )


def _matches(operands: Operands, rule: Filter) -> pl.Series:
    cells, op = operands.text(rule["column"]), rule["op"]
    if op.endswith("empty"):
        return cells.is_null() if op == "empty" else cells.is_not_null()
    cells, wanted = _comparable(operands, rule)
    if op == "contains":
        return cells.str.contains(wanted[0], literal=True)
    if op in _ORDER:
        ordered: pl.Series = _ORDER[op](cells, wanted[0])
        return ordered
    equal: pl.Series = reduce(operator.or_, (cells == value for value in wanted))
    return equal if op in ("=", "in") else ~equal


def _comparable(operands: Operands, rule: Filter) -> tuple[pl.Series, list[Any]]:
    kind, name, values = _kind(operands, rule), rule["column"], values_of(rule)
    if kind == "number":
        return operands.numbers(name), [Decimal(value) for value in values]
    if kind == "date":
        try:
            days = [date.fromisoformat(value) for value in values]
        except ValueError:
            raise _not_comparable(rule) from None
        return operands.dates(name), days
    return folded(operands.text(name)), [fold(value) for value in values]


def folded(cells: pl.Series) -> pl.Series:
    """Labels as a spreadsheet's filter compares them: without regard to case or width."""
    distinct = cells.drop_nulls().unique()
    return cells.replace(distinct, pl.Series([fold(cell) for cell in distinct], dtype=pl.String))


def _refuse_subtotals(operands: Operands, query: Mapping[str, Any]) -> None:
    """A subtotal among the rows would be counted twice, unless the query tells it from the rest."""
    table = operands.table
    chosen = [rule for rule in query["filters"] if rule["op"] in ("=", "in")]
    told_apart = {operands.text(each["column"]).name for each in (*chosen, *query["groups"])}
    for column in table.header:
        totals = (table.frame[column].str.contains(TOTAL_LABEL) & operands.used).arg_true()
        if column not in told_apart and totals.len():
            raise Refused(
                finding(
                    "Row %(row)s, column “%(column)s” (%(cell)s) says “%(value)s”, so it would be "
                    "counted twice. Filter such rows out.",
                    code="subtotal",
                    **table.place(column, totals[0]),
                )
            )

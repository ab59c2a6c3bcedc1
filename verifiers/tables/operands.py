"""A table's columns as a query needs them: exact numbers, dates or labels."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from verifiers.report import Finding, Refused, finding
from verifiers.tables.table import Table
from verifiers.tables.values import any_dates, dates_as, plain_numbers, without_unit

# Leaves 38 - 18 digits for the whole part of a total.
_MOST_DECIMALS = 18
_SHAPES = {
    "date": (
        r"^(?:\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d{4}"
        r"|(?:\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?,)[ -]\d{4})"
    ),
    "number": r"^[-+−(]?\p{Sc}?\s?-?\d[\d\s.,']*(?:[eE][-+]?\d+)?\s?[%)元\p{Sc}]?$",
}


class Operands:
    """Each column is read whole, since any row may show how it is written.

    A cell that does not fit is refused only when `used` says that its row counts.
    """

    def __init__(self, table: Table, query: Mapping[str, Any]) -> None:
        self.table = table
        self.used = pl.repeat(True, table.frame.height, eager=True)
        self.notes: list[Finding] = []
        self._query = query

    def text(self, name: str) -> pl.Series:
        column = self.table.column_named(name)
        if column is None:
            raise Refused(self.table.missing(name))
        return self.table.frame[column]

    def kind(self, name: str) -> str:
        """What most of the column's first cells are: "number", "date" or "text"."""
        cells = self.text(name).drop_nulls().head(1000)
        fits = (
            k for k, shape in _SHAPES.items() if cells.str.contains(shape).sum() * 2 > len(cells)
        )
        return next(fits, "text")

    def numbers(self, name: str) -> pl.Series:
        cells = self.text(name)
        mark = self._query.get("decimal_mark")
        plain = plain_numbers(self.table, without_unit(cells), self.notes.append, mark)
        decimals = plain.str.extract(r"\.(\d*)").str.len_bytes().cast(pl.Int64).fill_null(0)
        exponent = plain.str.extract(r"[eE](.*)").cast(pl.Int64).fill_null(0)
        scale = (decimals - exponent).clip(0, _MOST_DECIMALS).max() or 0
        assert isinstance(scale, int)
        values = plain.cast(pl.Decimal(38, scale), strict=False)
        return self._complete(cells, values, "number")

    def dates(self, name: str) -> pl.Series:
        cells, pattern = self.text(name), self._query.get("date_format")
        values = dates_as(cells, pattern) if pattern else any_dates(self.table, cells)
        return self._complete(cells, values, "date")

    def _complete(self, cells: pl.Series, values: pl.Series, kind: str) -> pl.Series:
        bad = (values.is_null() & cells.is_not_null() & self.used).arg_true()
        if bad.len():
            raise Refused(
                finding(
                    "Row %(row)s, column “%(column)s” (%(cell)s): “%(value)s” is not a %(type)s "
                    "like the others (%(count)s such cells). Correct it, or filter its row out.",
                    code="type",
                    type=kind,
                    count=bad.len(),
                    **self.table.place(cells.name, bad[0]),
                )
            )
        return values

"""From a grid of cells to a table, with a finding for all that was left out or is in doubt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose
from typing import Any

import polars as pl

from verifiers import limits
from verifiers.reading import Submitted
from verifiers.report import Finding, excerpt, finding
from verifiers.tables import layout
from verifiers.tables.grid import ROW, WIDTH, Grid
from verifiers.words import fold


@dataclass
class Table:
    # Pick columns by indexing: `select` and `drop` copy every string.
    # A String column for each header name, then ROW. Blank rows are gone; an empty cell is null.
    frame: pl.DataFrame
    # Each column's letter in a spreadsheet.
    letters: dict[str, str]
    # How it was read: encoding, delimiter, sheet, header_row, footer_rows.
    facts: dict[str, Any]
    findings: list[Finding]

    @property
    def header(self) -> list[str]:
        return list(self.letters)

    def column_named(self, name: str) -> str | None:
        """The column of this name, or else the only one that differs just in case or spacing."""
        if name in self.letters:
            return name
        alike = [column for column in self.letters if fold(column) == fold(name)]
        return alike[0] if len(alike) == 1 else None

    def missing(self, name: str) -> Finding:
        return finding(
            "There is no column “%(column)s”. The header, in row %(row)s, has: %(header)s",
            code="column-missing",
            column=name,
            row=self.facts["header_row"],
            header=excerpt(", ".join(self.header), 400) or "—",
        )

    def place(self, column: str, index: int) -> dict[str, Any]:
        """The parameters with which a finding points at a cell."""
        row = self.frame[ROW][index]
        return {
            "row": row,
            "column": column,
            "cell": f"{self.letters[column]}{row}",
            "value": excerpt(self.frame[column][index] or ""),
        }


def build_table(grid: Grid, file: Submitted) -> Table:
    cells, findings = grid.cells, list(grid.findings)
    letters = [name for name in cells.columns if name not in (ROW, WIDTH)]
    if all(cells[letter].null_count() for letter in letters):
        cells = cells.filter(pl.any_horizontal(pl.col(pl.String).is_not_null()))
    # Columns with nothing in them at all are margins, or come from a delimiter ending each row.
    letters = [letter for letter in letters if cells[letter].null_count() < cells.height]
    header_row = _header_row(cells, letters) if file.header_row is None else file.header_row
    start = cells[ROW].search_sorted(header_row, side="right")
    above, body = cells.head(start), cells.slice(start)
    labels = above.filter(pl.col(ROW) == header_row)
    if header_row and labels.is_empty():
        findings.append(finding("Row %(row)s is empty.", code="header-empty", row=header_row))
    footer = _footer_rows(body, letters) if file.footer_rows is None else file.footer_rows
    body, below = body.head(max(0, body.height - footer)), body.tail(footer)
    findings += _left_out(above.filter(pl.col(ROW) < header_row), below)
    names = {letter: labels[letter][0] if labels.height else letter for letter in letters}
    names = {
        letter: name and " ".join(name.split())
        for letter, name in names.items()
        if name or body[letter].null_count() < body.height
    }
    findings += _ragged(body, labels, names)
    if labels.height and file.header_row is None:
        findings += _doubts(labels.select(*names).row(0), body[[*names, ROW]], header_row)
    columns = _name_columns(names, header_row, findings)
    frame = body[[*columns.values(), ROW]]
    frame.columns = [*columns, ROW]
    if columns and file.footer_rows is None:
        findings += _subtotals(frame)
    facts = grid.facts | {"header_row": header_row, "footer_rows": below.height}
    return Table(frame, columns, facts | _count_gaps(grid, body, list(names)), findings)


def _count_gaps(grid: Grid, body: pl.DataFrame, letters: list[str]) -> dict[str, int]:
    spaces = [rows for letter in letters if len(rows := grid.spaces.get(letter, pl.Series()))]
    spaced = sum(int(rows.is_in(body[ROW].implode()).sum()) for rows in spaces)
    gaps = sum(body[letter].null_count() for letter in letters)
    return {"empty_cells": gaps - spaced, "space_only_cells": spaced}


def _header_row(cells: pl.DataFrame, letters: list[str]) -> int:
    if cells.is_empty():
        return 0
    head = cells.head(layout.HEAD_ROWS)
    rows: list[layout.Row] = []
    numbers: list[int] = []
    for number, row in zip(head[ROW], head.select(letters).rows(), strict=True):
        if numbers and number > numbers[-1] + 1:
            rows.append(())
            numbers.append(number - 1)
        rows.append(row)
        numbers.append(number)
    return numbers[layout.find_header(rows)]


def _footer_rows(body: pl.DataFrame, letters: list[str]) -> int:
    if body.is_empty():
        return 0
    tail = body.tail(layout.TAIL_ROWS)
    footer = layout.count_footer(tail[letters].rows(), tail[ROW].to_list())
    return footer or int(_ends_with_sums(body[letters]))


def _ends_with_sums(body: pl.DataFrame) -> bool:
    """A totals row under any label or none: it has gaps, and its numbers are the columns' sums."""
    last = body.row(-1, named=True)
    gaps = [name for name in last if last[name] is None and body[name].null_count() == 1]
    figures = [name for name in last if layout.is_value(last[name])]
    if body.height < 4 or not gaps or not figures:
        return False
    columns = (body[name].cast(pl.Float64, strict=False) for name in figures)
    return all(each[-1] and isclose(each.head(-1).sum(), each[-1]) for each in columns)


def _left_out(above: pl.DataFrame, below: pl.DataFrame) -> Iterator[Finding]:
    def describe(rows: pl.DataFrame) -> dict[str, Any]:
        first, last = rows[ROW][0], rows[ROW][-1]
        text = ", ".join(layout.filled(rows.select(pl.col(pl.String)).row(0)))
        return {"rows": f"{first}–{last}" if last > first else str(first), "text": excerpt(text)}

    if above.height:
        yield finding(
            "Row %(rows)s (“%(text)s”) was read as a title above the table. "
            "If that is wrong, give “header_row”.",
            code="title-rows",
            severity="warning",
            **describe(above),
        )
    if below.height:
        yield finding(
            "Row %(rows)s (“%(text)s”) was read as totals or notes below the table. "
            "If that is wrong, give “footer_rows”.",
            code="footer-rows",
            severity="warning",
            **describe(below),
        )


def _ragged(
    body: pl.DataFrame, labels: pl.DataFrame, names: dict[str, str | None]
) -> Iterator[Finding]:
    if WIDTH not in body.columns or body.is_empty() or not any(names.values()):
        return
    letters = body.select(pl.col(pl.String)).columns
    allowed = (labels if labels.height else body)[WIDTH][0]
    needed = min(allowed, 1 + letters.index([each for each in names if names[each]][-1]))
    beyond = (pl.col(letter).is_not_null() for letter in letters[allowed:])
    ragged = body.filter(pl.any_horizontal(pl.col(WIDTH) < needed, *beyond))
    for row, width in ragged.select(ROW, WIDTH).head(limits.LISTED).rows():
        yield finding(
            "Row %(row)s has %(found)s cells, and the header has %(expected)s. The file may be cut "
            "short, or a value that contains the delimiter is not in quotes.",
            code="ragged-row",
            row=row,
            found=width,
            expected=needed,
        )
    yield from more_rows(ragged.height, "ragged-row")


def more_rows(count: int, code: str) -> Iterator[Finding]:
    if count > limits.LISTED:
        yield finding("%(count)s more rows have the same fault.", code, count=count - limits.LISTED)


def _doubts(labels: Sequence[str | None], body: pl.DataFrame, header_row: int) -> Iterator[Finding]:
    rows = body.head(20).drop(ROW).rows()
    if layout.looks_like_data(labels):
        yield finding(
            "Row %(row)s was read as the header, but looks like data. "
            "If the table has no header, set “header_row” to 0.",
            code="header-doubtful",
            severity="warning",
            row=header_row,
        )
    elif len(rows) > 2 and layout.is_second_header(rows[0], rows[1:]):
        yield _not_data(body[ROW][0])
    elif len(labels) == 1 and len(rows) > 1 and body[ROW][0] > header_row + 1:
        yield _not_data(body[ROW][0])  # In one column, only a gap tells a title from a header.
    if len(labels) > 1 and labels[0] and (again := body.to_series(0) == labels[0]).any():
        again &= body.to_series(1).eq_missing(labels[1])
        yield from (_not_data(body[ROW][index]) for index in again.arg_true().head(1))


def _subtotals(frame: pl.DataFrame) -> Iterator[Finding]:
    """A look at both ends of a long table. A query, whose sums would be wrong, looks at it all."""
    for part in (frame.head(layout.HEAD_ROWS), frame.tail(layout.TAIL_ROWS)):
        for index in part.to_series(0).str.contains(layout.TOTAL_LABEL).arg_true():
            yield finding(
                "Row %(row)s is counted as data, but looks like a total.",
                code="subtotal",
                severity="warning",
                row=part[ROW][index],
            )
            return


def _not_data(row: int) -> Finding:
    return finding(
        "Row %(row)s is counted as data, but looks like units or a second header. "
        "If it is, remove it.",
        code="second-header",
        severity="warning",
        row=row,
    )


def _name_columns(
    names: dict[str, str | None], header_row: int, findings: list[Finding]
) -> dict[str, str]:
    """Each column's name and letter. One with no name, or a taken one, is told by its letter."""
    columns: dict[str, str] = {}
    for letter, name in names.items():
        unique = name or letter
        while unique in columns or (unique != name and unique in names.values()):
            unique += f" ({letter})"
        columns[unique] = letter
    if unnamed := [letter for letter, name in names.items() if not name]:
        findings.append(
            finding(
                "Row %(row)s gives no name to column %(letters)s. "
                "If that row is not the header, give “header_row”.",
                code="header-blank",
                severity="warning",
                row=header_row,
                letters=excerpt(", ".join(unnamed)),
            )
        )
    repeated = [name for name, count in Counter(names.values()).items() if name and count > 1]
    findings += [
        finding(
            "Row %(row)s names more than one column “%(column)s”. Give each its own name.",
            code="header-duplicate",
            row=header_row,
            column=excerpt(name),
        )
        for name in repeated[: limits.LISTED]
    ]
    return columns

"""Workbooks, through calamine, which also reads Strict OOXML and both date systems."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from verifiers import limits
from verifiers.formats import office
from verifiers.reading import Submitted, parsing
from verifiers.report import Finding, Refused, excerpt, finding
from verifiers.tables.grid import WIDTH, Grid, column_letter, frame_of, tidy
from verifiers.tables.layout import is_value
from verifiers.unpacking import unpacked
from verifiers.words import fold

# A formula that is followed by no value. An empty text result is marked t="str".
_UNCOMPUTED = re.compile(
    rb'<c r="(\w+)"(?: s="\d+")?(?: t="n")?><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


@dataclass
class Sheet:
    name: str
    visible: bool
    rows: list[list[str]]
    errors: list[tuple[str, str]]

    @property
    def is_table(self) -> bool:
        return sum(sum(map(bool, row)) > 1 for row in self.rows[:200]) > 1


@dataclass
class Workbook:
    sheets: list[Sheet]
    findings: list[Finding]
    active_content: list[str]

    def text(self) -> str:
        return "\n\n".join(
            "\n".join([f"# {sheet.name}", *("\t".join(row).rstrip() for row in sheet.rows)])
            for sheet in self.sheets
            if sheet.rows
        )


def open_workbook(file: Submitted) -> Workbook:
    with unpacked(file.path, "xlsx") as (archive, unpacking):
        office.main_part(archive, file, "workbook")
        findings = [*unpacking.findings.values(), *_uncomputed(archive)]
        active = list(office.active_parts(archive))
    with parsing("xlsx"), file.path.open("rb") as content:
        book = CalamineWorkbook.from_filelike(content)
        sheets = [
            _sheet(_load(book, about.name), about.visible == SheetVisibleEnum.Visible)
            for about in book.sheets_metadata
        ]
    return Workbook(sheets, findings, active)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except Exception as error:  # calamine has a limit of its own, but no type of error for it.
        if cells := re.match(r"Cell limit exceeded \((\d+)", str(error)):
            raise limits.CELLS.refusal(int(cells[1])) from None
        raise


def _sheet(source: CalamineSheet, visible: bool) -> Sheet:
    last_row, last_column = source.end or (0, 0)
    limits.CELLS.enforce((last_row + 1) * (last_column + 1))
    sheet = Sheet(source.name, visible, [], [])
    rows: list[list[Any]] = source.to_python(skip_empty_area=False, preserve_errors=True)
    for number, row in enumerate(rows, 1):
        for index, cell in enumerate(row):
            if type(cell) is not str:
                row[index] = _as_text(cell)
                if isinstance(cell, CellError):
                    sheet.errors.append((f"{column_letter(index)}{number}", cell.value))
    sheet.rows = rows
    # A label merged down several rows belongs to each. A merged amount is still only one amount.
    for (top, left), (bottom, _) in source.merged_cell_ranges:
        if top < len(rows) and left <= last_column and not is_value(rows[top][left]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return sheet


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        # Spreadsheets show 15 digits, which hides the noise of binary fractions.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value if isinstance(cell, CellError) else str(cell)


def _uncomputed(archive: ZipFile) -> Iterator[Finding]:
    for name in archive.namelist():
        if "/worksheets/" in name and (cell := _UNCOMPUTED.search(archive.read(name))):
            yield finding(
                "Formulas such as the one in %(cell)s were saved without their results, and read "
                "as empty. Open the workbook in a spreadsheet program and save it again.",
                code="formula-not-computed",
                severity="inconclusive",
                cell=cell[1].decode(),
            )
            return


def read_grid(book: Workbook, wanted: str | None) -> Grid:
    sheet = _choose(book.sheets, wanted)
    facts = {
        "sheet": sheet.name,
        "sheets": [
            {
                "name": each.name,
                "nonempty_rows": sum(map(any, each.rows)),
                "error_cells": len(each.errors),
            }
            for each in book.sheets
        ],
    }
    findings = [*book.findings, *_error_cells(book.sheets)]
    others = [each.name for each in book.sheets if each is not sheet and each.rows]
    if others and wanted is None:
        findings.append(
            finding(
                "The table was read from the sheet “%(sheet)s”. To read another (%(others)s), "
                "name it with “sheet”.",
                code="other-sheets",
                severity="warning",
                sheet=sheet.name,
                others=excerpt(", ".join(others), 200),
            )
        )
    grid = tidy(frame_of(sheet.rows).drop(WIDTH), composed=False)
    return replace(grid, facts=facts, findings=findings)


def _choose(sheets: list[Sheet], wanted: str | None) -> Sheet:
    """The named sheet, or else the first visible one that holds a table rather than notes."""
    if wanted is None and sheets:
        return max(sheets, key=lambda s: (s.visible and bool(s.rows), s.is_table, bool(s.rows)))
    for sheet in sheets:
        if fold(sheet.name) == fold(wanted or ""):
            return sheet
    raise Refused(
        finding(
            "There is no sheet “%(sheet)s”. The sheets are: %(sheets)s",
            code="sheet-missing",
            sheet=wanted or "",
            sheets=excerpt(", ".join(sheet.name for sheet in sheets), 300),
        )
    )


def _error_cells(sheets: list[Sheet]) -> Iterator[Finding]:
    for sheet in [sheet for sheet in sheets if sheet.errors][: limits.LISTED]:
        yield finding(
            "Sheet “%(sheet)s” has formula errors (%(count)s), such as %(error)s in %(cell)s.",
            code="error-cells",
            severity="warning",
            sheet=sheet.name,
            count=len(sheet.errors),
            cell=sheet.errors[0][0],
            error=sheet.errors[0][1],
        )

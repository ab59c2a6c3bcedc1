"""CSV, TSV and xlsx."""

from collections.abc import Iterator
from functools import cache

from verifiers.formats.active_content import note_active_content
from verifiers.reading import Reading, Submitted
from verifiers.report import Finding, Refused, finding
from verifiers.tables.loading import load
from verifiers.tables.rules import empty_cell, listed
from verifiers.tables.schema import check_table_schema, count_repeats, repeats
from verifiers.tables.table import Table


def read(file: Submitted) -> Reading:
    loaded = load(file)
    table = loaded.table
    cells = table.frame[table.header]
    if not table.header and "sheet" not in table.facts:
        raise Refused(finding("The file holds no table.", code="empty"))
    reading = Reading(
        facts={
            "rows": table.frame.height,
            "columns": cells.width,
            "header": table.header,
            "duplicate_rows": count_repeats(cells) if cells.width else 0,
            **table.facts,
        },
        findings=table.findings,
        text=cache(loaded.text),
        measures={"items": lambda: table.frame.height},
        checks={
            "table_schema": lambda schema: check_table_schema(table, schema),
            "columns": lambda names: [table.missing(n) for n in names if not table.column_named(n)],
            "no_empty_cells": lambda _: _empty_cells(table),
            "no_duplicate_rows": lambda _: repeats(table, cells, None) if cells.width else (),
        },
    )
    if "sheet" in table.facts:
        note_active_content(reading, loaded.active_content)
    return reading


def _empty_cells(table: Table) -> Iterator[Finding]:
    for column in table.header:
        yield from listed(table, column, table.frame[column].is_null(), empty_cell())

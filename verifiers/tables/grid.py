"""A sheet's cells as text, before anything is known of its header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl

from verifiers import limits
from verifiers.report import Finding

# The row's number, as a spreadsheet shows it. No column can have these names: they are stripped.
ROW = " row"
# How many fields the row had in the file. Present only when rows may differ.
WIDTH = " width"


@dataclass
class Grid:
    """One String column for each of the sheet's, named by its letter. An empty cell is null."""

    cells: pl.DataFrame
    # By column, the rows whose cell is null only because it held nothing but white space.
    spaces: dict[str, pl.Series]
    facts: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def column_letter(index: int) -> str:
    higher, last = divmod(index, 26)
    return (column_letter(higher - 1) if higher else "") + chr(ord("A") + last)


def text_schema(width: int) -> dict[str, Any]:
    limits.COLUMNS.enforce(width)
    return {column_letter(index): pl.String for index in range(width)}


def frame_of(rows: Iterable[Sequence[str]]) -> pl.DataFrame:
    """Rows of any length, a batch at a time so that few are Python objects at once."""
    batches, height, width = [], 0, 1
    remaining = iter(rows)
    while batch := list(islice(remaining, 10_000)):
        widths = list(map(len, batch))
        height, width = height + len(batch), max(width, *widths)
        schema = text_schema(width)
        limits.CELLS.enforce(height * width)
        padded = (row if len(row) == width else [*row, *[""] * (width - len(row))] for row in batch)
        frame = pl.DataFrame(list(zip(*padded, strict=True)), schema, orient="col")
        batches.append(frame.with_columns(pl.Series(WIDTH, widths, pl.UInt32)))
    if not batches:
        return pl.DataFrame(schema={"A": pl.String, WIDTH: pl.UInt32})
    return pl.concat(batches, how="diagonal").select(pl.exclude(WIDTH), WIDTH)


def tidy(frame: pl.DataFrame, *, composed: bool, plain: bool = False) -> Grid:
    """Even out what nobody can see: space around a value, and accents stored apart.

    `plain` promises that no cell is "", and that the space is the only white space in any.
    """
    cell = pl.col(pl.String)
    # Looking is much cheaper than rewriting, and few columns need it.
    spaced = cell.str.starts_with(" ").any() | cell.str.ends_with(" ").any()
    padded = spaced if plain else cell.str.contains(r"^\s|\s$|^$").any()
    untidy = frame.select(padded).row(0, named=True)
    columns, spaces = [], {}
    for name in [name for name in untidy if untidy[name] or not composed]:
        column = frame[name].str.strip_chars().replace("", None)
        spaces[name] = (column.is_null() & (frame[name] != "")).arg_true() + 1
        columns.append(column if composed else column.str.normalize("NFC"))
    return Grid(frame.with_columns(columns).with_row_index(ROW, offset=1), spaces)

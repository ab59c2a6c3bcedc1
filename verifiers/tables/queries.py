"""Questions put to a spreadsheet. A model declares one; code computes it, in the capped child."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from verifiers import limits
from verifiers.capped import call_capped
from verifiers.report import Finding

Scalar = str | int | float


class _Contract(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Filter(_Contract):
    column: str
    op: Literal["=", "!=", "<", "<=", ">", ">=", "in", "not_in", "contains", "empty", "not_empty"]
    value: Scalar | list[Scalar] | None = Field(
        None, description="Text, a number or a YYYY-MM-DD date; a list for in and not_in"
    )

    @model_validator(mode="after")
    def _value_fits(self) -> Self:
        if (self.value is None) != self.op.endswith("empty"):
            raise ValueError(f"{self.op} {'needs a' if self.value is None else 'takes no'} value")
        if isinstance(self.value, list) and (self.op not in ("in", "not_in") or not self.value):
            raise ValueError("only in and not_in take a list, and it cannot be empty")
        return self


class Group(_Contract):
    column: str
    by: Literal["value", "year", "quarter", "month", "day"] = Field(
        "value", description="A period groups a column of dates"
    )


class Aggregate(_Contract):
    function: Literal["count", "count_distinct", "sum", "mean", "median", "min", "max", "share"] = (
        Field(description="share is a group's percentage of the column's sum, or of the rows")
    )
    column: str | None = Field(None, description="Leave out to count rows")
    times: str | None = Field(None, description="Multiply by this column first: price × quantity")
    name: str | None = Field(None, description="The heading of the result")

    @property
    def heading(self) -> str:
        operands = " × ".join(filter(None, (self.column, self.times)))
        return self.name or (f"{self.function}({operands})" if operands else self.function)

    @model_validator(mode="after")
    def _has_its_column(self) -> Self:
        if self.column is None and (self.times or self.function not in ("count", "share")):
            raise ValueError(f"{self.function} needs a column")
        return self


class Sort(_Contract):
    by: str = Field(description="A grouped or selected column, or an aggregate's name")
    descending: bool = False


class TableQuery(_Contract):
    """Rows that meet every filter are grouped and aggregated, or else listed."""

    filters: list[Filter] = Field([], max_length=50)
    groups: list[Group] = Field([], max_length=10)
    aggregates: list[Aggregate] = Field([], max_length=50)
    select: list[str] = Field([], description="Columns to list, when nothing is aggregated")
    sort: list[Sort] = Field([], max_length=10)
    limit: int | None = Field(None, ge=1, le=limits.RESULT_ROWS.most)
    sheet: str | None = None
    header_row: int | None = Field(None, ge=0, description="Only if it was found wrongly")
    footer_rows: int | None = Field(None, ge=0, description="Only if they were found wrongly")
    decimal_mark: Literal[".", ","] | None = Field(None, description="Only if the owner gave it")
    date_format: str | None = Field(None, description="Only if the owner gave it, as %d/%m/%Y")

    @property
    def headings(self) -> list[str]:
        groups = (g.column if g.by == "value" else f"{g.column} ({g.by})" for g in self.groups)
        return [*self.select, *groups, *(aggregate.heading for aggregate in self.aggregates)]

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        if bool(self.select) == bool(self.aggregates) or (self.select and self.groups):
            raise ValueError("give either aggregates, with or without groups, or select")
        if len(set(self.headings)) < len(self.headings):
            raise ValueError("two result columns have the same name")
        for order in self.sort:
            if order.by not in self.headings:
                raise ValueError(f"cannot sort by {order.by!r}; the result has {self.headings}")
        return self


@dataclass(frozen=True)
class TableResult:
    """`dataclasses.asdict` of it is JSON. Figures are decimal strings, so they stay exact."""

    columns: list[str]
    rows: list[list[str | None]]
    # How many of the first columns are group labels rather than figures.
    labels: int
    table_rows: int
    matched_rows: int
    # Before `limit` was applied.
    result_rows: int
    # The values that the query itself named, which a report may repeat.
    given: list[str]
    # How the file was read, as `Finding.as_json()`. They belong in the report's limits.
    notes: list[dict[str, Any]]

    def as_markdown(self) -> str:
        def line(cells: Any) -> str:
            texts = (re.sub(r"[\\|`*_<\[]", r"\\\g<0>", " ".join((c or "").split())) for c in cells)
            return f"| {' | '.join(texts)} |"

        return "\n".join(map(line, [self.columns, ["---"] * len(self.columns), *self.rows]))

    @property
    def findings(self) -> list[Finding]:
        return [Finding.from_json(note) for note in self.notes]


def compute(path: Path, name: str, query: TableQuery) -> TableResult:
    """Raises Refused, naming the cell, rather than skip or guess at a value."""
    plain = query.model_dump() | {"headings": query.headings}
    return TableResult(**_in_child("computing:answer", path, name, query=plain))


def describe_table(path: Path, name: str, sheet: str | None = None) -> dict[str, Any]:
    """What a model needs to write a query: each column's name, type and commonest values."""
    description: dict[str, Any] = _in_child("computing:describe", path, name, sheet=sheet)
    return description


def _in_child(target: str, path: Path, name: str, **arguments: Any) -> Any:
    return call_capped(
        f"verifiers.tables.{target}",
        seconds=limits.PARSER_SECONDS,
        memory_mb=limits.TABLE_MEMORY_MB,
        path=str(path.absolute()),
        name=name,
        **arguments,
    )

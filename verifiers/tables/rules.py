"""One column against one field of a Table Schema."""

import operator
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

import polars as pl

from verifiers import limits
from verifiers.capped import call_capped
from verifiers.judging import cannot_judge
from verifiers.report import Finding, Refused, excerpt, finding
from verifiers.tables.fieldtypes import ISO_FORMS, Field, iso, typed
from verifiers.tables.table import Table, more_rows
from verifiers.tables.values import where

_MIDNIGHT = {"datetime": "T00:00:00"}
_COMPARISONS = {
    "minimum": (operator.ge, "≥"),
    "maximum": (operator.le, "≤"),
    "exclusiveMinimum": (operator.gt, ">"),
    "exclusiveMaximum": (operator.lt, "<"),
    "minLength": (operator.ge, "≥"),
    "maxLength": (operator.le, "≤"),
}


def listed(table: Table, column: str, bad: pl.Series, fault: Finding) -> Iterator[Finding]:
    """The fault once for each of the first bad cells, with its place filled in."""
    indices = bad.arg_true()
    for index in indices.head(limits.LISTED):
        yield replace(fault, params=fault.params | table.place(column, index))
    yield from more_rows(indices.len(), fault.code)


def empty_cell() -> Finding:
    return finding("Row %(row)s, column “%(column)s” (%(cell)s) is empty.", code="empty-cell")


def check_column(table: Table, column: str, field: Field) -> tuple[pl.Series, list[Finding]]:
    """The column's values in their type, and what is wrong with them."""
    cells, findings = table.frame[column], list[Finding]()
    if missing := [str(text) for text in field["missingValues"] if text != ""]:
        cells = where(cells, ~cells.is_in(missing))
    if field["constraints"]["required"] and cells.null_count():
        findings += listed(table, column, cells.is_null(), empty_cell())
    try:
        values = typed(table, cells, field, findings.append)
        for bad, fault in _faults(table, cells, values, field):
            findings += listed(table, column, bad, fault)
    except Refused as refused:
        return cells, [*findings, refused.finding]
    return values, findings


def _faults(
    table: Table, cells: pl.Series, values: pl.Series, field: Field
) -> Iterator[tuple[pl.Series, Finding]]:
    rules = field["constraints"]
    if values.null_count() > cells.null_count():
        yield values.is_null() & cells.is_not_null(), _wrong_type(field)
    for rule, (holds, sign) in _COMPARISONS.items():
        if rules[rule] is not None:
            yield (
                _compare(table, cells, values, field, rule, holds),
                _broken(rule, sign, rules[rule]),
            )
    for allowed in filter(None, (rules["enum"], field["categories"])):
        unlisted = finding(
            "Row %(row)s, column “%(column)s” (%(cell)s): “%(value)s” is not one of: %(allowed)s",
            code="enum",
            allowed=excerpt(", ".join(map(str, allowed)), 200),
        )
        yield ~values.is_in(_constants(table, allowed, field, values).implode()), unlisted
    if rules["pattern"] is not None:
        unlike = finding(
            "Row %(row)s, column “%(column)s” (%(cell)s): “%(value)s” does not match %(pattern)s",
            code="pattern",
            pattern=rules["pattern"],
        )
        yield ~_match(cells, rules["pattern"]), unlike


def _compare(
    table: Table,
    cells: pl.Series,
    values: pl.Series,
    field: Field,
    rule: str,
    holds: Callable[[Any, Any], Any],
) -> pl.Series:
    bound = field["constraints"][rule]
    if rule.endswith("Length"):
        values = cells.str.len_chars()
    elif values.dtype.is_numeric():
        exact = Decimal(str(bound))
        bound = int(exact) if exact.is_finite() and exact == int(exact) else float(exact)
    else:
        bound = _constants(table, [bound], field, values).first()
        if bound is None:
            raise Refused(cannot_judge(f"{rule} {field['constraints'][rule]}", f"“{cells.name}”"))
    bad: pl.Series = ~holds(values, bound)
    return bad | values.is_nan() if values.dtype.is_float() else bad


def _constants(table: Table, given: list[Any], field: Field, values: pl.Series) -> pl.Series:
    """Values from the schema, in the column's type. They may be JSON values or spelt as cells."""
    texts = (str(each).lower() if isinstance(each, bool) else str(each) for each in given)
    cells = pl.Series(values.name, [unicodedata.normalize("NFC", text) for text in texts])
    if values.dtype.is_numeric():
        return cells.str.replace(r"\.0$", "").cast(values.dtype, strict=False)
    if field["type"] == "boolean":
        return cells.is_in([*field["trueValues"], "true"])
    if field["type"] not in ISO_FORMS:
        return cells
    standard = iso(
        cells.str.replace(r"^(.{10})$", "${1}" + _MIDNIGHT.get(field["type"], "")),
        field["type"],
        table,
    )
    if "%" not in field["format"]:
        return standard
    return typed(table, cells, field, lambda _: None).fill_null(standard)


def _wrong_type(field: Field) -> Finding:
    form = ISO_FORMS.get(field["type"]) if field["format"] == "default" else field["format"]
    return finding(
        "Row %(row)s, column “%(column)s” (%(cell)s): “%(value)s” is not a valid %(type)s.",
        code="type",
        type=f"{field['type']} ({form})" if form else field["type"],
    )


def _broken(rule: str, sign: str, bound: object) -> Finding:
    return finding(
        "Row %(row)s, column “%(column)s” (%(cell)s): “%(value)s” breaks the rule %(rule)s.",
        code=rule,
        rule=f"{rule} ({sign} {bound})",
    )


def _match(cells: pl.Series, pattern: str) -> pl.Series:
    try:
        return cells.str.contains(rf"\A(?:{pattern})\z")  # In linear time, whatever the pattern.
    except pl.exceptions.PolarsError:  # Look-around and back-references need backtracking.
        distinct = cells.drop_nulls().unique().to_list()
        good = call_capped(
            "verifiers.textchecks:full_matches",
            seconds=limits.PATTERN_SECONDS,
            memory_mb=1024,
            texts=distinct,
            pattern=pattern,
        )
        return cells.is_in(pl.Series(good, dtype=pl.String).implode())

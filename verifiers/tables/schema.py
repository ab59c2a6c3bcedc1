"""A table against a Table Schema: its header, each column, then its keys."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import polars as pl

from verifiers import limits
from verifiers.judging import cannot_judge
from verifiers.report import Finding, excerpt, finding
from verifiers.tables.grid import ROW
from verifiers.tables.rules import check_column, listed
from verifiers.tables.table import Table, more_rows

Schema = Mapping[str, Any]


def check_table_schema(table: Table, schema: Schema) -> Iterator[Finding]:
    """`schema` is a dump of `schema_model.TableSchema`, so every default is filled in."""
    columns = {field["name"]: table.column_named(field["name"]) for field in schema["fields"]}
    yield from _check_header(table, columns, schema["fieldsMatch"])
    fields = [_complete(field, schema) for field in schema["fields"] if columns[field["name"]]]

    def check(field: Schema) -> tuple[pl.Series, list[Finding]]:
        column = str(columns[field["name"]])
        values, findings = check_column(table, column, field)
        if field["constraints"]["unique"]:
            findings += repeats(table, values.to_frame(), column)
        return values.alias(field["name"]), findings

    # Polars releases the interpreter while it works on a column.
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        results = list(pool.map(check, fields))
    for _, findings in results:
        yield from findings
    values = {column.name: column for column, _ in results}
    for key in (schema["primaryKey"], *schema["uniqueKeys"]):
        if key and all(map(columns.get, key)):
            yield from repeats(table, pl.DataFrame({n: values[n] for n in key}), ", ".join(key))
    for key in schema["foreignKeys"]:
        yield from _check_foreign_key(table, values, key)


def _complete(field: Schema, schema: Schema) -> Schema:
    rules = dict(field["constraints"])
    rules["required"] |= field["name"] in schema["primaryKey"]
    rules["unique"] &= [field["name"]] != schema["primaryKey"]  # Checked once, as the key.
    missing = schema["missingValues"] if field["missingValues"] is None else field["missingValues"]
    return {**field, "constraints": rules, "missingValues": missing}


def _check_header(table: Table, columns: dict[str, str | None], match: str) -> Iterator[Finding]:
    found = [column for column in columns.values() if column]
    if match in ("exact", "equal", "subset") or not found:
        yield from (table.missing(name) for name, column in columns.items() if not column)
    extra = [column for column in table.header if column not in found]
    if extra and match in ("exact", "equal", "superset"):
        yield finding(
            "The schema has no field for: %(columns)s. To allow other columns, set its "
            "“fieldsMatch” to “subset”.",
            code="column-extra",
            columns=excerpt(", ".join(extra), 300),
        )
    elif match == "exact" and all(columns.values()) and table.header != list(columns):
        yield finding(
            "The columns must be exactly, and in this order: %(columns)s",
            code="column-order",
            columns=excerpt(", ".join(columns), 400),
        )


def count_repeats(values: pl.DataFrame) -> int:
    # Equal rows have equal hashes, so distinct hashes settle it without comparing any text.
    # The first column is often an id, which settles it alone.
    first = values.to_series()
    if (first.hash() if first.dtype == pl.String else first).n_unique() == values.height:
        return 0
    if values.width > 1 and values.hash_rows().n_unique() == values.height:
        return 0
    return values.height - values.n_unique()


def repeats(table: Table, values: pl.DataFrame, key: str | None) -> Iterator[Finding]:
    """Rows that repeat an earlier one in a key's columns, or in all. Nulls in a key are free."""
    names = values.columns
    rows = values.hstack([table.frame[ROW]])
    if key and any(column.null_count() for column in values):
        rows = rows.drop_nulls()
    count = count_repeats(rows[names])
    if not count:
        return
    first = pl.col(ROW).first().over([pl.nth(index) for index in range(len(names))])
    later = rows.select(ROW, first=first).filter(pl.col(ROW) != pl.col("first"))
    for row, earlier in later.head(limits.LISTED).rows():
        if key is None:
            yield finding("Row %(row)s repeats row %(first)s.", "duplicate", row=row, first=earlier)
            continue
        value = rows.filter(pl.col(ROW) == row).drop(ROW).row(0)
        yield finding(
            "Row %(row)s, column “%(column)s”: “%(value)s” is already in row %(first)s.",
            code="unique",
            row=row,
            column=key,
            value=excerpt(", ".join(map(str, value))),
            first=earlier,
        )
    yield from more_rows(count, "unique" if key else "duplicate")


def _check_foreign_key(
    table: Table, values: dict[str, pl.Series], key: Schema
) -> Iterator[Finding]:
    own, target = key["fields"], key["reference"]["fields"]
    if key["reference"]["resource"] or not {*own, *target} <= {*values}:
        yield cannot_judge("foreignKeys", "one table alone")
        return

    def joined(names: list[str]) -> pl.Series:
        return pl.select(
            pl.concat_str([values[name] for name in names], separator="\0")
        ).to_series()

    unknown = finding(
        "Row %(row)s, column “%(column)s” (%(cell)s): “%(value)s” is not in “%(target)s”.",
        code="foreign-key",
        target=", ".join(target),
    )
    bad = ~joined(own).is_in(joined(target).implode())
    yield from listed(table, str(table.column_named(own[0])), bad, unknown)

"""Numbers and dates as people write them. A column is read in one way, or called ambiguous."""

import re
from collections.abc import Callable

import polars as pl

from verifiers.report import Finding, Refused, finding
from verifiers.tables.table import Table

_GROUPS = {".": ", '’", ",": ". '’"}
_EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_DATE_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y%m%d", "%d.%m.%Y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %B %Y", "%d-%b-%Y", "%B %d, %Y"),
)


def where(values: pl.Series, keep: pl.Series) -> pl.Series:
    """The values, with null wherever `keep` is not true."""
    return pl.select(pl.when(keep).then(values).alias(values.name)).to_series()


def plain_numbers(
    table: Table,
    cells: pl.Series,
    note: Callable[[Finding], None],
    decimal: str | None = None,
    group: str | None = None,
) -> pl.Series:
    """Each number written as `-1234.5`, and null for a cell that is not one.

    Raises Refused when nothing shows whether `1,234` is a thousand or one and a bit.
    """
    cells = cells.str.normalize("NFKC").str.replace("−", "-", literal=True)
    if decimal or group:
        decimal = decimal or ("," if group == "." else ".")
        return _read_as(cells, decimal, group or _GROUPS.get(decimal, " "))
    point, comma = (_read_as(cells, mark, groups) for mark, groups in _GROUPS.items())
    # Only cells that can be read in just one way are evidence.
    lead = comma.null_count() - point.null_count()
    if lead == 0 and (unsure := cells.str.contains(_EITHER_WAY).arg_true()).len():
        place = table.place(cells.name, unsure[0])
        lead = _lead_of_the_point(table)
        if lead == 0 and (table.facts.get("delimiter") == ";" or _is_open(table, place["value"])):
            raise Refused(_ambiguous_number(place))
    if lead < 0 or cells.str.contains(",", literal=True).any():
        note(
            finding(
                "Numbers in “%(column)s” were read with “%(mark)s” as the decimal mark.",
                code="decimal-mark",
                severity="info",
                column=cells.name,
                mark="," if lead < 0 else ".",
            )
        )
    return comma if lead < 0 else point


def _is_open(table: Table, value: str) -> bool:
    """Where the comma is the decimal mark, spreadsheets do not also separate fields with it."""
    return "," in value and table.facts.get("delimiter") != ","


def _read_as(cells: pl.Series, decimal: str, groups: str) -> pl.Series:
    mark, group = re.escape(decimal), "[" + "".join(rf"\x{{{ord(c):x}}}" for c in groups) + "]"
    # Indian grouping has pairs before the last three digits.
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})*|(?:,[0-9]{{2}})+){group}[0-9]{{3}}"
    number = rf"^[-+]?(?:(?:{whole})(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?$"
    plain = cells.str.replace_all(group, "").str.replace(decimal, ".", literal=True)
    return where(plain, cells.str.contains(number))


def _lead_of_the_point(table: Table) -> int:
    """What the other columns say: positive for a decimal point, negative for a comma."""
    head = table.frame.select(pl.col(pl.String)).head(1000)
    cells = pl.concat([column.alias("") for column in head.iter_columns()])
    point, comma = (_read_as(cells, mark, groups) for mark, groups in _GROUPS.items())
    only_point = (point.is_not_null() & comma.is_null()).any()
    only_comma = (comma.is_not_null() & point.is_null()).any()
    return int(only_point) - int(only_comma)


def _ambiguous_number(place: dict[str, object]) -> Finding:
    return finding(
        "Row %(row)s, column “%(column)s” (%(cell)s): “%(value)s” may have a decimal mark or a "
        "thousands separator. Name the decimal mark, or save the numbers without separators.",
        "ambiguous-number",
        "inconclusive",
        **place,
    )


def without_unit(cells: pl.Series) -> pl.Series:
    """Numbers without the currency or unit that the column has, and `(5)` as `-5`.

    Cells with another unit than the usual one keep it, and so are not numbers.
    """
    cells = cells.str.normalize("NFKC").str.replace(r"^\((.*)\)$", "-${1}")
    parts = cells.str.extract_groups(r"^([-+−]?)(\p{Sc}|[A-Z]{3} |)\s*(.*\d)\s*(\D*)$")
    sign, before, number, after = parts.struct.unnest().iter_columns()
    unit = before + "|" + after
    usual = unit.drop_nulls().mode().sort()
    # A word such as "k" or "万" changes the value, and a trailing minus its sign.
    if usual.is_empty() or re.search(
        r"(?i)\|(?:[-−kmb]|bn|[cd]r|.*illion|.*[千万萬亿億].*)$", usual[0]
    ):
        return cells
    return (sign + number).zip_with((unit == usual[0]).fill_null(False), cells).alias(cells.name)


def dates_as(cells: pl.Series, pattern: str) -> pl.Series:
    dates = cells.str.to_date(pattern, strict=False)
    # %Y also takes the "24" of 24-01-05, as the year 24.
    return where(dates, dates.dt.year() >= 1000)


def any_dates(table: Table, cells: pl.Series) -> pl.Series:
    """Dates in the one common format that fits most cells. Raises Refused when two fit equally."""
    days = cells.str.replace(r"[T ]\d\d?:\d\d.*$", "")
    readings = []
    for pattern in _DATE_FORMATS:
        readings.append(dates_as(days, pattern))
        if pattern.startswith("%Y") and readings[-1].null_count() == cells.null_count():
            return readings[-1]
    best, second, *_ = sorted(readings, key=pl.Series.null_count)
    if best.null_count() == second.null_count() and (differ := (best != second).arg_true()).len():
        raise Refused(
            finding(
                "Row %(row)s, column “%(column)s” (%(cell)s): in “%(value)s” the day or the month "
                "may come first. Name the date format, or save the dates as YYYY-MM-DD.",
                code="ambiguous-date",
                severity="inconclusive",
                **table.place(cells.name, differ[0]),
            )
        )
    return best

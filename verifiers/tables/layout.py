"""Where the table is among a sheet's rows: titles above it, totals and notes below it.

Every sniffer that was tried takes a comma-padded title for the header and says nothing, so the
rules are here. Whatever they leave out is named in a finding.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high

from verifiers.words import count_words

Row = Sequence[str | None]

# Rows that are looked at, from the top and from the bottom.
HEAD_ROWS = 200
TAIL_ROWS = 30

# Also used by Polars, so it keeps to the syntax that both engines share.
TOTAL_LABEL = (
    r"(?i)^(?:(?:grand |sub-? ?)?totals?(?: général| general)?|sum|summe|gesamt(?:summe)?|totale"
    r"|totaal|итого|(?:.{0,12}[ 月年期页])?[合总總小共累]\s*[计計]|[总總]和|[汇匯][总總])\s*[:：]?$"
)
_SUMMARY = re.compile(r"(?i)(?:total \w+|average|平均值?)[:：]?")
_VALUE = re.compile(r"[-+−(]?[$€£¥￥]? ?\d[\d\s.,:/'TZ+-]*(?:[eE][-+]?\d+)?[%)]?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}")
_NOTE = re.compile(
    r"[#*=]|--|```|(?:notes?|sources?|exported|generated|printed|end of)\b|\(?\d+ (?:rows|records)"
    r"|[^:：\d]{1,30}(?:：|: |:$)|备注|说明|数据来源|导出|制表|共\s*\d",
    re.IGNORECASE,
)


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def is_value(cell: str | None) -> bool:
    """Whether a cell is a number, a date or a time, as a column's name seldom is."""
    return bool(cell and _VALUE.fullmatch(cell))


def looks_like_data(row: Row) -> bool:
    """Values in a header are years or dates, side by side, as in `region,2022,2023`."""
    values = [cell for cell in filled(row) if is_value(cell)]
    periods = len(values) > 1 and all(map(_PERIOD.fullmatch, values))
    return bool(values) and not periods and len(values) * 5 >= len(filled(row))


def labels_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has words above a column of values, which is what marks a header."""
    rows = [each for each in below if any(each)][:20]
    for index, cell in enumerate(row):
        if cell and not is_value(cell):
            column = filled([each[index] for each in rows if index < len(each)])
            if column and sum(map(is_value, column)) * 5 >= len(column) * 4:
                return not looks_like_data(row)
    return False


def is_second_header(row: Row, below: Sequence[Row]) -> bool:
    return not any(map(is_value, row)) and labels_values(row, below)


def find_header(rows: Sequence[Row]) -> int:
    """The index of the header among the first rows, of which at least one is not blank."""
    used = [index for index, row in enumerate(rows) if any(row)]
    used = [index for index in used if not _is_comment(rows[index])] or used
    counts = {index: len(filled(rows[index])) for index in used}
    # A title fills fewer cells than the table's rows do.
    usual = median_high(list(counts.values())[len(used) // 2 :])
    enough = max(usual, max(counts.values()) // 2 + 1)
    header = next(index for index in used if counts[index] >= enough)
    if header - 1 in counts and _is_header_with_gaps(rows, header - 1):
        return header - 1
    below = rows[header + 1 : header + 2]
    dated_title = below and looks_like_data(rows[header]) and len(filled(below[0])) >= enough
    if dated_title and is_second_header(below[0], rows[header + 2 :]):
        return header + 1
    return _after_details(rows, used, header)


def _is_comment(row: Row) -> bool:
    """A lone `#` is a column of row numbers, and `# id,name` a header as NumPy writes it."""
    return len(filled(row)) == 1 and len(row[0] or "") > 1 and str(row[0]).startswith("#")


def _is_header_with_gaps(rows: Sequence[Row], index: int) -> bool:
    """A header may leave columns unnamed, as one with an index column does."""
    row, following = rows[index], rows[index + 1]
    if labels_values(following, rows[index + 2 :]) or _NOTE.match(filled(row)[0]):
        return False
    named, needed = len(filled(row)), len(filled(following))
    if looks_like_data(following):  # Also a header that is too short, which is then reported.
        return named > 1 or needed == 2
    return named * 2 > needed and not any(map(_PERIOD.fullmatch, filled(following)))


def _after_details(rows: Sequence[Row], used: list[int], header: int) -> int:
    """Export details such as `Account,Savings` can be as wide as the table that follows them."""
    for above, index in pairwise(each for each in used if header <= each <= header + TAIL_ROWS):
        if index > above + 1 and labels_values(rows[index], rows[index + 1 :]):
            details = rows[header : above + 1]
            no_wider = len(filled(rows[header])) <= min(2, len(filled(rows[index])))
            is_table = len(details) > 2 and labels_values(details[0], details[1:])
            return index if no_wider and not is_table else header
    return header


def count_footer(rows: Sequence[Row], numbers: Sequence[int]) -> int:
    """How many of these last rows are totals or notes. `numbers` shows where blank rows were."""
    footer = 0
    for index in range(len(rows) - 1, 0, -1):
        row = rows[index]
        set_apart = numbers[index] > numbers[index - 1] + 1
        if _is_total(row) or _is_note(row, rows[:index], set_apart):
            footer = len(rows) - index
        elif len(row) == 1 or len(filled(row)) > 1:
            break
    # A row of one cell was passed over in the hope of a footer that starts above it.
    return footer


def _is_total(row: Row) -> bool:
    label, *rest = filled(row)
    figures = all(any(map(str.isdigit, cell)) or cell in "-—/" for cell in rest)
    return (
        bool(rest) and figures and bool(re.match(TOTAL_LABEL, label) or _SUMMARY.fullmatch(label))
    )


def _is_note(row: Row, above: Sequence[Row], set_apart: bool) -> bool:
    cells = filled(row)
    if len(cells) > max(1, len(row) // 2) or len(row) == 1 or not row[0] or is_value(row[0]):
        return False
    fuller = [each for each in above if len(filled(each)) > len(cells)]
    if len(fuller) * 2 <= len(above) and not set_apart:
        return False
    if _NOTE.match(row[0]):
        return not (fuller and all(_NOTE.match(each[0] or "") for each in fuller))
    among_values = bool(fuller) and all(is_value(each[0]) for each in fuller)
    is_sentence = count_words(row[0]) > 2 and (set_apart or among_values)
    return len(cells) == 1 and is_sentence

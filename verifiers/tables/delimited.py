"""CSV and TSV. Polars reads a regular file; the csv module reads, and explains, any other."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Literal

import polars as pl

from verifiers import limits
from verifiers.decoding import decode
from verifiers.reading import Reading, Submitted
from verifiers.report import Refused, finding
from verifiers.tables.grid import Grid, frame_of, text_schema, tidy
from verifiers.tables.layout import HEAD_ROWS, find_header

# Between equals the earlier wins: commas occur in ordinary values, and tabs do not.
_DELIMITERS = "\t;,|，"
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE_BYTES = 1 << 20

csv.field_size_limit(limits.CHARACTERS.most)


def read_grid(file: Submitted) -> Grid:
    notes = Reading()
    data, composed = _as_utf8(file, notes)
    delimiter = file.delimiter
    if declared := _SEPARATOR_LINE.match(data):  # Excel obeys this line, and does not number it.
        delimiter, data = delimiter or declared[1].decode("latin-1"), data[declared.end() :]
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    _refuse_other_formats(sample)
    delimiter = delimiter or _find_delimiter(sample)
    cells = _read_regular(data, sample, delimiter)
    odd_space = b'"\t\v\f'.replace(delimiter.encode(), b"")
    plain = cells is not None and data.isascii() and not any(byte in data for byte in odd_space)
    if cells is None:
        cells = _read_any(data, delimiter)
    limits.CELLS.enforce(cells.height * cells.width)
    facts = notes.facts | {"delimiter": delimiter}
    return replace(
        tidy(cells, composed=composed, plain=plain), facts=facts, findings=notes.findings
    )


def _as_utf8(file: Submitted, notes: Reading) -> tuple[bytes, bool]:
    """The file in UTF-8, and whether its accents are all in composed form."""
    limits.TABLE_BYTES.enforce(file.path.stat().st_size)
    data = file.path.read_bytes()
    if file.encoding in (None, "utf-8") and data.isascii() and b"\0" not in data:
        notes.note_encoding("utf-8", guessed=False)  # No need to copy a large file twice.
        return data, True
    decoded = decode(data, file.encoding)
    del data
    notes.note_encoding(decoded.encoding, decoded.guessed)
    return decoded.text.encode(), unicodedata.is_normalized("NFC", decoded.text)


def _refuse_other_formats(sample: str) -> None:
    if re.match(r'\s*(?:\[\s*[\[{]|\{\s*"[^"\n]*"\s*:|<\?xml|<table)', sample):
        raise Refused(finding("This is JSON or markup, not CSV. Correct its name.", "wrong-type"))
    if re.search(r"\A\s*```|^\|? *:?-{3,}:? *\|[-:| ]+\r?$", sample[:4096], re.MULTILINE):
        raise Refused(
            finding(
                "This is Markdown, not CSV. Remove the code fence, or save the table as CSV.",
                code="wrong-type",
            )
        )


def _sample_rows(sample: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the number of lines that come before each."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], [0]
    for row in islice(reader, HEAD_ROWS):
        rows.append([cell.strip() for cell in row])
        lines.append(reader.line_num)
    return rows, lines


def _find_delimiter(sample: str) -> str:
    # Exports put a tab beside long numbers to keep them text. It is then no delimiter.
    sample = re.sub(r"\t(?=[,;])|(?<=[,;])\t", "", sample)
    scores = {each: _regularity(sample, each) for each in _DELIMITERS if each in sample}
    best = max(scores, key=scores.__getitem__, default=",")
    return best if scores.get(best, (0,))[0] else ","


def _regularity(sample: str, delimiter: str) -> tuple[int, bool, int]:
    """How many rows this delimiter splits into the same number of fields."""
    rows = [row for row in _sample_rows(sample, delimiter)[0] if any(row)]
    widths = [len(row) if sum(map(bool, row)) > 1 else 1 for row in rows]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return int(bool(rows) and all(len(row) > 1 for row in rows)), False, 0
    count, width = max((count, width) for width, count in split.items())
    from_the_top = widths[0] == width
    mostly = count > 1 and count * 2 >= len(widths) - widths.index(width)
    if delimiter == "，" and not (from_the_top and mostly):
        return 0, False, 0  # It is also the comma of every Chinese sentence.
    return (count if mostly or widths[0] > 1 else 0), delimiter in "\t;" or from_the_top, width


def _read_regular(data: bytes, sample: str, delimiter: str) -> pl.DataFrame | None:
    """The cells, if every row from the header on is plainly of one width. Otherwise None."""
    rows, lines = _sample_rows(sample, delimiter)
    if not delimiter.isascii() or not any(map(any, rows)) or _has_odd_syntax(data, delimiter):
        return None
    start = find_header(rows)
    width = len(rows[start])
    if any(len(row) > width for row in rows[:start]):
        return None
    try:
        body = pl.read_csv(
            data,
            has_header=False,
            separator=delimiter,
            skip_lines=lines[start],
            schema=text_schema(width),
        )
    except pl.exceptions.PolarsError:
        return None
    if _has_short_rows(body, data, delimiter, lines[start]):
        return None
    if start == 0:
        return body
    return pl.concat([frame_of(rows[:start]).select(pl.col(pl.String)), body], how="diagonal")


def _has_odd_syntax(data: bytes, delimiter: str) -> bool:
    """Whether Polars might read it differently from a spreadsheet: a lone CR or a stray quote."""
    if b"\r" not in data and b'"' not in data:
        return False
    field = rf'(?:"(?:[^"]|"")*"|[^"\r\n\x{ord(delimiter):02x}]*)'
    regular = rf"\A{field}(?:(?:\x{ord(delimiter):02x}|\r?\n){field})*\z"
    # Polars's regular expressions are compiled to an automaton: one pass, at memory speed.
    return not pl.Series([data]).cast(pl.String).str.contains(regular).item()


def _has_short_rows(body: pl.DataFrame, data: bytes, delimiter: str, skipped: int) -> bool:
    """Polars pads a short row in silence. Counting the delimiters shows whether it had to."""
    if not body[:, -1].null_count():
        return False
    start = 0
    for _ in range(skipped):
        start = data.index(b"\n", start) + 1
    between = data.count(delimiter.encode(), start)
    if b'"' in data:
        inside = pl.all().str.count_matches(delimiter, literal=True).sum()
        between -= sum(body.select(inside).row(0))
    ending = data[-4096:]
    blank_lines = max(0, ending.count(b"\n", len(ending.rstrip(b"\r\n"))) - 1)
    return between != (body.height - blank_lines) * (body.width - 1)


def _read_any(data: bytes, delimiter: str) -> pl.DataFrame:
    try:
        return frame_of(_rows(data, delimiter, csv.QUOTE_MINIMAL))
    except Refused as refused:
        # Many programs write TSV with no quoting at all, so a quote there may be just a quote.
        if delimiter != "\t" or refused.finding.code != "quote":
            raise
        return frame_of(_rows(data, delimiter, csv.QUOTE_NONE))


def _rows(data: bytes, delimiter: str, quoting: Literal[0, 3]) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    number = 0
    try:
        for row in csv.reader(
            lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
        ):
            number += 1
            yield row
    except csv.Error:
        raise Refused(
            finding(
                "Row %(row)s has a quotation mark that is not closed, or text after a closing one. "
                'The file may be cut short. Inside a quoted cell, write a quotation mark as "".',
                code="quote",
                row=number + 1,
            )
        ) from None

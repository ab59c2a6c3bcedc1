"""Whether the figures in a report are the ones that code computed."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from verifiers import limits
from verifiers.report import Check, Finding, excerpt, finding
from verifiers.tables.queries import TableResult

_SCALES = {
    "k": 3,
    "thousand": 3,
    "千": 3,
    "万": 4,
    "萬": 4,
    "m": 6,
    "million": 6,
    "百万": 6,
    "千万": 7,
    "亿": 8,
    "億": 8,
    "b": 9,
    "bn": 9,
    "billion": 9,
    "万亿": 12,
    "trillion": 12,
}
_FIGURE = re.compile(
    r"(?P<about>(?:about|around|roughly|approximately|nearly|约|近|~|≈) ?\D?)?"
    r"(?P<minus>(?<![0-9A-Za-z%-])[-−][$€£¥]?)?(?<![0-9.])(?<!(?<![A-Za-z])[A-Za-z])"
    r"(?P<digits>[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?P<fraction>\.[0-9]+)?"
    rf"(?: ?(?P<scale>{'|'.join(sorted(_SCALES, key=len, reverse=True))})(?![A-Za-z]))?",
    re.IGNORECASE,
)
# Numbers that order the text rather than state anything: list marks, headings, ranks.
_NUMBERING = re.compile(
    r"^[\s#>*]*(?:\d{1,3}(?:\.\d{1,2})*[.)、](?!\d)|\(\d{1,3}\))|^#+ *\d[\d.]* "
    r"|^\| *\d{1,3} *(?=\| *[^\d\s-])"
    r"|\b\d+(?:st|nd|rd|th)\b|第 ?\d+|#\d+"
)
_FALL = re.compile(r"(?i)loss|lost|deficit|negative|minus|refund|down|fell|\(\D?\d|亏|负|降|减|退")


@dataclass(frozen=True)
class Figure:
    written: str
    value: Decimal
    # How far the true value may be, given the digits that were written.
    tolerance: Decimal

    def among(self, values: Sequence[Decimal]) -> bool:
        """Whether any of the sorted values rounds to this figure."""
        index = bisect_left(values, self.value - self.tolerance)
        return index < len(values) and values[index] <= self.value + self.tolerance


def figures_in(text: str) -> Iterator[Figure]:
    for match in _FIGURE.finditer(text):
        digits, fraction = match["digits"].replace(",", ""), match["fraction"] or ""
        power = _SCALES.get((match["scale"] or "").lower(), 0)
        last_place = power - max(0, len(fraction) - 1)
        if match["about"] and not fraction:  # Only "about 1,200" may mean 1,234.
            last_place += len(digits) - max(1, len(digits.rstrip("0")))
        value = Decimal(f"{'-' if match['minus'] else ''}{digits}{fraction}E{power}")
        yield Figure(match[0].strip(), value, Decimal(f"0.5E{last_place}"))


def check_figures(text: str, results: Sequence[TableResult], given: str = "") -> Check:
    """Every figure must be a computed one, as it is or rounded, and stand by its own label.

    `given` is text whose numbers the report may repeat, such as the owner's question.
    """
    cells = (cell for each in results for row in each.rows for cell in row[each.labels :])
    computed = _values(cells)
    context = _values([given, *(item for result in results for item in _context(result))])
    rows = _rows_by_label(results)
    findings: list[Finding] = []
    stated = False
    for number, line in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        figures = [_signed(f, line, computed) for f in figures_in(_NUMBERING.sub(" ", line))]
        stated |= any(figure.among(computed) for figure in figures)
        claims = [figure for figure in figures if not _is_exactly(figure, context)]
        findings += [_unknown(f, number, computed) for f in claims if not f.among(computed)]
        findings += _misplaced(line, number, claims, rows)
    if computed and not stated:
        findings.append(finding("The report states none of the computed figures.", "figure-none"))
    return Check.of(findings[: 2 * limits.LISTED])


def _values(texts: Iterable[str | None]) -> list[Decimal]:
    return sorted(figure.value for text in texts for figure in figures_in(text or ""))


def _is_exactly(figure: Figure, values: list[Decimal]) -> bool:
    return replace(figure, tolerance=Decimal(0)).among(values)


def _signed(figure: Figure, line: str, computed: list[Decimal]) -> Figure:
    """A loss of 40 is the figure -40."""
    negated = replace(figure, value=-figure.value)
    fell = figure.value > 0 and not figure.among(computed) and _FALL.search(line)
    return negated if fell and negated.among(computed) else figure


def _context(result: TableResult) -> Iterator[str]:
    counts = (result.table_rows, result.matched_rows, result.result_rows, len(result.rows))
    yield from (*map(str, counts), *result.given, *result.columns)
    yield from (label or "" for row in result.rows for label in row[: result.labels])
    yield from (note["message"] for note in result.notes)


def _rows_by_label(results: Sequence[TableResult]) -> dict[str, list[Decimal]]:
    """Each group label's figures, from every result. Under "" are those that belong to no group."""
    cells: dict[str, list[str | None]] = {"": []}
    for result in results:
        for row in result.rows:
            for label in row[: result.labels] or [""]:
                key = unicodedata.normalize("NFKC", "(blank)" if label is None else label)
                cells.setdefault(key, []).extend(row[result.labels :])
    return {label: _values(figures) for label, figures in cells.items()}


def _misplaced(
    line: str, number: int, claims: list[Figure], rows: dict[str, list[Decimal]]
) -> Iterator[Finding]:
    """A line about one group that gives only another group's figures has mixed them up."""
    claims = [figure for figure in claims if not figure.among(rows[""])]
    named = [label for label in rows if claims and _names(line, label)]
    if len(named) == 1 and not any(figure.among(rows[named[0]]) for figure in claims):
        for label, values in rows.items():
            if claims[0].among(values):
                yield finding(
                    "Line %(line)s gives %(figure)s for “%(label)s”, but that is for “%(other)s”.",
                    code="figure-misplaced",
                    line=number,
                    figure=claims[0].written,
                    label=excerpt(named[0]),
                    other=excerpt(label),
                )
                return


def _names(line: str, label: str) -> bool:
    if not any(map(str.isalpha, label)) and "-" not in label:
        return False  # A bare number is as likely to be something else.
    return label in line and bool(
        re.search(rf"(?<![A-Za-z]){re.escape(label)}(?![A-Za-z0-9])", line)
    )


def _unknown(figure: Figure, line: int, computed: list[Decimal]) -> Finding:
    nearest = min(computed, key=lambda value: abs(value - figure.value), default=None)
    return finding(
        "Line %(line)s: %(figure)s is not a computed figure. The nearest is %(nearest)s.",
        code="figure-wrong",
        line=line,
        figure=excerpt(figure.written),
        nearest="—" if nearest is None else f"{nearest:f}",
    )

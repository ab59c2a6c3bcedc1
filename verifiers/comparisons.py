"""A comparison is a table. Given sources, each factual cell cites one, or says "not found"."""

import re
from collections.abc import Iterator, Mapping

from markdown_it import MarkdownIt

from verifiers import limits
from verifiers.citations import find_citations
from verifiers.report import Check, Finding, excerpt, finding

_NOT_FOUND = re.compile(r"not found|未找到", re.IGNORECASE)
# Columns that hold the writer's own judgement, which no source can be quoted for.
_JUDGEMENT = re.compile(
    r"verdict|score|rank|rating|recommend|结论|评分|排名|建议|推荐", re.IGNORECASE
)


def check_comparison(text: str, sources: Mapping[str, object]) -> Check:
    tables = list(_tables(text))
    if not tables:
        return Check.of([finding("It has no Markdown table of the options.", "no-table")])
    findings = [each for table in tables for each in _uncited(table, sources)] if sources else []
    return Check.of(findings[: limits.LISTED])


def _uncited(table: list[list[str]], sources: Mapping[str, object]) -> Iterator[Finding]:
    header, *rows = table
    for label, *cells in rows:
        for column, cell in zip(header[1:], cells, strict=False):
            cited = any(each.quote for each in find_citations(cell, sources))
            if not (cited or _NOT_FOUND.search(cell) or _JUDGEMENT.search(f"{label} {column}")):
                yield finding(
                    "The cell for “%(row)s” under “%(column)s” neither quotes a source nor says "
                    "“not found”.",
                    "cell-uncited",
                    row=excerpt(label),
                    column=excerpt(column),
                )


def _tables(text: str) -> Iterator[list[list[str]]]:
    rows: list[list[str]] | None = None
    for token in MarkdownIt("zero").enable(["table", "fence"]).parse(text):
        if token.type == "table_open":
            rows = []
        elif rows is None:
            continue
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.content)
        elif token.type == "table_close":
            yield rows
            rows = None

"""Read the table in a file, in this process. `queries` does it in the capped child."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifiers.filetypes import identify
from verifiers.reading import Submitted
from verifiers.registry import verifier_for
from verifiers.report import Refused, finding
from verifiers.tables import delimited
from verifiers.tables.table import Table, build_table


@dataclass
class Loaded:
    table: Table
    # All of the file's text: titles, notes and other sheets too.
    text: Callable[[], str]
    active_content: list[str]


def load(file: Submitted) -> Loaded:
    if file.mime.startswith("text/"):
        table = build_table(delimited.read_grid(file), file)
        return Loaded(table, lambda: file.decoded().text, [])
    from verifiers.tables import workbook  # CSV should not wait for the ZIP and XML readers.

    book = workbook.open_workbook(file)
    table = build_table(workbook.read_grid(book, file.sheet), file)
    return Loaded(table, book.text, book.active_content)


def read_table(path: Path, name: str, **options: Any) -> Table:
    """The table and how it was read. Raises Refused if it is broken, or is no table."""
    with path.open("rb") as content:
        mime, untrue = identify(name, content.read(4096))
    if untrue:
        raise Refused(untrue)
    if verifier_for(mime).id != "table" and mime != "text/plain":
        raise Refused(
            finding("“%(name)s” is not a CSV, TSV or xlsx file.", code="not-a-table", name=name)
        )
    table = load(Submitted(path, name, mime, **options)).table
    for problem in table.findings:
        if problem.severity in ("error", "inconclusive"):
            raise Refused(problem)
    return table

"""HTML reduced to its main text. This runs in the capped child."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import trafilatura
from lxml.html import HtmlElement, HTMLParser, document_fromstring
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, read_bom

from verifiers import limits
from verifiers.decoding import is_utf8
from verifiers.quotes import squeeze
from verifiers.reading import Reading, damaged
from verifiers.report import Refused, finding
from verifiers.words import count_words

# With less main text than this, a page that has script is probably a shell for the script to fill.
_SHELL_WORDS = 100
_SCRIPT = "//script[not(@type) or @type='' or @type='module' or contains(@type, 'script')]"
_EMPTY_MOUNT = (
    "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt'][not(normalize-space())]"
)
_EMPTY_TABLE = "//table[.//th and not(.//td)]"
_REFRESH = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh']"
_DATA_TABLES = (
    "//table[not(.//table)][not(ancestor::nav or ancestor::footer or ancestor::template)]"
)


def reduce(path: str, charset: str | None) -> dict[str, Any]:
    """The page's `title`, `text` and `caveats`, and whether it `needs_script` for its content."""
    notes = Reading()
    tree = _parse(_markup(Path(path).read_bytes(), charset, notes))
    main = trafilatura.extract(tree, include_tables=True, favor_recall=True)
    text = _with_every_table(main or trafilatura.html2txt(tree), tree)
    limits.CHARACTERS.enforce(len(text))
    short = count_words(text) < _SHELL_WORDS
    unfilled = short or tree.xpath(f"{_EMPTY_MOUNT} | {_EMPTY_TABLE}")
    return {
        "title": " ".join(tree.findtext(".//title", "").split()),
        "text": text,
        "caveats": [each.as_json() for each in notes.findings],
        "needs_script": bool(
            (unfilled and tree.xpath(_SCRIPT)) or (short and tree.xpath(_REFRESH))
        ),
    }


def _markup(data: bytes, charset: str | None, notes: Reading) -> str:
    # A page saved again as UTF-8 often keeps its old declaration; valid UTF-8 is no accident.
    label = "utf-8" if is_utf8(data) else charset
    encoding, markup = html_to_unicode(label and f"text/html; charset={label}", data)
    if markup.count("\ufffd") > max(5, len(re.findall(r"[^\x00-\x7f]", markup)) / 4):
        raise Refused(
            finding(
                "The page says that it is %(encoding)s, but it is not, so its text is garbled. "
                "Save it as UTF-8 and attach that file.",
                code="encoding",
                encoding=encoding,
            )
        )
    declared = label or read_bom(data)[0] or html_body_declared_encoding(data)
    notes.note_encoding(encoding, guessed=not declared)
    return markup


def _parse(markup: str) -> HtmlElement:
    # Trafilatura's own parser drops, in silence, all that follows a large inline image or 256
    # unclosed tags. Browsers read on after </html>, and the added <p> gives an empty page a root.
    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    whole = re.sub(r"(?i)</(?:body|html)\s*>", "", markup) + "<p>"
    tree = document_fromstring(whole.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise damaged("HTML", fatal[0].message)
    return tree


def _with_every_table(text: str, tree: HtmlElement) -> str:
    """Add the data tables that were taken for boilerplate: figures are what research cites."""
    kept = {_row_key(line) for line in text.splitlines()}
    missing = (rows for rows in _tables(tree) if not kept.issuperset(map(_row_key, rows)))
    return "\n\n".join([text, *map("\n".join, missing)]).strip()


def _tables(tree: HtmlElement) -> Iterator[list[str]]:
    for table in tree.xpath(_DATA_TABLES):
        rows = [[_cell(cell) for cell in row.xpath("th | td")] for row in table.iter("tr")]
        if sum(len(row) > 1 for row in rows) > 1:  # anything smaller is layout
            yield [f"| {' | '.join(row)} |" for row in rows if any(row)]


def _cell(cell: HtmlElement) -> str:
    pieces = cell.xpath(".//text()[not(parent::script or parent::style)] | .//br | .//p | .//li")
    return " ".join("".join(piece if isinstance(piece, str) else " " for piece in pieces).split())


def _row_key(line: str) -> str:
    return squeeze(re.sub(r"[|\\]", "", line))

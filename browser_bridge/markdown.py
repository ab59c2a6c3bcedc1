"""An answer as Markdown: the copy button's text when it can be trusted, else the page's."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter
from pydantic import BaseModel

from browser_bridge.messages import BridgeError
from browser_bridge.wording import phrase

_LABEL_LETTERS = 24
_LEADING_REASONING = re.compile(
    r"\A\s*(?:<(think|thinking)>.*?</\1>|<details type=\"reasoning\".*?</details>)\s*", re.DOTALL
)
# If the page shows the element, the Markdown source must hold its mark.
_MARKS = {
    "pre": r"```|~~~|^(?: {4}|\t)",
    "table": r"\||<table",
    "strong, b": r"\*\*|__|<",
    "h1, h2, h3, h4": r"#|^[=-]+$|<h",
    "ul, ol": r"^[\s>]*(?:[-*+]|\d+[.)])\s|<li",
    "code": r"`|~~~|<code|^(?: {4}|\t)",
}


class Part(BaseModel):
    """One message of an answer, as js/extract.js reads it."""

    html: str
    whole: bool = True
    verbatim: str | None = None
    copied: str | None = None


class _Converter(MarkdownConverter):
    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        code = el.get_text().removesuffix("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"\n\n{fence}{el.get('data-language', '')}\n{code}\n{fence}\n\n"

    def convert_tex(self, el: Tag, text: str, parent_tags: Any) -> str:
        source = el.get_text()
        if el.has_attr("display") and "_inline" not in parent_tags:
            return f"\n\n$$\n{source}\n$$\n\n"
        return f"${source}$"

    def convert_br(self, el: Tag, text: str, parent_tags: Any) -> str:
        # Chat sites draw a plain newline as a break, so that is what the model most likely wrote.
        return " " if "_inline" in parent_tags else "\n"

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        cell = text.strip().replace("\n", " ").replace("|", r"\|")
        span = str(el.get("colspan", "1"))
        return f" {cell}" + " |" * (min(int(span), 100) if span.isdecimal() else 1)

    convert_th = convert_td


def from_html(html: str) -> str:
    # No escaping: it would corrupt JSON, and maths that the site left unrendered.
    converter = _Converter(
        heading_style="ATX",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return converter.convert(html).strip()


def copy_is_faithful(copied: str, html: str, reasoning: list[str]) -> bool:
    """Whether `copied` is the source of this message: all of it, marked up, and nothing hidden."""
    page = BeautifulSoup(html, "html.parser")
    if any(
        page.select_one(css) and not re.search(mark, copied, re.M) for css, mark in _MARKS.items()
    ):
        return False
    source, shown = _letters(copied), _letters(page.get_text())
    thoughts = (_letters(thought)[-40:] for thought in reasoning)
    if any(len(end) > 10 and end in source and end not in shown for end in thoughts):
        return False
    found, position, ends_alike = 0, 0, True
    for piece in filter(None, map(_letters, page.stripped_strings)):
        at = source.find(piece, position, position + len(piece) + 2000)
        if ends_alike := at >= 0:
            found, position = found + len(piece), at + len(piece)
    # The page adds words of its own, such as the title of a code block, but not at the very end.
    added = len(shown) - found
    few_added = added <= max(len(shown) / 10, min(found, _LABEL_LETTERS))
    return bool(copied.strip()) and ends_alike and few_added


def to_markdown(part: Part, reasoning: list[str]) -> tuple[str, bool]:
    """The message, and whether the copy button gave it."""
    copied = _LEADING_REASONING.sub("", part.copied or "")
    if copy_is_faithful(copied, part.html, reasoning):
        return _trimmed(copied), True
    if not part.whole:
        raise BridgeError(
            "cut_off",
            phrase("The site draws only part of a code block, and has no way to copy it."),
        )
    text = part.verbatim if part.verbatim is not None else from_html(part.html)
    return _trimmed(_LEADING_REASONING.sub("", text)), False


def _trimmed(text: str) -> str:
    """The first line keeps its indentation."""
    return text.lstrip("\r\n").rstrip()


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)

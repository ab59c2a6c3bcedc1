"""Putting a model's words into Markdown so that they stay words."""

import re

from markdown_it import MarkdownIt

# No raw HTML and no images: whatever a model wrote, a page made from this loads and runs nothing.
MARKDOWN = (
    MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
)
_INLINE_MARKS = re.compile(r"([\\`*_\[\]<>|~$]|&(?=#?\w+;))")
_BLOCK_MARK = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)](?!\d))")
_PLAIN_LINK = re.compile(r"https?://[\w.:-]+(/[\w./?=&%#~:+@-]*)?", re.ASCII)


def inline(text: object) -> str:
    """On one line, for a table cell or a list item."""
    escaped = _INLINE_MARKS.sub(r"\\\1", " ".join(str(text).split()))
    return _BLOCK_MARK.sub(r"\1\\\2", escaped)


def verbatim(text: str) -> str:
    """Character for character: as a quotation if it needs no escaping, and otherwise fenced."""
    if inline(text) == text:
        return f"> {text}"
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def link(url: str | None) -> str:
    if not url:
        return "–"
    return f"<{url}>" if _PLAIN_LINK.fullmatch(url) else inline(url)

"""The headings and list items of a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from verifiers.report import Finding, excerpt, finding
from verifiers.words import fold

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}\s+(.*)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})\s*$")
_RULE = re.compile(r"[-*_ \t]+$")
# Chinese lists are typed "1、" or "（1）", with no space after, which CommonMark does not know.
_ITEM = re.compile(r"([ \t]*)(?:[-*+•]\s|\d{1,9}[.)]\s|\d{1,9}[、．）]|（\d{1,9}）)\s*\S")


@dataclass
class Outline:
    headings: list[str] = field(default_factory=list)
    # Items of the outermost lists: five tips with two sub-points each are five.
    items: int = 0


def of_markdown(text: str) -> Outline:
    outline, paragraph = Outline(), ""
    list_indent: int | None = None
    for line in prose_lines(text):
        above, paragraph = paragraph, ""
        if heading := _HEADING.match(line):
            outline.headings.append(heading[1].strip("# \t"))
            list_indent = None
        elif above and _UNDERLINE.match(line):
            outline.headings.append(above)
        elif _RULE.match(line):
            continue
        elif item := _ITEM.match(line):
            indent = len(item[1].expandtabs(4))
            if list_indent is None or indent < list_indent + 2:
                outline.items += 1
                list_indent = indent
        else:
            paragraph = line.strip()
    return outline


def prose_lines(text: str) -> Iterator[str]:
    """Every line, with fenced code blanked so that line numbers still hold."""
    fence = ""
    for line in text.split("\n"):
        mark = _FENCE.match(line)
        if fence:
            if mark and mark[1].startswith(fence) and line.strip() == mark[1]:
                fence = ""
            yield ""
        elif mark and "`" not in line[mark.end() :]:
            fence = mark[1]
            yield ""
        else:
            yield line


def missing_headings(headings: list[str], wanted: list[str]) -> Iterator[Finding]:
    """A heading counts when it contains the wanted words, so numbering and emphasis are free."""
    present = [fold(heading) for heading in headings]
    for heading in wanted:
        words = fold(heading.lstrip("# ")) or heading
        if not any(words in candidate for candidate in present):
            yield finding(
                "There is no heading “%(heading)s”. The headings are: %(present)s",
                code="heading-missing",
                heading=heading,
                present=excerpt("; ".join(headings), 300) or "—",
            )

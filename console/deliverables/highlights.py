"""Marks the reviewer's quotes in a deliverable that is already safe HTML.

A quote was taken from the source, so on the page it may have lost its Markdown marks or its commas,
and may run across several elements.
"""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import groupby

from django.utils.html import format_html, strip_tags
from django.utils.safestring import SafeString, mark_safe

from console.markup import markdown

_TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*>)')
# What must agree: everything but white space, or failing that, the letters and digits.
_SIEVES: tuple[Callable[[str], bool], ...] = (lambda each: not each.isspace(), str.isalnum)


def highlight(page: str, quotes: Mapping[int, str], *, anchored: bool = True) -> SafeString:
    """When `anchored`, the mark where quote N starts holds the id `quote-N`."""
    parts = _TAG.split(page)
    texts = [html.unescape(part) for part in parts[::2]]
    whole = "".join(texts)
    marked, starts = bytearray(len(whole)), defaultdict(list)
    for number, (start, end) in _spans(whole, quotes).items():
        marked[start:end] = b"\1" * (end - start)
        if anchored:
            starts[start].append(number)
    offset = 0
    for index, text in enumerate(texts):
        # White space between elements stays bare: a table has no place for a mark there.
        if text.strip() and any(marked[offset : offset + len(text)]):
            parts[2 * index] = _marked(text, offset, marked, starts)
        offset += len(text)
    return mark_safe("".join(parts))


def _spans(whole: str, quotes: Mapping[int, str]) -> dict[int, tuple[int, int]]:
    spans: dict[int, tuple[int, int]] = {}
    for keeps in _SIEVES:
        if len(spans) == len(quotes):
            break
        places = [place for place, each in enumerate(whole) if keeps(each)]
        sieved = "".join(filter(keeps, whole))
        for number, quote in quotes.items():
            for form in (quote, html.unescape(strip_tags(markdown(quote)))):
                wanted = "".join(filter(keeps, form))
                if wanted and number not in spans and (found := sieved.find(wanted)) >= 0:
                    spans[number] = places[found], places[found + len(wanted) - 1] + 1
    return spans


def _marked(text: str, offset: int, marked: bytearray, starts: Mapping[int, list[int]]) -> str:
    pieces = []
    for inside, run in groupby(range(offset, offset + len(text)), marked.__getitem__):
        places = list(run)
        words = html.escape(text[places[0] - offset : places[-1] + 1 - offset])
        numbers = [number for place in places for number in starts.get(place, ())]
        anchors = "".join(format_html('<span id="quote-{}"></span>', each) for each in numbers)
        pieces.append(f"<mark>{anchors}{words}</mark>" if inside else words)
    return "".join(pieces)

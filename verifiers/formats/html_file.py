"""A saved web page: the text checks see what a reader would, not its tags and scripts."""

from html.parser import HTMLParser

from verifiers.outline import Outline, missing_headings
from verifiers.reading import Reading, Submitted

_UNSEEN = ("script", "style", "template")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_INLINE = ("a", "b", "i", "u", "s", "em", "strong", "span", "code", "sub", "sup", "mark", "small")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.outline = Outline()
        self._unseen = self._lists = self._heading_start = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._cross(tag, 1)
        self.outline.items += tag == "li" and self._lists <= 1
        if tag in _HEADINGS:
            self._heading_start = len(self.pieces)

    def handle_endtag(self, tag: str) -> None:
        if tag in _HEADINGS:
            self.outline.headings.append("".join(self.pieces[self._heading_start :]).strip())
            self._heading_start = len(self.pieces)
        self._cross(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(data)

    def _cross(self, tag: str, step: int) -> None:
        self._unseen = max(0, self._unseen + step * (tag in _UNSEEN))
        self._lists += step * (tag in ("ul", "ol"))
        if tag not in _INLINE:
            self.pieces.append("\n")


def read(file: Submitted) -> Reading:
    decoded = file.decoded()
    page = _Page()
    page.feed(decoded.text)
    page.close()
    text = "\n".join(filter(None, map(str.strip, "".join(page.pieces).splitlines())))
    reading = Reading(
        text=lambda: text,
        measures={"items": lambda: page.outline.items},
        checks={"headings": lambda wanted: missing_headings(page.outline.headings, wanted)},
    )
    reading.note_encoding(decoded.encoding, decoded.guessed)
    return reading

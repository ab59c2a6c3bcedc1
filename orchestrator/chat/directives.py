"""How a model says that it wants to do more than answer: a line such as `@@status usage`.

Plain text needs no marker, so it streams from its first token, in one call, and a model that
knows nothing of this convention simply answers.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

NAMES = ("plan", "revise", "council", "status", "action", "remember")
_MOST = 5
# Models dress a line up as code, or in bold.
_DIRECTIVE = re.compile(rf" {{0,3}}[`*]{{0,2}}@@({'|'.join(NAMES)})(?![a-z_-])(.*)", re.I | re.S)
_UNDECIDED = re.compile(r" {0,3}[`*]{0,2}(@|@@[A-Za-z]{0,8})?")


@dataclass(frozen=True)
class Directive:
    name: str
    argument: str


class DirectiveFilter:
    """Passes text on as it comes, holding back only a line that may be a directive."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self.directives: list[Directive] = []
        self._show = show
        self._line, self._shown, self._fenced = "", 0, False

    def feed(self, piece: str) -> None:
        *ended, rest = piece.split("\n")
        shown = [self._end_line(part + "\n") for part in ended]
        self._line += rest
        if self._shown or self._fenced or not self._may_be_directive():
            shown.append(self._line[self._shown :])
            self._shown = len(self._line)
        if text := "".join(shown):
            self._show(text)

    def close(self) -> None:
        if text := self._end_line(""):
            self._show(text)

    def _may_be_directive(self) -> bool:
        return bool(_UNDECIDED.fullmatch(self._line) or _DIRECTIVE.match(self._line))

    def _end_line(self, ending: str) -> str:
        line, shown = self._line + ending, self._shown
        self._line, self._shown = "", 0
        if not (shown or self._fenced) and (match := _DIRECTIVE.match(line)):
            if len(self.directives) < _MOST:
                self.directives.append(Directive(match[1].lower(), match[2].strip(" \t\r\n`*:：")))
            return ""
        # Inside a code block, the model is quoting.
        self._fenced ^= line.lstrip().startswith("```")
        return line[shown:]


def split_directives(text: str) -> tuple[str, list[Directive]]:
    shown: list[str] = []
    reader = DirectiveFilter(shown.append)
    reader.feed(text)
    reader.close()
    return "".join(shown).strip(), reader.directives

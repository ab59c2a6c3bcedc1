from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from core import outages
from core.phrases import Phrase, phrase, render
from core.problems import Problem


@dataclass(frozen=True)
class Finding:
    """Models and tokens may read it, so it names no key and no path outside the data folder."""

    component: str
    level: Literal["ok", "warning", "error"]
    text: Phrase
    fix: Phrase = field(default_factory=dict)

    @property
    def sentence(self) -> Phrase:
        return phrase("%(text)s %(fix)s", text=self.text, fix=self.fix) if self.fix else self.text

    def as_json(self) -> dict[str, str]:
        return vars(self) | {"text": render(self.text), "fix": render(self.fix)}


Check = Callable[[], Iterable[Finding]]


def attempt(component: str, check: Check) -> Iterator[Finding]:
    """A component that is down is a finding, and does not stop the other checks."""
    try:
        yield from check()
    except Exception as error:
        if not (problem := error if isinstance(error, Problem) else outages.explain(error)):
            raise
        yield Finding(component, "error", problem.reason)

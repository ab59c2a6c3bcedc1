"""A bar chart for console/parts/chart.html. Lengths are percentages, so it fits any width."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

_MOST_LABELS = 10
_FILLED = 0.6


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    # The value in words, for the tooltip and the table.
    text: str
    tone: str = "busy"


@dataclass(frozen=True)
class Chart:
    title: Any
    bars: Sequence[Bar]
    top: float
    top_text: str
    # Levels to compare the bars with: a value, and what it means.
    levels: Sequence[tuple[float, Any]] = ()

    def boxes(self) -> Iterator[dict[str, Any]]:
        step = 100 / len(self.bars)
        every = 1 if len(self.bars) <= _MOST_LABELS else 7
        for place, bar in enumerate(self.bars):
            # A sliver tells a small value from none at all.
            height = 0 if bar.value is None else max(1, self._height(bar.value))
            yield {
                "bar": bar,
                "x": _percent(step * (place + (1 - _FILLED) / 2)),
                "middle": _percent(step * (place + 0.5)),
                "y": _percent(100 - height),
                "width": _percent(step * _FILLED),
                "height": _percent(height),
                "labelled": (len(self.bars) - 1 - place) % every == 0,
            }

    def lines(self) -> list[str]:
        return [_percent(100 - self._height(value)) for value, _ in self.levels]

    def _height(self, value: float) -> float:
        return 100 * min(1, value / (self.top or 1))


def _percent(share: float) -> str:
    return f"{share:.2f}%"

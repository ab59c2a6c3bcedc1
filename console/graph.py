"""Lays out a task graph. Across the page it is measured in percent, so it fits any width."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from statistics import fmean

# Past this a drawing is a tangle, and the tasks become a map of small squares.
MAX_DRAWN, MAX_MAPPED = 60, 1500
_ABREAST = 3
_HEIGHT = 48


@dataclass(frozen=True)
class Node:
    id: str
    title: str
    parents: Sequence[str] = ()
    status: str = ""
    label: str = ""
    link: str = ""


@dataclass(frozen=True)
class Box:
    node: Node
    left: float
    width: float
    top: float
    height: int = _HEIGHT


@dataclass(frozen=True)
class Graph:
    boxes: Sequence[Box] = ()
    # Each is an SVG path, and the status of the task that it leaves.
    edges: Sequence[tuple[str, str]] = ()
    width: int = 100
    height: int = 0
    squares: Sequence[Node] = ()
    cut: bool = False


def draw(nodes: Sequence[Node]) -> Graph:
    """Parents that are not among `nodes` are ignored."""
    if len(nodes) > MAX_DRAWN:
        return Graph(squares=nodes[:MAX_MAPPED], cut=len(nodes) > MAX_MAPPED)
    if not nodes:
        return Graph()
    layers = _layers(nodes)
    if len(layers) == 1:
        layers = [list(nodes[start : start + _ABREAST]) for start in range(0, len(nodes), _ABREAST)]
        return _downwards(layers, gap=8)
    narrow = max(map(len, layers)) <= _ABREAST
    return _downwards(layers, gap=26) if narrow and len(layers) > _ABREAST else _across(layers)


def _layers(nodes: Sequence[Node]) -> list[list[Node]]:
    known = {node.id for node in nodes}
    parents = {node.id: [each for each in node.parents if each in known] for node in nodes}
    depth: dict[str, int] = {}
    for key in TopologicalSorter(parents).static_order():
        depth[key] = max((depth[each] + 1 for each in parents[key]), default=0)
    at_depth = defaultdict(list)
    for node in nodes:
        at_depth[depth[node.id]].append(node)
    layers = [at_depth[level] for level in range(len(at_depth))]
    # Each task goes beside its parents, which uncrosses most edges.
    place: dict[str, float] = {}
    for layer in layers:
        layer.sort(key=lambda node: fmean([place[each] for each in parents[node.id]] or [0]))
        place |= {node.id: index - len(layer) / 2 for index, node in enumerate(layer)}
    return layers


def _downwards(layers: list[list[Node]], gap: int) -> Graph:
    step = 100 / max(2, *map(len, layers))
    boxes = {
        node.id: Box(node, 51 + (index - len(layer) / 2) * step, step - 2, row * (_HEIGHT + gap))
        for row, layer in enumerate(layers)
        for index, node in enumerate(layer)
    }
    edges = []
    for parent, child in _pairs(boxes):
        x1, x2 = parent.left + parent.width / 2, child.left + child.width / 2
        y1, y2 = parent.top + _HEIGHT, child.top
        bend = y2 - gap / 2
        edges.append((_curve(x1, y1, x1, bend, x2, bend, x2, y2), parent.node.status))
    return Graph(list(boxes.values()), edges, height=len(layers) * (_HEIGHT + gap) - gap)


def _across(layers: list[list[Node]]) -> Graph:
    tallest, pitch = max(map(len, layers)), _HEIGHT + 8
    gap = 22 / len(layers)
    step = (100 + gap) / len(layers)
    # Centring a short layer beside a very tall one would put it out of sight.
    middle = min(tallest, 6)
    boxes = {
        node.id: Box(
            node, column * step, step - gap, (index + max(0, middle - len(layer)) / 2) * pitch
        )
        for column, layer in enumerate(layers)
        for index, node in enumerate(layer)
    }
    edges = []
    for parent, child in _pairs(boxes):
        x1, x2 = parent.left + parent.width, child.left
        y1, y2 = parent.top + _HEIGHT / 2, child.top + _HEIGHT / 2
        bend = x2 - gap / 2
        edges.append((_curve(x1, y1, bend, y1, bend, y2, x2, y2), parent.node.status))
    width = max(100, 100 * len(layers) // _ABREAST)
    return Graph(list(boxes.values()), edges, width, tallest * pitch - 8)


def _pairs(boxes: dict[str, Box]) -> list[tuple[Box, Box]]:
    return [(boxes[key], box) for box in boxes.values() for key in box.node.parents if key in boxes]


def _curve(*numbers: float) -> str:
    return "M{:.2f} {:.2f}C{:.2f} {:.2f} {:.2f} {:.2f} {:.2f} {:.2f}".format(*numbers)

"""Lay tables out in layers, each to the right of those it refers to, with a curve for each reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from rich.cells import cell_len, set_cell_size

from reapipe.model.program import Table
from reapipe.report.tables import size

WIDTH, HEAD, ROW = 196, 46, 21
_ACROSS, _DOWN, _MARGIN, _LANE = 64, 22, 28, 2
_TITLE_CELLS, _COLUMN_CELLS = 21, 18
"""What fits a box. Names are set in a fixed-width font, so that this holds whatever their letters."""
_PER_SHELF = 4
"""How many tables with no references stand side by side, at least."""


@dataclass
class Box:
    name: str
    title: str
    size: str
    cells: list[tuple[str, str]]
    """The key's columns and the references, each with its mark."""
    more: str
    hue: int
    x: float = 0
    y: float = 0

    @property
    def height(self) -> float:
        return HEAD + ROW * (len(self.cells) + 1) + 10


@dataclass
class _Lane:
    """Room for the curves to one table to pass through a layer."""

    name: str
    x: float = 0
    y: float = 0
    height: float = _LANE


@dataclass(frozen=True)
class Edge:
    path: str
    hue: int
    computed: bool
    title: str


class Diagram:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = {table.name: table for table in tables}
        self.boxes = {table.name: _box(table, (222 + 137 * place) % 360) for place, table in enumerate(tables)}
        self._targets = {table.name: [ref.table for ref in table.references.values()] for table in tables}
        linked = {name for source, targets in self._targets.items() for target in targets for name in (source, target)}
        self._depths = _depths({name: targets for name, targets in self._targets.items() if name in linked})
        self._lanes = {
            (depth, target): _Lane(target)
            for source, targets in self._targets.items()
            for target in targets
            for depth in range(self._depths[target] + 1, self._depths[source])
        }
        self._shelve([box for box in self.boxes.values() if box.name not in linked], self._stack())
        self.edges = [self._edge(table, column) for table in tables for column in table.references]
        parts: list[Box | _Lane] = [*self.boxes.values(), *self._lanes.values()]
        self.width = max((part.x + WIDTH for part in parts), default=0) + _MARGIN
        self.height = max((part.y + part.height for part in parts), default=0) + _MARGIN

    def _stack(self) -> float:
        """Place each layer's parts near what they point to, and return where the layers end."""
        layers: list[list[Box | _Lane]] = [[] for _ in range(max(self._depths.values(), default=-1) + 1)]
        for name, depth in self._depths.items():
            layers[depth].append(self.boxes[name])
        for (depth, _), lane in self._lanes.items():
            layers[depth].append(lane)
        heights = [sum(part.height + _DOWN for part in layer) for layer in layers]
        step = WIDTH + _ACROSS * (1 if len(layers) > 3 else 2.5)
        for depth, layer in enumerate(layers):
            y = _MARGIN + (max(heights) - heights[depth]) / 2
            for _, part in sorted(((self._pull(part, depth), part) for part in layer), key=lambda pair: pair[0]):
                part.x, part.y = _MARGIN + depth * step, y
                y += part.height + _DOWN
        return _MARGIN + max(heights, default=0)

    def _pull(self, part: Box | _Lane, depth: int) -> float:
        targets = self._targets[part.name] if isinstance(part, Box) else [part.name]
        ends = [
            self._lanes.get((depth - 1, name)) or self.boxes[name] for name in targets if self._depths[name] < depth
        ]
        return fmean(end.y for end in ends) if ends else 0

    def _shelve(self, boxes: list[Box], y: float) -> None:
        count = max(_PER_SHELF, len(set(self._depths.values())))
        for start in range(0, len(boxes), count):
            for place, box in enumerate(shelf := boxes[start : start + count]):
                box.x, box.y = _MARGIN + place * (WIDTH + _ACROSS), y
            y += max(box.height for box in shelf) + _DOWN

    def _edge(self, table: Table, column: str) -> Edge:
        source, target = self.boxes[table.name], self.boxes[table.references[column].table]
        start, end = source.y + HEAD + ROW * (_listed(table).index(column) + 0.5) + 5, target.y + HEAD / 2
        if target is source:
            path = f"M{source.x},{start} C{source.x - 30},{start} {source.x - 30},{end} {source.x},{end}"
        elif target.x > source.x:
            path = _curve([(source.x + WIDTH, start), (target.x, end)])
        else:
            passed = range(self._depths[source.name] - 1, self._depths[target.name], -1)
            lanes = [self._lanes[depth, target.name] for depth in passed]
            between = [(x, lane.y) for lane in lanes for x in (lane.x + WIDTH, lane.x)]
            path = _curve([(source.x, start), *between, (target.x + WIDTH, end)])
        return Edge(path, target.hue, column in table.computed, f"{table.name}.{column} → {target.name}")


def _depths(targets: Mapping[str, list[str]]) -> dict[str, int]:
    """The longest chain of references from each table. One that closes a circle does not count."""
    depths: dict[str, int] = {}

    def depth(name: str, trail: frozenset[str]) -> int:
        if name not in depths:
            chains = [depth(target, trail | {target}) + 1 for target in targets[name] if target not in trail]
            depths[name] = max(chains, default=0)
        return depths[name]

    return {name: depth(name, frozenset([name])) for name in targets}


def _listed(table: Table) -> list[str]:
    return list(dict.fromkeys([*table.key, *table.references]))


def _box(table: Table, hue: int) -> Box:
    marks = {name: "many" if reference.many else "one" for name, reference in table.references.items()}
    cells = [(_short(name, _COLUMN_CELLS), marks.get(name, "key")) for name in _listed(table)]
    kinds = {"stored": table.stored, "computed": table.computed}
    counts = {kind: len(set(names) - set(_listed(table))) for kind, names in kinds.items()}
    more = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    return Box(table.name, _short(table.name, _TITLE_CELLS), size(table), cells, more and f"+ {more}", hue)


def _short(name: str, room: int) -> str:
    """Long names often share their start, so the middle is left out."""
    if cell_len(name) <= room:
        return name
    start, end = set_cell_size(name, (room - 1) // 2), set_cell_size(name[::-1], room // 2)[::-1]
    return f"{start}…{end}"


def _curve(points: list[tuple[float, float]]) -> str:
    bends = (
        f"C{(x + to_x) / 2},{y} {(x + to_x) / 2},{to_y} {to_x},{to_y}" for (x, y), (to_x, to_y) in pairwise(points)
    )
    return " ".join(["M{},{}".format(*points[0]), *bends])

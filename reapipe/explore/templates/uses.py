"""What an operation does with each part of a request: it looks a row up by it, stores it, or neither."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from reapipe.model import expressions as e
from reapipe.model.program import ForEach, Insert, Operation, Table, Update
from reapipe.model.values import Pointer
from reapipe.model.words import likeness

Cell = tuple[str, str]
"""A table and one of its columns."""


class Uses:
    def __init__(self, operation: Operation, tables: Mapping[str, Table]) -> None:
        self._tables = tables
        effects = tuple(effect for case in operation.cases for effect in case.effects)
        bindings, effects = e.rewrite((operation.bindings, effects), _unrolled)
        self._looked_up: dict[Pointer, list[Cell]] = defaultdict(list)
        self._stored: dict[Pointer, list[Cell]] = defaultdict(list)
        for node in e.walk((bindings, effects)):
            if isinstance(node, e.Rows):
                self._note(self._looked_up, node.table, node.where)
            elif isinstance(node, Insert | Update):
                self._note(self._stored, node.table, node.values)

    def looks_up(self, pointer: Pointer) -> list[Cell]:
        """The columns by which a value may name a row. One that is stored as a reference names a row by its key."""
        references = (cell for cell in self._stored[_bare(pointer)] if cell[1] in self._tables[cell[0]].references)
        return [self._at_target(cell) for cell in (*self._looked_up[_bare(pointer)], *references)]

    def stores(self, pointer: Pointer) -> tuple[Cell, bool] | None:
        """The column that a value goes to, and whether it is the whole cell or only a part of it."""
        bare = _bare(pointer)
        for depth in range(len(bare), 0, -1):
            if cells := self._stored[bare[:depth]]:
                return max(cells, key=lambda cell: likeness(cell[1], str(bare[depth - 1]))), depth == len(bare)
        return None

    def _at_target(self, cell: Cell) -> Cell:
        reference = self._tables[cell[0]].references.get(cell[1])
        target = self._tables[reference.table] if reference else None
        return (target.name, target.key[0]) if target and target.stable else cell

    @staticmethod
    def _note(uses: dict[Pointer, list[Cell]], table: str, values: tuple[tuple[str, e.Expr], ...]) -> None:
        for column, value in values:
            for pointer in _inputs(value):
                uses[pointer].append((table, column))


def _unrolled(node: Any) -> Any:
    """With a list of the request in place of the variable for its items."""
    match node:
        case e.Each(of, value, name) if any(_inputs(of)) and not isinstance(of, e.Rows):
            return e.rewrite(e.substitute(value, e.Var(name), of), _unrolled)
        case ForEach(items, effects):
            return ForEach(items, e.rewrite(e.substitute(effects, e.Var("item"), items), _unrolled))
        case e.Get(e.Input(pointer), more):
            return e.Input((*pointer, *more))
    return node


def _inputs(value: e.Expr) -> Iterator[Pointer]:
    return (_bare(node.pointer) for node in e.walk(value) if isinstance(node, e.Input))


def _bare(pointer: Pointer) -> Pointer:
    return tuple(step for step in pointer if isinstance(step, str) and step != "*")

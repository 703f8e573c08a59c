"""A table as a stack of layers, each far smaller than the one below, so that a write copies only a small one.

A table of a few hundred rows is one layer. One of 100,000 that has had many writes is three.
"""

from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from operator import itemgetter
from typing import TypeAlias

from reapipe.engine.indexes import Changes, Columns, IndexedRows, Values, having
from reapipe.model.values import IDENTITY, POSITION, Row

_Get: TypeAlias = Callable[[str], Row | None]

_GROWTH = 16
"""A layer is merged into the one below it, unless that is this many times as large."""
_NO_ROWS = IndexedRows({})


class Layer:
    """Some rows, and through `below` all the older ones that they leave alone."""

    __slots__ = ("below", "get", "hidden", "own", "size", "where")

    def __init__(self, own: IndexedRows, hidden: IndexedRows = _NO_ROWS, below: "Layer | None" = None) -> None:
        self.own, self.below = own, below
        self.hidden = hidden
        """The rows below that it replaces or removes."""
        self.size: int = len(own.rows) - len(self.hidden.rows) + (below.size if below else 0)
        self.get: _Get = partial(_get, own.rows, hidden.rows, below.get) if below else own.rows.get
        self.where: Callable[[Columns, Values], list[Row]] = partial(_where, own, hidden, below) if below else own.where

    def count(self, columns: Columns, values: Values) -> int:
        count = len(self.own.where(columns, values))
        if self.below is None:
            return count
        return count + self.below.count(columns, values) - len(self.hidden.where(columns, values))

    def ranked(self, column: str, columns: Columns, values: Values) -> list[Iterator[Row]]:
        """For each layer, its rows with the highest serial number in a column first."""
        older, hidden = self.below.ranked(column, columns, values) if self.below else [], self.hidden.rows
        own = iter(self.own.where(columns, values, column))
        return [own, *((row for row in rows if row[IDENTITY] not in hidden) for rows in older)]

    def changed(self, changes: Changes) -> "Layer":
        """The stack with a layer of these changes on top, unless that would be too large for the one below."""
        if self._weight() > _GROWTH * len(changes):
            return Layer(IndexedRows({}), IndexedRows({}), self)._merged(changes)
        merged = self._merged(changes)
        if self.below is None or self.below._weight() > _GROWTH * merged._weight():
            return merged
        return self.below.changed(dict.fromkeys(merged.hidden.rows) | merged.own.rows)

    def unshared(self, other: "Layer") -> list[dict[str, Row]]:
        """The rows of the layers that only one of two stacks has. Every row that differs is among them."""
        ours, theirs = self._stack(), other._stack()
        layers = [one for one in theirs if one not in ours] + [one for one in ours if one not in theirs]
        return [rows for layer in layers for rows in (layer.hidden.rows, layer.own.rows)]

    def flattened(self) -> dict[str, Row]:
        if self.below is None:
            return self.own.rows
        rows = self.below.flattened() | self.own.rows
        for identity in self.hidden.rows.keys() - self.own.rows.keys():
            del rows[identity]
        return rows

    def _merged(self, changes: Changes) -> "Layer":
        if self.below is None:
            return Layer(self.own.changed(changes))
        hidden = having((self.below.get(one) for one in changes if one not in self.hidden.rows), (), ())
        return Layer(self.own.changed(changes), self.hidden.changed({r[IDENTITY]: r for r in hidden}), self.below)

    def _weight(self) -> int:
        return max(len(self.own.rows), len(self.hidden.rows))

    def _stack(self) -> list["Layer"]:
        return [*self.below._stack(), self] if self.below else [self]


def _get(own: Mapping[str, Row], hidden: Container[str], below: _Get, identity: str) -> Row | None:
    return own.get(identity) or (None if identity in hidden else below(identity))


def _where(own: IndexedRows, hidden: IndexedRows, below: Layer, columns: Columns, values: Values) -> list[Row]:
    newer, older = own.where(columns, values), below.where(columns, values)
    if older and hidden.where(columns, values):
        older = [row for row in older if row[IDENTITY] not in hidden.rows]
    return sorted(older + newer, key=itemgetter(POSITION)) if older and newer else older or newer

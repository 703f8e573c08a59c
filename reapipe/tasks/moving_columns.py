"""The columns that change without being asked to: clocks, generated ids, and whatever reading changes."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from reapipe.engine.environment import Environment
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.expressions import NEW, Column, Const, Expr, Input, Mint, Next, Now, walk
from reapipe.model.program import Insert, Update
from reapipe.model.words import stems

Columns: TypeAlias = dict[str, tuple[str, ...]]
"""Some columns of each table."""


class _Assignment(NamedTuple):
    table: str
    column: str
    value: Expr
    is_update: bool
    is_read: bool

    def has(self, *kinds: type) -> bool:
        return any(isinstance(node, kinds) for node in walk(self.value))

    @property
    def sources(self) -> set[Input | str]:
        """The parts of the request, and the other columns of the row being written, that it is made from."""
        nodes = list(walk(self.value))
        own = (node.name for node in nodes if isinstance(node, Column) and node.of == NEW)
        return {*own, *(node for node in nodes if isinstance(node, Input))}


class MovingColumns:
    """Read off a model's effects."""

    def __init__(self, environment: Environment, stamps: Iterable[tuple[str, str]] = ()) -> None:
        """`stamps` are tables and columns like the model's own, which one task has shown."""
        self._assignments = list(_assignments(environment))
        self.stamps = _by_table([*(environment.model.stamps if environment.model else ()), *stamps])
        self._varying: dict[str, set[str]] = {}

    @cached_property
    def generated(self) -> Columns:
        """The columns that some call fills from the clock or with a new id."""
        return _by_table(one[:2] for one in self._assignments if one.has(Now, Mint, Next))

    @cached_property
    def guarded(self) -> Columns:
        """Those among them that a client can set, as `published_at`, or that record an event, as `closed_at` does."""
        meaningful = (one for one in self._assignments if one.has(Input) or (one.is_update and one.has(Now)))
        return _by_table(
            one[:2]
            for one in meaningful
            if one.column in self.generated.get(one.table, ()) and one.column not in self.read.get(one.table, ())
            if lexicon.MODIFIED.isdisjoint(stems(one.column))
        )

    @cached_property
    def read(self) -> dict[str, dict[str, tuple[Json, ...]]]:
        """The columns that reads set, each with the constants that they store, or none if it may be anything."""
        found: dict[str, dict[str, tuple[Json, ...]]] = {}
        for table, column, value, *_ in (one for one in self._assignments if one.is_read):
            columns = found.setdefault(table, {})
            known = isinstance(value, Const) and columns.get(column) != ()
            columns[column] = (*columns.get(column, ()), value.value) if known and isinstance(value, Const) else ()
        return found

    def is_steady(self, table: str, column: str) -> bool:
        """Whether a column changes only when asked to."""
        return all(column not in moving.get(table, ()) for moving in (self.generated, self.stamps, self.read))

    def is_ignored(self, table: str, column: str) -> bool:
        """Whether it is generated, and no reward looks at it."""
        return column in self.generated.get(table, ()) and column not in self.guarded.get(table, ())

    def varying(self, table: str) -> set[str]:
        """The columns whose new values differ from run to run: the generated ones, and those made from them."""
        if table not in self._varying:
            self._varying[table] = self._made_from(table, self.generated.get(table, ()))
        return self._varying[table]

    def following(self, table: str, columns: Collection[str]) -> set[str]:
        """The columns that a write makes from these or from what it was sent for them, as a slug follows a title."""
        own = (one for one in self._assignments if one.table == table and one.column in columns)
        return self._made_from(
            table, [*columns, *(sent for one in own for sent in one.sources if isinstance(sent, Input))]
        )

    def _made_from(self, table: str, sources: Iterable[Input | str]) -> set[str]:
        known, own = set(sources), [(one.column, one.sources) for one in self._assignments if one.table == table]
        while fresh := {column for column, used in own if used & known} - known:
            known |= fresh
        return {column for column in known if isinstance(column, str)}


def _assignments(environment: Environment) -> Iterator[_Assignment]:
    """Those of writes, and then those of reads."""
    for name in sorted(environment.operations, key=lambda name: not environment.coverage[name].writes):
        is_read = not environment.coverage[name].writes
        for effect in walk(tuple(case.effects for case in environment.operations[name].cases)):
            if isinstance(effect, Insert | Update):
                yield from (
                    _Assignment(effect.table, *cell, isinstance(effect, Update), is_read) for cell in effect.values
                )


def _by_table(columns: Iterable[tuple[str, str]]) -> Columns:
    found: Columns = {}
    for table, column in dict.fromkeys(columns):
        found[table] = (*found.get(table, ()), column)
    return found

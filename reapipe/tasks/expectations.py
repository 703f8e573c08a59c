"""What a task expects, worked out from the states before and after its solution."""

from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.episodes.task import Change, Expected
from reapipe.jsontext import Json
from reapipe.model.expressions import Const, Expr, Mint, Next, Now, walk
from reapipe.model.program import Insert, Update
from reapipe.model.values import IDENTITY, POSITION, Row, as_list, is_blank, same, text

RowId: TypeAlias = tuple[str, str]
"""A table, and the identity of a row in it."""
Asked: TypeAlias = Mapping[RowId, Container[str]]
"""The rows that an instruction changes, each with the columns that it speaks of."""


class Difference(NamedTuple):
    table: str
    old: Row
    new: Row
    """Empty for a deleted row, as `old` is for a created one."""

    @property
    def row(self) -> RowId:
        return self.table, (self.old or self.new)[IDENTITY]


def differences(start: State, final: State) -> list[Difference]:
    """The rows that differ, the oldest first."""
    found = [
        Difference(table, old or {}, new or {})
        for table, rows in final.tables.items()
        if rows is not start.tables[table]
        for old, new in rows.differences(start.tables[table])
    ]
    return sorted(found, key=lambda difference: (difference.old or difference.new)[POSITION])


class Expectations:
    """Works out the `Expected` of tasks in one environment."""

    def __init__(self, environment: Environment, stamps: Iterable[tuple[str, str]] = ()) -> None:
        """`stamps` are tables and columns like the model's own, which one task has shown."""
        self._environment, self._tables = environment, environment.compiler.tables
        self.stamps: dict[str, tuple[str, ...]] = {}
        for table, column in dict.fromkeys([*(environment.model.stamps if environment.model else ()), *stamps]):
            self.stamps[table] = (*self.stamps.get(table, ()), column)

    @cached_property
    def generated(self) -> dict[str, tuple[str, ...]]:
        """The columns that some call fills from the clock or with a new id."""
        found: dict[str, dict[str, None]] = {}
        for table, column, value in (*self._assignments(writes=True), *self._assignments(writes=False)):
            if any(isinstance(node, Now | Mint | Next) for node in walk(value)):
                found.setdefault(table, {})[column] = None
        return {table: tuple(columns) for table, columns in found.items()}

    @cached_property
    def read(self) -> dict[str, dict[str, tuple[Json, ...]]]:
        """The columns that reads set, each with the constants that they store, or none if it may be anything."""
        found: dict[str, dict[str, tuple[Json, ...]]] = {}
        for table, column, value in self._assignments(writes=False):
            columns = found.setdefault(table, {})
            known = isinstance(value, Const) and columns.get(column) != ()
            columns[column] = (*columns.get(column, ()), value.value) if known and isinstance(value, Const) else ()
        return found

    def of(self, start: State, final: State, asked: Asked, answer: Json = None) -> Expected:
        """The changes in `asked` are required. Any other difference between the states is allowed and earns nothing."""
        before, after = self._environment.documents.differing(start, final)
        created = [difference.row for difference in differences(start, final) if not difference.old]
        kept = [(table, identity) for table in before for identity in before[table].ids]
        names = {row: f"new:{number}" for number, row in enumerate(created, 1)}
        names |= {(table, identity): before[table].ids[identity] for table, identity in kept}
        final_names = {(table, after[table].ids.get(identity)): name for (table, identity), name in names.items()}
        renamed = {(table, now): name for (table, now), name in final_names.items() if now is not None and now != name}

        changes = []
        for table, identity in (*kept, *created):
            name, now, columns = names[table, identity], after[table].ids.get(identity), asked.get((table, identity))
            if now is None:
                changes.append(Change("delete", table, name, required=columns is not None))
            elif (old := before[table].fields.get(name)) != after[table].fields[now] or now != name:
                new = self._respelt(table, after[table].fields[now], renamed)
                change = (
                    self._created(table, name, new, columns)
                    if old is None
                    else self._updated(table, name, now, old, new, columns)
                )
                changes += [change] if change else []
        links = self._links({table for table, _ in renamed})
        return Expected(tuple(changes), answer, self.generated, self.read, links, self.stamps)

    def _created(self, table: str, name: str, new: Row, columns: Container[str] | None) -> Change:
        if columns is None:
            label = self._tables[table].label
            known = {label: new[label]} if label in new and label not in self.generated.get(table, ()) else {}
            return Change("create", table, name, known, required=False)
        values = {column: value for column, value in new.items() if column in columns}
        usual = {
            column: value
            for column, value in new.items()
            if column not in values and column not in self.generated.get(table, ())
            if is_blank(value) or isinstance(value, bool) or column in self._tables[table].references
        }
        return Change("create", table, name, values, usual=usual)

    def _updated(
        self, table: str, name: str, now: str, old: Row, new: Row, columns: Container[str] | None
    ) -> Change | None:
        changed = [column for column in old | new if not same(old.get(column), new.get(column))]
        values = {column: new.get(column) for column in changed if column in (columns or ())}
        free = tuple(c for c in changed if c not in values and c not in self.generated.get(table, ()))
        if not values and not free and now == name:
            return None
        return Change("update", table, name, values, free, becomes=None if now == name else now, required=bool(values))

    def _respelt(self, table: str, fields: Row, renamed: Mapping[RowId, str]) -> Row:
        """A row's fields, with each reference spelt as the expectation names its row, such as `new:1`."""
        fields = dict(fields)
        for column, reference in self._tables[table].references.items():
            if names := [renamed.get((reference.table, text(one)), one) for one in as_list(fields.get(column))]:
                fields[column] = names if isinstance(fields[column], list) else names[0]
        return fields

    def _links(self, targets: Container[str]) -> dict[str, dict[str, str]]:
        links: dict[str, dict[str, str]] = {}
        for table in self._tables.values():
            for column, reference in table.references.items():
                if reference.table in targets and column in table.stored:
                    links.setdefault(table.name, {})[column] = reference.table
        return links

    def _assignments(self, *, writes: bool) -> Iterator[tuple[str, str, Expr]]:
        for name, operation in self._environment.operations.items():
            if self._environment.coverage[name].writes == writes:
                for effect in walk(tuple(case.effects for case in operation.cases)):
                    if isinstance(effect, Insert | Update):
                        yield from ((effect.table, column, value) for column, value in effect.values)

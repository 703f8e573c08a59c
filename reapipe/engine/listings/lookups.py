"""Which rows of one table have looked for which other rows, so that a write shows whose index entries it affects.

An issue that is indexed by the names of its labels has looked for those labels. Renaming one affects its issues alone,
and changing its colour affects none.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reapipe.engine.indexes import Columns, Values, spellings
from reapipe.engine.state import NO_ROWS, RowSet, State
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, IDENTITY, POSITION, Row


class Source(NamedTuple):
    """A table, or the twins of its doubted rows."""

    table: str
    twins: bool = False

    def rows(self, state: State) -> RowSet:
        return state.doubted.get(self.table, NO_ROWS) if self.twins else state.tables[self.table]


class Lookups:
    """It only grows, and so holds for every state: a lookup that a row no longer makes only costs a second look."""

    def __init__(self) -> None:
        self._askers: dict[Source, dict[Columns, dict[Values, set[str]]]] = defaultdict(dict)
        self.asker = ""
        """The identity of the row whose entries are being worked out."""
        self.size = 0

    def watching(self, state: State, sources: Iterable[Source]) -> State:
        """The same state, in which every lookup in these sources is noted."""
        tables, doubted = dict(state.tables), dict(state.doubted)
        for source in sources:
            (doubted if source.twins else tables)[source.table] = _Watched(source.rows(state), self._noter(source))
        return state._replace(tables=tables, doubted=doubted)

    def affected(self, source: Source, earlier: State, later: State, columns: Iterable[str]) -> Iterator[str]:
        """The rows that have looked for a row which has since come, gone, or changed in some columns."""
        read = {IDENTITY, POSITION, *columns}
        for old, new in source.rows(later).replaced(source.rows(earlier)):
            if not (old and new) or any(_differs(old, new, column) for column in read):
                for by, askers in self._askers[source].items():
                    for values in (values for row in (old, new) if row for values in spellings(row, by)):
                        yield from askers.get(values, ())

    def _noter(self, source: Source) -> Callable[[Columns, Values], None]:
        known = self._askers[source]

        def note(columns: Columns, values: Values) -> None:
            if columns not in known:
                known[columns] = defaultdict(set)
            if self.asker not in (askers := known[columns][values]):
                askers.add(self.asker)
                self.size += 1

        return note


def _differs(old: Row, new: Row, column: str) -> bool:
    return (
        old.get(column, ABSENT) is not new.get(column, ABSENT)
        or old.get(DOUBTED, {}).get(column) != new.get(DOUBTED, {}).get(column)
        or (column in old.get(GUESSED, ())) != (column in new.get(GUESSED, ()))
    )


class _Watched(RowSet):
    __slots__ = ("_note",)

    def __init__(self, rows: RowSet, note: Callable[[Columns, Values], None]) -> None:
        super().__init__(rows._base, rows._changes, rows.derived)
        self._note = note

    def get(self, identity: str) -> Row | None:
        self._note((IDENTITY,), (identity,))
        return super().get(identity)

    def where(self, columns: Columns = (), values: Values = ()) -> list[Row]:
        self._note(columns, values)
        return super().where(columns, values)

    def count(self, columns: Columns = (), values: Values = ()) -> int:
        self._note(columns, values)
        return super().count(columns, values)

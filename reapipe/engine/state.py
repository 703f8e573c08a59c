"""Immutable states that share structure, so that a fork costs nothing and a write little, however large the data."""

from collections.abc import Iterable, Mapping
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from reapipe.engine.indexes import Columns, Index, Values, having, serial
from reapipe.model.values import DOUBTED, IDENTITY, POSITION, Row

_MOST_CHANGES = 48
"""Past this many, changes are folded into a new base, since every lookup scans them."""

_stamps = count()


class _Base:
    """Rows that many states share, with the indexes that lookups have needed so far."""

    __slots__ = ("_indexes", "rows")

    def __init__(self, rows: dict[str, Row]) -> None:
        self.rows = rows
        self._indexes: dict[tuple[Columns, str | None], Index] = {}

    def where(self, columns: Columns, values: Values, ranked: str | None = None) -> list[Row]:
        if (index := self._indexes.get((columns, ranked))) is None:
            index = self._indexes[columns, ranked] = Index(columns, ranked, self.rows.values())
        return index.groups.get(values, [])

    def folded(self, changes: Mapping[str, Row | None]) -> "_Base":
        """A new base. Its indexes are patched copies of these, so no unchanged row is looked at."""
        removed, added = having(map(self.rows.get, changes), (), ()), having(changes.values(), (), ())
        base = _Base(self.rows | {row[IDENTITY]: row for row in added})
        for row in removed:
            if changes[row[IDENTITY]] is None:
                del base.rows[row[IDENTITY]]
        base._indexes = {key: index.changed(removed, added) for key, index in self._indexes.copy().items()}
        return base


class RowSet:
    """The rows of one table: a shared base, and the few changes made since. Never change a row in place."""

    __slots__ = ("_base", "_changes", "stamp")

    def __init__(self, base: _Base, changes: dict[str, Row | None]) -> None:
        self._base, self._changes = base, changes
        self.stamp = next(_stamps)
        """Tells this set from every other in the process, without keeping it alive."""

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "RowSet":
        return cls(_Base({row[IDENTITY]: row for row in rows}), {})

    def get(self, identity: str) -> Row | None:
        return self._changes[identity] if identity in self._changes else self._base.rows.get(identity)

    def where(self, columns: Columns = (), values: Values = ()) -> list[Row]:
        """The rows whose columns spell these values, in order of insertion."""
        found = self._base.where(columns, values)
        if not (changes := self._changes):
            return found
        kept = [row for row in found if row[IDENTITY] not in changes]
        changed = having(changes.values(), columns, values)
        return sorted(kept + changed, key=itemgetter(POSITION)) if changed else kept

    def count(self, columns: Columns = (), values: Values = ()) -> int:
        count = len(self._base.where(columns, values))
        if changes := self._changes:
            count -= len(having(map(self._base.rows.get, changes), columns, values))
            count += len(having(changes.values(), columns, values))
        return count

    def highest(self, column: str, columns: Columns = (), values: Values = (), *, ever: bool = False) -> int:
        """The greatest serial number in a column. With `ever`, rows deleted from the base count too."""
        ranked = self._base.where(columns, values, column)
        top = next(([row] for row in ranked if ever or row[IDENTITY] not in self._changes), [])
        rows = top + having(self._changes.values(), columns, values)
        return max([serial(row.get(column)) for row in rows], default=0)

    def changed(self, changes: Mapping[str, Row | None]) -> "RowSet":
        """These rows with some put in place, and those given as None removed."""
        merged = {**self._changes, **changes}
        return RowSet(self._base, merged) if len(merged) <= _MOST_CHANGES else RowSet(self._base.folded(merged), {})

    def differences(self, earlier: "RowSet") -> list[tuple[Row | None, Row | None]]:
        """Each row that differs from an earlier set, as it was and as it is. Doubt is no difference."""
        identities = earlier._changes | self._changes
        if earlier._base is not self._base:
            identities = earlier._base.rows | self._base.rows | identities
        pairs = ((earlier.get(identity), self.get(identity)) for identity in identities)
        return [(old, new) for old, new in pairs if old is not new and cells(old) != cells(new)]

    def layers(self) -> tuple[dict[str, Row], dict[str, Row | None]]:
        """The base and the changes, by identity: what it takes to build these very rows again."""
        return self._base.rows, self._changes


def cells(row: Row | None) -> Row | None:
    """A row without its marks of doubt."""
    return {column: value for column, value in row.items() if column != DOUBTED} if row and DOUBTED in row else row


class State(NamedTuple):
    tables: dict[str, RowSet]
    writes: int = 0
    """How many calls have changed it. The clock and every minted token derive from this."""
    inserted: int = 0
    """The position that the next row takes."""
    sequences: Mapping[str, int] = {}
    doubted: Mapping[str, RowSet] = {}
    """For each table, the rows that a lookup may find or miss wrongly. `marks.py` keeps them."""

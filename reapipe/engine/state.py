"""Immutable states that share structure, so that a fork costs nothing and a write little, however large the data."""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from operator import is_, itemgetter
from typing import Any, NamedTuple

from reapipe.engine.indexes import Changes, Columns, IndexedRows, Values, having, serial
from reapipe.engine.layers import Layer
from reapipe.model.values import DOUBTED, IDENTITY, POSITION, Row

_MOST_CHANGES = 48
"""Past this many, changes are folded into a new base, since every lookup scans them."""

_stamps = count()


class RowSet:
    """The rows of one table: a shared base, and the few changes made since. Never change a row in place."""

    __slots__ = ("_base", "_changes", "derived", "stamp")

    def __init__(self, base: Layer, changes: dict[str, Row | None], derived: dict[object, Any]) -> None:
        self._base, self._changes = base, changes
        self.derived = derived
        """Where every version of these rows keeps what has been worked out from them, for as long as one lives."""
        self.stamp = next(_stamps)
        """Tells this set from every other in the process, without keeping it alive."""

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "RowSet":
        return cls(Layer(IndexedRows({row[IDENTITY]: row for row in rows})), {}, {})

    @property
    def rough_size(self) -> int:
        return self._base.size

    def get(self, identity: str) -> Row | None:
        return self._changes[identity] if identity in self._changes else self._base.get(identity)

    def where(self, columns: Columns = (), values: Values = ()) -> list[Row]:
        """The rows whose columns spell these values, in order of insertion."""
        found = self._base.where(columns, values)
        if not (changes := self._changes):
            return found
        kept = [row for row in found if row[IDENTITY] not in changes]
        changed = having(changes.values(), columns, values)
        return sorted(kept + changed, key=itemgetter(POSITION)) if changed else kept

    def count(self, columns: Columns = (), values: Values = ()) -> int:
        count = self._base.count(columns, values)
        if changes := self._changes:
            count -= len(having(map(self._base.get, changes), columns, values))
            count += len(having(changes.values(), columns, values))
        return count

    def highest(self, column: str, columns: Columns = (), values: Values = (), *, ever: bool = False) -> int:
        """The greatest serial number in a column. With `ever`, rows deleted from the base count too."""
        rows = having(self._changes.values(), columns, values)
        for ranked in self._base.ranked(column, columns, values):
            rows += next(([row] for row in ranked if ever or row[IDENTITY] not in self._changes), [])
        return max([serial(row.get(column)) for row in rows], default=0)

    def changed(self, changes: Changes) -> "RowSet":
        """These rows with some put in place, and those given as None removed."""
        if len(merged := {**self._changes, **changes}) <= _MOST_CHANGES:
            return RowSet(self._base, merged, self.derived)
        return RowSet(self._base.changed(merged), {}, self.derived)

    def replaced(self, earlier: "RowSet") -> list[tuple[Row | None, Row | None]]:
        """Each row that is not the very one that an earlier set holds, as it was and as it is."""
        identities = dict.fromkeys(chain(*self._unshared(earlier)))
        pairs = zip(map(earlier.get, identities), map(self.get, identities), strict=True)
        return [(old, new) for old, new in pairs if old is not new]

    def differences(self, earlier: "RowSet") -> list[tuple[Row | None, Row | None]]:
        """Each row that differs from an earlier set, as it was and as it is. Doubt is no difference."""
        return [(old, new) for old, new in self.replaced(earlier) if cells(old) != cells(new)]

    def distance(self, other: "RowSet") -> int:
        """About how much work it is to find the rows that another set does not share with this one."""
        if self._base is not other._base:
            return sum(map(len, self._unshared(other)))
        shared = sum(map(is_, self._changes.values(), other._changes.values()))
        return len(self._changes) + len(other._changes) - 2 * shared

    def layers(self) -> tuple[dict[str, Row], dict[str, Row | None]]:
        """The base and the changes, by identity: what it takes to build these very rows again."""
        return self._base.flattened(), self._changes

    def _unshared(self, earlier: "RowSet") -> list[Changes]:
        older = () if earlier._base is self._base else self._base.unshared(earlier._base)
        return [*older, earlier._changes, self._changes]


NO_ROWS = RowSet.of(())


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

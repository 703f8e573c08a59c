"""Immutable states that share structure, so that a fork or a write costs nothing in proportion to the data."""

from collections.abc import Iterable, Mapping
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model.values import IDENTITY, POSITION, Row, as_list, number, text

Columns = tuple[str, ...]
Values = tuple[str, ...]

_MOST_CHANGES = 128
"""Past this many, changes are folded into a new base, since every lookup scans them."""


class _Base:
    """Rows that many states share, with the indexes that lookups have needed so far."""

    __slots__ = ("_indexes", "_ranked", "rows")

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = {row[IDENTITY]: row for row in rows}
        self._indexes: dict[Columns, dict[Values, list[Row]]] = {}
        self._ranked: dict[tuple[str, Columns, Values], list[Row]] = {}

    def where(self, columns: Columns, values: Values) -> list[Row]:
        if (index := self._indexes.get(columns)) is None:
            index = {}
            for row in self.rows.values():
                for key in product(*(_spellings(row.get(column)) for column in columns)):
                    index.setdefault(key, []).append(row)
            self._indexes[columns] = index
        return index.get(values, [])

    def highest_first(self, column: str, columns: Columns, values: Values) -> list[Row]:
        if not (rows := self.where(columns, values)):
            return rows
        if (key := (column, columns, values)) not in self._ranked:
            self._ranked[key] = sorted(rows, key=lambda row: -serial(row.get(column)))
        return self._ranked[key]


class RowSet:
    """The rows of one table: a shared base, and the few changes made since. Never change a row in place."""

    __slots__ = ("_base", "_changes")

    def __init__(self, base: _Base, changes: dict[str, Row | None]) -> None:
        self._base, self._changes = base, changes

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "RowSet":
        return cls(_Base(rows), {})

    def get(self, identity: str) -> Row | None:
        return self._changes[identity] if identity in self._changes else self._base.rows.get(identity)

    def where(self, columns: Columns = (), values: Values = ()) -> list[Row]:
        """The rows whose columns spell these values, in order of insertion."""
        found = self._base.where(columns, values)
        if not (changes := self._changes):
            return found
        kept = [row for row in found if row[IDENTITY] not in changes]
        changed = self._changed(columns, values)
        return sorted(kept + changed, key=itemgetter(POSITION)) if changed else kept

    def count(self, columns: Columns = (), values: Values = ()) -> int:
        count = len(self._base.where(columns, values))
        if self._changes:
            count -= sum(_holds(row, columns, values) for row in map(self._base.rows.get, self._changes) if row)
            count += len(self._changed(columns, values))
        return count

    def highest(self, column: str, columns: Columns = (), values: Values = (), *, ever: bool = False) -> int:
        """The greatest serial number in a column. With `ever`, rows deleted from the base count too."""
        ranked = self._base.highest_first(column, columns, values)
        top = next(([row] for row in ranked if ever or row[IDENTITY] not in self._changes), [])
        return max((serial(row.get(column)) for row in top + self._changed(columns, values)), default=0)

    def changed(self, changes: Mapping[str, Row | None]) -> "RowSet":
        """These rows with some put in place, and those given as None removed."""
        merged = RowSet(self._base, {**self._changes, **changes})
        return merged if len(merged._changes) <= _MOST_CHANGES else RowSet.of(merged.where())

    def differences(self, earlier: "RowSet") -> list[tuple[Row | None, Row | None]]:
        """Each row that differs from an earlier set, as it was and as it is."""
        identities = earlier._changes | self._changes
        if earlier._base is not self._base:
            identities = earlier._base.rows | self._base.rows | identities
        pairs = ((earlier.get(identity), self.get(identity)) for identity in identities)
        return [(old, new) for old, new in pairs if old is not new and old != new]

    def layers(self) -> tuple[dict[str, Row], dict[str, Row | None]]:
        """The base and the changes, by identity: what it takes to build these very rows again."""
        return self._base.rows, self._changes

    def _changed(self, columns: Columns, values: Values) -> list[Row]:
        return [row for row in self._changes.values() if row and _holds(row, columns, values)]


class State(NamedTuple):
    tables: dict[str, RowSet]
    writes: int = 0
    """How many calls have changed it. The clock and every minted token derive from this."""
    inserted: int = 0
    """The position that the next row takes."""
    sequences: Mapping[str, int] = {}


def serial(value: Json) -> int:
    """The number in `12`, `"12"` or `"TASK-12"`."""
    if isinstance(value, str):
        value = value[len(value.rstrip("0123456789")) :]
    return int(number(value) or 0)


def _spellings(value: Json) -> set[str]:
    return set(map(text, as_list(value))) if isinstance(value, list) else {text(value)}


def _holds(row: Row, columns: Columns, values: Values) -> bool:
    for column, value in zip(columns, values, strict=True):
        held = row.get(column)
        if (value not in map(text, held)) if type(held) is list else text(held) != value:
            return False
    return True

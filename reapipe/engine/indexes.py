"""Find rows by the values of some columns."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping
from itertools import product
from operator import itemgetter
from typing import Any, TypeAlias

from reapipe.jsontext import Json
from reapipe.model.values import IDENTITY, POSITION, Row, global_id, number, text

Columns: TypeAlias = tuple[str, ...]
Values: TypeAlias = tuple[str, ...]
Changes: TypeAlias = Mapping[str, Row | None]
"""Rows by identity, with None for one that is removed."""

_MOST_PATCHED = 1024
"""To put more rows than this into an index one by one may take longer than to build it again."""


class IndexedRows:
    """Rows that never change, with the indexes that lookups have needed so far."""

    __slots__ = ("_indexes", "rows")

    def __init__(self, rows: dict[str, Row]) -> None:
        self.rows = rows
        self._indexes: dict[Columns | tuple[Columns, str], Index] = {}

    def where(self, columns: Columns, values: Values, ranked: str | None = None) -> list[Row]:
        if (index := self._indexes.get(key := columns if ranked is None else (columns, ranked))) is None:
            index = self._indexes[key] = Index(columns, ranked, self.rows.values())
        return index.groups.get(values, [])

    def changed(self, changes: Changes) -> "IndexedRows":
        """Other rows. Their indexes are patched copies of these, so no unchanged row is looked at."""
        removed, added = having(map(self.rows.get, changes), (), ()), having(changes.values(), (), ())
        other = IndexedRows(self.rows | {row[IDENTITY]: row for row in added})
        for row in removed:
            if changes[row[IDENTITY]] is None:
                del other.rows[row[IDENTITY]]
        if len(changes) <= _MOST_PATCHED:
            other._indexes = {key: index.changed(removed, added) for key, index in self._indexes.copy().items()}
        return other


class Index:
    """Rows in order of insertion, or with the highest serial number in the column `ranked` first."""

    __slots__ = ("_columns", "_order", "_ranked", "groups")

    def __init__(self, columns: Columns, ranked: str | None, rows: Iterable[Row] = ()) -> None:
        self._columns, self._ranked = columns, ranked
        self._order: Any = itemgetter(POSITION) if ranked is None else lambda r: (-serial(r.get(ranked)), r[POSITION])
        self.groups: dict[Values, list[Row]] = {}
        for values, row in _spelt(sorted(rows, key=self._order), columns):
            self.groups.setdefault(values, []).append(row)

    def changed(self, removed: Iterable[Row], added: Iterable[Row]) -> "Index":
        """Another index, which shares with this one every group that these rows leave alone."""
        copies: dict[Values, list[Row]] = {}

        def own(values: Values) -> list[Row]:
            if values not in copies:
                copies[values] = self.groups.get(values, []).copy()
            return copies[values]

        for row in removed:
            for group in map(own, spellings(row, self._columns)):
                del group[group.index(row, bisect_left(group, self._order(row), key=self._order))]
        for row in added:
            for group in map(own, spellings(row, self._columns)):
                insort(group, row, key=self._order)
        index = Index(self._columns, self._ranked)
        index.groups = self.groups | copies
        for values in [values for values, group in copies.items() if not group]:
            del index.groups[values]
        return index


def spellings(row: Row, columns: Columns) -> Iterable[Values]:
    """The values by which a row is found. A list is found by each of its items."""
    cells = map(row.get, columns)
    return product(*(set(map(text, cell)) if type(cell) is list else (text(cell),) for cell in cells))


def _spelt(rows: list[Row], columns: Columns) -> Iterable[tuple[Values, Row]]:
    """Each row with each of its spellings. Without lists, it is quicker to spell them a column at a time."""
    cells = [[row.get(column) for row in rows] for column in columns]
    if cells and not any(list in map(type, column) for column in cells):
        return zip(zip(*(map(text, column) for column in cells), strict=True), rows, strict=True)
    return ((values, row) for row in rows for values in spellings(row, columns))


def having(rows: Iterable[Row | None], columns: Columns, values: Values) -> list[Row]:
    """The rows that an index would give for these values, found without one."""
    found = list(filter(None, rows))
    for column, value in zip(columns, values, strict=True):
        found = [
            row
            for row in found
            if (value in map(text, cell) if type(cell := row.get(column)) is list else text(cell) == value)
        ]
    return found


def serial(value: Json) -> int:
    """The number in `12`, `"12"`, `"TASK-12"` or a global id."""
    if type(value) is int:
        return value
    if parts := global_id(value):
        return parts[1]
    if isinstance(value, str):
        value = value[len(value.rstrip("0123456789")) :]
    return int(number(value) or 0)

"""Find rows by the values of some columns."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from itertools import product
from operator import itemgetter
from typing import Any, TypeAlias

from reapipe.jsontext import Json
from reapipe.model.values import POSITION, Row, global_id, number, text

Columns: TypeAlias = tuple[str, ...]
Values: TypeAlias = tuple[str, ...]


class Index:
    """Rows in order of insertion, or with the highest serial number in the column `ranked` first."""

    __slots__ = ("_columns", "_order", "_ranked", "groups")

    def __init__(self, columns: Columns, ranked: str | None, rows: Iterable[Row] = ()) -> None:
        self._columns, self._ranked = columns, ranked
        self._order: Any = itemgetter(POSITION) if ranked is None else lambda r: (-serial(r.get(ranked)), r[POSITION])
        self.groups: dict[Values, list[Row]] = {}
        for row in sorted(rows, key=self._order):
            for values in self._spellings(row):
                self.groups.setdefault(values, []).append(row)

    def changed(self, removed: Iterable[Row], added: Iterable[Row]) -> "Index":
        """Another index, which shares with this one every group that these rows leave alone."""
        copies: dict[Values, list[Row]] = {}

        def own(values: Values) -> list[Row]:
            if values not in copies:
                copies[values] = self.groups.get(values, []).copy()
            return copies[values]

        for row in removed:
            for group in map(own, self._spellings(row)):
                del group[group.index(row, bisect_left(group, self._order(row), key=self._order))]
        for row in added:
            for group in map(own, self._spellings(row)):
                insort(group, row, key=self._order)
        index = Index(self._columns, self._ranked)
        index.groups = self.groups | copies
        for values in [values for values, group in copies.items() if not group]:
            del index.groups[values]
        return index

    def _spellings(self, row: Row) -> Iterable[Values]:
        cells = map(row.get, self._columns)
        return product(*(set(map(text, cell)) if type(cell) is list else (text(cell),) for cell in cells))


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

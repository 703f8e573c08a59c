"""Find tables by their names and by the values that identify their rows, without going through them all."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import TableDraft
from reapipe.model.values import is_scalar, text
from reapipe.model.words import normal, stems

_SHARED_LETTERS = 3
"""Two words that `likeness` takes for akin begin with at least so many of the same letters."""
_MOST_BY_CHANCE = 24


class TableIndex:
    def __init__(self, tables: Iterable[TableDraft]) -> None:
        self._places: dict[TableDraft, int] = {}
        self._named: dict[str, set[TableDraft]] = defaultdict(set)
        self._holding: dict[str, dict[TableDraft, None]] = defaultdict(dict)
        for table in tables:
            self.add(table)

    def __len__(self) -> int:
        return len(self._places)

    def add(self, table: TableDraft) -> None:
        self._places.setdefault(table, len(self))
        self.add_names(table)
        for value in (value for column in table.identifying for value in table.values(column) if is_scalar(value)):
            self.add_value(table, text(value))

    def add_names(self, table: TableDraft) -> None:
        for sign in _signs((table.name, *table.aliases)):
            self._named[sign].add(table)

    def add_value(self, table: TableDraft, value: str) -> None:
        self._holding[value][table] = None

    def find(self, names: Iterable[str], values: Iterable[str], also: Iterable[TableDraft]) -> list[TableDraft]:
        """Those that are at all like one of the names or hold one of the values, in their own order.

        Every table may have a row 1, so a value that tells nothing finds only the first few.
        """
        found = set(also).union(*(self._named.get(sign, ()) for sign in _signs(names)))
        for value in values:
            most = None if conventions.is_distinctive(value) else _MOST_BY_CHANCE
            found.update(islice(self._holding.get(value, ()), most))
        return sorted(found, key=self._places.__getitem__)


def _signs(names: Iterable[str]) -> set[str]:
    return {word[:_SHARED_LETTERS] for name in names for word in (normal(name), *stems(name))}

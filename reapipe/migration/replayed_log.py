"""Learn from a snapshot's log what its rows do not say, by making the logged calls again in this build."""

from collections import defaultdict
from operator import itemgetter

from msgspec.structs import replace

from reapipe.engine.state import State
from reapipe.migration.cells import cells_of, is_hidden
from reapipe.migration.placing import agreement
from reapipe.migration.recorded import only
from reapipe.migration.saved import SavedRow, SavedTable
from reapipe.model.values import DOUBTED, IDENTITY, POSITION, Row

_LEAST_AGREEMENT = 0.5
"""A row that is made again gets other ids and times."""
_LOOK_AHEAD = 20
"""Both builds make their rows in one order, but this one may have taken calls that the other refused."""


class ReplayedLog:
    def __init__(self, start: State, end: State) -> None:
        """The states before and after the logged calls."""
        self._start, self._end = start, end
        self._deleted: dict[str, set[str]] = defaultdict(set)
        self._children: dict[str, list[Row]] = defaultdict(list)
        """The new rows that have a parent and are not yet paired with a saved one, by table and in order."""
        for name, rows in end.tables.items():
            for old, new in rows.differences(start.tables[name]):
                if old and not new:
                    self._deleted[name].add(old[IDENTITY])
                elif new and not old and any(map(is_hidden, new)):
                    self._children[name].append(new)
        for children in self._children.values():
            children.sort(key=itemgetter(POSITION))

    def completed(self, table: SavedTable) -> SavedTable:
        """A saved table with the parents of its new rows, and named after the one that lost the same rows here."""
        known = self._start.tables.get(table.name)
        deleted = {row.id for row in table.rows if row.cells is None and row.origin != "created"}
        homes = [name for name, gone in self._deleted.items() if deleted <= gone] if deleted and not known else []
        rows, twins = [], []
        for row in table.rows:
            if not (known and known.get(row.id)) and (found := self._take_child(row)):
                name, child = found
                rows.append(_with_parents(row, child))
                if rows[-1].doubted != row.doubted and (twin := self._end.doubted[name].get(child[IDENTITY])):
                    twins.append(_with_parents(row, twin))
            else:
                rows.append(row)
        return replace(table, name=only(homes) or table.name, rows=rows, twins=twins)

    def _take_child(self, row: SavedRow) -> tuple[str, Row] | None:
        """The table and the row that a saved row with no parent became here."""
        if not row.cells or any(map(is_hidden, row.cells)):
            return None
        choices = [
            (agreement(row.cells, cells_of(child)), name, place)
            for name, children in self._children.items()
            for place, child in enumerate(children[:_LOOK_AHEAD])
        ]
        score, name, place = max(choices, key=itemgetter(0), default=(0, "", 0))
        if score < _LEAST_AGREEMENT:
            return None
        child = self._children[name][place]
        del self._children[name][: place + 1]
        return name, child


def _with_parents(row: SavedRow, child: Row) -> SavedRow:
    parents = {column: value for column, value in child.items() if is_hidden(column)}
    doubted = {column: reason for column, reason in child.get(DOUBTED, {}).items() if column in parents}
    return replace(row, cells=(row.cells or {}) | parents, doubted=row.doubted | doubted)

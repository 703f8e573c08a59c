"""Learn from a snapshot's log what its rows do not say, by making the logged calls again in this build."""

from collections import defaultdict
from functools import partial
from operator import itemgetter

from msgspec.structs import replace

from reapipe.engine.state import State
from reapipe.migration.cells import cells_of, is_hidden
from reapipe.migration.placing import agreement
from reapipe.migration.recorded import only
from reapipe.migration.saved import SavedRow, SavedTable, marks_of
from reapipe.model.values import IDENTITY, POSITION, Row

_LEAST_AGREEMENT = 0.5
"""A row that is made again gets other ids and times."""
_LOOK_AHEAD = 20
"""Both builds make their rows in one order, but this one may have taken calls that the other refused."""


class ReplayedLog:
    def __init__(self, start: State, end: State) -> None:
        """The states before and after the logged calls."""
        self._start = start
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
        rows = [row if known and known.get(row.id) else self._with_parents(row) for row in table.rows]
        return replace(table, name=only(homes) or table.name, rows=rows)

    def _with_parents(self, row: SavedRow) -> SavedRow:
        if not row.cells or any(map(is_hidden, row.cells)):
            return row
        likeness = partial(agreement, row.cells)
        choices = [
            (likeness(cells_of(child)), place, children)
            for children in self._children.values()
            for place, child in enumerate(children[:_LOOK_AHEAD])
        ]
        score, place, children = max(choices, key=itemgetter(0), default=(0, 0, []))
        if score < _LEAST_AGREEMENT:
            return row
        child = children[place]
        del children[: place + 1]
        parents = {column: value for column, value in child.items() if is_hidden(column)}
        doubted = {column: reason for column, reason in marks_of(child).items() if column in parents}
        return replace(row, cells=row.cells | parents, doubted=row.doubted | doubted)

"""Reads that set a flag of their row without showing it, as opening a message marks it as read."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import CELL_TIME, Call, Endpoint, Entity, TableDraft


class _Look(NamedTuple):
    """A read of one row, and the nearest times at which a flag of it was seen, with its values."""

    call: Call
    row: Entity
    before: tuple[int, Json] | None
    after: tuple[int, Json] | None


def find_read_marks(table: TableDraft, calls: Sequence[Call]) -> None:
    """Note each such flag as if its read had shown it, so that no write before or after is held to have set it."""
    writes = [call.time for call in calls if call.writes]
    for column in [column for column in table.columns if table.types[column] == {bool}]:
        for looks in _looks_by_tool(table, column).values():
            if (mark := _mark_of(looks, writes)) is not None:
                _note(looks, column, mark)


def _looks_by_tool(table: TableDraft, column: str) -> dict[Endpoint, list[_Look]]:
    found = defaultdict(list)
    for location in table.locations:
        is_lone = location.endpoint.reads and not (location.listed or location.parent)
        for each in location.observations if is_lone and column not in location.columns.values() else ():
            cells = each.entity.cells.get(column, [])
            place = bisect_left(cells, each.call.time, key=CELL_TIME)
            before, after = cells[place - 1] if place else None, cells[place] if place < len(cells) else None
            found[location.endpoint].append(_Look(each.call, each.entity, before, after))
    return found


def _mark_of(looks: Sequence[_Look], writes: Sequence[int]) -> bool | None:
    """The value that rows always have after a tool reads them, if one took it on while nothing was written."""
    values = set(_values_after(looks))
    for _, _, before, after in looks if len(values) == 1 else ():
        if (
            before
            and after
            and before[1] != after[1]
            and bisect_right(writes, before[0]) == bisect_right(writes, after[0])
        ):
            return bool(after[1]) if after[1] in values else None
    return None


def _values_after(looks: Sequence[_Look]) -> Iterator[Json]:
    """What the flag was next seen to be, unless a write named the row first."""
    for call, row, _, after in looks:
        if after and not any(other.writes and call.time < other.time <= after[0] for other in row.named_by):
            yield after[1]


def _note(looks: Sequence[_Look], column: str, mark: bool) -> None:
    """A new row that was opened before its flag showed is taken to have begun without the mark."""
    for call, row, before, _ in looks:
        if row.born and not before:
            row.observe(column, row.born.time, not mark)
        row.observe(column, call.time, mark)
        call.marked.append(row)

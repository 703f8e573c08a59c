"""Which of the rows that only a later capture shows were there from the very start."""

import math
from collections.abc import Iterator, Mapping, Sequence

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Entity, TableDraft
from reapipe.learn.rows.gaps.absences import Absences, was_not_found
from reapipe.learn.rows.gaps.comparing import Comparison, Gap
from reapipe.model.values import primitives, text


def overlooked_rows(comparison: Comparison, tables: Sequence[TableDraft]) -> list[Entity]:
    """Those against which nothing speaks: no earlier list or lookup, no clock or number, no write and no parent."""
    gap = comparison.gap
    absences = Absences(gap.calls[: gap.span.start])
    rows = {
        row: None
        for table in tables
        if comparison.is_same_data(table)
        for row in _unknown_rows(table, gap.span)
        if not _is_spoken_against(row, gap, absences)
    }
    steady = {new: _has_same_tallies(old, comparison) for old, new in comparison.pairs.items()}
    while ruled_out := [row for row in rows if not all(_was_there(each, rows, steady) for each in row.parents())]:
        for row in ruled_out:
            del rows[row]
    return list(rows)


def _unknown_rows(table: TableDraft, span: range) -> Iterator[Entity]:
    """The later rows whose keys no earlier capture had or missed, and which precede any that one was seen to give."""
    earlier = [row for row in table.entities if row.during.start < span.start]
    known = {row.identity for row in earlier if row.cells or was_not_found(row)}
    given = [row.handle for row in earlier if row.born and row.identity not in row.born.carried]
    lowest = min((handle for handle in given if type(handle) is int), default=math.inf)
    later = (row for row in table.entities if row.during == span and row.was_found and row.identity not in known)
    return (row for row in later if type(row.handle) is not int or row.handle < lowest)


def _is_spoken_against(row: Entity, gap: Gap, earlier: Absences) -> bool:
    held = {column: gap.attribution.first[row, column] for column in row.cells}
    return earlier.lack(row, held) or any(map(gap.is_dated_since, held.values())) or _was_sent(row, gap)


def _was_sent(row: Entity, gap: Gap) -> bool:
    """Whether a write that does not name the row answered with it first, or had sent a text that only it holds."""
    first = min(cells[0][0] for cells in row.cells.values()) if row.cells else row.during.start
    writes = [call for call in gap.calls[: first + 1] if call.writes and row not in call.rows]
    sent = {value for call in writes for value in call.carried}
    if row.table.key and any(row in call.shown for call in writes):
        return True
    plain = ((column, cells[0][1]) for column, cells in row.cells.items() if column in row.table.identifying)
    return any(
        text(leaf) in sent and conventions.is_distinctive(leaf) for _, held in plain for leaf in primitives(held)
    )


def _has_same_tallies(old: Entity, comparison: Comparison) -> bool:
    """Whether a first row shows no sign of having gained children."""
    return old.is_first and not any(type(change.new) is int for change in comparison.changes[old])


def _was_there(parent: Entity, overlooked: Mapping[Entity, None], steady: Mapping[Entity, bool]) -> bool:
    return parent in overlooked or steady.get(parent, parent.is_first)

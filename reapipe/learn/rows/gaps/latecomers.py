"""Which of the rows that only a later capture shows were there from the very start."""

from collections.abc import Iterator, Mapping, Sequence

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Entity, Observation, TableDraft
from reapipe.learn.rows.gaps.absences import Absences
from reapipe.learn.rows.gaps.comparing import Comparison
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
        if not (absences.lack(row, _unwritten(row)) or _is_recent(row, comparison) or _was_sent(row, comparison))
    }
    steady = {new: _has_same_tallies(old, comparison) for old, new in comparison.pairs.items()}
    while ruled_out := [row for row in rows if not all(_was_there(each, rows, steady) for each in row.parents())]:
        for row in ruled_out:
            del rows[row]
    return list(rows)


def _unknown_rows(table: TableDraft, span: range) -> Iterator[Entity]:
    """The later rows whose keys no earlier capture had or missed, and which precede any that one was seen to give."""
    earlier = [row for row in table.entities if row.during.start < span.start]
    known = {row.identity for row in earlier if row.cells or any(call.status in (404, 410) for call in row.named_by)}
    given = [row.handle for row in earlier if row.born and row.identity not in row.born.carried]
    lowest = min((handle for handle in given if type(handle) is int), default=None)
    for row in table.entities:
        if row.during == span and row.was_found and row.identity not in known:
            if lowest is None or type(row.handle) is not int or row.handle < lowest:
                yield row


def _unwritten(row: Entity) -> Iterator[Observation]:
    end = next((call.time for call in row.named_by if call.writes), row.during.stop)
    return (seen for seen in row.observations if seen.call.time < end)


def _is_recent(row: Entity, comparison: Comparison) -> bool:
    return any(comparison.gap.is_dated_since(comparison.gap.attribution.first[row, column]) for column in row.cells)


def _was_sent(row: Entity, comparison: Comparison) -> bool:
    """Whether a write that does not name the row answered with it first, or had sent a text that only it holds."""
    first = min(cells[0][0] for cells in row.cells.values()) if row.cells else row.during.start
    writes = [call for call in comparison.gap.calls[: first + 1] if call.writes and row not in call.rows]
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

"""Carry the rows over each gap. One that the gap left alone stays one row, and any other ends there."""

from collections.abc import Sequence
from typing import NamedTuple

from reapipe.learn.rows.attribution import Attribution
from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.rows.gaps.absences import Absences
from reapipe.learn.rows.gaps.comparing import Comparison, Difference, Gap
from reapipe.learn.rows.gaps.latecomers import overlooked_rows
from reapipe.learn.rows.recorded import spans_of
from reapipe.learn.rows.usual import usual_values


class Bridge(NamedTuple):
    """What one gap did."""

    first_call: Call
    was_reset: bool
    changed: Sequence[tuple[Entity, Entity, Difference]]
    """Each cell that no write changed, with its row before and after the gap."""
    lost: Sequence[Entity]
    added: Sequence[Entity]


def bridge_gaps(tables: Sequence[TableDraft], calls: Sequence[Call]) -> list[Bridge]:
    bridges = [_bridge(_best_comparison(tables, calls, span), tables) for span in spans_of(calls)[1:]]
    for table in tables if bridges else ():
        _drop_unfound(table)
    return bridges


def _best_comparison(tables: Sequence[TableDraft], calls: Sequence[Call], span: range) -> Comparison:
    """The data went on from where it was left, unless it is more like what the first capture began with."""
    rows = {(table, row.identity): row for table in tables for row in reversed(table.entities) if row.during == span}
    attribution = Attribution(tables, calls, {table: usual_values(table) for table in tables})
    gap = Gap(calls, span, rows, attribution, Absences(calls[span.start : span.stop]))
    comparisons = [Comparison(gap, tables, was_reset=False)]
    if any(call.writes or call.follows_gap for call in calls[: span.start]):
        comparisons.append(Comparison(gap, tables, was_reset=True))
    return min(comparisons, key=lambda each: each.misfit)


def _bridge(comparison: Comparison, tables: Sequence[TableDraft]) -> Bridge:
    gap, overlooked = comparison.gap, overlooked_rows(comparison, tables)
    known = {*comparison.pairs.values(), *overlooked}
    later = (row for table in tables for row in table.entities if row.during == gap.span)
    added = [row for row in later if row.was_found and row not in known]
    changed = [(old, new, change) for old, new in comparison.pairs.items() for change in comparison.changes[old]]
    lost = [row for row in comparison.missing if not row.is_orphan]
    joined = _carry_over(comparison)
    for row in overlooked:
        row.during = range(row.during.stop)
    for table in tables:
        table.replace_rows([row for row in table.entities if row not in joined])
    return Bridge(gap.calls[gap.span.start], comparison.was_reset, changed, lost, added)


def _carry_over(comparison: Comparison) -> set[Entity]:
    """Continue each earlier row that is still there, and give the later rows that have become part of one."""
    gap, joined = comparison.gap, set[Entity]()
    rows = [*filter(comparison.is_same_row, comparison.pairs), *_unseen_rows(comparison)]
    intact = {old for old in rows if _is_intact(old, comparison)}
    for old in rows:
        if (new := gap.rows.get((old.table, old.identity))) is None:
            old.table.entities.append(new := Entity(old.table, old.identity, old.handle, during=gap.span))
        if old in intact:
            _join(old, new)
            joined.add(new)
        else:
            _hand_on(old, new, comparison)
            _hand_back(old, new, comparison)
    return joined


def _unseen_rows(comparison: Comparison) -> list[Entity]:
    """The earlier rows that the later capture says nothing of, and which are taken to be there still."""
    unchecked = (
        old for old in comparison.old.values() if old not in comparison.pairs and old not in comparison.missing
    )
    rows = [old for old in unchecked if not old.table.key or comparison.is_same_data(old.table)]
    there = {old for old in comparison.pairs if comparison.is_same_row(old)}.union(rows)
    gone = set(comparison.old.values()) - there
    return [old for old in rows if gone.isdisjoint(old.ancestors())]


def _is_intact(old: Entity, comparison: Comparison) -> bool:
    """Whether a row goes on as the earlier calls left it. After a reset, only one that they never touched does."""
    gap = comparison.gap
    if comparison.changes.get(old) or old.died or old.during.stop != gap.span.start:
        return False
    if not comparison.was_reset:
        return True
    has_changed = any(len(old.values(column)) > 1 for column in old.cells)
    return not (has_changed or old.is_orphan or gap.attribution.suspects(old, -1, gap.span.start - 1))


def _join(old: Entity, new: Entity) -> None:
    old.take_from(new, new.during)
    old.during, old.died = range(old.during.start, new.during.stop), new.died
    old.has_heir = new.has_heir


def _hand_on(old: Entity, new: Entity, comparison: Comparison) -> None:
    """The later version of a row begins with each earlier cell that it does not show, or shows only after a write."""
    changed = {change.column for change in comparison.changes.get(old, ())}
    for column, value in comparison.held(old).items():
        is_sure = column not in changed and not comparison.is_unsure(old, column)
        if column not in new.cells or (is_sure and _may_be_written(new, column, comparison)):
            new.inherited[column] = value


def _hand_back(old: Entity, new: Entity, comparison: Comparison) -> None:
    """A first row that is otherwise unchanged gets the cells that only its later version shows as they were."""
    if not old.is_first or any(change.column not in old.table.volatile for change in comparison.changes.get(old, ())):
        return
    if comparison.was_reset or not comparison.gap.attribution.suspects(old, -1, new.during.start - 1):
        held = comparison.held(old)
        for column in (column for column in new.cells if column not in held or comparison.is_unsure(old, column)):
            if not _may_be_written(new, column, comparison):
                old.inherited[column] = new.cells[column][0][1]


def _may_be_written(row: Entity, column: str, comparison: Comparison) -> bool:
    return bool(comparison.gap.attribution.possible_writers(row, row.during.start - 1, row.cells[column][0][0]))


def _drop_unfound(table: TableDraft) -> None:
    """A row that only failed calls name was not there in their capture."""
    unfound = {row for row in table.entities if not row.is_known}
    for call in (call for row in unfound for call in row.named_by):
        call.named = {binding: [row for row in rows if row not in unfound] for binding, rows in call.named.items()}
    table.replace_rows([row for row in table.entities if row not in unfound])

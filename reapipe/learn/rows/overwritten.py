"""Cells of the start state that were worked back from what the capture showed only after a write."""

from collections import Counter
from collections.abc import Iterator

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.rows.timeline import Timeline
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, text
from reapipe.model.words import normal


def overwritten_cells(timeline: Timeline, table: TableDraft) -> Iterator[tuple[Entity, str]]:
    """Each cell of a first row that a write may have set before any answer showed it."""
    writes = timeline.writes
    for column in (column for column in table.stored if writes and column not in table.key):
        counts = Counter(map(text, table.values(column)))
        for row in (
            row for row in table.entities if row.is_first and column in row.cells.keys() - row.inherited.keys()
        ):
            time, value = row.cells[column][0]
            if time >= writes[0].time:
                is_telling = isinstance(value, str) and not conventions.is_trivial(value) and counts[text(value)] == 1
                suspects = (*row.named_by, *(timeline.sending.get(text(value), ()) if is_telling else ()))
                earlier = (call for call in suspects if call.writes and call.time <= time)
                if any(_sets(call, row, column, text(value) if is_telling else None) for call in earlier):
                    yield row, column


def _sets(call: Call, row: Entity, column: str, value: str | None) -> bool:
    """Whether a write sends its own row a member of the column's name, or sends any row a value that only this has."""
    if row not in call.rows:
        return value in call.carried
    bound = {
        pointer for binding in call.endpoint.bindings for pointer in binding.pointers if row in call.named[binding]
    }
    sent = (pointer for pointer in call.endpoint.arguments if pointer[0] == "body" and pointer not in bound)
    is_target = any(
        row in rows for binding, rows in call.named.items() if binding.in_path or binding.name == row.table.noun
    )
    return is_target and any(normal(name_of(p)) == normal(column) and call.sent(p) is not ABSENT for p in sent)

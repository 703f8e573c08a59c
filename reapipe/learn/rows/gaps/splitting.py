"""Cut each row into one for every capture that shows or names it."""

from collections.abc import Sequence

from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.rows.recorded import spans_of


def split_at_gaps(tables: Sequence[TableDraft], calls: Sequence[Call]) -> None:
    if len(spans := spans_of(calls)) < 2:
        return
    for table in tables:
        parts = [_part(row, span) for span in spans for row in table.entities]
        table.gaps = ()
        table.replace_rows([part for part in parts if part.cells or part.observations or part.named_by])


def _part(row: Entity, span: range) -> Entity:
    """A call that succeeds in naming a row shows its key. A part that only failed calls name has no cells."""
    part = Entity(row.table, row.identity, row.handle, during=span)
    part.take_from(row, span)
    if named := next((call for call in part.named_by if not call.failed), None):
        for column in row.table.key:
            if column in row.cells and column not in part.cells:
                part.observe(column, named.time, row.near(column, named.time))
    return part

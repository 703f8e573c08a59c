"""What a cell is taken to hold when nothing shows or sets it."""

from collections import Counter
from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.rows.inverses import ruled_out_parents
from reapipe.model.values import ABSENT, frozen, is_blank, same, text


def usual_values(table: TableDraft) -> dict[str, Json]:
    """For each column, the commonest value where values repeat, and otherwise an empty one."""
    held = [value for column in table.columns for value in table.values(column)]
    nothing = ABSENT if ABSENT in held and None not in held else None
    usual = {column: _usual(table.values(column), nothing) for column in table.columns}
    for column, parents in ruled_out_parents(table).items():
        if text(usual[column]) in parents:
            usual[column] = _usual(
                [value for value in table.values(column) if text(value) not in parents] or [None], None
            )
    return usual


def _usual(values: Sequence[Json], nothing: Json) -> Json:
    counts = Counter(map(frozen, values))
    commonest = max(values, key=lambda value: counts[frozen(value)], default=ABSENT)
    empties = [value for value in values if is_blank(value) or value is False or same(value, 0)]
    if len(counts) == 1 or (not empties and counts[frozen(commonest)] > 1):
        return commonest
    if empties:
        return max(empties, key=lambda value: counts[frozen(value)])
    return [] if isinstance(commonest, list) else nothing

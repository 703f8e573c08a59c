"""A key that names several rows, one after the other. Each of them is a row of its own.

POST /notes -> {"id": 7}, DELETE /notes/7, POST /notes -> {"id": 7}
"""

from collections.abc import Sequence

from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.model.values import primitives, text


def recreation(row: Entity, removal: Call, calls: Sequence[Call]) -> Call | None:
    """The create that gave a row's key to a new one, between a removal and the next call to show or find that key."""
    shown = (observation.call for observation in row.observations)
    found = (call for call in row.named_by if not call.failed)
    sign = min((call.time for call in (*shown, *found) if call.time > removal.time), default=None)
    if sign is None or not row.table.key:
        return None
    key = text(row.near(row.table.key[-1], removal.time))
    creates = [call for call in calls[removal.time + 1 : sign + 1] if call.may_create(row.table)]
    showing = (call for call in creates if row in call.shown and row not in call.rows)
    silent = [call for call in creates if not call.shown]
    answering = (call for call in silent if key in map(text, primitives(call.answer)))
    sending = (call for call in silent if key in call.carried and not key.isdecimal())
    return next(showing, None) or next(answering, None) or next(sending, None)


def split_life(old: Entity, call: Call) -> Entity:
    """Split off the new row that took a deleted row's key in this call."""
    table = old.table
    new = Entity(table, old.identity, old.handle, born=call, died=old.died, during=old.during)
    new.is_heir, new.has_heir = True, old.has_heir
    new.take_from(old, range(call.time, old.during.stop))
    old.has_heir, old.died = True, None
    old.observations = [observation for observation in old.observations if observation.entity is old]
    old.named_by = [other for other in old.named_by if other.time < call.time]
    earlier = {column: [cell for cell in cells if cell[0] < call.time] for column, cells in old.cells.items()}
    old.cells = {column: cells for column, cells in earlier.items() if cells}
    table.entities.append(new)
    table.successors.setdefault(new.identity, []).append(new)
    table.known_values.clear()
    return new


def split_orphans(tables: Sequence[TableDraft], calls: Sequence[Call]) -> None:
    """No delete names a row that goes with its parent, but its key may be given out again all the same."""
    for table in sorted(tables, key=lambda table: len({to for _, to in table.routes(3)})):
        pending = list(table.entities) if table.links else []
        while pending:
            if made := _recreation_of_orphan(row := pending.pop(), calls):
                pending.append(split_life(row, made))


def _recreation_of_orphan(row: Entity, calls: Sequence[Call]) -> Call | None:
    deaths = (parent.died for parent in row.ancestors() if parent.died and parent.died.time in row.during)
    death = min(deaths, key=lambda call: call.time, default=None)
    if death and row.observations and row.observations[0].call.time < death.time:
        return recreation(row, death, calls)
    return None

"""Where several captures of one application disagree."""

from collections.abc import Iterator
from itertools import pairwise

from reapipe.jsontext import Json, dumps
from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.rows.timeline import Timeline
from reapipe.model.values import ABSENT, HIDDEN

_MOST_LISTED, _LONGEST_VALUE = 50, 60


def find_conflicts(timeline: Timeline) -> tuple[str, ...]:
    """Each cell that differs between two captures, and each row that only the earlier has, with no write to say why."""
    if len({call.record.session for call in timeline.calls}) < 2:
        return ()
    found = [conflict for table in timeline.tables for conflict in _differing_cells(timeline, table)]
    found += _lost_rows(timeline)
    more = len(found) - _MOST_LISTED
    return (*found[:_MOST_LISTED], *[f"and {more} more"] * (more > 0))


def _differing_cells(timeline: Timeline, table: TableDraft) -> Iterator[str]:
    for column in (column for column in table.stored if not column.startswith(HIDDEN)):
        drifts = [
            (entity, timeline.calls[then], old, timeline.calls[now], new)
            for entity in table.entities
            for (then, old), (now, new) in pairwise(entity.cells.get(column, []))
            if not table.equal(column, old, new) and not _is_written(timeline, entity, column, then, now)
        ]
        if all(earlier.record.session != later.record.session for _, earlier, _, later, _ in drifts):
            for entity, earlier, old, later, new in drifts:
                then_was, now_is = f"{_brief(old)} in {_place(earlier)}", f"{_brief(new)} in {_place(later)}"
                yield f"{_row(entity)}: {column} is {then_was}, but {now_is}"


def _is_written(timeline: Timeline, entity: Entity, column: str, then: int, now: int) -> bool:
    """Whether a write between two observations names the row, or carries the new value."""
    writers = timeline.writers(entity)
    between = (call for call in timeline.calls[then + 1 : now + 1] if call.writes)
    return any(
        call in writers
        or any(c.carried and (c.entity, c.column) == (entity, column) for c in timeline.changes.get(call, []))
        for call in between
    )


def _lost_rows(timeline: Timeline) -> list[str]:
    lost: dict[Entity, str] = {}
    for call in (call for call in timeline.calls if call.status in (404, 410) and call.endpoint.bindings):
        for entity in call.named[call.endpoint.bindings[-1]]:
            seen = [observation.call for observation in entity.observations if observation.call.time < call.time]
            if seen and seen[-1].record.session != call.record.session and not entity.died:
                lost.setdefault(entity, f"{_row(entity)} is in {_place(seen[-1])}, but missing in {_place(call)}")
    return list(lost.values())


def _row(entity: Entity) -> str:
    key = "/".join(str(entity.near(column, 0)) for column in entity.table.key)
    return f"{entity.table.name} {key}".strip()


def _place(call: Call) -> str:
    return f"capture {call.record.session + 1} (record {call.record.ordinal})"


def _brief(value: Json) -> str:
    spelt = "absent" if value is ABSENT else dumps(value).decode()
    return spelt if len(spelt) <= _LONGEST_VALUE else spelt[:_LONGEST_VALUE] + "…"

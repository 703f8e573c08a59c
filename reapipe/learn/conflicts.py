"""What changed between captures of one application, with no recorded call to say why."""

from collections.abc import Iterator

from reapipe.jsontext import Json, dumps
from reapipe.learn.rows.drafts import Call, Entity
from reapipe.learn.rows.gaps.bridging import Bridge
from reapipe.learn.rows.timeline import Timeline
from reapipe.model.values import ABSENT, HIDDEN

_MOST_LISTED, _LONGEST_VALUE = 50, 60


def find_conflicts(timeline: Timeline) -> tuple[str, ...]:
    found = [conflict for bridge in timeline.bridges for conflict in _conflicts(bridge, timeline)]
    more = len(found) - _MOST_LISTED
    return (*found[:_MOST_LISTED], *[f"and {more} more"] * (more > 0))


def _conflicts(bridge: Bridge, timeline: Timeline) -> Iterator[str]:
    """A column that is computed, or that changes by itself, is left out."""
    later, calls = _capture(bridge.first_call), timeline.calls
    unwritten = (change for call, changes in timeline.changes.items() if not call.writes for change in changes)
    drifting = {(change.entity.table, change.column) for change in unwritten if not change.near}
    if bridge.was_reset:
        yield f"{later} begins again from the data that {_capture(calls[0])} began with"
    for old, new, (column, was, now, *_) in bridge.changed:
        is_plain = column in old.table.stored and column not in old.table.volatile and not column.startswith(HIDDEN)
        if is_plain and column in old.cells and (old.table, column) not in drifting:
            then, _ = old.cells[column][0 if bridge.was_reset else -1]
            sides = (
                f"{_brief(was)} in {_place(calls[then])}, but {_brief(now)} in {_place(calls[new.cells[column][0][0]])}"
            )
            yield f"{_row(old)}: {column} is {sides}"
    for row in (row for row in bridge.lost if row.observations):
        yield f"{_row(row)} is in {_place(row.observations[-1].call)}, but missing in {later}"
    for row in (row for row in bridge.added if row.observations):
        yield f"{_row(row)} is new in {_place(row.observations[0].call)}"


def _row(entity: Entity) -> str:
    key = "/".join(str(entity.near(column, 0)) for column in entity.table.key)
    return f"{entity.table.name} {key}".strip()


def _capture(call: Call) -> str:
    return f"capture {call.record.session + 1}"


def _place(call: Call) -> str:
    return f"{_capture(call)} (record {call.record.ordinal})"


def _brief(value: Json) -> str:
    spelt = "absent" if value is ABSENT else dumps(value).decode()
    return spelt if len(spelt) <= _LONGEST_VALUE else spelt[:_LONGEST_VALUE] + "…"

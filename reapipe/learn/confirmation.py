"""Whether later reads bear a write out, or speak against it."""

from collections.abc import Iterator

from reapipe.jsontext import Json
from reapipe.learn.outlines import Outline
from reapipe.learn.rows.drafts import Call, Entity
from reapipe.learn.rows.timeline import Timeline
from reapipe.model.values import HIDDEN, pick, text


def is_confirmed(timeline: Timeline, outline: Outline) -> bool:
    """Whether a later read showed the effect of some call."""
    touched = (pair for plan in outline.plans.values() for pair in plan.touched)
    return any(_is_read_back(timeline, call, entity) for call, entity in touched)


def _is_read_back(timeline: Timeline, call: Call, entity: Entity) -> bool:
    if entity.died is call:
        return _is_looked_for(call, entity)
    changed = [change.column for change in timeline.changes.get(call, []) if change.entity is entity]
    if any(_next_read(timeline, call, entity, column) for column in changed):
        return True
    if any(_is_shown_unsent(timeline, call, entity, column) for column in changed):
        return True
    if entity.born is call and any(other.time > call.time and not other.failed for other in entity.named_by):
        return True
    if entity.born is call or not changed:
        return _next_observation(call, entity) is not None
    is_hidden = any(column.startswith(HIDDEN) or column in entity.table.links for column in changed)
    return is_hidden and _is_looked_for(call, entity)


def _is_shown_unsent(timeline: Timeline, call: Call, entity: Entity, column: str) -> bool:
    """Whether the answer to a later write shows a cell that it did not send, which is as good as a read."""
    later = ((timeline.calls[time], value) for time, value in entity.cells.get(column, []) if time > call.time)
    return any(text(value) in call.carried - other.carried for other, value in later)


def _is_looked_for(call: Call, entity: Entity) -> bool:
    """Whether a later read would have shown the row: a list of its table, or a call that names it."""
    locations = [location for location in entity.table.locations if location.endpoint.reads]
    later = (
        (location, other)
        for location in locations
        for other in reversed(location.endpoint.calls)
        if other.time > call.time
    )
    return any(
        _names(other, entity) or (not other.failed and (location.listed or location.parent))
        for location, other in later
    )


def _names(call: Call, entity: Entity) -> bool:
    return any(entity in rows for rows in call.named.values())


def _next_observation(call: Call, entity: Entity) -> Call | None:
    later = (observation.call for observation in entity.observations if observation.call.time > call.time)
    return next((other for other in later if other.endpoint.reads), None)


def _next_read(timeline: Timeline, call: Call, entity: Entity, column: str) -> Call | None:
    later = (timeline.calls[time] for time, _ in entity.cells.get(column, []) if time > call.time)
    return next((other for other in later if other.endpoint.reads), None)


def contradiction(timeline: Timeline, outline: Outline) -> Call | None:
    """A read that shows that a write did not last, if every call that can be checked has one."""
    first = None
    for read, lasted in (verdict for call in outline.successes for verdict in _verdicts(timeline, call)):
        if lasted:
            return None
        first = first or read
    return first


def _verdicts(timeline: Timeline, call: Call) -> Iterator[tuple[Call, bool]]:
    """The next read of each thing that a call claims to have done, and whether it had lasted."""
    for entity in timeline.born.get(call, []):
        if read := _next_observation(call, entity) or _next_miss(timeline, call, entity):
            yield read, not read.failed
    for entity, column, value in _claims(timeline, call):
        read = _next_read(timeline, call, entity, column)
        if read and not any(call.time < other.time < read.time for other in timeline.writers(entity)):
            old, found, equal = entity.near(column, call.time - 1), entity.near(column, read.time), entity.table.equal
            yield read, equal(column, found, value) or not equal(column, found, old)
    if call.endpoint.deletes and call.endpoint.bindings and not _claims_more(timeline, call):
        for entity in call.named[call.endpoint.bindings[-1]]:
            if read := _next_observation(call, entity):
                yield read, False


def _claims(timeline: Timeline, call: Call) -> Iterator[tuple[Entity, str, Json]]:
    """The cells that a call changed, and those that its answer alone shows holding what it sent."""
    yield from ((change.entity, change.column, change.value) for change in timeline.changes.get(call, []))
    for observation in (observation for observation in call.observations if _names(call, observation.entity)):
        for pointer, column in observation.location.columns.items():
            value = pick(observation.value, pointer)
            if text(value) in call.carried and value != observation.entity.near(column, call.time - 1):
                yield observation.entity, column, value


def _next_miss(timeline: Timeline, call: Call, entity: Entity) -> Call | None:
    """A read that did not find a new row, though nothing had removed it."""
    reads = (
        other for location in entity.table.locations if location.endpoint.reads for other in location.endpoint.calls
    )
    misses = (other for other in reads if other.time > call.time and other.status == 404 and _names(other, entity))
    return None if entity.died or timeline.writers(entity) - {call} else next(misses, None)


def _claims_more(timeline: Timeline, call: Call) -> bool:
    """Whether any call of a delete did something, or it names a part of a row rather than the row."""
    endpoint = call.endpoint
    acted = any(timeline.died.get(other) or timeline.changes.get(other) for other in endpoint.successes)
    return acted or endpoint.bindings[-1].table.likeness(endpoint.noun) < 1

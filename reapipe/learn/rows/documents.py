"""Answers that hold no keyed row: kept on the row that the request names, on a row keyed by the path, or alone."""

from bisect import insort
from collections.abc import Sequence

from reapipe.learn import conventions
from reapipe.learn.calls import is_download
from reapipe.learn.rows.addressing import Addresser
from reapipe.learn.rows.cells import Cutter
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, Link, Observation, ResponseLocation, TableDraft
from reapipe.learn.rows.naming import name_table
from reapipe.learn.schema import Decider
from reapipe.model import lexicon
from reapipe.model.inputs import dotted, name_of
from reapipe.model.values import ABSENT, HIDDEN, Pointer, frozen, pick
from reapipe.model.words import normal, plural


def is_document(endpoint: Endpoint) -> bool:
    """Whether a read has one answer for each path, rather than answers that follow its other parameters."""
    calls = endpoint.successes
    usable = all(call.answer is not ABSENT and not is_download(call.record) for call in calls)
    plain, counts = len(_plain_calls(endpoint)), conventions.has("".join(endpoint.literals[-1:]), lexicon.COUNTS)
    is_mostly_plain = plain > len(calls) / 2 and bool(endpoint.tool.parameters) and not counts
    is_plain = (is_mostly_plain or plain == len(calls) > 0) and not endpoint.checks
    return endpoint.reads and not endpoint.locations and is_plain and usable and len(endpoint.loose) < 2


def _plain_calls(read: Endpoint) -> list[Call]:
    """All its calls if they ask for the same, and otherwise those that ask for nothing."""
    asked = {frozen([*map(dotted, call.options), *call.options.values()]) for call in read.successes}
    return [call for call in read.successes if len(asked) == 1 or not call.options]


def add_document(
    tables: list[TableDraft], read: Endpoint, endpoints: Sequence[Endpoint], addresser: Addresser, cutter: Cutter
) -> None:
    plain = _plain_calls(read)
    kept = set(plain)
    read.replayed = [dotted(pointer) for call in read.successes if call not in kept for pointer in call.options]
    read.successes[:] = plain
    if read.loose:
        table = add_path_table(tables, read, read.loose[0], addresser)
    elif read.bindings and not read.bindings[-1].many:
        table = read.bindings[-1].table
    else:  # One answer about several rows is none of theirs.
        table = add_singleton(tables, read.noun or "root", read.tool.name, addresser.decider)
    members = {name for call in read.successes for name in _content(call)[1]}
    prefix = (read.noun or "value") if table.locations else ""
    locations = []
    for endpoint in (other for other in endpoints if other is read or _writes_the_same(other, read)):
        addresser.bind(endpoint)
        alike = [call for call in endpoint.successes if len(members & _content(call)[1]) > len(members) / 2]
        if location := _location(table, endpoint, endpoint.successes if endpoint is read else alike, prefix):
            locations.append(location)
    cutter.cut(table, locations)


def add_singleton(tables: list[TableDraft], name: str, origin: str, decider: Decider) -> TableDraft:
    tables.append(table := TableDraft(name_table(name, [origin], tables, decider), ()))
    table.add("", "")
    return table


def add_path_table(tables: list[TableDraft], endpoint: Endpoint, pointer: Pointer, addresser: Addresser) -> TableDraft:
    """A table of whatever a path parameter names, which no answer shows with its key."""
    nouns = [noun for part in endpoint.prefix(pointer) if part and (noun := conventions.nouns(part))]
    origin, key = f"{endpoint.tool.name} {dotted(pointer)}", HIDDEN + name_of(pointer)
    name = name_table(plural(nouns[-1] if nouns else "item"), [origin], tables, addresser.decider)
    tables.append(table := TableDraft(name, (key,), stable=True, identifying=[key]))
    before = [each for each in endpoint.addressed if len(endpoint.prefix(each.pointer)) < len(endpoint.prefix(pointer))]
    if parent := next(reversed(before), None):
        table.stable, table.scoped, table.links[HIDDEN + parent.table.noun] = False, len(before), Link(parent.table)
    rows: dict[tuple[str, ...], Entity] = {}
    for call, value in addresser.values(endpoint, pointer):
        owners = addresser.named_at(call, parent) if parent else []
        if not call.endpoint.deletes and (owners or not parent):
            place = (*(owner.identity for owner in owners), value)
            identity = f"{table.noun}-{len(rows) + 1}" if parent else value
            row = rows.get(place) or rows.setdefault(place, table.add(identity, identity))
            row.observe(key, call.time, value)
            for owner in owners:
                row.observe(HIDDEN + owner.table.noun, call.time, owner.handle)
    addresser.assign(endpoint, pointer, table, key)
    return table


def _writes_the_same(write: Endpoint, read: Endpoint) -> bool:
    same_route = write.route == read.route and not read.tool.operation
    same_name = write.noun == read.noun and write.route.count(None) == read.route.count(None)
    return not write.reads and not write.locations and (same_route or same_name)


def _content(call: Call) -> tuple[Pointer, set[str]]:
    """Where an answer's content lies within its wrappers, and the members that it has."""
    pointer = call.endpoint.content if isinstance(pick(call.answer, call.endpoint.content), dict) else ()
    if call.endpoint.tool.operation and isinstance(call.answer, dict) and call.answer.get("result"):
        objects = [name for name, part in call.answer.items() if isinstance(part, dict)]
        pointer = ("result",) if "result" in objects or len(objects) != 1 else (objects[0],)
    value = pick(call.answer, pointer)
    while isinstance(value, dict) and len(value) == 1:
        ((name, inner),) = value.items()
        if not inner or not isinstance(inner, dict):
            break
        pointer, value = (*pointer, name), inner
    return pointer, set(map(normal, value)) if isinstance(value, dict) else set()


def _location(table: TableDraft, endpoint: Endpoint, calls: Sequence[Call], prefix: str) -> ResponseLocation | None:
    """Take the answers of some calls as observations of the row that each names."""
    location = ResponseLocation(endpoint, _content(calls[0])[0] if calls else (), prefix=prefix)
    location.table = table
    for call in calls:
        match call.named[endpoint.bindings[-1]] if table.key and endpoint.bindings else table.entities:
            case [row] if row.table is table:
                observation = Observation(call, location, pick(call.answer, location.pointer), location.pointer)
                observation.entity = row
                location.observations.append(observation)
                call.observations.append(observation)
                insort(row.observations, observation, key=lambda seen: seen.call.time)
    if not location.observations:
        return None
    endpoint.locations.append(location)
    table.locations.append(location)
    return location

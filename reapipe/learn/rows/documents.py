"""Answers that hold no keyed row: kept on the row that the request names, on a row keyed by the path, or alone."""

from bisect import insort
from collections.abc import Sequence

from reapipe.learn import conventions
from reapipe.learn.calls import is_download
from reapipe.learn.rows.addressing import Addresser
from reapipe.learn.rows.cells import Cutter
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, Kind, Link, Sighting, Site
from reapipe.learn.rows.tables import fresh_name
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
    return endpoint.reads and not endpoint.sites and is_plain and usable and len(endpoint.loose) < 2


def _plain_calls(read: Endpoint) -> list[Call]:
    """All its calls if they ask for the same, and otherwise those that ask for nothing."""
    asked = {frozen([*map(dotted, call.options), *call.options.values()]) for call in read.successes}
    return [call for call in read.successes if len(asked) == 1 or not call.options]


def add_document(
    kinds: list[Kind], read: Endpoint, endpoints: Sequence[Endpoint], addresser: Addresser, cutter: Cutter
) -> None:
    plain = _plain_calls(read)
    read.replayed = [dotted(pointer) for call in read.successes if call not in plain for pointer in call.options]
    read.successes[:] = plain
    if read.loose:
        kind = add_path_table(kinds, read, read.loose[0], addresser)
    else:
        kind = read.bindings[-1].kind if read.bindings else add_singleton(kinds, read.noun or "root")
    members = {name for call in read.successes for name in _content(call)[1]}
    prefix = (read.noun or "value") if kind.sites else ""
    sites = []
    for endpoint in (other for other in endpoints if other is read or _writes_the_same(other, read)):
        addresser.bind(endpoint)
        alike = [call for call in endpoint.successes if len(members & _content(call)[1]) > len(members) / 2]
        if site := _site(kind, endpoint, endpoint.successes if endpoint is read else alike, prefix):
            sites.append(site)
    cutter.cut(kind, sites)


def add_singleton(kinds: list[Kind], name: str) -> Kind:
    kinds.append(kind := Kind(fresh_name(name, {other.name for other in kinds}), ()))
    kind.add("", "")
    return kind


def add_path_table(kinds: list[Kind], endpoint: Endpoint, pointer: Pointer, addresser: Addresser) -> Kind:
    """A table of whatever a path parameter names, which no answer shows with its key."""
    nouns = [noun for part in endpoint.prefix(pointer) if part and (noun := conventions.nouns(part))]
    name, key = plural(nouns[-1] if nouns else "item"), HIDDEN + name_of(pointer)
    kinds.append(
        kind := Kind(fresh_name(name, {other.name for other in kinds}), (key,), stable=True, identifying=[key])
    )
    before = [each for each in endpoint.addressed if len(endpoint.prefix(each.pointer)) < len(endpoint.prefix(pointer))]
    if parent := next(reversed(before), None):
        kind.stable, kind.scoped, kind.links[HIDDEN + parent.kind.noun] = False, len(before), Link(parent.kind)
    rows: dict[tuple[str, ...], Entity] = {}
    for call, value in addresser.values(endpoint, pointer):
        owners = addresser.named_at(call, parent) if parent else []
        if not call.endpoint.deletes and (owners or not parent):
            place = (*(owner.identity for owner in owners), value)
            identity = f"{kind.noun}-{len(rows) + 1}" if parent else value
            row = rows.get(place) or rows.setdefault(place, kind.add(identity, identity))
            row.observe(key, call.time, value)
            for owner in owners:
                row.observe(HIDDEN + owner.kind.noun, call.time, owner.handle)
    addresser.assign(endpoint, pointer, kind, key)
    return kind


def _writes_the_same(write: Endpoint, read: Endpoint) -> bool:
    same_route = write.route == read.route and not read.tool.operation
    same_name = write.noun == read.noun and write.route.count(None) == read.route.count(None)
    return not write.reads and not write.sites and (same_route or same_name)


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


def _site(kind: Kind, endpoint: Endpoint, calls: Sequence[Call], prefix: str) -> Site | None:
    """Take the answers of some calls as sightings of the row that each names."""
    site = Site(endpoint, _content(calls[0])[0] if calls else (), prefix=prefix)
    site.kind = kind
    for call in calls:
        match call.named[endpoint.bindings[-1]] if kind.key and endpoint.bindings else kind.entities:
            case [row] if row.kind is kind:
                sighting = Sighting(call, site, pick(call.answer, site.pointer), site.pointer)
                sighting.entity = row
                site.sightings.append(sighting)
                call.sightings.append(sighting)
                insort(row.sightings, sighting, key=lambda seen: seen.call.time)
    if not site.sightings:
        return None
    endpoint.sites.append(site)
    kind.sites.append(site)
    return site

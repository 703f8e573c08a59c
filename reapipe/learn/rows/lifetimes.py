"""Which call made each row, and which removed it."""

from bisect import bisect_left
from collections.abc import Sequence

from reapipe.learn import conventions
from reapipe.learn.calls import Call, Endpoint, leaves
from reapipe.learn.rows.drafts import HIDDEN, Binding, Entity, Kind, Link
from reapipe.learn.rows.trees import PARENT
from reapipe.model.clocks import read_clock
from reapipe.model.program import OnDelete
from reapipe.model.values import ABSENT, as_list, is_blank, text

DELETED = HIDDEN + "deleted"
_LOOKS_BACK = 60
"""How many writes before a row's first sighting are considered as its maker."""


def find_lifetimes(kinds: Sequence[Kind], endpoints: Sequence[Endpoint], calls: Sequence[Call]) -> None:
    for endpoint in endpoints:
        if not endpoint.reads and (binding := _victim(endpoint)):
            _note_deaths(endpoint, binding, calls)
    for endpoint in endpoints:
        if endpoint.deletes or endpoint.says(conventions.CLEAR_VERBS):
            _note_sweeps(endpoint, endpoints)
    writes = [call for call in calls if call.writes]
    named_first = {
        row: call for call in reversed(calls) if not call.failed for rows in call.named.values() for row in rows
    }
    for kind in sorted(kinds, key=lambda kind: len({target for _, target in kind.routes(3)})):
        for entity in kind.entities if kind.key else ():
            first = min(time for cells in entity.cells.values() for time, _ in cells)
            first = min(first, named_first[entity].time) if entity in named_first else first
            end = bisect_left(writes, first + 1, key=lambda call: call.time)
            entity.born = entity.born or _maker(entity, writes[max(0, end - _LOOKS_BACK) : end], calls)
    for kind in kinds:
        for column, link in kind.links.items():
            if not (kind.tree_name and column == PARENT):
                link.on_delete = _on_delete(kind, column, link) or _usual_on_delete(kinds, kind, column, link)
    for _ in kinds:
        if not _cascade(kinds):
            break


def _victim(endpoint: Endpoint) -> Binding | None:
    """The binding whose rows an endpoint might delete."""
    in_path = [binding for binding in endpoint.bindings if binding.in_path]
    route = [part for part in endpoint.tool.segments if part]
    others = [b for b in endpoint.bindings if not b.in_path]
    if others and (not in_path or isinstance(route[-1], str)):
        return max(reversed(others), key=lambda binding: binding.kind.likeness(endpoint.noun))
    if in_path and (not isinstance(route[-1], str) or not conventions.nouns(route[-1])):
        return in_path[-1]
    return None


def _note_deaths(endpoint: Endpoint, binding: Binding, calls: Sequence[Call]) -> None:
    named = [(call, row) for call in endpoint.successes for row in call.named[binding]]
    later = [(call, row, _next_seen(row, call, calls)) for call, row in named]
    if not endpoint.deletes and not (
        later and all(not seen and _then_missing(row, c, calls) for c, row, seen in later)
    ):
        return
    unlinks = any(
        link.many and link.target is binding.kind and other is not binding and binding.under is None
        for other in endpoint.bindings
        for link in other.kind.links.values()
    )
    returns = [(call, row, _returning(row, call, seen, calls)) for call, row, seen in later if seen]
    if any(back is None for *_, back in returns) and not unlinks:
        gentle = [call.options for call, _, seen in later if seen]
        for call, row, seen in later:
            if not seen and call.options not in gentle:
                row.died = call
    if unlinks or any(back is None for *_, back in returns) or _is_partial(endpoint, binding):
        return
    restored = [back for _, row, back in returns if back and _restores(back, row)]
    if restored:
        for entity in binding.kind.entities:
            for sighting in entity.sightings:
                entity.observe(DELETED, sighting.call.time, sighting.call.endpoint is endpoint)
    for call, row, seen in later:
        if restored:
            row.observe(DELETED, call.time, True)
        elif row.died is None:
            row.died = call
            if seen and (back := _returning(row, call, seen, calls)):
                _reborn(row, back, calls)


def _next_seen(row: Entity, call: Call, calls: Sequence[Call]) -> Call | None:
    """When a row was next shown. Once it has been reported missing, a reference that is left does not count."""
    later = [sighting for sighting in row.sightings if sighting.call.time > call.time]
    if all(sighting.holder for sighting in later) and _then_missing(row, call, calls):
        return None
    return later[0].call if later else None


def _note_sweeps(endpoint: Endpoint, endpoints: Sequence[Endpoint]) -> None:
    """Mark the rows that a delete removed without naming them: listed before it, and missing from that list after."""
    for call in (
        call for call in endpoint.successes if not any(row.died for rows in call.named.values() for row in rows)
    ):
        path = call.record.request.path.rstrip("/")
        lists = [
            c for e in endpoints if e.reads for c in e.successes if not c.options and any(s.listed for s in e.sites)
        ]
        lists = [
            c
            for c in lists
            if path.removesuffix("/" + path.rpartition("/")[2] * (c.endpoint.noun != endpoint.noun)).rstrip("/")
            == c.record.request.path.rstrip("/")
        ]
        earlier = {s.entity for c in lists if c.time < call.time for s in c.sightings if not s.holder}
        answered = {s.entity for s in call.sightings if not s.holder and s.site.listed}
        for row in answered | (earlier if any(c.time > call.time for c in lists) else set()):
            if not row.died and row.sightings[-1].call.time <= call.time:
                row.died = call


def _is_partial(endpoint: Endpoint, binding: Binding) -> bool:
    """Whether a delete names some part of the row, as `delete-tag` does."""
    about = conventions.nouns(endpoint.literals[-1]) if endpoint.literals else ""
    return (
        bool(about)
        and endpoint.says(conventions.DELETE_VERBS)
        and binding.kind.likeness(about) < 0.5
        and len(endpoint.successes[0].options) > 0
    )


def _then_missing(row: Entity, call: Call, calls: Sequence[Call]) -> bool:
    return any(c.failed and c.endpoint.reads and _names(c, row) for c in calls[call.time + 1 :])


def _names(call: Call, row: Entity) -> bool:
    return any(row in rows for rows in call.named.values())


def _returning(row: Entity, deleted: Call, seen: Call, calls: Sequence[Call]) -> Call | None:
    """The write that brought a deleted row, or its key, back before it was next seen."""
    between = [call for call in calls[deleted.time + 1 : seen.time + 1] if call.writes and not call.endpoint.deletes]
    makes = (
        c
        for c in between
        if _names(c, row) or (c is seen and any(s.entity is row and not s.holder for s in c.sightings))
    )
    return next(makes, None) or next((call for call in between if row.identity in map(text, leaves(call.answer))), None)


def _restores(call: Call, row: Entity) -> bool:
    return _names(call, row) and call.status != 201 and not call.options


def _reborn(old: Entity, call: Call, calls: Sequence[Call]) -> None:
    """Split off the new row that took a deleted row's key."""
    kind = old.kind
    new = Entity(kind, old.identity, old.handle, born=call)
    kind.entities.append(new)
    kind.known_values.clear()
    new.sightings = [sighting for sighting in old.sightings if sighting.call.time >= call.time]
    old.sightings = old.sightings[: len(old.sightings) - len(new.sightings)]
    for sighting in new.sightings:
        sighting.entity = new
    new.cells = {c: later for c, cells in old.cells.items() if (later := [x for x in cells if x[0] >= call.time])}
    old.cells = {c: earlier for c, cells in old.cells.items() if (earlier := [x for x in cells if x[0] < call.time])}
    for other in calls[call.time :]:
        other.named = {binding: [new if row is old else row for row in rows] for binding, rows in other.named.items()}


def _maker(entity: Entity, writes: Sequence[Call], calls: Sequence[Call]) -> Call | None:
    if not writes:
        return None
    firsts = {column: cells[0][1] for column, cells in entity.cells.items()}
    plain = [leaf for column, value in firsts.items() if column not in entity.kind.links for leaf in leaves(value)]
    telling = {text(value) for value in plain if conventions.is_distinctive(value) and not _is_common(entity, value)}
    clocks = [value for value in plain if read_clock(value)]
    related, absent_at = entity.referred(), _last_absence(entity, calls)

    parents = [row for c, link in entity.kind.links.items() if not link.many and (row := entity.reach((c,), 0))]
    made = [
        clock
        for column, value in firsts.items()
        if not conventions.has(column, conventions.MODIFIED) and (clock := read_clock(value))
    ]
    is_young = bool(made) and all(clock.seconds + clock.resolution >= (calls[0].record.started or 0) for clock in made)

    def merit(call: Call) -> float:
        absent, creates = 0 <= absent_at < call.time, call.status == 201 or call.endpoint.says(conventions.CREATE_VERBS)
        if call.time <= absent_at or (_names(call, entity) and not (absent or call.status == 201)):
            return 0
        tops = [sighting.entity for sighting in call.sightings if not sighting.holder]
        key = text(firsts.get(entity.kind.key[-1]))
        answers = entity in tops or (not tops and key in map(text, leaves(call.answer)))
        carried = min(2, len(telling & call.carried))
        started = call.record.started
        old = started is not None and any(
            conventions.has(column, conventions.CREATED)
            and (clock := read_clock(value))
            and clock.seconds + clock.resolution < started - 5
            for column, value in firsts.items()
            if text(value) not in call.carried
        )
        kin = any(row in related for row in (*tops, *(row for rows in call.named.values() for row in rows)))
        kin |= any(row.born is call for row in parents)
        fitting = entity.kind.likeness(call.endpoint.noun) >= 0.5 and (creates or call.endpoint.tool.method == "POST")
        stamped = any(call.stamped(value) for value in clocks)
        absent |= (stamped and is_young) or any(row.born and row.born.time <= call.time for row in parents)
        return 2 * answers + 1.5 * carried + 1.5 * absent + 1.5 * stamped + kin + fitting + creates * answers - 3 * old

    best = max(reversed(writes), key=merit)
    return best if merit(best) >= 3.5 or (merit(best) >= 2.5 and absent_at >= 0) else None


def _is_common(entity: Entity, value: object) -> bool:
    others = entity.kind.entities[:30]
    return sum(any(cells[0][1] == value for cells in other.cells.values()) for other in others) > 2


def _last_absence(entity: Entity, calls: Sequence[Call]) -> int:
    """When a call last showed that the row did not exist yet, or -1."""
    first = entity.sightings[0].call.time if entity.sightings else len(calls)
    absences = [call.time for call in calls[max(0, first - 200) : first] if call.status == 404 and _names(call, entity)]
    for sighting in entity.sightings[:6]:
        call, holder = sighting.call, sighting.holder
        if sighting.site.listed and holder:
            absences += [
                s.call.time
                for s in holder.entity.sightings
                if s.call.time < first and s.site is holder.site and _owned(entity)
            ]
        elif sighting.site.listed and call.endpoint.reads:
            alike = (
                c
                for c in call.endpoint.successes
                if c.time < first and c.named == call.named and c.inputs["path"] == call.inputs["path"]
            )
            absences += [c.time for c in alike if c.options == call.options or not c.options]
    return max(absences, default=-1)


def _owned(entity: Entity) -> bool:
    return len({sighting.holder.entity for sighting in entity.sightings if sighting.holder}) == 1 and any(
        site.parent is None for site in entity.kind.sites
    )


def _on_delete(kind: Kind, column: str, link: Link) -> OnDelete | None:
    """What became of the rows that referred to a deleted row, where any were seen again."""
    for entity in kind.entities:
        cells = entity.cells.get(column, [])
        for handle in {text(one) for value in entity.values(column) for one in as_list(value)}:
            target = link.target.by_identity.get(handle)
            if target and target.died and handle in map(text, as_list(entity.near(column, target.died.time - 1))):
                if after := [value for time, value in cells if time >= target.died.time]:
                    return "keep" if handle in map(text, as_list(after[0])) else "clear"
    return None


def _usual_on_delete(kinds: Sequence[Kind], kind: Kind, column: str, link: Link) -> OnDelete:
    if not link.many and any(_on_delete(k, c, other) == "keep" for k in kinds for c, other in k.links.items()):
        return "keep"
    optional = any(is_blank(value) or value == 0 for value in kind.values(column) if value is not ABSENT)
    return "clear" if link.many or optional or ABSENT in kind.values(column) else "cascade"


def _cascade(kinds: Sequence[Kind]) -> bool:
    """Mark the rows that went with their parent. Says whether there were any."""
    found = False
    for kind in kinds:
        for column in (column for column, link in kind.links.items() if link.on_delete == "cascade"):
            for entity in (entity for entity in kind.entities if not entity.died):
                parent = entity.reach((column,), 10**9)
                if parent and parent.died and all(s.call.time <= parent.died.time for s in entity.sightings):
                    entity.died, found = parent.died, True
    return found

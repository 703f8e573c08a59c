"""Cut sightings into columns. Where two views disagree about a member, each gets a column of its own."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter

from reapipe.jsontext import NUMBERS, Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, Kind, Link, Sighting, Site
from reapipe.learn.rows.selections import Selections
from reapipe.model import lexicon
from reapipe.model.clocks import is_recent, read_age, read_clock
from reapipe.model.inputs import dotted
from reapipe.model.values import (
    ABSENT,
    VARIANT,
    Pointer,
    frozen,
    is_blank,
    is_scalar,
    pick,
    primitives,
    same,
    text,
    type_name,
)

_MOST_STATES = 7
"""A number with no more values than this may stand for a state."""

Seen = list[tuple[Entity, int, Json]]
Moments = set[tuple[Entity, int]]


class Cutter:
    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls = calls
        self._writes = [0, *accumulate(call.writes for call in calls)]
        self._sent: set[Hashable] = {
            frozen(value)
            for call in calls
            for pointer in (call.endpoint.arguments if call.writes else ())
            if isinstance(value := call.sent(pointer), dict) and value
        }

        self._names = {name for call in calls if call.writes for name in call.carried}
        """What writes sent as values. An object with such a member name is a map."""

    def cut(self, kind: Kind, sites: Sequence[Site]) -> None:
        """Record what these sites show, reads first."""
        opened = self._opened(sites)
        for site in sorted(
            sites, key=lambda s: (s.endpoint.deletes, not s.endpoint.reads, s.parent is not None, -len(s.sightings))
        ):
            selections = Selections(site)
            for pointer in _members(site, (), opened):
                self._cut_member(kind, site, pointer, selections)

    def _opened(self, sites: Sequence[Site]) -> set[str]:
        """The nested objects whose members are columns: those of a fixed form, which no client wrote whole."""
        found: dict[str, dict[Site, list[Json]]] = defaultdict(lambda: defaultdict(list))
        for site in sites:
            for sighting in site.sightings:
                for pointer, value in _nested(sighting.value, (), site):
                    found[column_name(site, pointer)][site].append(value)
        return {name for name, by_site in found.items() if self._has_form(name, list(by_site.values()))}

    def _has_form(self, name: str, views: Sequence[list[Json]]) -> bool:
        objects = [value for values in views for value in values]
        if not all(isinstance(value, dict) for value in objects):
            return False
        members = {member for value in objects for member in value}
        is_map = not self._names.isdisjoint(members) and len({len(value) for value in objects}) > 1
        if is_map or not 0 < len(members) <= 100 or not all(map(conventions.is_word, members)):
            return False
        if name in lexicon.FIELD_HOLDERS and len(members) > 4:
            return True
        room = sum(len(values) * len({member for value in values for member in value}) for values in views)
        return sum(map(len, objects)) >= 0.6 * room and not any(frozen(value) in self._sent for value in objects[-40:])

    def _cut_member(self, kind: Kind, site: Site, pointer: Pointer, selections: Selections) -> None:
        child = site.children.get(pointer) or site.children.get((*pointer, "*"))
        shown = {sighting: pick(sighting.value, pointer) for sighting in site.sightings}
        if site.endpoint.selects:
            shown = {s: value for s, value in shown.items() if value is not ABSENT or s.call.asks_for(s.at + pointer)}
        elif condition := selections.asked_for(
            (*site.place[1], *pointer), {s: value is not ABSENT for s, value in shown.items()}
        ):
            is_key_unasked = child and all(condition.holds.values()) and _is_shown_as_key(kind, site, pointer)
            (site.expansions if is_key_unasked else site.conditions)[pointer] = condition.expr
            shown = {sighting: value for sighting, value in shown.items() if condition.holds[sighting.call]}
        if child and child.listed and any(value and not isinstance(value, list) for value in shown.values()):
            self._cut_branch(kind, site, pointer, child, shown)
            child, shown = None, {s: None if isinstance(value, list) else value for s, value in shown.items()}
        if child:
            whole = {s: not is_scalar(v[0] if isinstance(v, list) else v) for s, v in shown.items() if not is_blank(v)}
            if not all(whole.values()) and (condition := selections.asked_for(pointer, whole)):
                site.expansions[pointer] = condition.expr
            shown = _handles(child, shown)
        name = column_name(site, pointer)
        lists = any(isinstance(value, list) for value in shown.values())
        blanks = {type(value): value for value in shown.values() if is_blank(value)}
        if len(blanks) == 1 and (lists or self._holds_lists(kind, name)) and [] not in blanks.values():
            (site.empties[pointer],) = blanks.values()
            shown = {sighting: value or [] for sighting, value in shown.items()}
        seen = [(s.entity, s.call.time - _shows_the_dead(s), self._as_held(value)) for s, value in shown.items()]
        respelt = self._respelt(site, shown) if site.endpoint.reads and not child else set()
        seen = [cell for cell in seen if cell[1] not in respelt]
        site.stale |= {pointer} if respelt else set()
        column, clashes = self._column(kind, site, name, seen, child)
        if site.endpoint.deletes and not site.parent and _is_tombstone(kind, site, column, seen):
            site.stale.add(pointer)
            site.columns[pointer] = column
            return
        if clashes and not site.endpoint.reads and not site.parent:
            site.stale.add(pointer)
        site.columns[pointer] = column
        if child:
            kind.links.setdefault(column, Link(child.kind, child.listed))
        for entity, time, value in seen:
            if site.endpoint.reads or (entity, time) not in clashes:
                entity.observe(column, time, value)

    def _as_held(self, value: Json) -> Json:
        """No time passes in a copy, so what happened `3 seconds ago` stays as young as anything was ever said to be."""
        return self._youngest if is_recent(value) else value

    @cached_property
    def _youngest(self) -> str:
        phrases: set[str] = {leaf for call in self._calls for leaf in primitives(call.answer) if is_recent(leaf)}
        return min(phrases, key=lambda phrase: (read_age(phrase) or 0, phrase))

    def _cut_branch(self, kind: Kind, site: Site, pointer: Pointer, child: Site, shown: dict[Sighting, Json]) -> None:
        column = site.branches[pointer] = column_name(site, pointer) + "[]"
        kind.links.setdefault(column, Link(child.kind, many=True))
        for sighting, handles in _handles(child, shown).items():
            if isinstance(handles, list):
                sighting.entity.observe(column, sighting.call.time, handles)

    def _respelt(self, site: Site, shown: dict[Sighting, Json]) -> set[int]:
        """The calls whose parameters make an item's member differ from what a plainer read of it shows."""
        lone = not site.listed and not site.parent
        if not any(conventions.has(name, lexicon.SELECTIONS) or lone for name in site.endpoint.tool.query):
            return set()
        asking = {
            sighting: frozenset(pair for pair in query if lone or conventions.has(pair[0], lexicon.SELECTIONS))
            for sighting in shown
            for query in [sighting.call.record.request.query]
        }
        usual = Counter(asking.values()).most_common(1)[0][0] if shown else frozenset()
        plain = {sighting.entity: sighting for sighting in reversed(shown) if asking[sighting] == usual}
        differing = {
            asking[sighting] - usual
            for sighting, value in shown.items()
            if (other := plain.get(sighting.entity)) and not same(value, shown[other])
            if self._writes[other.call.time] == self._writes[sighting.call.time]
        }
        culprits = {pair for pairs in differing if len(pairs) == 1 for pair in pairs}
        culprits |= {pair for pairs in differing if not pairs & culprits for pair in pairs}
        return {sighting.call.time for sighting in shown if asking[sighting] & culprits}

    def _holds_lists(self, kind: Kind, name: str) -> bool:
        return any(isinstance(value, list) for value in kind.values(name))

    def _column(self, kind: Kind, site: Site, name: str, seen: Seen, child: Site | None) -> tuple[str, Moments]:
        """The column that agrees best with what a site shows, or a new one, and where the two clash all the same."""
        variants = [column for column in kind.columns if column.partition(VARIANT)[0] == name]
        if self._drifts(seen):
            kind.volatile.add(name)
        verdicts = {c: self._compare(kind, c, seen) for c in variants if _suits(kind, c, seen, child)}
        kin = {c for other in kind.sites if other.place == site.place for c in other.columns.values()}
        for column in sorted(verdicts, key=lambda c: (4 * len(verdicts[c][1]) - len(verdicts[c][0]), c not in kin)):
            agreed, clashes = verdicts[column]
            rows = {entity for entity, _ in clashes} - {entity for entity, _ in agreed}
            if (not rows and len(clashes) <= len(agreed) / 4) or column in kind.volatile:
                return column, clashes
            if not site.endpoint.reads and (not site.parent or self._lags(column, seen, clashes)):
                return column, clashes
        return f"{name}{VARIANT}{len(variants) + 1}" if variants else name, set()

    def _compare(self, kind: Kind, column: str, seen: Seen) -> tuple[Moments, Moments]:
        """Where values match their neighbours in time, and where they differ with nothing to account for it."""
        agreed, clashes = set(), set()
        for entity, time, value in seen:
            cells = entity.cells.get(column, [])
            place = bisect_left(cells, time, key=itemgetter(0))
            neighbours = cells[max(0, place - 1) : place + 1]
            if neighbours and same(neighbours[0][1], value) and same(neighbours[-1][1], value):
                agreed.add((entity, time))
                continue
            quiet = [held for when, held in neighbours if self._is_quiet(entity, when, time, isinstance(value, int))]
            if any(kind.equal(column, held, value) for held in quiet or [held for _, held in neighbours]):
                agreed.add((entity, time))
            elif quiet or self._is_a_blip(entity, neighbours, time):
                clashes.add((entity, time))
        return agreed, clashes

    def _is_a_blip(self, entity: Entity, neighbours: Sequence[tuple[int, Json]], time: int) -> bool:
        """Whether a cell holds one value before and after a moment, and no write had named its row by then."""
        if len(neighbours) < 2 or not same(neighbours[0][1], neighbours[1][1]):
            return False
        names = {text(part) for part in entity.sightings[0].key}
        since = (call for call in self._calls[neighbours[0][0] + 1 : time + 1] if call.writes)
        return bool(names) and all(names.isdisjoint(call.carried) and entity not in call.shown for call in since)

    def _lags(self, column: str, seen: Seen, clashes: Moments) -> bool:
        """Whether a write's answer differs only by showing what the row held before."""
        return all(same(row.near(column, time - 1), value) for row, time, value in seen if (row, time) in clashes)

    def _is_quiet(self, entity: Entity, one: int, other: int, is_tally: bool) -> bool:
        """Whether nothing between two moments could have changed a row.

        A write could, and so could a read of just that row, which may even show a flag or a tally that it has moved.
        """
        start, end = sorted((one, other))
        if self._writes[end + 1] != self._writes[start + 1]:
            return False
        looks = (s.call.time for s in entity.sightings if not s.holder and not s.site.listed and not s.call.writes)
        may_show_it = is_tally and not self._calls[start].writes
        return not any(start < time < end + may_show_it for time in looks)

    def _drifts(self, seen: Seen) -> bool:
        if all(value == seen[0][2] for *_, value in seen):
            return False
        by_row = defaultdict(list)
        for entity, time, value in seen:
            by_row[entity].append((time, value))
        steps = [(row, a, b) for row, cells in by_row.items() for a, b in pairwise(cells) if a[0] != b[0]]
        quiet = [same(a[1], b[1]) for row, a, b in steps if self._writes[a[0] + 1] == self._writes[b[0] + 1]]
        is_reading = all(type(value) in NUMBERS and not read_clock(value) for *_, value in seen if not is_blank(value))
        is_reading = is_reading and len({value for *_, value in seen if not is_blank(value)}) > _MOST_STATES
        unmoved = (a[1] == b[1] for row, a, b in steps if self._is_quiet(row, a[0], b[0], is_tally=True))
        return quiet.count(False) > len(quiet) / 2 or (is_reading and not all(unmoved))


def column_name(site: Site, pointer: Pointer) -> str:
    own = pointer[len(site.core) :] if pointer[: len(site.core)] == site.core else pointer
    if own == site.key != site.kind.key and len(own) == 1 and len(site.kind.key) == 1:
        return site.kind.key[0]
    if own[1:] and own[0] in lexicon.FIELD_HOLDERS and _is_flat_elsewhere(site, str(own[0])):
        own = own[1:]
    return dotted((site.prefix, *own) if site.prefix else own) or "value"


def _is_flat_elsewhere(site: Site, holder: str) -> bool:
    """Whether another view shows at the top some of what this one holds in an object such as `attributes`."""
    inner = site.sightings[0].core.get(holder)
    own = inner.keys() - site.members if isinstance(inner, dict) else set()
    return any(holder not in other.members and own & other.members for other in site.kind.sites if not other.prefix)


def _nested(value: Json, pointer: Pointer, site: Site) -> Iterator[tuple[Pointer, Json]]:
    for name, member in value.items() if isinstance(value, dict) else ():
        if (inner := (*pointer, name)) not in site.children and len(inner) < 5:
            yield inner, member
            yield from _nested(member, inner, site)


def _members(site: Site, pointer: Pointer, opened: set[str]) -> Iterator[Pointer]:
    values = [pick(sighting.value, pointer) for sighting in site.sightings]
    leads_to_rows = any(
        at[: len(pointer)] == pointer and at[len(pointer) :] not in ((), ("*",)) for at in site.children
    )
    is_object = (
        any(isinstance(value, dict) for value in values) and not {pointer, (*pointer, "*")} & site.children.keys()
    )
    is_whole = pointer in ((), site.core) and all(isinstance(v, dict) for v in values) and not _is_map(values)
    if not is_object or not (is_whole or leads_to_rows or (pointer and column_name(site, pointer) in opened)):
        yield pointer
        return
    for name in dict.fromkeys(name for value in values if isinstance(value, dict) for name in value):
        yield from _members(site, (*pointer, name), opened)


def _is_map(values: list[Json]) -> bool:
    """Whether objects use their member names as data."""
    names = {name for value in values for name in value}
    return not names or len(names) > 500


def _is_shown_as_key(kind: Kind, site: Site, pointer: Pointer) -> bool:
    """Whether another view gives a plain value where this one embeds a row."""
    return any(is_scalar(pick(other.sightings[0].value, pointer)) for other in kind.sites if other is not site)


def _handles(child: Site, shown: dict[Sighting, Json]) -> dict[Sighting, Json]:
    """Embedded rows as references."""
    held = defaultdict(list)
    for sighting in child.sightings:
        held[sighting.holder].append(sighting.entity.handle)
    return {s: (held[s] if child.listed else held[s][0]) if s in held else value for s, value in shown.items()}


def _suits(kind: Kind, column: str, seen: Seen, child: Site | None) -> bool:
    """Whether values are of a column's type."""
    if child and column in kind.links:
        return kind.links[column].target is child.kind and kind.links[column].many == child.listed
    ours = {type_name(value) for _, _, value in seen if not is_blank(value) or value == []}
    theirs = {type_name(value) for value in kind.values(column) if not is_blank(value) or value == []}
    return not ours or not theirs or bool(ours & theirs)


def _is_tombstone(kind: Kind, site: Site, column: str, seen: Seen) -> bool:
    """Whether a member of a delete's answer speaks of the deletion, and not of the row."""
    gone = all(map(_shows_the_dead, site.sightings))
    stamps = all(
        s.call.stamped(value) and not same(row.near(column, time), value)
        for s, (row, time, value) in zip(site.sightings, seen, strict=False)
    )
    return gone and column not in kind.key and (column not in kind.columns or stamps)


def _shows_the_dead(sighting: Sighting) -> bool:
    """A delete answers with the row as it was, unless the row outlives it."""
    call = sighting.call
    return call.time > 0 and call.endpoint.deletes and sighting.entity.sightings[-1].call is call

"""Cut observations into columns. Where two views disagree about a member, each gets a column of its own."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain, count, pairwise, takewhile

from reapipe.jsontext import NUMBERS, Json
from reapipe.learn import conventions
from reapipe.learn.calls import MOST_MEMBERS
from reapipe.learn.rows.drafts import CELL_TIME, Call, Entity, Link, Observation, ResponseLocation, TableDraft
from reapipe.learn.rows.selections import Selections
from reapipe.model import lexicon
from reapipe.model.clocks import is_recent, read_age, read_clock
from reapipe.model.inputs import dotted
from reapipe.model.values import (
    ABSENT,
    TYPE_NAMES,
    VARIANT,
    Pointer,
    frozen,
    is_blank,
    is_scalar,
    pick,
    primitives,
    same,
    text,
)

_MOST_STATES = 7
"""A number with no more values than this may stand for a state."""

Shown = dict[Observation, Json]
Seen = list[tuple[Entity, int, Json]]
Moments = set[tuple[Entity, int]]


class Cutter:
    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls = calls
        self._looks, self._moment = cache(_looks), cache(_moment)
        self._writes = [0, *accumulate(call.writes or call.follows_gap for call in calls)]
        """How many writes, and gaps between captures, come before each time."""
        self._sent: set[Hashable] = {
            frozen(value)
            for call in calls
            for pointer in (call.endpoint.arguments if call.writes else ())
            if isinstance(value := call.sent(pointer), dict) and value
        }

        self._names = {name for call in calls if call.writes for name in call.carried}
        """What writes sent as values. An object with such a member name is a map."""

    def cut(self, table: TableDraft, locations: Sequence[ResponseLocation]) -> None:
        """Record what these locations show, reads first."""
        opened = self._opened(locations)
        self._looks.cache_clear()
        self._moment.cache_clear()
        for location in sorted(
            locations,
            key=lambda s: (s.endpoint.deletes, not s.endpoint.reads, s.parent is not None, -len(s.observations)),
        ):
            selections = Selections(location)
            for pointer, values in _members(location, (), [each.value for each in location.observations], opened):
                self._cut_member(
                    table, location, pointer, dict(zip(location.observations, values, strict=True)), selections
                )

    def _opened(self, locations: Sequence[ResponseLocation]) -> set[str]:
        """The nested objects whose members are columns: those of a fixed form, which no client wrote whole."""
        found: dict[str, dict[ResponseLocation, list[Json]]] = defaultdict(lambda: defaultdict(list))
        for location in locations:
            for pointer, values in _nested([each.value for each in location.observations], (), location):
                found[column_name(location, pointer)][location] += values
        return {name for name, by_location in found.items() if self._has_form(name, list(by_location.values()))}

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

    def _cut_member(
        self, table: TableDraft, location: ResponseLocation, pointer: Pointer, shown: Shown, selections: Selections
    ) -> None:
        child = location.children.get(pointer) or location.children.get((*pointer, "*"))
        if location.endpoint.selects:
            shown = {s: value for s, value in shown.items() if value is not ABSENT or s.call.asks_for(s.at + pointer)}
        elif condition := selections.asked_for(
            (*location.place[1], *pointer), {s: value is not ABSENT for s, value in shown.items()}
        ):
            is_key_unasked = child and all(condition.holds.values()) and _is_shown_as_key(table, location, pointer)
            (location.expansions if is_key_unasked else location.conditions)[pointer] = condition.expr
            shown = {observation: value for observation, value in shown.items() if condition.holds[observation.call]}
        if child and child.listed and any(value and not isinstance(value, list) for value in shown.values()):
            self._cut_branch(table, location, pointer, child, shown)
            child, shown = None, {s: None if isinstance(value, list) else value for s, value in shown.items()}
        if child:
            whole = {s: not is_scalar(v[0] if isinstance(v, list) else v) for s, v in shown.items() if not is_blank(v)}
            if not all(whole.values()) and (condition := selections.asked_for(pointer, whole)):
                location.expansions[pointer] = condition.expr
                shown = _without_dangling(shown, condition.holds)
            shown = _handles(child, shown)
        name = column_name(location, pointer)
        lists = list in map(type, shown.values())
        blanks = {type(value): value for value in shown.values() if not value and is_blank(value)}
        if len(blanks) == 1 and (lists or list in table.types[name]) and [] not in blanks.values():
            (location.empties[pointer],) = blanks.values()
            shown = {observation: value or [] for observation, value in shown.items()}
        seen = [(s.entity, self._moment(s), self._youngest if is_recent(v) else v) for s, v in shown.items()]
        if location.endpoint.reads and not child and (respelt := self._respelt(location, shown)):
            seen = [cell for cell in seen if cell[1] not in respelt]
            location.stale.add(pointer)
        column, clashes = self._column(table, location, name, seen, child)
        if location.endpoint.deletes and not location.parent and _is_tombstone(table, location, column, seen):
            location.stale.add(pointer)
            location.columns[pointer] = column
            return
        if clashes and not location.endpoint.reads and not location.parent:
            location.stale.add(pointer)
        location.columns[pointer] = column
        if child:
            table.links.setdefault(column, Link(child.table, child.listed))
        for entity, time, value in seen:
            if location.endpoint.reads or (entity, time) not in clashes:
                entity.observe(column, time, value)

    @cached_property
    def _youngest(self) -> str:
        """No time passes in a copy, so what happened `3 seconds ago` stays as young as anything was ever said to be."""
        phrases: set[str] = {leaf for call in self._calls for leaf in primitives(call.answer) if is_recent(leaf)}
        return min(phrases, key=lambda phrase: (read_age(phrase) or 0, phrase))

    def _cut_branch(
        self,
        table: TableDraft,
        location: ResponseLocation,
        pointer: Pointer,
        child: ResponseLocation,
        shown: Shown,
    ) -> None:
        column = location.branches[pointer] = column_name(location, pointer) + "[]"
        table.links.setdefault(column, Link(child.table, many=True))
        for observation, handles in _handles(child, shown).items():
            if isinstance(handles, list):
                observation.entity.observe(column, observation.call.time, handles)

    def _respelt(self, location: ResponseLocation, shown: Shown) -> set[int]:
        """The calls whose parameters make an item's member differ from what a plainer read of it shows."""
        lone = not location.listed and not location.parent
        if not any(lone or conventions.has(name, lexicon.SELECTIONS) for name in location.endpoint.tool.query):
            return set()
        asking = {
            observation: frozenset(pair for pair in query if lone or conventions.has(pair[0], lexicon.SELECTIONS))
            for observation in shown
            for query in [observation.call.record.request.query]
        }
        usual = Counter(asking.values()).most_common(1)[0][0] if shown else frozenset()
        plain = {observation.entity: observation for observation in reversed(shown) if asking[observation] == usual}
        differing = {
            asking[observation] - usual
            for observation, value in shown.items()
            if (other := plain.get(observation.entity)) and not same(value, shown[other])
            if self._writes[other.call.time] == self._writes[observation.call.time]
        }
        culprits = {pair for pairs in differing if len(pairs) == 1 for pair in pairs}
        culprits |= {pair for pairs in differing if not pairs & culprits for pair in pairs}
        return {observation.call.time for observation in shown if asking[observation] & culprits}

    def _column(
        self, table: TableDraft, location: ResponseLocation, name: str, seen: Seen, child: ResponseLocation | None
    ) -> tuple[str, Moments]:
        """The column that agrees best with what a location shows, or a new one, and where the two still clash."""
        names = chain([name], (f"{name}{VARIANT}{number}" for number in count(2)))
        variants = list(takewhile(table.columns.__contains__, names))
        if self._drifts(seen):
            table.volatile.add(name)
        verdicts = {c: self._compare(table, c, seen) for c in variants if _suits(table, c, seen, child)}
        peers = (other for other in table.locations if other.place == location.place) if len(verdicts) > 1 else ()
        kin = {column for other in peers for column in other.columns.values()}
        for column in sorted(verdicts, key=lambda c: (4 * len(verdicts[c][1]) - len(verdicts[c][0]), c not in kin)):
            agreed, clashes = verdicts[column]
            rows = {entity for entity, _ in clashes} - {entity for entity, _ in agreed}
            if (not rows and len(clashes) <= len(agreed) / 4) or column in table.volatile:
                return column, clashes
            if not location.endpoint.reads and (not location.parent or self._lags(column, seen, clashes)):
                return column, clashes
        return f"{name}{VARIANT}{len(variants) + 1}" if variants else name, set()

    def _compare(self, table: TableDraft, column: str, seen: Seen) -> tuple[Moments, Moments]:
        """Where values match their neighbours in time, and where they differ with nothing to account for it."""
        agreed, clashes = set(), set()
        for entity, time, value in seen:
            if not (cells := entity.cells.get(column)):
                continue
            place = bisect_left(cells, time, key=CELL_TIME)
            neighbours = cells[place - 1 if place else 0 : place + 1]
            if same(neighbours[0][1], value) and same(neighbours[-1][1], value):
                agreed.add((entity, time))
                continue
            quiet = [held for when, held in neighbours if self._is_quiet(entity, when, time, isinstance(value, int))]
            if any(table.equal(column, held, value) for held in quiet or [held for _, held in neighbours]):
                agreed.add((entity, time))
            elif quiet or self._is_a_blip(entity, neighbours, time):
                clashes.add((entity, time))
        return agreed, clashes

    def _is_a_blip(self, entity: Entity, neighbours: Sequence[tuple[int, Json]], time: int) -> bool:
        """Whether a cell holds one value before and after a moment, and no write had named its row by then."""
        if len(neighbours) < 2 or not same(neighbours[0][1], neighbours[1][1]):
            return False
        if self._calls[neighbours[0][0]].session != self._calls[time].session:
            return False
        names = {text(part) for part in entity.observations[0].key}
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
        looks, may_show_it = self._looks(entity), is_tally and not self._calls[start].writes
        return bisect_right(looks, start) >= bisect_left(looks, end + may_show_it)

    def _drifts(self, seen: Seen) -> bool:
        if all(cell[2] == seen[0][2] for cell in seen):
            return False
        by_row = defaultdict(list)
        for entity, time, value in seen:
            by_row[entity].append((time, value))
        steps = [(row, a, b) for row, cells in by_row.items() for a, b in pairwise(cells) if a[0] != b[0]]
        quiet = [same(a[1], b[1]) for row, a, b in steps if self._writes[a[0] + 1] == self._writes[b[0] + 1]]
        is_reading = all(type(v) in NUMBERS and not read_clock(v) for _, _, v in seen if not is_blank(v))
        is_reading = is_reading and len({value for _, _, value in seen if not is_blank(value)}) > _MOST_STATES
        unmoved = (a[1] == b[1] for row, a, b in steps if self._is_quiet(row, a[0], b[0], is_tally=True))
        return quiet.count(False) > len(quiet) / 2 or (is_reading and not all(unmoved))


def _looks(entity: Entity) -> list[int]:
    """When just this row was read."""
    return [s.call.time for s in entity.observations if not s.holder and not s.location.listed and not s.call.writes]


def column_name(location: ResponseLocation, pointer: Pointer) -> str:
    own = pointer[len(location.core) :] if pointer[: len(location.core)] == location.core else pointer
    if own == location.key != location.table.key and len(own) == 1 and len(location.table.key) == 1:
        return location.table.key[0]
    if own[1:] and own[0] in lexicon.FIELD_HOLDERS and _is_flat_elsewhere(location, str(own[0])):
        own = own[1:]
    return dotted((location.prefix, *own) if location.prefix else own) or "value"


def _is_flat_elsewhere(location: ResponseLocation, holder: str) -> bool:
    """Whether another view shows at the top some of what this one holds in an object such as `attributes`."""
    inner = location.observations[0].core.get(holder)
    own = inner.keys() - location.members if isinstance(inner, dict) else set()
    return any(
        holder not in other.members and own & other.members for other in location.table.locations if not other.prefix
    )


def _nested(values: list[Json], pointer: Pointer, location: ResponseLocation) -> Iterator[tuple[Pointer, list[Json]]]:
    """The values of each member within some objects, short of embedded rows."""
    members = defaultdict(list)
    for value in values:
        for name, member in value.items() if isinstance(value, dict) else ():
            members[name].append(member)
    for name, held in members.items():
        if (inner := (*pointer, name)) not in location.children and len(inner) < 5:
            yield inner, held
            yield from _nested(held, inner, location)


def _members(
    location: ResponseLocation, pointer: Pointer, values: list[Json], opened: set[str]
) -> Iterator[tuple[Pointer, list[Json]]]:
    """Each part that makes one column, with its value in each observation."""
    leads_to_rows = any(
        at[: len(pointer)] == pointer and at[len(pointer) :] not in ((), ("*",)) for at in location.children
    )
    is_object = (
        any(value and type(value) is dict for value in values)
        and not {pointer, (*pointer, "*")} & location.children.keys()
    )
    is_whole = pointer in ((), location.core) and all(isinstance(v, dict) for v in values) and not _is_map(values)
    if not is_object or not (is_whole or leads_to_rows or (pointer and column_name(location, pointer) in opened)):
        yield pointer, values
        return
    objects = [value if isinstance(value, dict) else {} for value in values]
    for name in dict.fromkeys(chain.from_iterable(objects)):
        yield from _members(location, (*pointer, name), [each.get(name, ABSENT) for each in objects], opened)


def _is_map(values: list[Json]) -> bool:
    """Whether objects use their member names as data."""
    names = {name for value in values for name in value}
    return not names or len(names) > MOST_MEMBERS


def _is_shown_as_key(table: TableDraft, location: ResponseLocation, pointer: Pointer) -> bool:
    """Whether another view gives a plain value where this one embeds a row."""
    return any(
        is_scalar(pick(other.observations[0].value, pointer)) for other in table.locations if other is not location
    )


def _without_dangling(shown: Shown, expands: Mapping[Call, bool]) -> Shown:
    """A reference that is null only where it is expanded still holds its key, and the row that it names is gone."""
    if any(value is None and not expands.get(observation.call) for observation, value in shown.items()):
        return shown
    return {observation: value for observation, value in shown.items() if value is not None}


def _handles(child: ResponseLocation, shown: Shown) -> Shown:
    """Embedded rows as references."""
    held = defaultdict(list)
    for observation in child.observations:
        held[observation.holder].append(observation.entity.handle)
    return {s: (held[s] if child.listed else held[s][0]) if s in held else value for s, value in shown.items()}


def _suits(table: TableDraft, column: str, seen: Seen, child: ResponseLocation | None) -> bool:
    """Whether values are of a column's type."""
    if child and column in table.links:
        return table.links[column].target is child.table and table.links[column].many == child.listed
    theirs = {TYPE_NAMES[kind] for kind in table.types[column]}
    ours = [type(value) for _, _, value in seen if value or not is_blank(value) or value == []] if theirs else []
    return not ours or any(TYPE_NAMES[kind] in theirs for kind in ours)


def _is_tombstone(table: TableDraft, location: ResponseLocation, column: str, seen: Seen) -> bool:
    """Whether a member of a delete's answer speaks of the deletion, and not of the row."""
    gone = all(map(_shows_the_dead, location.observations))
    stamps = all(
        s.call.stamped(value) and not same(row.near(column, time), value)
        for s, (row, time, value) in zip(location.observations, seen, strict=False)
    )
    return gone and column not in table.key and (column not in table.columns or stamps)


def _moment(observation: Observation) -> int:
    """When a row was as it is shown."""
    return observation.call.time - _shows_the_dead(observation)


def _shows_the_dead(observation: Observation) -> bool:
    """A delete answers with the row as it was, unless the row outlives it."""
    call = observation.call
    if call.time == 0 or call.follows_gap or not call.endpoint.deletes:
        return False
    later = (s.call for s in observation.entity.observations if s.call.time > call.time)
    following = next((other for other in later if other.session == call.session), None)
    return following is None or following.may_create(observation.entity.table)

"""The graph of tables and rows while they are being worked out, with the tools and calls that show or name them.

These classes share a module because they refer to each other: a call lists the rows that it shows, and a row its calls.
"""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import groupby
from operator import itemgetter
from typing import Literal

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.recorded import RecordedCall, RecordedTool
from reapipe.learn.rows.succession import Succession
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Absent, Column, Const, Each, Expr, Follow, Input, Rows, Var, apply, where
from reapipe.model.inputs import name_of
from reapipe.model.program import OnDelete
from reapipe.model.values import (
    ABSENT,
    IDENTITY,
    Pointer,
    as_list,
    frozen,
    is_blank,
    is_scalar,
    same,
    text,
    write_pointer,
)
from reapipe.model.words import likeness, normal, singular

CELL_TIME = itemgetter(0)
ALWAYS = range(sys.maxsize)


@dataclass(eq=False, repr=False)
class Endpoint(RecordedTool):
    """A tool, and what has been worked out about it."""

    calls: list[Call] = field(default_factory=list)
    wrappers: frozenset[str] = frozenset()
    """The members in which most tools are sent their arguments."""
    context: dict[Pointer, Json] = field(default_factory=dict)
    """The parameters that most tools are sent, always with one value, such as a region."""
    locations: list[ResponseLocation] = field(default_factory=list)
    """Where its answers show rows, other than inside a row."""
    places: list[ResponseLocation] = field(default_factory=list)
    """Where its answers show objects, be they rows or not."""
    bindings: list[Binding] = field(default_factory=list)
    replayed: list[str] = field(default_factory=list)
    """The parameters for which only a recording can answer."""
    listings: list[Call] = field(default_factory=list)
    """The calls that list the keys in a folder, which are not among its other calls."""
    content: Pointer = ()
    """Where the content of its answers lies, within the envelope that it shares with other tools."""

    @cached_property
    def successes(self) -> list[Call]:
        return [call for call in self.calls if not call.failed]

    @property
    def addressed(self) -> list[Binding]:
        """The bindings in its path, short of those that only say who asks."""
        return [binding for binding in self.bindings if binding.in_path and binding.pointer not in self.callers]

    @property
    def loose(self) -> list[Pointer]:
        """The path parameters that name no known row."""
        bound = {pointer for binding in self.bindings for pointer in binding.pointers}
        return [pointer for pointer in self.arguments if pointer[0] == "path" and pointer not in bound]


@dataclass(eq=False, repr=False)
class Call(RecordedCall):
    """A call, and the rows that it shows and names."""

    endpoint: Endpoint
    observations: list[Observation] = field(default_factory=list)
    named: dict[Binding, list[Entity]] = field(default_factory=dict)
    marked: list[Entity] = field(default_factory=list)
    """The rows in which it sets a flag by reading them."""

    @property
    def rows(self) -> list[Entity]:
        """The rows that it names."""
        return [row for rows in self.named.values() for row in rows]

    @property
    def shown(self) -> list[Entity]:
        """The rows that it answers with, short of those embedded in them."""
        return [observation.entity for observation in self.observations if not observation.holder]

    def may_create(self, table: TableDraft) -> bool:
        """Whether its status, its name or its route says that it adds a row to a table."""
        endpoint = self.endpoint
        if not self.writes or endpoint.deletes or table.likeness(endpoint.noun) < 0.5:
            return False
        ending = conventions.nouns(endpoint.route[-1] or "") if endpoint.route else ""
        is_collection = likeness(ending, table.name) >= 0.5 and not endpoint.says(lexicon.VERBS)
        is_posted = endpoint.tool.method == "POST" and is_collection
        return self.status == 201 or endpoint.says(lexicon.CREATE_VERBS) or is_posted

    def observed_at(self, location: ResponseLocation | None) -> list[Observation]:
        return [observation for observation in self.observations if observation.location is location]

    @cached_property
    def options(self) -> dict[Pointer, Json]:
        """What it asks for, beyond the rows that it names. Valid once the bindings are known."""
        bound = {pointer for binding in self.endpoint.bindings for pointer in binding.pointers}
        bound |= {pointer for pointer, usual in self.endpoint.context.items() if self.sent(pointer) == usual}
        sent = ((p, self.sent(p)) for p in self.endpoint.arguments if p not in bound and p[0] in ("query", "body"))
        return {pointer: value for pointer, value in sent if not is_blank(value) and not isinstance(value, dict)}


@dataclass(eq=False, repr=False)
class ResponseLocation:
    """A place in a tool's answers where objects of one table appear."""

    endpoint: Endpoint
    pointer: Pointer
    parent: ResponseLocation | None = None
    """The location of the rows that embed these."""
    core: Pointer = ()
    """The way from the object to the part that holds its key."""
    key: tuple[str, ...] = ()
    observations: list[Observation] = field(default_factory=list)
    children: dict[Pointer, ResponseLocation] = field(default_factory=dict)
    table: TableDraft = field(init=False)
    columns: dict[Pointer, str] = field(default_factory=dict)
    """The column that each member shows."""
    empties: dict[Pointer, Json] = field(default_factory=dict)
    """How a member spells an empty list, where that is not `[]`."""
    conditions: dict[Pointer, Expr] = field(default_factory=dict)
    """Members that appear only when the request asks for them."""
    expansions: dict[Pointer, Expr] = field(default_factory=dict)
    """Members that are a whole row when the request asks for it, and otherwise its key."""
    stale: set[Pointer] = field(default_factory=set)
    """Members that some calls answer with otherwise than a plain read does."""
    branches: dict[Pointer, str] = field(default_factory=dict)
    """Members that list rows for some rows and hold a plain value for others, with the column of the list."""
    prefix: str = ""
    is_envelope: bool = False
    """Whether its objects only wrap a row, whose key they repeat."""
    implied: str = ""
    """The member that holds the key, where the answer gives that beside the object and not within it."""
    form: Literal["objects", "map", "keys"] = "objects"
    """Whether its rows stand in an object, each under its key, or are no more than their keys."""
    twin: ResponseLocation | None = None
    """Another location that is known to show the same table."""

    @property
    def listed(self) -> bool:
        return "*" in self.pointer[len(self.parent.pointer) if self.parent else 0 :]

    @property
    def place(self) -> tuple[TableDraft | None, Pointer]:
        """Where in which table's rows it lies."""
        return (self.parent.table, self.pointer[len(self.parent.pointer) :]) if self.parent else (None, ())

    @property
    def name(self) -> str:
        return f"{self.endpoint.tool.name} {write_pointer(*self.pointer, *self.core) or '/'}"

    @property
    def nouns(self) -> list[str]:
        """What the answer and the route call its objects, the most telling first."""
        members = [conventions.nouns(step) for step in reversed(self.pointer) if isinstance(step, str)]
        own = [name for name in members if name and name not in lexicon.WRAPPERS][:1]
        return own + ([self.endpoint.noun] if not self.parent and self.endpoint.noun else [])

    @cached_property
    def members(self) -> set[str]:
        return {name for observation in self.observations for name in observation.core}


@dataclass(eq=False, repr=False)
class Observation:
    call: Call
    location: ResponseLocation
    value: Json
    at: Pointer
    holder: Observation | None = None
    key: tuple[Json, ...] = ()
    entity: Entity = field(init=False)

    @property
    def core(self) -> dict[str, Json]:
        return self.value[self.location.core[0]] if self.location.core else self.value  # type: ignore[no-any-return]


@dataclass(eq=False, repr=False)
class Link:
    """A column that holds the identities of other rows."""

    target: TableDraft
    many: bool = False
    on_delete: OnDelete = "clear"
    assumed: bool = False
    """Whether `on_delete` is only convention."""
    declared: bool = False
    """Whether `on_delete` is the user's word."""


@dataclass(eq=False, repr=False)
class TableDraft(Succession["Entity"]):
    """A table in the making."""

    name: str
    key: tuple[str, ...]
    locations: list[ResponseLocation] = field(default_factory=list)
    stable: bool = False
    scoped: int = 0
    """Where a key only tells apart the rows of one parent, how many parameters of a path name that parent."""
    dated: bool = False
    """Whether serial keys or creation clocks show in which order its rows were made."""
    open: bool = False
    """Whether rows take any member."""
    aliases: set[str] = field(default_factory=set)
    columns: dict[str, None] = field(default_factory=dict)
    links: dict[str, Link] = field(default_factory=dict)
    computed: dict[str, Expr] = field(default_factory=dict)
    spelt_links: dict[str, str] = field(default_factory=dict)
    """Columns that name another row by something other than its identity, each with the one that holds that."""
    tree_name: str = ""
    """For rows keyed by a path, the column that holds its last segment."""
    volatile: set[str] = field(default_factory=set)
    """Columns that change with no call to account for it."""
    identifying: list[str] = field(default_factory=list)
    """Columns by which a request could name a row."""
    types: dict[str, set[type]] = field(default_factory=lambda: defaultdict(set))
    """Of each column's values. Of the blank ones, only an empty list counts."""
    known_values: dict[str, list[Json]] = field(default_factory=dict)
    """What `values` has worked out since each column was last observed."""

    @property
    def noun(self) -> str:
        return singular(self.name)

    @property
    def tools(self) -> list[str]:
        """The tools that answer with its rows."""
        return [location.endpoint.tool.name for location in self.locations if not location.parent]

    @property
    def stored(self) -> list[str]:
        return [column for column in self.columns if column not in self.computed]

    @cached_property
    def seldom_seen(self) -> set[str]:
        """The columns that most rows never show. Valid once every answer is cut into cells."""
        counts = Counter(column for entity in self.entities for column in entity.cells)
        return {column for column, count in counts.items() if count < len(self.entities) / 2}

    @property
    def holds_people(self) -> bool:
        return conventions.has(self.name, lexicon.PEOPLE) or any(
            map(lexicon.PERSONAL.__contains__, map(normal, self.columns))
        )

    def likeness(self, name: str) -> float:
        return max(likeness(name, alias) for alias in (self.name, *self.aliases))

    def add(self, identity: str, handle: Json) -> Entity:
        entity = self.by_identity[identity] = Entity(self, identity, handle)
        self.entities.append(entity)
        return entity

    def replace_rows(self, entities: list[Entity]) -> None:
        super().replace_rows(entities)
        self.known_values = {}

    def values(self, column: str) -> list[Json]:
        """Each value that each row was seen to hold. What a later capture only finds again does not count twice."""
        if column not in self.known_values:
            values: list[Json] = []
            for start, entities in groupby(self.entities, key=lambda entity: entity.during.start):
                earlier = set(map(frozen, values))
                for entity in entities:
                    held = entity.values(column)
                    is_found_again = start and held and not entity.born and frozen(held[0]) in earlier
                    values += held[1:] if is_found_again else held
            self.known_values[column] = values
        return self.known_values[column]

    def is_clock(self, column: str) -> bool:
        return column not in self.key and any(map(read_clock, filter(None, self.values(column))))

    def equal(self, column: str, one: Json, other: Json) -> bool:
        """Whether two values of a column say the same. References have no order of their own."""
        if column in self.links:
            return sorted(map(text, as_list(one))) == sorted(map(text, as_list(other)))
        return same(one, other)

    def handle(self, rows: Expr) -> Expr:
        """What a reference to these rows holds."""
        return Column(self.name, self.key[0] if self.stable else IDENTITY, rows)

    def follow(self, column: str, row: Expr) -> Expr:
        return Follow(self.links[column].target.name, Column(self.name, column, row))

    def parents(self) -> list[tuple[str, Link]]:
        """The single references, those known for most rows first."""
        single = [(column, link) for column, link in self.links.items() if not link.many]
        return sorted(single, key=lambda pair: -sum(pair[0] in entity.cells for entity in self.entities[:50]))

    def routes(self, depth: int = 2) -> Iterator[tuple[tuple[str, ...], TableDraft]]:
        """The chains of single references that start here, the shortest first."""
        level: list[tuple[tuple[str, ...], TableDraft]] = [((), self)]
        for _ in range(depth):
            level = [((*way, c), link.target) for way, table in level for c, link in table.parents()]
            yield from level

    def along(self, route: tuple[str, ...], row: Expr) -> Expr:
        return self.links[route[0]].target.along(route[1:], self.follow(route[0], row)) if route else row


@dataclass(eq=False, repr=False)
class Entity:
    """A row over its whole life, or up to a gap between captures that changed it."""

    table: TableDraft
    identity: str
    handle: Json
    """What a reference to it holds."""
    observations: list[Observation] = field(default_factory=list)
    cells: dict[str, list[tuple[int, Json]]] = field(default_factory=dict)
    """What each column was seen to hold, and when."""
    named_by: list[Call] = field(default_factory=list)
    born: Call | None = None
    died: Call | None = None
    during: range = ALWAYS
    """The times of the captures that it belongs to."""
    inherited: dict[str, Json] = field(default_factory=dict)
    """What some columns held at first, by the word of another capture."""
    is_heir: bool = False
    """Whether it took the key of a row that was deleted in its capture."""
    has_heir: bool = False

    @property
    def since(self) -> int:
        """From when on its identity means this row."""
        return self.born.time if self.born and self.is_heir else self.during.start

    @property
    def is_first(self) -> bool:
        """Whether it is in the start state."""
        return not self.born and self.during.start == 0

    @property
    def is_known(self) -> bool:
        """Whether anything shows that it exists. A failed call that names it does not."""
        return bool(self.cells or self.observations or self.inherited) or not self.table.key

    @property
    def was_found(self) -> bool:
        """Whether it was there when its capture began."""
        return self.is_known and not self.born

    @property
    def is_orphan(self) -> bool:
        return any(row.died and row.died.time in self.during for row in self.ancestors())

    @property
    def last_seen(self) -> int:
        return self.observations[-1].call.time if self.observations else -1

    def precedes(self, span: range) -> bool:
        """Whether it is there when the capture of these times begins."""
        is_made = not self.born or self.born.time < span.start
        return span.start in self.during and is_made and not (self.died and self.died.time < span.start)

    def observe(self, column: str, time: int, value: Json) -> None:
        seen = self.cells.setdefault(column, [])
        place = bisect_right(seen, time, key=CELL_TIME)
        if not place or seen[place - 1][0] != time:
            seen.insert(place, (time, value))
            self.table.columns[column] = None
            self.table.known_values.pop(column, None)
            if value or not is_blank(value) or value == []:
                self.table.types[column].add(type(value))

    def take_from(self, other: Entity, times: range) -> None:
        """Stand in for another row in the calls of some times, which come after all of this one's."""
        for observation in (observation for observation in other.observations if observation.call.time in times):
            observation.entity = self
            self.observations.append(observation)
        for column, cells in other.cells.items():
            if taken := [cell for cell in cells if cell[0] in times]:
                self.cells.setdefault(column, []).extend(taken)
        for call in (call for call in other.named_by if call.time in times):
            self.named_by.append(call)
            call.named = {key: [self if row is other else row for row in rows] for key, rows in call.named.items()}

    def values(self, column: str) -> list[Json]:
        """Each that it held in turn."""
        values: list[Json] = []
        for _, value in self.cells.get(column, ()):
            if not values or (value is not values[-1] and not same(values[-1], value)):
                values.append(value)
        return values

    def near(self, column: str, time: int) -> Json:
        """The value last seen by this time, or else the first seen later. The capture of this time goes first."""
        if not (seen := self.cells.get(column)):
            return self.inherited.get(column, ABSENT)
        place = bisect_right(seen, time, 1, key=CELL_TIME) - 1
        if self.table.gaps and place + 1 < len(seen):
            before, now, after = map(self.table.capture_at, (seen[place][0], time, seen[place + 1][0]))
            place += before < now == after
        return seen[place][1]

    def seen_near(self, column: str, time: int) -> int:
        """When a column was last seen by this time, or else first seen."""
        seen = self.cells.get(column)
        return seen[bisect_right(seen, time, 1, key=CELL_TIME) - 1][0] if seen else self.since

    def reach(self, route: tuple[str, ...], time: int) -> Entity | None:
        """The row at the end of a chain of references."""
        entity: Entity | None = self
        time = max(time, self.during.start)
        for column in route:
            if entity and is_scalar(handle := entity.near(column, time)):
                entity = entity.table.links[column].target.row_at(text(handle), time, entity.seen_near(column, time))
            else:
                return None
        return entity

    def referred(self) -> set[Entity]:
        """Every row that it ever refers to."""
        found: set[Entity] = set()
        for column, link in self.table.links.items():
            cells = self.cells.get(column) or [(self.since, self.near(column, 0))]
            for identity, seen in {(text(one), time) for time, value in cells for one in as_list(value)}:
                if first := link.target.row_at(identity, self.during.start, seen):
                    later = link.target.successors.get(identity, ())
                    starts = {row.during.start for row in later if row.during.start in self.during}
                    found.add(first)
                    found.update(row for start in starts if (row := link.target.row_at(identity, start, seen)))
        return found

    def parents(self) -> list[Entity]:
        """The rows that its single references first named."""
        single = (column for column, link in self.table.links.items() if not link.many)
        return [row for column in single if (row := self.reach((column,), 0))]

    def ancestors(self) -> set[Entity]:
        found, level = set[Entity](), {self}
        while level := {parent for row in level for parent in row.parents()} - found:
            found |= level
        return found


@dataclass(eq=False, repr=False)
class Binding:
    """A part of a request that names rows."""

    name: str
    pointer: Pointer
    table: TableDraft
    column: str
    many: bool = False
    under: tuple[Binding, tuple[str, ...]] | None = None
    """An earlier binding whose row this one's belongs to, and the references that lead there."""
    or_by: list[str] = field(default_factory=list)
    """Further columns by which the same part of the request may name the row."""
    also: list[tuple[Pointer, str]] = field(default_factory=list)
    """Further parts of the request that must equal a column."""
    fixed: tuple[tuple[str, Json], ...] = ()
    """What some columns must hold, whatever the request says."""
    newest: bool = False
    """Whether several rows may fit, of which the last is meant."""

    @property
    def in_path(self) -> bool:
        return self.pointer[0] == "path"

    @property
    def pointers(self) -> list[Pointer]:
        return [self.pointer, *(pointer for pointer, _ in self.also)]

    @property
    def member(self) -> str:
        return name_of(self.pointer[: self.pointer.index("*")] if "*" in self.pointer else self.pointer)

    @property
    def variable(self) -> Var:
        return Var(self.name)

    def lookup(self, value: Expr | None = None) -> Expr:
        """The row, or the rows, that the request names."""
        if self.many and value is None:
            return Each(Input(self.pointer), apply("filled", self.lookup(Var("one")), Absent()), "one")
        found = [self._lookup_by(column, value or Input(self.pointer)) for column in (self.column, *self.or_by)]
        return reduce(lambda first, second: apply("filled", first, second), found)

    def _lookup_by(self, column: str, value: Expr) -> Expr:
        equal = ((column, value), *((other, Input(pointer)) for pointer, other in self.also))
        equal = tuple((name, Const(held)) for name, held in self.fixed) or equal
        if self.under is None:
            return apply("first", Rows(self.table.name, equal))
        parent, route = self.under
        return apply("last" if self.newest else "first", belonging(self.table, route, parent, equal))


def belonging(
    table: TableDraft, route: tuple[str, ...], parent: Binding, equal: tuple[tuple[str, Expr], ...] = ()
) -> Expr:
    """The rows whose references lead to a bound row."""
    if len(route) == 1:
        return Rows(table.name, (*equal, (route[0], apply("filled", parent.table.handle(parent.variable), Absent()))))
    reached = parent.table.handle(table.along(route, Var("row")))
    return where(Rows(table.name, equal), apply("eq", reached, parent.table.handle(parent.variable)))

"""Look-ups in what a build recorded: its first rows, and the values in its capture."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from reapipe.engine.environment import Environment
from reapipe.jsontext import Json
from reapipe.migration.cells import flattened
from reapipe.migration.saved import shown_rows
from reapipe.model.exchange import Ordinal, Record
from reapipe.model.values import Row, frozen, is_blank, is_scalar, leaves, scalars, text
from reapipe.model.words import singular

RowId: TypeAlias = tuple[str, str]
"""A table, and the identity of a row in it."""

_MOST_HOLDERS = 20
"""A value that more rows hold says nothing of which row is meant."""


class Recorded:
    """What the build that takes a saved state knows without that state."""

    def __init__(self, environment: Environment, exchanges: Sequence[Record] = (), repeats: int = 0) -> None:
        """`exchanges` are the records as they travelled. `repeats` is as in `Capture.repeats`."""
        self.exchanges = {record.ordinal: record for record in exchanges} or environment.recordings.by_ordinal
        self.repeats = repeats
        self.environment, self.tables = environment, environment.compiler.tables
        self.rows = shown_rows(environment, environment.initial)
        """The stored and computed cells, by table and identity."""
        self._names = {
            table: Names(self.rows[table], ids)
            for table, ids in environment.documents.ids(environment.initial, self.tables).items()
        }

    def named(self, table: str, name: str) -> str | None:
        """The identity of the row that another build may have known by this text."""
        return self._names[table].get(name) or self._labels(table).get(name)

    def _labels(self, table: str) -> dict[str, str]:
        """A build that took a table's key to be liable to change called its rows `note-1` and so on, as first shown."""
        cited, records = self.tables[table].records, self.environment.recordings.by_ordinal
        early = [row for row in cited if self.tables[table].stable and cited[row][:1] < (self.environment.first_write,)]

        def first_shown(row: str) -> tuple[Ordinal, int]:
            shown = [*map(text, scalars(records[cited[row][0]].response.body.value)), row]
            return cited[row][0], shown.index(row)

        ordered = sorted(filter(cited.get, early), key=first_shown)
        return {f"{singular(table)}-{place}": row for place, row in enumerate(ordered, start=1)}

    def resembling(self, cells: Row) -> Counter[RowId]:
        """The rows that share values with these cells, each with a score to which a rarer value adds more."""
        scores: Counter[RowId] = Counter()
        for path, value in flattened(cells):
            if len(holders := self._holders.get((path, frozen(value)), ())) <= _MOST_HOLDERS:
                scores.update({row: _MOST_HOLDERS // len(holders) for row in holders})
        return scores

    def values_of(self, member: str) -> set[Hashable]:
        """The plain values that the capture's bodies hold in members of this name, or in lists there."""
        return self._members.get(member, set())

    def values_on_wire(self, member: str) -> set[Hashable]:
        """The same, before any dialect has decoded the bodies."""
        return self._wire_members.get(member, set())

    def is_sent(self, member: str) -> bool:
        """Whether any recorded request has a member of this name."""
        return member in self._sent_members

    def operations(self, ordinal: Ordinal) -> set[str]:
        """Those that the calls in a record belong to."""
        return self._operations.get(int(ordinal), set())

    def was_decoded(self, call: Record) -> bool:
        """Whether a dialect has changed the body of a call's answer."""
        return bool(self.exchanges.get(int(call.ordinal), call).response.body.value != call.response.body.value)

    @cached_property
    def is_decoded(self) -> bool:
        return any(map(self.was_decoded, self.environment.recordings.by_ordinal.values()))

    def shows_most_of(self, value: Json) -> bool:
        """Whether the capture holds at least half of the texts within a value, as a test of where that came from."""
        texts = texts_in(value)
        return 2 * len(texts & self.texts) >= len(texts)

    @cached_property
    def texts(self) -> set[str]:
        return texts_in([self._bodies, _bodies_of(self.exchanges.values()), self.rows])

    @cached_property
    def _bodies(self) -> list[Json]:
        return _bodies_of(self.environment.recordings.by_ordinal.values())

    @cached_property
    def _members(self) -> dict[str, set[Hashable]]:
        return _by_member(self._bodies)

    @cached_property
    def _wire_members(self) -> dict[str, set[Hashable]]:
        return _by_member(_bodies_of(self.exchanges.values()))

    @cached_property
    def _sent_members(self) -> set[str]:
        records = (*self.exchanges.values(), *self.environment.recordings.by_ordinal.values())
        return set(_by_member([record.request.body.value for record in records]))

    @cached_property
    def _operations(self) -> dict[int, set[str]]:
        operations = defaultdict(set)
        for operation in self.environment.router.tools:
            for ordinal in operation.records:
                operations[int(ordinal)].add(operation.name)
        return operations

    @cached_property
    def _holders(self) -> dict[tuple[str, Hashable], list[RowId]]:
        holders = defaultdict(list)
        for table, rows in self.rows.items():
            for identity, cells in rows.items():
                for path, value in flattened(cells):
                    if not is_blank(value):
                        holders[path, frozen(value)].append((table, identity))
        return holders


class Names:
    """Finds a row by any text that could be its key: its id here, or its value in a column that never repeats."""

    def __init__(self, rows: Mapping[str, Row], ids: Mapping[str, str]) -> None:
        self._own = {name: identity for identity, name in ids.items()} | {identity: identity for identity in ids}
        columns: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for identity, cells in rows.items():
            for column, value in cells.items():
                if is_scalar(value):
                    columns[column].append((text(value), identity))
        self._unique = {name: dict(pairs) for name, pairs in columns.items() if len(dict(pairs)) == len(rows)}

    def get(self, name: str) -> str | None:
        """None if no row has this name, or if it leaves several."""
        holders = {column.lower(): rows[name] for column, rows in self._unique.items() if name in rows}
        return self._own.get(name) or holders.get("id") or only(holders.values())


def _bodies_of(records: Iterable[Record]) -> list[Json]:
    return [message.body.value for record in records for message in (record.request, record.response)]


def _by_member(bodies: list[Json]) -> dict[str, set[Hashable]]:
    members = defaultdict(set)
    for pointer, value in leaves(bodies):
        members[next((step for step in reversed(pointer) if isinstance(step, str)), "")].add(frozen(value))
    return members


def only(choices: Iterable[str]) -> str | None:
    """The one choice, or None if there is none or more than one."""
    distinct = set(choices)
    return distinct.pop() if len(distinct) == 1 else None


def texts_in(value: Json) -> set[str]:
    return {leaf for leaf in scalars(value) if isinstance(leaf, str) and leaf}

"""Indexes whose entries are worked out from rows. All states that descend from one loaded table share them.

A write does nothing for an index. A read takes the version that is nearest to its state, and works out again the
entries of the rows that differ there, or that looked for a row which does.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from reapipe.engine.indexes import Columns, Values, having
from reapipe.engine.listings.entries import Entries, Entry
from reapipe.engine.listings.lookups import Lookups, Source
from reapipe.engine.reads import Reads
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.model.values import IDENTITY, Row

_MOST_INDEXES, _MOST_VERSIONS = 256, 8
_ENTRIES_FOR_A_ROW, _LOOKUPS_FOR_A_ROW, _FEWEST_ROWS = 12, 32, 4096
"""What a store may hold for each row of its table. A smaller table is allowed as much as one of `_FEWEST_ROWS`."""


class Pool(NamedTuple):
    """The rows of a table that have some values."""

    table: str
    columns: Columns
    values: Values


class Definition(NamedTuple):
    key: Hashable
    """Equal for definitions that give a row the same entries in the same state."""
    pool: Pool
    reads: Reads
    entries: Callable[[Scope, Row], Sequence[Entry]]
    candidates: Callable[[], Iterable[Row]]
    """The rows of the pool, less any that another index of the store shows to have no entries."""


class _Version(NamedTuple):
    state: State
    entries: Entries
    by_row: Entries
    """Each row's identity, followed by its entries."""


class Store:
    """The indexes of one table. The least recently used are dropped."""

    def __init__(self) -> None:
        self._lookups = Lookups()
        self._indexes: OrderedDict[Hashable, list[_Version]] = OrderedDict()
        self._numbers: dict[Hashable, int] = {}

    def has_outgrown(self, rows: int) -> bool:
        """Whether it has gathered so much from other states that a new store should take its place."""
        return self._lookups.size + len(self._numbers) > _LOOKUPS_FOR_A_ROW * max(rows, _FEWEST_ROWS)

    def number(self, value: Hashable) -> int:
        """What stands in an entry for a value that has no order."""
        return self._numbers.setdefault(value, len(self._numbers))

    def index(self, scope: Scope, definition: Definition) -> Entries:
        """The entries of the rows in the scope's state."""
        state, key = scope.state, (definition.pool, definition.key)
        sources = [Source(table, twins) for table in definition.reads.tables for twins in (False, True)]
        wanted = {source: source.rows(state) for source in (Source(definition.pool.table), *sources)}

        def distance(version: _Version) -> int:
            pairs = ((rows, source.rows(version.state)) for source, rows in wanted.items())
            return sum(1 + ours.distance(theirs) for ours, theirs in pairs if ours is not theirs)

        versions = self._indexes.get(key, [])
        if not versions:
            made = self._built(scope, definition, sources)
            self._make_room(len(made.entries), state.tables[definition.pool.table].rough_size)
        else:
            away, place = min((distance(version), place) for place, version in enumerate(versions))
            versions.insert(0, versions.pop(place))
            made = self._patched(scope, definition, sources, versions[0]) if away else versions.pop(0)
        self._indexes[key] = [made, *versions][:_MOST_VERSIONS]
        self._indexes.move_to_end(key)
        return made.entries

    def _built(self, scope: Scope, definition: Definition, sources: list[Source]) -> _Version:
        found = self._worked_out(scope, definition, sources, definition.candidates())
        return _Version(scope.state, Entries.of(_entries_in(found)), Entries.of(found))

    def _patched(self, scope: Scope, definition: Definition, sources: list[Source], old: _Version) -> _Version:
        state, (table, columns, values) = scope.state, definition.pool
        rows = state.tables[table]
        stale = {(was or now or {})[IDENTITY] for was, now in rows.replaced(old.state.tables[table])}
        for source in sources:
            stale.update(self._lookups.affected(source, old.state, state, definition.reads.columns))
        if len(stale) > rows.rough_size // 3:
            return self._built(scope, definition, sources)
        before = {held for held in map(old.by_row.first, stale) if held}
        after = set(self._worked_out(scope, definition, sources, having(map(rows.get, stale), columns, values)))
        removed, added = before - after, after - before
        entries = old.entries.changed(_entries_in(removed), _entries_in(added))
        return _Version(state, entries, old.by_row.changed(removed, added))

    def _worked_out(
        self, scope: Scope, definition: Definition, sources: list[Source], rows: Iterable[Row]
    ) -> list[Entry]:
        """Their scope is not at the start, so that an entry allows for the caveats that only apply after a write."""
        own, found = scope.having(), []
        own.state = self._lookups.watching(scope.state, sources)
        for row in rows:
            self._lookups.asker = row[IDENTITY]
            if entries := definition.entries(own, row):
                found.append((row[IDENTITY], *entries))
            own.doubts.clear()
        return found

    def _make_room(self, entries: int, rows: int) -> None:
        entries += sum(len(versions[0].entries) for versions in self._indexes.values())
        while self._indexes and (
            len(self._indexes) >= _MOST_INDEXES or entries > _ENTRIES_FOR_A_ROW * max(rows, _FEWEST_ROWS)
        ):
            entries -= len(self._indexes.popitem(last=False)[1][0].entries)


def _entries_in(by_row: Iterable[Entry]) -> list[Entry]:
    return [entry for held in by_row for entry in held[1:]]

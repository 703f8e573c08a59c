"""Find the rows that a request asks for through indexes: one for the whole request, and one for each field it equates.

An entry begins with its kind and ends with its row's identity:

    (_PASSES, *ranks, position, identity)            a row of the list, in its order
    (_ANCHOR, anchor, *ranks, position, identity)    the same, by the value that a cursor names it by
    (_EQUALS, key, identity)                         a value of a field, by one of its `equality_keys`
    (_DOUBTS, number, position, identity)            a row that raises doubts, numbered by which

An index leaves the doubts of a call to the plain evaluation, which runs on its *witnesses*: the first row of each
number. The other rows raise none, or the same again.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import itemgetter
from threading import RLock
from typing import Any, NamedTuple, TypeAlias

from reapipe.engine.conditions import Condition
from reapipe.engine.doubts import Cell, Placed, Trace
from reapipe.engine.formulas import Compile
from reapipe.engine.listings.entries import Entries, Entry
from reapipe.engine.listings.store import Definition, Pool, Store
from reapipe.engine.reads import Reads
from reapipe.engine.scope import Scope
from reapipe.engine.state import RowSet
from reapipe.jsontext import Json
from reapipe.model.comparisons import equality_keys, wanted_keys
from reapipe.model.expressions import Expr, SortKey
from reapipe.model.orders import ascending, ranking
from reapipe.model.values import DOUBTED, IDENTITY, POSITION, Row, text

_PASSES, _ANCHOR, _EQUALS, _DOUBTS = range(4)
_STORES = RLock()
"""Episodes in several threads share the stores."""

_Rank: TypeAlias = Callable[[Scope, Row], tuple[Any, ...]]
_Range: TypeAlias = tuple[Entries, int, int]


class Unindexable(Exception):
    """A part of the request depends on something that an index cannot follow, such as the clock."""


class Asked(NamedTuple):
    pool: Pool
    conditions: Sequence[Condition]
    order: Sequence[SortKey]
    anchor: Expr | None
    """Given if the request has a cursor."""


class Listing:
    """The rows that pass, in order. Only those that are asked for are looked at."""

    def __init__(self, compile: Compile, scope: Scope, asked: Asked) -> None:
        self._rows = scope.state.tables[asked.pool.table]
        with _STORES:
            store = self._rows.derived.get(compile)
            if store is None or store.has_outgrown(self._rows.rough_size):
                store = self._rows.derived[compile] = Store()
            self._entries = _Indexer(compile, scope, store, asked.pool).of_request(asked)
        self.total = self._entries.place((_PASSES + 1,))
        self.witnesses = _in_order(
            self._rows, {*_first_of_each_doubt(self._entries), *_maybe_absent(scope, asked.pool)}
        )

    def between(self, start: int, end: int) -> list[Row]:
        entries = self._entries.between(min(start, self.total), min(end, self.total))
        return [row for entry in entries if (row := self._rows.get(entry[-1]))]

    def place_of(self, anchor: str) -> int | None:
        """Where the first row with this anchor is."""
        entry = self._entries.first(_ANCHOR, anchor)
        return self._entries.place((_PASSES, *entry[2:])) if entry else None


def _in_order(rows: RowSet, identities: set[str]) -> list[Row]:
    return sorted(filter(None, map(rows.get, identities)), key=itemgetter(POSITION))


def _first_of_each_doubt(entries: Entries) -> Iterator[str]:
    place = entries.place((_DOUBTS,))
    while entry := next(entries.between(place, place + 1), None):
        yield entry[-1]
        place = entries.place((_DOUBTS, entry[1] + 1))


def _maybe_absent(scope: Scope, pool: Pool) -> Iterator[str]:
    """The rows that may not be there. That doubt is dropped for one that the filter leaves out, so it must see them."""
    twins = scope.state.doubted.get(pool.table)
    for twin in twins.where(pool.columns, pool.values) if twins else ():
        if IDENTITY in twin[DOUBTED]:
            yield twin[IDENTITY]


class _Indexer:
    def __init__(self, compile: Compile, scope: Scope, store: Store, pool: Pool) -> None:
        self._compile, self._scope, self._store, self._pool = compile, scope, store, pool
        self._rows = scope.state.tables[pool.table]

    def of_request(self, asked: Asked) -> Entries:
        tests = [condition.passes for condition in asked.conditions]
        ranks = [self._rank(key) for key in asked.order]
        anchor, number = asked.anchor and self._compile.formula(asked.anchor), self._store.number

        def entries(scope: Scope, row: Row) -> list[Entry]:
            doubts, found = scope.doubts, []
            raised: list[int | str] = []
            for passes in tests:
                is_kept = passes(scope, row)
                raised.append(len(doubts))
                if not is_kept:
                    break
            else:
                filtered = len(doubts)
                place = (*[part for rank in ranks for part in rank(scope, row)], row[POSITION], row[IDENTITY])
                found.append((_PASSES, *place))
                if anchor:
                    found.append((_ANCHOR, text(anchor(scope, row)), *place))
                if len(doubts) > filtered:  # When such doubts are raised depends on the order, so no row stands in.
                    raised.append(row[IDENTITY])
            if doubts:
                found.append((_DOUBTS, number((*raised, _spelt(doubts))), row[POSITION], row[IDENTITY]))
            return found

        nodes = [node for condition in asked.conditions for node in condition.reads]
        nodes += [key.value for key in asked.order] + ([asked.anchor] if asked.anchor else [])
        key = (*[condition.key for condition in asked.conditions], repr((asked.order, asked.anchor)))
        return self._index(key, nodes, entries, lambda: self._candidates(asked.conditions))

    def _of_field(self, field: Expr) -> Entries:
        value = self._compile.formula(field)

        def entries(scope: Scope, row: Row) -> list[Entry]:
            identity = row[IDENTITY]
            found = [(_EQUALS, key, identity) for key in equality_keys(value(scope, row))]
            return [*found, (_DOUBTS, 0, identity)] if scope.doubts else found

        return self._index(repr(field), [field], entries, self._all_rows)

    def _index(
        self,
        key: Hashable,
        nodes: list[Expr],
        entries: Callable[[Scope, Row], list[Entry]],
        rows: Callable[[], list[Row]],
    ) -> Entries:
        reads = Reads(self._compile.tables, self._compile.shapes, nodes)
        if not reads.are_known or reads.clock or reads.shows:
            raise Unindexable
        own = self._scope.having()
        values = (self._compile(node)(own) for node in reads.outer)
        key = (key, *[(type(value).__name__, text(value), len(own.doubts)) for value in values], _spelt(own.doubts))
        return self._store.index(self._scope, Definition(key, self._pool, reads, entries, rows))

    def _candidates(self, conditions: Sequence[Condition]) -> list[Row]:
        """The rows that meet the rarest equality that is needed, and those that may raise a doubt on the way to it."""
        options = [(self._meeting(one.needs), place) for place, one in enumerate(conditions) if one.needs]
        ranges, place = min(options, key=lambda option: _size(option[0]), default=([], None))
        if place is None or _size(ranges) > self._rows.count(self._pool.columns, self._pool.values) // 2:
            return self._all_rows()
        for index in (self._of_field(field) for one in conditions[: place + 1] for field in one.reads):
            ranges.append((index, index.place((_DOUBTS,)), len(index)))
        return _in_order(self._rows, {entry[-1] for index, start, end in ranges for entry in index.between(start, end)})

    def _meeting(self, equalities: Iterable[tuple[Expr, Json]]) -> list[_Range]:
        """The ranges of entries whose rows may meet one of some equalities."""
        indexes = ((self._of_field(field), value) for field, value in equalities)
        return [
            (index, index.place((_EQUALS, key)), index.place((_EQUALS, key + 1)))
            for index, value in indexes
            for key in wanted_keys(value)
        ]

    def _all_rows(self) -> list[Row]:
        return self._rows.where(self._pool.columns, self._pool.values)

    def _rank(self, key: SortKey) -> _Rank:
        value, rank, descending = self._compile.formula(key.value), ranking(key), key.descending
        return lambda scope, row: ascending(rank(value(scope, row)), descending)


def _size(ranges: Iterable[_Range]) -> int:
    return sum(end - start for _, start, end in ranges)


def _spelt(traces: Iterable[Trace]) -> Hashable:
    """A caveat is a part of the model, which outlives its indexes, so its address tells it from the others."""
    return tuple(
        (one.step, _spelt(one.traces)) if isinstance(one, Placed) else one if isinstance(one, Cell) else id(one)
        for one in traces
    )

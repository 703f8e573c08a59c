"""Filter, sort and page rows as a request asks."""

from collections.abc import Callable, Mapping, Sequence
from operator import is_
from typing import TypeAlias

from msgspec.structs import replace

from reapipe.engine.conditions import Condition, FilterReader
from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.indexes import Values, having
from reapipe.engine.listings.listing import Asked, Listing, Unindexable
from reapipe.engine.listings.store import Pool
from reapipe.engine.marks import forget_rows
from reapipe.engine.novelty import unrecorded_orders
from reapipe.engine.paging import Pager
from reapipe.engine.scope import FAULTS, Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model.expressions import ROW, Absent, Column, Each, Expr, If, Query, Rows, Sorted, Sorting, SortKey
from reapipe.model.fields import field_named
from reapipe.model.orders import Wish, facing, ranking, read_wishes, turned
from reapipe.model.values import Row, as_list

Sort: TypeAlias = Callable[[Scope, list[Json]], list[Json]]

MOST_SCANNED = 100
"""A list of no more rows than this is quicker to filter and sort than to index."""


class CompiledQuery:
    def __init__(self, compile: Compile, query: Query, fields: Mapping[str, Expr], *, indexed: bool = False) -> None:
        """With `indexed`, the compiler's tables may never change."""
        self._compile, self._table, self._rows = compile, query.table, compile(query.of)
        self._filter = FilterReader(compile, query, {**fields, **query.fields})
        self._order = Orderer(compile, query.sorting, fields)
        self._page = Pager(compile, query.paging)
        self._source = _Source.of(compile, query.of) if indexed else None

    def __call__(self, scope: Scope) -> Json:
        start, source = len(scope.doubts), self._source
        if source and (listing := self._listing(scope, source)):
            matched = pool = source.among(scope, listing.witnesses)
        else:
            listing, matched = None, (pool := as_list(self._rows(scope)))
        for condition in self._filter(scope):
            matched = _passing(scope, matched, condition)
        if len(scope.doubts) > start and len(matched) < len(pool):
            kept = set(map(id, matched))
            forget_rows(scope, start, self._table, [row for row in pool if id(row) not in kept])
        return self._page(scope, self._order(scope, matched), listing)

    def _listing(self, scope: Scope, source: "_Source") -> Listing | None:
        """None where the rows must be scanned. Whatever goes wrong here is for the scan to meet in its own time."""
        rows = scope.state.tables[source.table]
        if rows.rough_size <= MOST_SCANNED or scope.selection:
            return None
        own = scope.having()
        try:
            if rows.count(source.columns, values := source.values(own)) <= MOST_SCANNED:
                return None
            pool, conditions = Pool(source.table, source.columns, values), [*source.conditions, *self._filter(own)]
            return Listing(self._compile, scope, Asked(pool, conditions, self._order.keys(own), self._page.anchor(own)))
        except (Unindexable, Unanswerable, *FAULTS):
            return None


class _Source:
    """Rows that are found by their stored columns, and then kept if they pass some conditions."""

    def __init__(self, compile: Compile, rows: Rows, conditions: Sequence[Expr]) -> None:
        self.table, (self.columns, self._values) = rows.table, compile.search(rows.table, rows.where)
        self.conditions = [Condition.of(compile, node) for node in conditions]

    @classmethod
    def of(cls, compile: Compile, node: Expr, conditions: tuple[Expr, ...] = ()) -> "_Source | None":
        match node:
            case Rows(table, where) if all(compile.is_cell(Column(table, name)) for name, _ in where):
                return cls(compile, node, conditions)
            case Each(of, If(condition, kept, Absent()), ROW.name) if kept == ROW:
                return cls.of(compile, of, (condition, *conditions))
        return None

    def values(self, scope: Scope) -> Values:
        return self._values(scope, scope.variables.get("row"))

    def among(self, scope: Scope, rows: list[Row]) -> list[Row]:
        rows = having(rows, self.columns, self.values(scope))
        for condition in self.conditions:
            rows = _passing(scope, rows, condition)
        return rows


def _passing(scope: Scope, rows: list[Row], condition: Condition) -> list[Row]:
    passes = condition.passes
    return [row for row in rows if passes(scope, row)]


def compile_sorted(compile: Compile, node: Sorted) -> Formula:
    of, sort = compile.formula(node.of), sorter(compile, node.keys)
    return lambda scope, row: sort(scope, items) if type(items := of(scope, row)) is list else items


def sorter(compile: Compile, keys: Sequence[SortKey]) -> Sort:
    passes = [(compile.formula(key.value), ranking(key), key.descending) for key in reversed(keys)]

    def sort(scope: Scope, items: list[Json]) -> list[Json]:
        for value, rank, descending in passes:
            items = sorted(items, key=lambda item: rank(value(scope, item)), reverse=descending)
        return items

    return sort


def _remembering(sort: Sort) -> Sort:
    """Sort the same rows only once, as each page of a list asks. The order must depend on their cells alone."""
    last: tuple[list[Json], list[Json]] = [], []

    def remembered(scope: Scope, rows: list[Json]) -> list[Json]:
        nonlocal last
        given, ordered = last
        if len(rows) != len(given) or not all(map(is_, rows, given)):
            start, ordered = len(scope.doubts), sort(scope, list(rows))
            if len(scope.doubts) == start:
                last = list(rows), ordered
        return list(ordered)

    return remembered


class Orderer:
    def __init__(self, compile: Compile, sorting: Sorting, fields: Mapping[str, Expr]) -> None:
        self._compile, self._sorting, self._fields = compile, sorting, fields
        self._by, self._direction = compile(sorting.by), compile(sorting.direction)
        sort = sorter(compile, sorting.default)
        self._by_default = _remembering(sort) if all(compile.is_cell(key.value) for key in sorting.default) else sort

    def __call__(self, scope: Scope, rows: list[Row]) -> list[Row]:
        keys = self.keys(scope)
        return (self._by_default if keys is self._sorting.default else sorter(self._compile, keys))(scope, rows)

    def keys(self, scope: Scope) -> Sequence[SortKey]:
        if not (wishes := read_wishes(self._by(scope), self._direction(scope))):
            return self._sorting.default
        if self._sorting.recorded is not None:
            scope.doubts += unrecorded_orders(self._sorting.recorded, wishes)
        keys = [key for wish in wishes for key in facing(self._keys(wish), wish.descending)]
        ties = self._sorting.ties
        if self._sorting.ties_follow and keys and keys[0].descending:
            ties = turned(ties)
        return [*keys, *ties]

    def _keys(self, wish: Wish) -> Sequence[SortKey]:
        sorting = self._sorting
        if not wish.name:
            return sorting.default
        if keys := sorting.named.get(wish.name):
            return keys
        if wish.name not in sorting.named and (field := field_named(self._fields, wish.name)):
            return (replace(sorting.style, value=field),)
        known = ", ".join(name for name, keys in sorting.named.items() if keys) or "the name of a field"
        raise Unanswerable("unknown-order", f"The capture does not show how to sort by {wish.name}. Try {known}.")

"""Filter, sort and page rows as a request asks."""

from collections.abc import Callable, Mapping, Sequence
from operator import is_
from typing import Protocol, TypeAlias

from msgspec.structs import replace

from reapipe.engine.marks import forget_rows
from reapipe.engine.novelty import unrecorded_filters, unrecorded_orders
from reapipe.engine.scope import Evaluate, Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model.comparisons import TESTS, is_plain_pattern
from reapipe.model.expressions import Expr, Paging, Query, Rule, Sorting, SortKey
from reapipe.model.fields import conventional_rule, field_named, needs_every, wanted_values
from reapipe.model.filters import read_filter
from reapipe.model.inputs import dotted, parameters
from reapipe.model.orders import Wish, facing, ranking, read_wishes, turned
from reapipe.model.terms import Filter, Group, Term, UnreadableFilter, keyword, mentioned
from reapipe.model.values import Row, as_list, is_blank, number, text

Sort: TypeAlias = Callable[[Scope, list[Json]], list[Json]]
Predicate: TypeAlias = Callable[[Scope], bool]
"""Whether the scope's `row` passes."""


class Compile(Protocol):
    def __call__(self, node: Expr) -> Evaluate: ...

    def is_cell(self, node: Expr) -> bool: ...


class CompiledQuery:
    def __init__(self, compile: Compile, query: Query, fields: Mapping[str, Expr]) -> None:
        self._table, self._rows = query.table, compile(query.of)
        self._filter = _Filter(compile, query, {**fields, **query.fields})
        self._order = Orderer(compile, query.sorting, fields)
        self._page = Pager(compile, query.paging)

    def __call__(self, scope: Scope) -> Json:
        start, pool = len(scope.doubts), as_list(self._rows(scope))
        matched = self._filter(scope, pool)
        if len(scope.doubts) > start and len(matched) < len(pool):
            kept = set(map(id, matched))
            forget_rows(scope, start, self._table, [row for row in pool if id(row) not in kept])
        return self._page(scope, self._order(scope, matched))


def sorter(compile: Compile, keys: Sequence[SortKey]) -> Sort:
    passes = [(compile(key.value), ranking(key), key.descending) for key in reversed(keys)]

    def sort(scope: Scope, items: list[Json]) -> list[Json]:
        for value, rank, descending in passes:
            ranks = [rank(scope.within("row", item, value)) for item in items]
            items = [items[place] for place in sorted(range(len(items)), key=ranks.__getitem__, reverse=descending)]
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


class _Filter:
    def __init__(self, compile: Compile, query: Query, fields: Mapping[str, Expr]) -> None:
        self._compile, self._query, self._fields = compile, query, fields
        self._defaults = [(compile(default.condition), default.lifted_by) for default in query.defaults]

    def __call__(self, scope: Scope, rows: list[Row]) -> list[Row]:
        asked = self._asked(scope)
        named = mentioned(asked)
        if self._query.recorded is not None:
            scope.doubts += unrecorded_filters(self._query.recorded, asked)
        conditions = [condition for condition, lifted_by in self._defaults if named.isdisjoint(lifted_by)]
        for condition in (*conditions, *map(self._predicate, asked.parts)):
            rows = [row for row in rows if scope.within("row", row, condition)]
        return rows

    def _asked(self, scope: Scope) -> Group:
        roles = self._query.parameters
        sent = list(parameters(scope.inputs, roles))
        for pointer, _ in () if self._query.open else sent:
            if dotted(pointer) not in roles:
                raise self._unknown(str(pointer[-1]))
        try:
            return read_filter(sent, roles)
        except UnreadableFilter as error:
            raise Unanswerable("unreadable-filter", f"The filter is not understood: {error}.") from error

    def _predicate(self, part: Filter) -> Predicate:
        if isinstance(part, Term):
            rule = self._rule(part)
            tests = [self._test(part, rule, value) for value in wanted_values(rule, part.value)]
            combine, wanted = all if needs_every(rule) else any, True
        else:
            tests = [self._predicate(child) for child in part.parts]
            combine, wanted = all if part.joiner == "and" else any, part.joiner != "not"
        if wanted and len(tests) == 1:
            return tests[0]
        return lambda scope: combine(test(scope) for test in tests) == wanted

    def _test(self, term: Term, rule: Rule, value: Json) -> Predicate:
        if (special := rule.special.get(keyword(value))) is not None:
            return self._compile(special)
        if not rule.fields:
            raise Unanswerable("unknown-filter", f"{term.field} takes one of: {', '.join(rule.special)}.")
        if rule.test == "matches" and not is_plain_pattern(value):
            raise Unanswerable("unreadable-filter", "A pattern may use only ^, $, |, . and .* here.")
        test, fields = TESTS[rule.test], [self._compile(field) for field in rule.fields]
        return lambda scope: any(test(field(scope), value) for field in fields)

    def _rule(self, term: Term) -> Rule:
        rule = self._query.rules.get(term.name) or conventional_rule(self._fields, term)
        if rule is None or not (rule.fields or rule.special):
            raise self._unknown(term.name or "text")
        return rule

    def _unknown(self, name: str) -> Unanswerable:
        known = {parameter.partition(".")[2] for parameter in self._query.parameters}
        known |= {term for term, rule in self._query.rules.items() if term and (rule.fields or rule.special)}
        takes = ", ".join(sorted(known)) or "no parameters"
        return Unanswerable("unknown-filter", f"The capture does not show how to filter by {name}. It takes {takes}.")


class Orderer:
    def __init__(self, compile: Compile, sorting: Sorting, fields: Mapping[str, Expr]) -> None:
        self._compile, self._sorting, self._fields = compile, sorting, fields
        self._by, self._direction = compile(sorting.by), compile(sorting.direction)
        sort = sorter(compile, sorting.default)
        self._by_default = _remembering(sort) if all(compile.is_cell(key.value) for key in sorting.default) else sort

    def __call__(self, scope: Scope, rows: list[Row]) -> list[Row]:
        if not (wishes := read_wishes(self._by(scope), self._direction(scope))):
            return self._by_default(scope, rows)
        if self._sorting.recorded is not None:
            scope.doubts += unrecorded_orders(self._sorting.recorded, wishes)
        keys = [key for wish in wishes for key in facing(self._keys(wish), wish.descending)]
        ties = self._sorting.ties
        if self._sorting.ties_follow and keys and keys[0].descending:
            ties = turned(ties)
        return sorter(self._compile, [*keys, *ties])(scope, rows)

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


class Pager:
    def __init__(self, compile: Compile, paging: Paging) -> None:
        self._limit, self._offset = compile(paging.limit), compile(paging.offset)
        self._after, self._anchor, self._inclusive = compile(paging.after), compile(paging.anchor), paging.inclusive

    def __call__(self, scope: Scope, rows: list[Row]) -> Json:
        asked = number(self._limit(scope))
        limit = None if asked is None or asked < 0 else int(asked)
        offset = max(0, int(number(scope.within("limit", limit, self._offset)) or 0)) + self._passed(scope, rows)
        end = len(rows) if limit is None else offset + limit
        following = rows[end] if end < len(rows) else None
        page = {"rows": rows[offset:end], "following": following, "limit": limit, "offset": offset}
        return page | {"matched": rows, "total": len(rows)}

    def _passed(self, scope: Scope, rows: list[Row]) -> int:
        """How many rows a cursor leaves behind, even if the row that it names has gone."""
        if is_blank(after := self._after(scope)):
            return 0
        anchors = [text(scope.within("row", row, self._anchor)) for row in rows]
        if text(after) in anchors:
            return anchors.index(text(after)) + (not self._inclusive)
        descending = len(anchors) > 1 and TESTS["gt"](anchors[0], anchors[-1])
        return sum(TESTS["gt" if descending else "lt"](anchor, after) for anchor in anchors)

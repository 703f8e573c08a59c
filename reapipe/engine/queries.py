"""Filter, sort and page rows as a request asks."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from msgspec.structs import replace

from reapipe.engine.scope import Evaluate, Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model.comparisons import TESTS
from reapipe.model.expressions import Expr, Query, Rule, SortKey
from reapipe.model.fields import conventional_rule, field_named
from reapipe.model.filters import Group, Term, UnreadableFilter, parse_filter, plain_term, terms
from reapipe.model.inputs import dotted, parameters
from reapipe.model.orders import Wish, ranking, read_direction, read_order
from reapipe.model.values import Row, as_list, is_blank, number, text

Compile: TypeAlias = Callable[[Expr], Evaluate]
Predicate: TypeAlias = Callable[[Scope, Row], bool]


def sorter(compile: Compile, keys: Sequence[SortKey]) -> Callable[[Scope, list[Json]], list[Json]]:
    passes = [(compile(key.value), ranking(key), key.descending) for key in reversed(keys)]

    def sort(scope: Scope, items: list[Json]) -> list[Json]:
        for value, rank, descending in passes:
            ranks = [rank(scope.within("row", item, value)) for item in items]
            items = [items[place] for place in sorted(range(len(items)), key=ranks.__getitem__, reverse=descending)]
        return items

    return sort


def matcher(rule: Rule, value: Json) -> Callable[[Sequence[Json]], bool]:
    """Whether the values of a rule's fields pass it, for one value of the term."""
    test, wanted = TESTS[rule.test], value if isinstance(value, list) else [value]
    if rule.separator:
        wanted = [part.strip() for one in wanted for part in text(one).split(rule.separator) if part.strip()]
    combine = all if rule.every or rule.test in ("ne", "lacks") else any
    return lambda held: combine(any(test(field, one) for field in held) for one in wanted)


class CompiledQuery:
    def __init__(self, compile: Compile, query: Query, fields: Mapping[str, Expr]) -> None:
        self._compile, self._query, self._fields = compile, query, fields
        self._rows = compile(query.of)
        self._defaults = [(compile(default.condition), set(default.lifted_by)) for default in query.defaults]
        self._by, self._direction = compile(query.sorting.by), compile(query.sorting.direction)
        self._default_order = sorter(compile, query.sorting.default)
        paging = query.paging
        self._limit, self._offset = compile(paging.limit), compile(paging.offset)
        self._after, self._anchor = compile(paging.after), compile(paging.anchor)

    def __call__(self, scope: Scope) -> Json:
        rows = self._sort(scope, self._filter(scope, as_list(self._rows(scope))))
        asked = number(self._limit(scope))
        limit = None if asked is None or asked < 0 else int(asked)
        offset = max(0, int(number(scope.within("limit", limit, self._offset)) or 0))
        if not is_blank(after := self._after(scope)):
            anchors = [text(scope.within("row", row, self._anchor)) for row in rows]
            offset += anchors.index(text(after)) + 1 if text(after) in anchors else _passed(anchors, text(after))
        page = rows[offset : None if limit is None else offset + limit]
        return {"rows": page, "matched": rows, "total": len(rows), "limit": limit, "offset": offset}

    def _filter(self, scope: Scope, rows: list[Row]) -> list[Row]:
        asked = self._asked(scope)
        names = {name for term in terms(asked) for name in (term.field, f"{term.field}={text(term.value)}")}
        for condition, lifted_by in self._defaults:
            if not names & lifted_by:
                rows = [row for row in rows if scope.within("row", row, condition)]
        if not asked.parts:
            return rows
        passes = self._predicate(asked)
        return [row for row in rows if passes(scope, row)]

    def _asked(self, scope: Scope) -> Group:
        roles = self._query.parameters
        parts: list[Term | Group] = []
        for pointer, value in parameters(scope.inputs, roles):
            role = roles.get(dotted(pointer), "term")
            if role == "term":
                parts.append(plain_term(str(pointer[-1]), value))
            elif role == "expression":
                try:
                    parts.append(parse_filter(value))
                except UnreadableFilter as error:
                    raise Unanswerable("unreadable-filter", f"In {pointer[-1]}: {error}.") from error
        return Group("and", tuple(parts))

    def _predicate(self, part: Term | Group) -> Predicate:
        if isinstance(part, Group):
            tests, combine = [self._predicate(child) for child in part.parts], any if part.joiner == "or" else all
            return lambda scope, row: combine(test(scope, row) for test in tests) != (part.joiner == "not")
        rule = self._rule(part)
        if (special := rule.special.get(text(part.value))) is not None:
            condition = self._compile(special)
            return lambda scope, row: bool(scope.within("row", row, condition))
        if not rule.fields:
            raise Unanswerable("unknown-filter", f"{part.field} takes one of: {', '.join(rule.special)}.")
        fields, passes = [self._compile(field) for field in rule.fields], matcher(rule, part.value)
        return lambda scope, row: passes([scope.within("row", row, field) for field in fields])

    def _rule(self, term: Term) -> Rule:
        if rule := self._query.rules.get(term.name) or conventional_rule(self._fields, term):
            return rule
        known = sorted({name.rpartition(".")[2] for name in self._query.parameters} | set(self._query.rules) - {""})
        takes = f"It takes: {', '.join(known)}." if known else "It takes no parameters."
        raise Unanswerable(
            "unknown-filter", f"The capture does not show how to filter by {term.name or 'text'}. {takes}"
        )

    def _sort(self, scope: Scope, rows: list[Row]) -> list[Row]:
        sorting = self._query.sorting
        wishes, direction = read_order(self._by(scope)), read_direction(self._direction(scope))
        if not wishes and direction is None:
            return self._default_order(scope, rows)
        if not wishes:
            return sorter(self._compile, _facing(sorting.default, direction))(scope, rows)
        keys = [key for wish in wishes for key in self._keys(wish, direction)]
        ties = _turned(sorting.ties) if sorting.ties_follow and keys[0].descending else sorting.ties
        return sorter(self._compile, [*keys, *ties])(scope, rows)

    def _keys(self, wish: Wish, direction: bool | None) -> Sequence[SortKey]:
        sorting = self._query.sorting
        if not (keys := sorting.named.get(wish.name)):
            if (field := field_named(self._fields, wish.name)) is None:
                raise Unanswerable(
                    "unknown-order", f"Cannot sort by {wish.name}. Recorded: {', '.join(sorting.named)}."
                )
            keys = (replace(sorting.style, value=field),)
        return _facing(keys, direction if wish.descending is None else wish.descending)


def _facing(keys: Sequence[SortKey], descending: bool | None) -> Sequence[SortKey]:
    return keys if not keys or descending in (None, keys[0].descending) else _turned(keys)


def _turned(keys: Sequence[SortKey]) -> Sequence[SortKey]:
    return [replace(key, descending=not key.descending) for key in keys]


def _passed(anchors: list[str], after: str) -> int:
    """How many rows come before an anchor whose own row has gone."""
    descending = len(anchors) > 1 and TESTS["gt"](anchors[0], anchors[-1])
    return sum(TESTS["gt" if descending else "lt"](anchor, after) for anchor in anchors)

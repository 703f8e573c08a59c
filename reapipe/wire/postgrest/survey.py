"""Work out each table's columns, key and foreign keys from a recording."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Pairs, Record
from reapipe.model.values import as_list, is_scalar, number, text
from reapipe.model.words import normal, singular
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.postgrest.matching import Kind, Row, in_order, kind_of
from reapipe.wire.postgrest.schema import Table, embedded_rows, join_for, own_columns
from reapipe.wire.postgrest.syntax import Item, Query, Test
from reapipe.wire.rows import succeeded

_PLAIN_OPERATORS = ("eq", "neq", "gt", "gte", "lt", "lte", "in")
_ALL = "1000000"


@dataclass
class _Seen:
    """What the recording shows of one table."""

    lists: list[tuple[Query, list[Row]]] = field(default_factory=list)
    reads: list[Query] = field(default_factory=list)
    """Those of its own path, and those that embed several of its rows."""
    sent: list[Row] = field(default_factory=list)
    written_by: list[tuple[str, ...]] = field(default_factory=list)
    """The columns by which writes picked its rows."""
    embeds: list[tuple[Item, Row, list[Row], bool]] = field(default_factory=list)
    """Each embedding, with the row that holds it, the embedded rows, and whether they were a list."""
    returns: set[str] = field(default_factory=set)
    scopes: list[dict[str, str]] = field(default_factory=list)
    total: float | None = None
    is_updated: bool = False

    @property
    def rows(self) -> list[Row]:
        return [row for _, rows in self.lists for row in rows]


def table_name(path: str) -> str:
    return unquote(path.rpartition("/")[2])


def is_plain(query: Query) -> bool:
    """Whether its rows are picked by comparing their own columns, as the learner can."""
    tests = [one for one in query.conditions if isinstance(one, Test) and not one.negated]
    is_joined = any(item.is_inner for item, _ in query.embeds)
    return not is_joined and sum(test.operator in _PLAIN_OPERATORS for test in tests) == len(query.conditions)


def tables_in(records: Sequence[Record]) -> dict[str, Table]:
    seen: dict[str, _Seen] = defaultdict(_Seen)
    for record in (record for record in records if succeeded(record.response)):
        table = seen[table_name(record.request.path)]
        with suppress(Untranslatable):
            _note_call(seen, table, record, Query.of(record.request))
    tables = {name: _table(name, one) for name, one in sorted(seen.items())}
    for name in tables:
        for holder, column, target in _references(name, seen[name], tables):
            old, kind = tables[holder], tables[target].columns[tables[target].key[0]]
            columns = old.columns | ({column: kind} if old.columns.get(column, "unknown") == "unknown" else {})
            tables[holder] = replace(old, columns=columns, references={column: target} | old.references)
    return {name: replace(table, nested=_nested(name, seen[name], tables)) for name, table in tables.items()}


def _note_call(seen: dict[str, _Seen], table: _Seen, record: Record, query: Query) -> None:
    request, response = record.request, record.response
    rows = [row for row in as_list(response.body.value) if isinstance(row, dict)]
    _note_rows(seen, table, query, rows)
    if request.method not in ("GET", "HEAD"):
        table.sent += [row for row in as_list(request.body.value) if isinstance(row, dict)]
        table.written_by += [tuple(query.equalities)] if query.equalities and len(rows) < 2 else []
        table.returns |= {request.method} if rows else set()
        table.is_updated |= request.method in ("PATCH", "PUT") or "merge" in dict(request.headers).get("prefer", "")
    elif request.method == "GET":
        table.reads.append(query)
        is_last = (query.limit is None or len(rows) < query.limit) and (rows or not query.offset)
        if is_plain(query) and is_last and not query.offset and len(query.conditions) == len(query.equalities) > 0:
            table.scopes.append(query.equalities)
        if is_plain(query) and not query.conditions and table.total is None:
            counted = number(dict(response.headers).get("content-range", "").rpartition("/")[2])
            table.total = counted if counted is not None else query.offset + len(rows) if is_last else None


def _note_rows(seen: dict[str, _Seen], table: _Seen, query: Query, rows: list[Row]) -> None:
    own = [own_columns(row, query) for row in rows]
    table.lists.append((query, own))
    for item, inner in query.embeds:
        for row, shown in zip(own, rows, strict=True):
            found, many = embedded_rows(shown, item, inner), isinstance(shown.get(item.alias), list)
            _note_rows(seen, seen[item.name], inner, found)
            table.embeds.append((item, row, [own_columns(one, inner) for one in found], many))
            seen[item.name].reads += [inner] * many


def _table(name: str, seen: _Seen) -> Table:
    values: dict[str, list[Json]] = defaultdict(list)
    for column, value in (pair for row in (*seen.rows, *seen.sent) for pair in row.items()):
        values[column].append(value)
    columns: dict[str, Kind] = {column: kind_of(held) for column, held in values.items()}
    for query, _ in seen.lists:
        for column, value in query.equalities.items():
            columns.setdefault(column, kind_of([{"true": True, "false": False}.get(value, number(value) or value)]))
    table = Table(columns, _key(name, seen, columns))
    lists = [q for q in seen.reads if is_plain(q) and not (table.key and {*table.key} <= q.equalities.keys())]
    known = {table.key_of(row) if table.key else text(row) for row in seen.rows} - {None}
    has_keys = all(table.key_of(row) or {*table.key} <= q.equalities.keys() for q, rows in seen.lists for row in rows)
    scopes = {text(scope): scope for scope in seen.scopes if has_keys}
    return replace(
        table,
        is_whole=any(rows and item.name == "*" for query, rows in seen.lists for item in query.items),
        scopes=({},) if seen.total is not None and seen.total <= len(known) else tuple(scopes.values()),
        is_listed=bool(lists),
        usual=_usual(lists),
        orders=_orders(seen, columns),
        returns=tuple(sorted(seen.returns)),
        is_updated=seen.is_updated,
    )


def _key(name: str, seen: _Seen, columns: dict[str, Kind]) -> tuple[str, ...]:
    """The first of these that no list repeats: an id, what writes go by, the foreign keys, the first column."""

    def is_unique(key: tuple[str, ...]) -> bool:
        lists = ([tuple(row[c] for c in key) for row in rows if {*key} <= row.keys()] for _, rows in seen.lists)
        is_key = bool(key) and all(columns.get(c) in ("number", "uuid", "text", "clock") for c in key)
        return is_key and all(
            all(is_scalar(part) for one in held for part in one) and len({*held}) == len(held) for held in lists
        )

    ids = [(column,) for column in columns if normal(column) in ("id", "uuid", normal(f"{singular(name)}_id"))]
    foreign = tuple(column for column in columns if column.endswith(("_id", "Id")))
    is_whole = any(item.name == "*" for query, rows in seen.lists if rows for item in query.items)
    guesses = [foreign if len(foreign) > 1 else (), tuple(columns)[:1] if is_whole else ()]
    return next(filter(is_unique, [*ids, *sorted(seen.written_by, key=len, reverse=True), *guesses]), ())


def _usual(lists: Sequence[Query]) -> Pairs:
    orders = [dict(query.parameters).get("order", "") for query in lists]
    usual = [("order", min(orders, key=len))] if orders and all(orders) else []
    usual += [("limit", _ALL)] if lists and all(query.limit is not None for query in lists) else []
    return tuple(usual + [("offset", "0")] * (bool(lists) and all(query.offset for query in lists)))


def _orders(seen: _Seen, columns: dict[str, Kind]) -> dict[str, bool]:
    orders: dict[str, bool] = {}
    for query, rows in seen.lists:
        if query.orders and len(rows) > 1 and (column := query.orders[0].column) in rows[0]:
            ways = (in_order(rows, query.orders[:1], columns, by_bytes=by_bytes) for by_bytes in (True, False))
            orders[column] = orders.get(column, True) and rows in ways
    return orders


def _references(name: str, seen: _Seen, tables: dict[str, Table]) -> Iterator[tuple[str, str, str]]:
    """Each foreign key as its table, its column and its target: by what was embedded, and then by its name."""
    own, keyed = tables[name], {other: table.key[0] for other, table in tables.items() if len(table.key) == 1}
    groups: dict[tuple[str, str, str, bool], list[tuple[Row, Row]]] = defaultdict(list)
    for item, row, found, many in seen.embeds:
        groups[item.name, item.alias, item.hint, many] += [(row, one) for one in found]
    for (target, alias, hint, many), pairs in groups.items():
        holder, named = (target, name) if many else (name, target)
        if named in keyed and tables[holder].key:
            pairs = [pair[::-1] for pair in pairs] if many else pairs
            stems = {normal(singular(word)) for word in ([name] if many else [target, alias])}
            columns = [c for c in tables[holder].columns if (c,) != tables[holder].key or hint == c]
            fitting = [c for c in columns if _stem(c) in stems or (hint and c in hint)]
            fitting = fitting or [c for c in columns if _agrees(pairs, c, keyed[named])]
            if many and not fitting and not tables[holder].is_whole and not _is_shared(tables[holder], pairs):
                fitting = [f"{singular(name)}_id"]
            yield from ((holder, column, named) for column in fitting[:1])
    for column in (column for column in own.columns if column.endswith(("_id", "Id")) and (column,) != own.key):
        yield from ((name, column, other) for other in keyed if _stem(column) == normal(singular(other)))


def _is_shared(table: Table, pairs: Sequence[tuple[Row, Row]]) -> bool:
    """Whether a row was embedded in two others, so that no column of its own can name the one that holds it."""
    holders = defaultdict(set)
    for row, holder in pairs:
        holders[table.key_of(row)].add(text(holder.get("id")))
    return None in holders or any(len(found) > 1 for found in holders.values())


def _stem(column: str) -> str:
    return normal(column.removesuffix("_id").removesuffix("Id"))


def _agrees(pairs: Sequence[tuple[Row, Row]], column: str, key: str) -> bool:
    both = [(row[column], named[key]) for row, named in pairs if column in row and key in named]
    return bool(both) and all(ours == theirs for ours, theirs in both)


def _nested(name: str, seen: _Seen, tables: dict[str, Table]) -> dict[str, tuple[str, ...]]:
    nested: dict[str, dict[str, Json]] = defaultdict(dict)
    for item, _, found, _ in seen.embeds:
        if not join_for(tables, name, item):
            nested[item.name] |= {column: None for row in found for column in row}
    return {member: tuple(columns) for member, columns in nested.items()}

"""A recorded exchange as the plain reads and writes of single rows that it amounts to.

PATCH /books?genre=eq.novel, which gave two rows   →   PATCH /books/1 and PATCH /books/3
GET /books?select=id,author:people(id,name)       →   GET /books, and GET /people/7 for each author
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Pairs, Record, Request, Response, Selection
from reapipe.model.values import as_list, text
from reapipe.wire.dialect import Untranslatable, json_body
from reapipe.wire.postgrest.matching import Row, holds
from reapipe.wire.postgrest.schema import Table, embedded_rows, join_for, own_columns
from reapipe.wire.postgrest.survey import is_plain, table_name
from reapipe.wire.postgrest.syntax import Preferences, Query, unquoted
from reapipe.wire.rows import row_path, succeeded

_Call = tuple[Request, Response]
_NO_ROW = Response(404, body=json_body({"message": "No such row"}))


class Recording:
    """Decodes records in order. It keeps the rows as last seen, to tell which ones a filter picked."""

    def __init__(self, root: str, tables: Mapping[str, Table]) -> None:
        self._root, self._tables = root, tables
        self._rows: dict[str, dict[Json, Row]] = defaultdict(dict)
        self._deleted: set[tuple[str, Json]] = set()

    def calls(self, record: Record) -> list[Record]:
        request, response, name = record.request, record.response, table_name(record.request.path)
        query, preferences = Query.of(request), Preferences.of(request)
        self._tables[name].check(name, query)
        if succeeded(response) and not all(isinstance(row, dict) for row in as_list(response.body.value)):
            raise Untranslatable("The answer is not made of rows.")
        if response.status == 406 and " 0 rows" in text(response.body.value):
            response = Response(200, body=json_body([]))
        if request.method == "HEAD" or response.status in (406, 416):
            calls = []
        elif request.method == "GET":
            calls = list(self._read(name, query, response))
        else:
            calls = list(self._write(name, request, query, preferences, response))
        return [replace(record, request=call, response=result) for call, result in calls]

    def _read(self, name: str, query: Query, response: Response) -> Iterator[_Call]:
        if not succeeded(response):
            raise Untranslatable("The application refused this read.")
        if response.body.kind != "json":
            return
        table, implied = self._tables[name], list[_Call]()
        pinned = table.pinned(query)
        rows = [pinned | self._row(name, query, shown, implied) for shown in as_list(response.body.value)]
        if (key := table.key_of(pinned)) and not rows:
            if len(query.conditions) == len(key) and is_plain(query) and not query.offset:
                yield Request("GET", self._path(name, pinned)), _NO_ROW
        elif key or (table.key and table.is_listed and not is_plain(query)):
            yield from self._items(name, rows)
        else:
            yield from self._list(name, query, (), rows)
        yield from implied

    def _row(self, name: str, query: Query, shown: Row, implied: list[_Call]) -> Row:
        """The row in an answer. What it embeds is added to the implied reads."""
        table, row = self._tables[name], own_columns(shown, query)
        for item, inner in query.embeds:
            join, found = join_for(self._tables, name, item), embedded_rows(shown, item, inner)
            if join is None:
                if inner.conditions or inner.embeds or inner.limit is not None or item.is_spread:
                    raise Untranslatable(f"The capture does not show how {name} is joined to {item.name}.")
                nested = [own_columns(one, inner) for one in found]
                row[item.name] = nested if isinstance(shown.get(item.alias), list) else next(iter(nested), None)
                continue
            rows = [self._row(join.target, inner, one, implied) for one in found]
            ours = (table.pinned(query) | row).get(join.ours)
            if not join.many and (join.theirs in rows[0] if rows else not inner.conditions):
                row.setdefault(join.ours, rows[0][join.theirs] if rows else None)
            if ours is not None and not join.onward:
                rows = [one | {join.theirs: ours} for one in rows]
            if join.many and not join.onward and ours is not None and is_plain(inner):
                implied += self._list(join.table, inner, ((join.theirs, f"eq.{text(ours)}"),), rows)
            else:
                implied += self._items(join.target, rows)
        return row

    def _items(self, name: str, rows: list[Row]) -> Iterator[_Call]:
        for row in filter(self._tables[name].key_of, rows):
            self._remember(name, row)
            selection = _selection(self._tables[name], row)
            yield Request("GET", self._path(name, row), selection=selection), Response(200, body=json_body(row))

    def _list(self, name: str, query: Query, within: Pairs, rows: list[Row]) -> Iterator[_Call]:
        """Rows that leave out their table's key say nothing of any row in particular."""
        table = self._tables[name]
        if table.key and not all(map(table.key_of, rows)):
            return
        for row in rows:
            self._remember(name, row)
        paging = [("limit", str(query.limit))] * (query.limit is not None)
        paging += [("offset", str(query.offset))] * bool(query.offset)
        selection = _selection(table, *rows) or {column: {} for column in table.key or table.columns}
        request = Request("GET", row_path(self._root, name), (*within, *query.parameters, *paging), selection=selection)
        yield request, Response(200, body=json_body(rows))

    def _write(
        self, name: str, request: Request, query: Query, preferences: Preferences, response: Response
    ) -> Iterator[_Call]:
        table, sent, implied = self._tables[name], rows_sent(request), list[_Call]()
        pinned, is_upsert = table.pinned(query), request.method == "PUT" or "resolution" in preferences.stated
        if not succeeded(response):
            if len(sent) > 1 or is_upsert or not (request.method == "POST" or table.key_of(pinned)):
                raise Untranslatable("The application refused this write.")
            path = request.path if request.method == "POST" else self._path(name, pinned)
            yield (
                Request(request.method, path, body=json_body(sent[0]) if sent else Body()),
                replace(response, headers=()),
            )
            return
        returned = as_list(response.body.value) if response.body.kind == "json" else None
        shown = [pinned | self._row(name, query, one, implied) for one in returned or ()]
        if request.method in ("POST", "PUT"):
            conflict, ignores = conflict_columns(request, table), "ignore" in preferences.stated.get("resolution", "")
            olds = [self._find(name, row, conflict) if is_upsert else None for row in sent]
            kept = [(row, old) for row, old in zip(sent, olds, strict=True) if not (old and ignores)]
            for (row, old), result in zip_longest(kept, shown if len(shown) == len(kept) else ()):
                yield self._change("PATCH" if old else "POST", name, old or {}, row, result)
        elif not table.key:
            raise Untranslatable(f"The capture shows no key of {name}.")
        else:
            is_known = returned is not None and all(map(table.key_of, shown))
            for row in shown if is_known else self._picked(name, query, response):
                yield from self._items(name, [row] * (is_known and request.method == "DELETE"))
                yield self._change(request.method, name, row, next(iter(sent), {}), row if is_known else None)
        yield from implied if request.method != "DELETE" else ()

    def _change(self, method: str, name: str, old: Row, sent: Row, result: Row | None) -> _Call:
        table = self._tables[name]
        path = row_path(self._root, name) if method == "POST" else self._path(name, old)
        if method == "DELETE":
            self._rows[name].pop(table.key_of(old), None)
            self._deleted.add((name, table.key_of(old)))
            return Request(method, path), Response(204)
        sent = sent if method == "POST" else changes(table, old, sent)
        self._remember(name, old | sent | (result or {}))
        request, status = Request(method, path, body=json_body(sent)), 201 if method == "POST" else 200
        if result and (not table.key or table.key_of(result)):
            return replace(request, selection=_selection(table, result)), Response(status, body=json_body(result))
        return request, Response(status, body=Body("unknown" if method in table.returns else "empty"))

    def _picked(self, name: str, query: Query, response: Response) -> list[Row]:
        """The rows that a write changed, where its answer does not name them."""
        table, span = self._tables[name], dict(response.headers).get("content-range", "")
        if span == "*/0" or response.body.value == []:
            return []
        if (key := table.key_of(table.pinned(query))) and key not in self._rows[name]:
            return [] if (name, key) in self._deleted else [table.pinned(query)]
        rows = list(self._rows[name].values())
        if not key and any(test.column not in row for row in rows for test in query.tests):
            raise Untranslatable("The capture does not show which rows this write changed.")
        rows = [table.pinned(query) | self._rows[name][key]] if key else rows
        return [row for row in rows if all(holds(condition, row, table.columns) for condition in query.conditions)]

    def _find(self, name: str, sent: Row, columns: tuple[str, ...]) -> Row | None:
        rows = self._rows[name].values() if columns and {*columns} <= sent.keys() else ()
        return next((row for row in rows if all(row.get(column) == sent[column] for column in columns)), None)

    def _remember(self, name: str, row: Row) -> None:
        if key := self._tables[name].key_of(row):
            self._rows[name][key] = self._rows[name].get(key, {}) | row

    def _path(self, name: str, row: Row) -> str:
        return row_path(self._root, name, *(row[column] for column in self._tables[name].key))


def rows_sent(request: Request) -> list[Row]:
    """The rows in a body. `columns` picks their members, and makes a missing one null unless defaults are preferred."""
    if request.method == "DELETE":
        return []
    rows: list[Json] = as_list(request.body.value) if request.body.kind in ("json", "form") else [None]
    if not all(isinstance(row, dict) for row in rows) or (request.method != "POST" and len(rows) != 1):
        raise Untranslatable("The body must be a JSON object or, for an insert, an array of them.")
    if not (columns := _names(request, "columns")):
        if any(row.keys() != rows[0].keys() for row in rows):
            raise Untranslatable("All objects must have the same members, unless columns lists them.")
        return rows
    has_defaults = Preferences.of(request).stated.get("missing") == "default"
    return [{column: row.get(column) for column in columns if column in row or not has_defaults} for row in rows]


def conflict_columns(request: Request, table: Table) -> tuple[str, ...]:
    return _names(request, "on_conflict") or table.key


def changes(table: Table, old: Row, sent: Row) -> Row:
    """An update's members, without a key that only repeats the row's."""
    return {column: value for column, value in sent.items() if column not in table.key or old.get(column) != value}


def _names(request: Request, parameter: str) -> tuple[str, ...]:
    return tuple(unquoted(name.strip()) for name in dict(request.query).get(parameter, "").split(",") if name)


def _selection(table: Table, *rows: Row) -> Selection:
    """The members that some rows show."""
    selection: Selection = {column: {} for row in rows for column in row}
    for member in selection.keys() & table.nested.keys():
        selection[member] = {column: {} for row in rows for one in as_list(row.get(member)) for column in one}
    return selection

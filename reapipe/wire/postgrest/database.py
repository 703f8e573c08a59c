"""Run queries and writes on the copy's state, through plain calls."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt, refusal
from reapipe.model.exchange import Body, Request, Response, Selection
from reapipe.model.values import as_list, text
from reapipe.wire.dialect import Send, Untranslatable, json_body, members_of
from reapipe.wire.postgrest.matching import Row, holds, in_order
from reapipe.wire.postgrest.schema import Join, Table, join_for
from reapipe.wire.postgrest.syntax import Item, Query
from reapipe.wire.provenance import combined
from reapipe.wire.rows import Halt, assumed, row_path, succeeded

_LEFT_OUT = "no recorded call left out query."
"""A doubt that does not apply, since no parameter is required and `Table.scopes` says which rows may be missing."""
_NO_SUCH_REFERENCE = {"code": "23503", "details": None, "hint": None, "message": "violates foreign key constraint"}


class Page(NamedTuple):
    rows: list[Row]
    """With their own columns, and their embedded rows under each item's alias."""
    total: int


class Database:
    """The calls of one request. It keeps their answers, and doubts of its own."""

    def __init__(self, root: str, tables: Mapping[str, Table], send: Send) -> None:
        self._root, self._tables, self._send = root, tables, send
        self._read: dict[tuple[str, str], list[Row]] = {}
        self._written = self._read_in_doubt = False
        self.answers: list[Answer] = []
        self.doubts: list[Doubt] = []

    def find(self, name: str, query: Query, within: Row | None = None) -> Page:
        """The rows that a query picks, among those that hold the values `within`."""
        table, selection = self._tables[name], self.selection(name, query, within or ())
        rows = self.rows(name, table.pinned(query) | (within or {}), selection)
        rows = [row for row in rows if all(row.get(column) == value for column, value in (within or {}).items())]
        return self._page(name, query, rows)

    def rows(self, name: str, known: Row, selection: Selection) -> list[Row]:
        """At least the rows that hold the known values."""
        table, path = self._tables[name], row_path(self._root, name)
        if key := table.key_of(known):
            found = self._fetch(Request("GET", row_path(path, *key), selection=selection))
            if found is None:
                found = [row for row in self._all(name, selection) if table.key_of(row) == key]
            if found:
                return found
        if not table.is_shown(known):
            self.doubts.append(assumed(f"the capture never lists all of {name}, so the copy may lack some rows"))
        return [] if key else self._all(name, selection)

    def selection(self, name: str, query: Query, more: Iterable[str] = ()) -> Selection:
        """The columns that a query reads. It is refused if the capture does not show them all."""
        table = self._tables[name]
        table.check(name, query)
        columns = [*table.key, *more, *(part.column for part in query.tests), *(part.column for part in query.orders)]
        columns += [column for item in query.items for column in (table.columns if item.name == "*" else [item.name])]
        selection: Selection = {column: {} for column in columns if column in table.columns}
        for item, inner in query.embeds:
            if join := join_for(self._tables, name, item):
                self.selection(join.target, inner)
                selection[join.ours] = {}
            else:
                selection[item.name] = {column: {} for column in _nested_columns(name, table, item, inner)}
        return selection

    def shown(self, name: str, query: Query, row: Row) -> Row:
        """A row of a page, as `select` spells it."""
        table, shown = self._tables[name], Row()
        for item in query.items:
            if item.name == "*":
                shown |= {column: row.get(column) for column in table.columns}
                self.doubts += [assumed(f"the capture never selects all columns of {name}")] * (not table.is_whole)
            elif not item.query:
                shown[item.alias] = row.get(item.name)
            elif item.is_spread:
                if isinstance(held := row[_slot(item)], list):
                    raise Untranslatable("The copy spreads one embedded row, but not a list of them.")
                shown |= held or dict.fromkeys(one.alias for one in item.query.items)
            elif item.query.items:
                shown[item.alias] = row[_slot(item)]
        return shown

    def embedding(self, name: str, query: Query, row: Row) -> Row:
        return row | {_slot(item): self._embedded(name, item, inner, row) for item, inner in query.embeds}

    def write(self, method: str, name: str, old: Row, sent: Row | None) -> Row:
        """Change one row, and return what is known of it. The application's error ends the request."""
        table = self._tables[name]
        if method != "POST" and not table.key:
            raise Untranslatable(f"The capture shows no key of {name}, so its rows cannot be changed.")
        path = row_path(self._root, name, *(() if method == "POST" else table.key_of(old) or ()))
        selection: Selection | None = {column: {} for column in table.key} or None
        answer = self._send(
            Request(method, path, body=Body() if sent is None else json_body(sent), selection=selection)
        )
        if answer.source != "refused" and not succeeded(answer.response) and self._written:
            reason = text(answer.response.body.value)[:300]
            raise Halt(
                refusal(answer.tool, "untranslatable", f"One of the rows is refused, so none is written: {reason}")
            )
        if answer.source == "state" and answer.response.status == 404:
            guess = assumed("no recorded write named a row that is not there")
            raise Halt(combined(Response(409, body=json_body(_NO_SUCH_REFERENCE)), [answer], guess))
        if answer.source == "refused" or not succeeded(answer.response):
            raise Halt(answer)
        if self._read_in_doubt and method != "POST":
            self.doubts.append(assumed("the rows to change were found by a read that is in doubt"))
        self._written = True
        self._read.clear()
        self.answers.insert(0, answer)  # The first says what kind of answer the whole is.
        return old | (sent or {}) | (members_of(answer.response) if method == "POST" else {})

    def _page(self, name: str, query: Query, rows: Sequence[Row]) -> Page:
        table, aliases = self._tables[name], {item.alias: _slot(item) for item, _ in query.embeds}
        is_joined = any(item.is_inner for item, _ in query.embeds) or any(t.column in aliases for t in query.tests)
        if is_joined:
            rows = [self.embedding(name, query, row) for row in rows]
            rows = [row for row in rows if all(row[_slot(item)] for item, _ in query.embeds if item.is_inner)]
            rows = [row | {alias: row[slot] or None for alias, slot in aliases.items()} for row in rows]
        rows = [row for row in rows if all(holds(condition, row, table.columns) for condition in query.conditions)]
        ordered = in_order(rows, query.orders, table.columns, by_bytes=False)
        page = ordered[query.offset :][: query.limit]
        if query.items and page and len(rows) > 1:
            self.doubts += map(assumed, _order_doubts(name, table, query, ordered))
        return Page(page if is_joined else [self.embedding(name, query, row) for row in page], len(rows))

    def _embedded(self, name: str, item: Item, query: Query, row: Row) -> Json:
        if (join := join_for(self._tables, name, item)) is None:
            held, columns = row.get(item.name), _nested_columns(name, self._tables[name], item, query)
            aliases = {one.name: one.alias for one in query.items}
            found = [{aliases.get(c, c): one.get(c) for c in columns} for one in as_list(held)]
            return found if isinstance(held, list) else next(iter(found), None)
        rows = self._joined(join, query, row.get(join.ours))
        found = [self.shown(join.target, query, one) if query.items else one for one in rows]
        return found if join.many else next(iter(found), None)

    def _joined(self, join: Join, query: Query, value: Json) -> list[Row]:
        if value is None:
            return []
        if not (onward := join.onward):
            return self.find(join.table, query, {join.theirs: value}).rows
        links = self.find(join.table, Query([Item(onward.ours, onward.ours)]), {join.theirs: value}).rows
        selection = self.selection(onward.table, query)
        rows = [row for link in links for row in self.rows(onward.table, {onward.theirs: link[onward.ours]}, selection)]
        return self._page(onward.table, query, rows).rows

    def _all(self, name: str, selection: Selection) -> list[Row]:
        request = Request("GET", row_path(self._root, name), self._tables[name].usual, selection=selection)
        if (rows := self._fetch(request)) is None:
            raise Untranslatable(f"The capture never lists the rows of {name} with their key.")
        return rows

    def _fetch(self, request: Request) -> list[Row] | None:
        """The rows that a read gives, or None if the state cannot answer it."""
        if (asked := (request.path, text(request.selection))) not in self._read:
            answer = self._send(request)
            if answer.reason == "no-such-row" or (answer.source == "state" and answer.response.status == 404):
                return []
            if answer.reason in ("doubted", "not-served"):
                raise Halt(answer)
            if answer.source == "refused" or not succeeded(answer.response):
                return None
            doubts = tuple(doubt for doubt in answer.doubts if not doubt.note.startswith(_LEFT_OUT))
            self.answers.append(replace(answer, doubts=doubts))
            self._read_in_doubt |= bool(doubts)
            rows = self._read[asked] = as_list(answer.response.body.value)
            for column in (column for column in request.selection or () if any(column not in row for row in rows)):
                self.doubts.append(assumed(f"the capture does not show {column} of every row of {request.path}"))
        return self._read[asked]


def _slot(item: Item) -> str:
    """Where a row holds what an item embeds, apart from its columns."""
    return f"({item.alias})"


def _nested_columns(name: str, table: Table, item: Item, query: Query) -> list[str]:
    known = table.nested.get(item.name, ())
    columns = [column for one in query.items for column in (known if one.name == "*" else [one.name])]
    if not known or not {*columns} <= {*known} or query.parameters or query.offset or query.limit is not None:
        raise Untranslatable(f"The capture does not show how {name} is joined to {item.name[:100]}.")
    return columns


def _order_doubts(name: str, table: Table, query: Query, rows: list[Row]) -> Iterable[str]:
    if in_order(rows, query.orders, table.columns, by_bytes=True) != rows:
        yield "this order of texts depends on the database's collation"
    for column in (order.column for order in query.orders if order.column not in table.orders):
        if table.columns[column] == "text":
            yield f"no recorded call sorted by {column}, which may have an order of its own"
    places = {text([row.get(order.column) for order in query.orders]) for row in rows}
    if len(places) < len(rows) and (table.is_updated or query.orders or dict(table.usual).get("order")):
        yield f"the request leaves the order of some rows of {name} to the database"

"""PostgREST's requests name rows by filters. The model sees a table's list, and reads and writes of single rows.

Its query language is the same on every server, so the dialect itself filters, sorts, pages, joins and counts.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.model.answer import Answer
from reapipe.model.exchange import Body, Pairs, Procedure, Record, Request, Response
from reapipe.model.values import as_list, text
from reapipe.model.words import snake
from reapipe.wire.dialect import Dialect, Send, Untranslatable, json_body, members_of
from reapipe.wire.postgrest.database import Database, Page
from reapipe.wire.postgrest.matching import Row
from reapipe.wire.postgrest.recording import Recording, changes, conflict_columns, rows_sent
from reapipe.wire.postgrest.schema import Table
from reapipe.wire.postgrest.survey import table_name, tables_in
from reapipe.wire.postgrest.syntax import ONE_OBJECT, Item, Preferences, Query
from reapipe.wire.provenance import combined
from reapipe.wire.rows import Halt, answered, assumed, row_path, succeeded, unrepeated

_FILTER = re.compile(r"(not\.)?(eq|neq|[gl]te?|i?like|is)\..|(not\.)?in\.\(")
_RANGE = re.compile(r"(\d+-\d+|\*)/(\d+|\*)")
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_APPLIED = ("resolution", "missing", "return", "count", "handling")
_NOT_ONE_ROW = "Cannot coerce the result to a single JSON object"


class PostgREST(Dialect, frozen=True):
    root: str
    tables: dict[str, Table]
    sends: tuple[str, ...] = ()
    """Which of Content-Range and Preference-Applied reached the recording."""
    not_one_row: str = ""
    """Its message for a request for one object that picks another number of rows."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        if not (roots := [record.request.path.rpartition("/")[0] for record in records if _shows_postgrest(record)]):
            return None
        root = max(sorted({*roots}), key=roots.count)
        own = [record for record in records if record.request.path.rpartition("/")[0] == root]
        others = {r.request.path for r in own if not _fits(r) or not table_name(r.request.path)}
        others |= {record.request.path.rpartition("/")[0] for record in records if succeeded(record.response)}
        own = [record for record in own if record.request.path not in others]
        asking = [record.request for record in own if record.request.query and succeeded(record.response)]
        if sum(map(_is_readable, asking)) < len(asking) / 2:
            return None
        headers = {name for record in own for name, _ in record.response.headers}
        messages = (members_of(record.response).get("message") for record in own if record.response.status == 406)
        sends = tuple(sorted(headers & {"content-range", "preference-applied"}))
        return cls(root, tables, sends, text(next(messages, ""))) if (tables := tables_in(own)) else None

    @property
    def headers(self) -> tuple[str, ...]:
        return ("accept",)

    @property
    def templates(self) -> tuple[str, ...]:
        lists = {name: row_path(self.root, name) for name in self.tables if re.fullmatch(r"[^{}?\s]*", self.root)}
        return (*lists.values(), *(path + _parameters(self.tables[name].key) for name, path in lists.items()))

    def speaks(self, request: Request) -> bool:
        is_table = request.path.rpartition("/")[0] == self.root and table_name(request.path) in self.tables
        return is_table and request.method in _METHODS

    def decoded(self, record: Record) -> list[Record]:
        return self._decoded(record, Recording(self.root, self.tables))

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        recording = Recording(self.root, self.tables)
        decoded = [self._decoded(record, recording) for record in records]
        made = {(r.request.method, r.request.path) for r, calls in zip(records, decoded, strict=True) if calls}
        for record, calls in zip(records, decoded, strict=True):
            if (record.request.method, record.request.path) not in made:  # A route that makes no call has no tool.
                calls.append(replace(record, request=_verbatim(record.request)))
        return unrepeated(decoded)

    def answer(self, request: Request, send: Send) -> Answer:
        answer = answered(lambda: self._answer(request, Database(self.root, self.tables, send)))
        if answer.source == "refused" and request.method in ("GET", "HEAD"):
            recorded = send(_verbatim(request))
            return answer if recorded.source == "refused" else recorded
        return answer

    def _decoded(self, record: Record, recording: Recording) -> list[Record]:
        try:
            return recording.calls(record) if self.speaks(record.request) else [record]
        except Untranslatable:
            return [replace(record, request=_verbatim(record.request))]

    def _answer(self, request: Request, database: Database) -> Answer:
        name, query, preferences = table_name(request.path), Query.of(request), Preferences.of(request)
        if request.method in ("GET", "HEAD"):
            page = database.find(name, query)
            status = 206 if "count" in preferences.stated and len(page.rows) < page.total else 200
            if "count" in preferences.stated and query.offset > page.total:
                raise Untranslatable(f"The offset {query.offset} is beyond the {page.total} rows.")
            self._require_one(preferences, len(page.rows), database)
        else:
            write = self._insert if request.method in ("POST", "PUT") else self._change
            status, page = write(name, request, query, preferences, database)
        body = Body()
        if request.method == "GET" or (preferences.returns_rows and request.method != "HEAD"):
            rows = [database.shown(name, query, row) for row in page.rows]
            body = Body("json", rows[0], ONE_OBJECT) if preferences.one_object else json_body(rows)
        if preferences.stated.get("count", "exact") != "exact":
            database.doubts.append(assumed("the database only estimates this count"))
        response = Response(status, self._headers(request, query, preferences, page), body)
        return combined(response, database.answers, *database.doubts)

    def _insert(
        self, name: str, request: Request, query: Query, preferences: Preferences, database: Database
    ) -> tuple[int, Page]:
        table, sent, written, is_new = self.tables[name], rows_sent(request), [], False
        resolution = "merge-duplicates" if request.method == "PUT" else preferences.stated.get("resolution")
        conflict = conflict_columns(request, table)
        database.selection(name, query, conflict)
        if request.method == "PUT" and not (table.key_of(sent[0]) == table.key_of(table.pinned(query)) is not None):
            raise Untranslatable("A PUT must pick one row by its key, and send that key.")
        self._require_one(preferences, len(sent), database)
        for row in sent:
            known = {column: row.get(column) for column in conflict}
            may_exist = resolution and known and None not in known.values()
            old = database.find(name, Query([]), known).rows if may_exist else []
            if not old:
                written.append(self._inserted(name, row, database, is_needed=preferences.returns_rows))
            elif resolution == "merge-duplicates":
                written.append(database.write("PATCH", name, old[0], changes(table, old[0], row)))
            is_new |= not old
        if preferences.returns_rows:
            written = [self._again(name, query, row, database) for row in written]
        if request.method == "PUT" and not preferences.returns_rows:
            return 204, Page(written, len(written))
        return 201 if is_new or resolution != "merge-duplicates" else 200, Page(written, len(written))

    def _inserted(self, name: str, sent: Row, database: Database, *, is_needed: bool) -> Row:
        """A new row. If no recorded insert gave its key, that is the one which the table did not have before."""
        table = self.tables[name]
        if not is_needed or "POST" in table.returns or not table.key or table.key_of(sent):
            return database.write("POST", name, {}, sent)
        before = set(map(table.key_of, database.find(name, Query([])).rows))
        database.write("POST", name, {}, sent)
        return next((row for row in database.find(name, Query([])).rows if table.key_of(row) not in before), sent)

    def _change(
        self, name: str, request: Request, query: Query, preferences: Preferences, database: Database
    ) -> tuple[int, Page]:
        table, sent = self.tables[name], next(iter(rows_sent(request)), None)
        if query.limit is not None or query.offset:
            raise Untranslatable("The copy does not limit an update or a delete.")
        if not query.conditions:
            database.doubts.append(assumed("many servers refuse a write that has no filter"))
        is_shown = preferences.returns_rows and sent is None
        database.selection(name, query)
        rows = database.find(name, query if is_shown else Query([], query.conditions)).rows
        rows = [] if sent == {} else rows
        self._require_one(preferences, len(rows), database)
        rows = [database.write(request.method, name, row, sent and changes(table, row, sent)) for row in rows]
        if preferences.returns_rows and not is_shown:
            rows = [self._again(name, query, row, database) for row in rows]
        return 200 if preferences.returns_rows else 204, Page(rows, len(rows))

    def _again(self, name: str, query: Query, row: Row, database: Database) -> Row:
        """A written row as it now is."""
        found = database.rows(name, row, database.selection(name, query)) if self.tables[name].key_of(row) else [row]
        if not found or not {item.name for item in query.items if _is_column(item)} <= found[0].keys():
            raise Untranslatable(f"The capture does not show what a written row of {name} holds.")
        return database.embedding(name, query, found[0])

    def _require_one(self, preferences: Preferences, count: int, database: Database) -> None:
        if preferences.one_object and count != 1:
            error = {"code": "PGRST116", "details": f"The result contains {count} rows", "hint": None}
            response = Response(406, body=json_body(error | {"message": self.not_one_row or _NOT_ONE_ROW}))
            doubts = [assumed("versions word this error differently")] * (not self.not_one_row)
            raise Halt(combined(response, database.answers, *database.doubts, *doubts))

    def _headers(self, request: Request, query: Query, preferences: Preferences, page: Page) -> Pairs:
        headers, stated = [], preferences.stated
        if request.method != "PUT" and ("content-range" in self.sends or "count" in stated):
            has_span = page.rows and request.method not in ("POST", "DELETE")
            span = f"{query.offset}-{query.offset + len(page.rows) - 1}" if has_span else "*"
            headers.append(("content-range", f"{span}/{page.total if 'count' in stated else '*'}"))
        applied = [n for n in _APPLIED if n in stated and (request.method not in ("GET", "HEAD") or n in _APPLIED[3:])]
        if applied and "preference-applied" in self.sends:
            headers.append(("preference-applied", ", ".join(f"{name}={stated[name]}" for name in applied)))
        table = self.tables[table_name(request.path)]
        if stated.get("return") == "headers-only" and len(page.rows) == 1 and table.key_of(page.rows[0]):
            key = "&".join(f"{column}=eq.{text(page.rows[0][column])}" for column in table.key)
            headers.append(("location", f"/{table_name(request.path)}?{key}"))
        return tuple(headers)


def _parameters(key: Sequence[str]) -> str:
    names = (name if re.fullmatch("[a-z][a-z0-9_]*", name) else f"key_{n}" for n, name in enumerate(map(snake, key)))
    return "".join(f"/{{{name}}}" for name in names)


def _is_column(item: Item) -> bool:
    return not item.query and item.name != "*"


def _verbatim(request: Request) -> Request:
    """What cannot be translated is an operation of its own, so that nothing else learns from it."""
    headers = tuple(pair for pair in request.headers if pair[0] != "accept" or re.search("csv|vnd|geo", pair[1]))
    words = (f"{name}={value}" for name, value in (*request.query, *headers))
    return replace(request, headers=headers, procedure=Procedure("verbatim", ("verbatim", *words)))


def _shows_postgrest(record: Record) -> bool:
    request, response = record.request, record.response
    if text(members_of(response).get("code")).startswith("PGRST") or response.body.media_type == ONE_OBJECT:
        return "/rpc/" not in request.path
    is_rows = succeeded(response) and (isinstance(response.body.value, list) or response.body.kind == "empty")
    is_ranged = any(name == "content-range" and _RANGE.fullmatch(value) for name, value in response.headers)
    is_open = is_ranged and ("select" in dict(request.query) or dict(response.headers)["content-range"].endswith("*"))
    return is_rows and "/rpc/" not in request.path and (is_open or any(_FILTER.match(v) for _, v in request.query))


def _is_readable(request: Request) -> bool:
    try:
        return bool(Query.of(request))
    except Untranslatable:
        return False


def _fits(record: Record) -> bool:
    """Whether an answer could be a table's: an error, nothing, a list of rows, or the one row that was asked for."""
    body = record.response.body
    if body.kind != "json" or not succeeded(record.response):
        return True
    is_one = body.media_type == ONE_OBJECT or ONE_OBJECT in dict(record.request.headers).get("accept", "")
    return (is_one or isinstance(body.value, list)) and all(isinstance(row, dict) for row in as_list(body.value))

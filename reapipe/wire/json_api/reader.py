"""Follow relationships through the state, for `include` and for the routes that the capture lacks."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body, Request, Response
from reapipe.model.values import as_list, text
from reapipe.wire.dialect import Send, Untranslatable, members_of
from reapipe.wire.json_api.resources import Row, Type, is_resource
from reapipe.wire.json_api.routes import Includes, Route, Wishes
from reapipe.wire.json_api.survey import MEDIA_TYPE
from reapipe.wire.rows import Halt, assumed, row_path, succeeded


class Reader:
    """The calls of one request. It keeps their answers, and doubts of its own."""

    def __init__(self, types: Mapping[str, Type], send: Send, wishes: Wishes) -> None:
        self._types, self._send, self.wishes = types, send, wishes
        self._rows: dict[tuple[str, str, tuple[str, ...]], Row] = {}
        self.answers: list[Answer] = []
        self.doubts: list[Doubt] = []

    def primary(self, call: Request, route: Route | None) -> Response:
        answer = self._send(call)
        if answer.reason == "unknown-route" and route and route.id and not call.query:
            self.doubts.append(assumed("no recorded call took this route, which follows the specification"))
            if route.relationship:
                return self._through_row(call, route)
            if call.method == "GET":
                shown = (call.selection or {}).get("data", {})
                linked = [name for name, one in self._types[route.type].relationships.items() if one.column in shown]
                return _document(self._row(route.type, route.id, {name: {} for name in linked}, is_named=True))
        return self._kept(answer)

    def check(self, name: str, includes: Includes) -> None:
        """Refuse to include what is not a relationship, even of no rows."""
        for step, below in includes.items() if name in self._types else ():
            if (relationship := self._types[name].relationships.get(step)) is None:
                raise Untranslatable(f"The capture shows no such relationship of {name} as {step[:100]}.")
            self.check(relationship.types[0] if len(relationship.types) == 1 else "", below)

    def included(self, primary: Sequence[Row]) -> list[Row]:
        """Each row that the includes reach, once, and none that is primary data."""
        found: dict[tuple[str, str], Row] = {}
        pending = [(primary, self.wishes.includes)]
        for rows, includes in pending:
            for name, below in includes.items():
                related = {_identity(one): one for row in rows for one in self._related(row, name, below)}
                found |= {key: found.get(key, {}) | row for key, row in related.items()}
                pending.append((list(related.values()), below))
        shown = set(map(_identity, primary))
        return [row for key, row in found.items() if key not in shown]

    def _related(self, row: Row, name: str, below: Includes) -> list[Row]:
        return [self._row(one["type"], text(one["id"]), below) for one in as_list(self._linkage(row, name))]

    def _linkage(self, row: Row, name: str) -> Row | list[Row] | None:
        relationship = self._types.get(row["type"], Type()).relationships.get(name)
        if relationship is None or relationship.column not in row:
            raise Untranslatable(f"The capture never shows what {name[:100]} holds for {row['type']}.")
        return relationship.data(row[relationship.column])  # type: ignore[no-any-return]

    def _row(self, name: str, key: str, includes: Includes, *, is_named: bool = False) -> Row:
        """A row by its own route or, if that was never recorded, from its type's list.

        If the path names it, the application's own error is the answer when it is missing.
        """
        if (wanted := (name, key, tuple(includes))) not in self._rows:
            if (type_ := self._types.get(name)) is None:
                raise Untranslatable(f"The capture never shows a resource of the type {name[:100]}.")
            selection = {"data": type_.selection(self.wishes.fields.get(name), includes)}
            answer = self._send(Request("GET", row_path(type_.path, key), selection=selection))
            if answer.source == "refused" and answer.reason != "no-such-row":
                answer = self._send(Request("GET", type_.path, selection=selection))
            if is_named and not succeeded(answer.response):
                raise Halt(answer)
            for row in filter(is_resource, as_list(members_of(self._kept(answer)).get("data"))):
                self._rows[*_identity(row), tuple(includes)] = row
        if wanted not in self._rows:
            raise Untranslatable(f"The copy has no resource {key[:100]} of the type {name}.")
        return self._rows[wanted]

    def _through_row(self, call: Request, route: Route) -> Response:
        """A related or relationship route, as a read or an update of the row that has the relationship."""
        assert route.id and route.relationship
        type_, name = self._types[route.type], route.relationship
        relationship, row = type_.relationships[name], self._row(route.type, route.id, {name: {}}, is_named=True)
        if call.method == "GET":
            related = self._related(row, name, self.wishes.includes)
            return _document(related if relationship.many else next(iter(related), None))
        sent = members_of(call)
        is_allowed = call.method == "PATCH" or (relationship.many and call.method in ("POST", "DELETE"))
        if not (route.is_linkage and is_allowed and relationship.column in sent):
            raise Untranslatable(f"The capture has no {call.method} of this route.")
        keys, held = sent[relationship.column], as_list(row.get(relationship.column))
        if call.method == "POST":
            keys = [*held, *(key for key in as_list(keys) if key not in held)]
        elif call.method == "DELETE":
            keys = [key for key in held if key not in as_list(keys)]
        body = replace(call.body, value={"type": route.type, relationship.column: keys})
        response = self._kept(self._send(Request("PATCH", row_path(type_.path, route.id), body=body)))
        return Response(204) if succeeded(response) else response

    def _kept(self, answer: Answer) -> Response:
        if answer.source == "refused":
            raise Halt(answer)
        self.answers.append(answer)
        return answer.response


def _identity(row: Row) -> tuple[str, str]:
    return row["type"], text(row.get("id"))


def _document(data: Row | list[Row] | None) -> Response:
    return Response(200, body=Body("json", {"data": data}, MEDIA_TYPE))

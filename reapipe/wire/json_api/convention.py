"""JSON:API's documents as plain calls on flat rows.

GET /books/1?include=author   →   GET /books/1, and GET /people/3 for the row that it includes
"""

from collections.abc import Iterator, Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body, Record, Request, Response, Selection
from reapipe.model.values import as_list, text
from reapipe.wire.dialect import Dialect, Send, Untranslatable, holding, members_of, without
from reapipe.wire.json_api.reader import Reader
from reapipe.wire.json_api.resources import ROW, Row, Type, is_resource, resources_in
from reapipe.wire.json_api.routes import Includes, Route, Wishes, is_wish
from reapipe.wire.json_api.survey import MEDIA_TYPE, Echo, echo_in, is_document, types_in
from reapipe.wire.provenance import combined
from reapipe.wire.rows import answered, assumed, row_path, succeeded, unrepeated, with_parameters, without_parameters


class JsonApi(Dialect, frozen=True):
    types: dict[str, Type]
    wished: tuple[str, ...] = ()
    """Which of `include` and `fields` a successful call used. A server need not support either."""
    echo: Echo = Echo()
    lists_nothing: bool = False
    """Whether `included` is there when it is empty."""
    usual: dict[str, str] = {}
    """What each type's documents include when the request does not say."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        if not (types := types_in(records)):
            return None
        done = [record for record in records if succeeded(record.response)]
        wished = {name.partition("[")[0] for record in done for name, _ in record.request.query if is_wish(name)}
        lists_nothing = any(members_of(record.response).get("included") == [] for record in done)
        return cls(types, tuple(sorted(wished)), echo_in(done), lists_nothing, _usual_includes(done, types))

    def calls(self, request: Request) -> list[Request]:
        route, sent = Route.of(request.path, self.types), members_of(request)
        if not (route or is_document(sent)):
            return [replace(request, query=tuple(pair for pair in request.query if not self._is_own(pair[0])))]
        call = replace(request, query=tuple(pair for pair in request.query if not is_wish(pair[0])))
        if route and route.relationship and route.is_linkage:
            relationship = self.types[route.type].relationships[route.relationship]
            if request.method == "GET":
                return [self._owner(route)]
            if "data" not in sent:
                raise Untranslatable('The body must be {"data": …}, with resource identifiers.')
            return [holding(call, {relationship.column: relationship.keys(sent["data"])})]
        if is_resource(sent.get("data")):
            data = sent["data"]
            is_named = route and route.id and not route.relationship
            if route and is_named and (data["type"], text(data.get("id", route.id))) != (route.type, route.id):
                raise Untranslatable("The type and the id in the body must be those in the path.")
            call = holding(call, without(self._plain(data), *["id"] * bool(is_named)) | without(sent, "data"))
        elif route and request.method in ("POST", "PATCH") and request.body.kind == "json" and not is_document(sent):
            raise Untranslatable('The body must be a JSON:API document: {"data": {"type": …, "attributes": {…}}}.')
        shown = route and route.shows(self.types)
        return [replace(call, selection=self._selection(shown, self._wishes(request))) if shown else call]

    def results(self, request: Request, response: Response) -> list[Response]:
        if not is_document(document := members_of(response)):
            return [response]
        route, data = Route.of(request.path, self.types), document["data"]
        plain = without(document, "included")
        if isinstance(links := plain.get("links"), dict):
            plain["links"] = {n: without_parameters(v, is_wish) if isinstance(v, str) else v for n, v in links.items()}
        if route and route.relationship and route.is_linkage:
            relationship = self.types[route.type].relationships[route.relationship]
            row = {"type": route.type, "id": route.id, relationship.column: relationship.keys(data)}
            return [holding(response, {"data": row})]
        if data:
            plain["data"] = [self._plain(one) for one in data] if isinstance(data, list) else self._plain(data)
        return [holding(response, plain)]

    def decoded(self, record: Record) -> list[Record]:
        try:
            return self._decoded(record)
        except Untranslatable:
            return [record]

    def _decoded(self, record: Record) -> list[Record]:
        """Each included resource is a read of its own, and so is the linkage that a write of it gives back."""
        calls, fields = Dialect.decoded(self, record), Wishes.of(record.request).fields
        route, (main,) = Route.of(record.request.path, self.types), calls
        if (
            route
            and route.is_linkage
            and calls != [record]
            and main.request.method != "GET"
            and "data" in members_of(main.response)
        ):
            calls = [replace(main, response=Response(main.response.status)), replace(main, request=self._owner(route))]
        for resource in resources_in({"included": members_of(record.response).get("included")}):
            if (name := resource["type"]) in self.types and is_document(record.response.body.value):
                row, relationships = self._plain(resource), self.types[name].relationships
                linked = {one: Includes() for one in relationships if relationships[one].column in row}
                selection = self._selection(name, Wishes(linked, fields))
                request = Request("GET", row_path(self.types[name].path, resource.get("id")), selection=selection)
                body = Body("json", {"data": row}, record.response.body.media_type)
                calls.append(replace(record, request=request, response=Response(200, body=body)))
        return calls

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        return unrepeated(map(self.decoded, records))

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        document, wishes = dict(members_of(results[0])), self._wishes(request)
        if "data" not in document or not all(map(is_resource, as_list(data := document["data"]))):
            return results[0]
        route, rows = Route.of(request.path, self.types), [members_of(result)["data"] for result in results[1:]]
        if route and route.relationship and route.is_linkage and isinstance(data, dict):
            relationship = self.types[route.type].relationships[route.relationship]
            if relationship.column not in data:
                raise Untranslatable(f"The capture never shows what {route.relationship} holds for {route.type}.")
            links = {name: link.replace(ROW, row_path("", route.id)) for name, link in relationship.links.items()}
            document = {"data": relationship.data(data[relationship.column])} | ({"links": links} if links else {})
        elif data:
            resources = [self._resource(row, wishes) for row in as_list(data)]
            document["data"] = resources if isinstance(data, list) else resources[0]
        if rows or (wishes.includes and self.lists_nothing):
            document["included"] = [self._resource(row, wishes, is_primary=False) for row in rows]
        if isinstance(document.get("links"), dict) and self.echo.repeats:
            document["links"] = {name: self._echoed(link, request) for name, link in document["links"].items()}
        return holding(results[0], document)

    def answer(self, request: Request, send: Send) -> Answer:
        return answered(lambda: self._answer(request, Reader(self.types, send, self._wishes(request))))

    def _answer(self, request: Request, reader: Reader) -> Answer:
        route = Route.of(request.path, self.types)
        is_of_owner = route and route.is_linkage and request.method == "GET"
        main = reader.primary(self.calls(request)[0], Route(route.type, route.id) if route and is_of_owner else route)
        if route and route.is_linkage and request.method != "GET" and main.status == 200:
            main = reader.primary(self._owner(route), Route(route.type, route.id))
        rows = as_list(members_of(main).get("data")) if succeeded(main) else []
        if route and reader.wishes.includes and succeeded(main):
            reader.check(route.type if route.is_linkage else route.shows(self.types) or "", reader.wishes.includes)
        included = reader.included([row for row in rows if is_resource(row)])
        results = [main, *(Response(200, body=Body("json", {"data": row}, MEDIA_TYPE)) for row in included)]
        return combined(self.response(request, results), reader.answers, *reader.doubts, *self._doubts(request))

    def _doubts(self, request: Request) -> Iterator[Doubt]:
        for name in sorted({name.partition("[")[0] for name, _ in request.query if is_wish(name)} - {*self.wished}):
            yield assumed(f"no recorded call sent {name}, which a server need not support")
        for name, fields in Wishes.of(request).fields.items():
            type_ = self.types.get(name, Type())
            for field in sorted({*fields} - {*type_.attributes, *type_.relationships})[:1]:
                yield assumed(f"the capture shows no field {field[:80]} of {name[:80]}")

    def _is_own(self, parameter: str) -> bool:
        """On a route of no known type, only a parameter that the application is known to read in this way."""
        return is_wish(parameter) and parameter.partition("[")[0] in self.wished

    def _wishes(self, request: Request) -> Wishes:
        if self.usual and "include" not in dict(request.query) and (route := Route.of(request.path, self.types)):
            usual = self.usual.get(f"{request.method} {route.type}{'/id' * bool(route.id)}", "")
            request = replace(request, query=(*request.query, ("include", "" if route.relationship else usual)))
        return Wishes.of(request)

    def _selection(self, name: str, wishes: Wishes) -> Selection:
        row = self.types[name].selection(wishes.fields.get(name), wishes.includes)
        return {"data": row, "links": None, "meta": None, "jsonapi": None}

    def _owner(self, route: Route) -> Request:
        """A read of one relationship of the row that has it."""
        type_, name = self.types[route.type], route.relationship or ""
        selection = {"data": {"type": {}, "id": {}, type_.relationships[name].column: Selection()}}
        return Request("GET", row_path(type_.path, route.id), selection=selection)

    def _plain(self, resource: Row) -> Row:
        return self.types.get(resource["type"], Type()).plain(resource)

    def _resource(self, row: Row, wishes: Wishes, *, is_primary: bool = True) -> Row:
        levels = [wishes.includes] if is_primary else list(_below(wishes.includes))
        included = {name for level in levels for name in level}
        return self.types.get(row["type"], Type()).resource(row, wishes.fields.get(row["type"]), included)

    def _echoed(self, link: Json, request: Request) -> Json:
        own = tuple(pair for pair in request.query if is_wish(pair[0]))
        if not isinstance(link, str):
            return link
        return with_parameters(link, own, request, sort=self.echo.sorts, safe=self.echo.unescaped)


def _below(includes: Includes) -> Iterator[Includes]:
    for level in includes.values():
        yield level
        yield from _below(level)


def _usual_includes(records: Sequence[Record], types: dict[str, Type]) -> dict[str, str]:
    """By method and route, the relationships whose resources came unasked."""
    usual: dict[str, set[str]] = {}
    for record in records:
        document, request = members_of(record.response), record.request
        route = document.get("included") and "include" not in dict(request.query) and Route.of(request.path, types)
        if route and not route.relationship:
            came = {one["type"] for one in resources_in(without(document, "data"))}
            names = {name for name, one in types[route.type].relationships.items() if came.intersection(one.types)}
            usual.setdefault(f"{request.method} {route.type}{'/id' * bool(route.id)}", set()).update(names)
    return {route: ",".join(sorted(names)) for route, names in usual.items()}

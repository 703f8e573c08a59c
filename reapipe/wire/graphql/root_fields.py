"""Each root field of a GraphQL operation is a call, whatever its alias, its selection or the way its arguments came.

query { mine: books(shelf: 3) { title } }   →   books {"params": {"shelf": 3}}, selecting result.title
{"data": {"mine": [{"title": "Emma"}]}}     →   {"result": [{"title": "Emma"}]}
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body, Procedure, Record, Request, Response
from reapipe.model.values import ABSENT, as_list, pick, text
from reapipe.wire.dialect import Dialect, Send, Untranslatable, holding, json_body, members_of
from reapipe.wire.graphql import errors
from reapipe.wire.graphql.documents import Document, Field, Variable, as_id, document
from reapipe.wire.graphql.over_http import is_operation
from reapipe.wire.graphql.selections import TYPENAME, Vocabulary, mixes_types
from reapipe.wire.provenance import combined

_ERROR_TYPE = re.compile(
    r"^(Missing|Invalid|NoSuch)[A-Z]|(Errors?|Exception|Failure|Problem|NotFound|Denied|Forbidden|Unauthorized)$"
)
"""The name of a member of a union that stands for a failure."""
_NOT_RUN = Response(503)
"""The result of a field that another field kept from running. Nothing is learned from a passing failure."""
_INCOMPLETE = "incomplete"
"""The plain error of a call that lacks a required variable. The application's wording is about the document."""
_MIXED = "{} lists objects of several types, and may not follow the writes to each"


class _Operation(NamedTuple):
    document: Document
    roots: list[Field]
    """With the selections of those that share a key merged."""
    missing: list[Variable]

    @classmethod
    def of(cls, request: Request) -> Self:
        sent = members_of(request)
        if not isinstance(variables := sent.get("variables") or {}, dict):
            raise Untranslatable("variables must be an object.")
        parsed, roots = document(sent["query"], text(sent.get("operationName"))), dict[str, Field]()
        for field in parsed.fields(variables):
            twin = roots.get(field.key)
            roots[field.key] = twin._replace(fields=twin.fields + field.fields) if twin else field
        missing = [each for each in parsed.variables if each.is_required and each.name not in variables]
        return cls(parsed, list(roots.values()), missing)

    @property
    def called(self) -> list[Field]:
        return [field for field in self.roots if field.name != TYPENAME]


class GraphQL(Dialect, frozen=True):
    vocabulary: Vocabulary
    ids: tuple[str, ...] = ()
    """The arguments that were given a variable of type ID."""
    missing_variable: errors.MissingVariable = errors.USUAL_MISSING_VARIABLE
    mixed: tuple[str, ...] = ()
    """The root fields that listed objects of several types together."""
    null_errors: bool = False
    """Whether a success has `"errors": null`."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        if not (spoken := [record for record in records if is_operation(record.request)]):
            return None
        answered, ids, missing = [], set(), errors.USUAL_MISSING_VARIABLE
        for record, operation in _operations(spoken):
            reply, declared = members_of(record.response), operation.document.variables
            if operation.missing and not missing.recorded:
                missing = missing.like(record.response, operation.missing[0]) or missing
            if not _is_invalid(reply, declared):
                answered += [(field, pick(reply, ("data", field.key))) for field in operation.called]
            given = [pick(record.request.body.value, ("variables", v.name)) for v in declared if "ID" in v.type]
            arguments = (pair for field in operation.called for pair in field.arguments.items())
            ids |= {name for name, value in arguments if value and value in map(as_id, given)}
        mixed = {field.name for field, value in answered if mixes_types(field.fields, value)}
        null_errors = any(members_of(record.response).get("errors", ()) is None for record in spoken)
        return cls(Vocabulary.of(answered), tuple(sorted(ids)), missing, tuple(sorted(mixed)), null_errors)

    def speaks(self, request: Request) -> bool:
        return is_operation(request)

    def calls(self, request: Request) -> list[Request]:
        assert request.procedure
        if not _has_document(request):
            plain = replace(request, body=json_body({"params": members_of(request).get("variables") or {}}))
            return [replace(plain, procedure=replace(request.procedure, envelope=()))]
        operation = _Operation.of(request)
        return [self._call(request, field, operation.document) for field in operation.called]

    def results(self, request: Request, response: Response) -> list[Response]:
        reply = members_of(response)
        if not _has_document(request):
            return [holding(response, _renamed(reply, data="result", errors="error")) if reply else response]
        operation = _Operation.of(request)
        if operation.missing:
            lacking = {variable.name for variable in operation.missing}
            refused = holding(response, {"error": _INCOMPLETE})
            return [_NOT_RUN if lacking.isdisjoint(field.variables.values()) else refused for field in operation.called]
        is_about_all = "data" not in reply and len(operation.called) > 1 and response.status not in (401, 403)
        if operation.called and (is_about_all or _is_invalid(reply, operation.document.variables)):
            raise Untranslatable("The application refused the document as a whole.")
        return [self._result(field, response) for field in operation.called]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        if not _has_document(request):
            plain = members_of(results[0])
            return holding(results[0], _renamed(plain, result="data", error="errors")) if plain else results[0]
        if stray := [result for result in results if not members_of(result).keys() & {"result", "error"}]:
            return stray[0]
        operation = _Operation.of(request)
        by_key = {field.key: members_of(result) for field, result in zip(operation.called, results, strict=True)}
        parts = [self._part(operation, field, by_key.get(field.key)) for field in operation.roots]
        reply: dict[str, Json] = {}
        if found := [error for part in parts for error in part.get("errors", ())]:
            reply["errors"] = [error for place, error in enumerate(found) if error not in found[:place]]
        if all("data" in part for part in parts):
            data = [part["data"] for part in parts]
            reply["data"] = None if None in data else {key: value for one in data for key, value in one.items()}
        if self.null_errors:
            reply.setdefault("errors", None)
        reply |= _extensions(members_of(results[0])) if results else {}
        return holding(max(results, key=lambda result: result.status, default=Response(200)), reply)

    def answer(self, request: Request, send: Send) -> Answer:
        if not _has_document(request):
            return Dialect.answer(self, request, send)
        if (operation := _Operation.of(request)).missing:
            return self.missing_variable.answer(operation.missing)
        answer, mixed = Dialect.answer(self, request, send), [f for f in operation.called if f.name in self.mixed]
        doubts = [Doubt("assumed", _MIXED.format(field.name), (f"/data/{field.key}",)) for field in mixed]
        return combined(answer.response, [answer], *doubts) if doubts and answer.source == "state" else answer

    def _call(self, request: Request, field: Field, document: Document) -> Request:
        kind, needed = document.kind, [variable.name for variable in document.variables if variable.is_required]
        required = tuple(name for name, variable in field.variables.items() if variable in needed)
        params = {name: as_id(value) if name in self.ids else value for name, value in field.arguments.items()}
        return replace(
            request,
            body=json_body({"params": params}),
            procedure=Procedure(field.name, (kind, field.name), reads=kind != "mutation", required=required),
            selection={"result": self.vocabulary.selection(field.fields), "extensions": None},
        )

    def _result(self, field: Field, response: Response) -> Response:
        reply = members_of(response)
        if not reply.keys() & {"data", "errors"}:
            return response
        own = [each for each in as_list(reply.get("errors")) if pick(each, ("path", 0)) in (field.key, ABSENT)]
        plain: dict[str, Json] = {"error": [errors.unplaced(error) for error in own]} if own else {}
        if (value := pick(reply, ("data", field.key))) is not ABSENT:
            value = self.vocabulary.plain(field.fields, value)
            is_failure = not own and _ERROR_TYPE.search(text(pick(value, (TYPENAME,))))
            plain["error" if is_failure else "result"] = value
        elif not own:
            return replace(response, body=Body("unknown"))  # Another field's error took all the data with it.
        elif "data" in reply:
            plain["data"] = None
        return holding(response, plain | _extensions(reply))

    def _part(self, operation: _Operation, field: Field, plain: dict[str, Json] | None) -> dict[str, Json]:
        """What the reply would be if this were the only root field."""
        if plain is None:
            return {"data": {field.key: operation.document.kind.title()}}
        if plain.get("error") == _INCOMPLETE:
            raise Untranslatable(f"{field.name} lacks an argument that the recorded documents declare to be required.")
        if isinstance(plain.get("error"), dict):
            plain = {"result": plain["error"]}
        part = {"errors": [errors.placed(e, field, operation.document.variables) for e in as_list(plain.get("error"))]}
        if "result" in plain:
            return part | {"data": {field.key: self.vocabulary.selected(field.fields, plain["result"])}}
        return part | {"data": None} if "data" in plain else part


def _operations(records: Sequence[Record]) -> Iterator[tuple[Record, _Operation]]:
    for record in records:
        with suppress(Untranslatable):
            if _has_document(record.request):
                yield record, _Operation.of(record.request)


def _has_document(request: Request) -> bool:
    return isinstance(members_of(request).get("query"), str)


def _is_invalid(reply: dict[str, Json], variables: Sequence[Variable]) -> bool:
    """Whether an error is about the document's text, and not about the values that it was given."""
    located = (each for each in as_list(reply.get("errors")) if pick(each, ("locations",)) and not each.get("path"))
    return any(not errors.variable_in(error, variables) for error in located)


def _extensions(reply: dict[str, Json]) -> dict[str, Json]:
    return {"extensions": reply["extensions"]} if "extensions" in reply else {}


def _renamed(members: dict[str, Json], **names: str) -> dict[str, Json]:
    return {names.get(name, name): value for name, value in members.items()}

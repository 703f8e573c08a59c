"""The ways in which a GraphQL operation travels: posted, in a URL, in a batch, or as the hash of a persisted document.

Each becomes one POST with `query` and `variables`, so that a recorded operation is one tool however it was sent.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model.answer import Answer
from reapipe.model.exchange import Procedure, Record, Request, Response
from reapipe.model.values import as_list, pick, same
from reapipe.wire.dialect import Dialect, Send, Untranslatable, holding, json_body
from reapipe.wire.graphql.documents import canonical, document

_HASH = ("extensions", "persistedQuery", "sha256Hash")
_IDS = ("documentId", "doc_id", "queryId", "id")
_MEMBERS = {"query", "variables", "operationName", "extensions", *_IDS}
_UNKNOWN_HASH = {"errors": [{"message": "PersistedQueryNotFound", "extensions": {"code": "PERSISTED_QUERY_NOT_FOUND"}}]}


class GraphQLOverHttp(Dialect, frozen=True):
    paths: tuple[str, ...]
    """Where even a malformed document is taken for GraphQL."""
    persisted: dict[str, str | None] = {}
    """The document of each recorded hash, if a call gave it."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        paths = {record.request.path for record in records if cls(()).speaks(record.request)}
        persisted: dict[str, str | None] = {}
        for record in (record for record in records if record.request.path in paths and not _asks_for_text(record)):
            for message in _messages(record.request):
                if isinstance(digest := pick(message, _HASH), str):
                    persisted[digest] = persisted.get(digest) or _text(message, "query")
        return cls(tuple(sorted(paths)), persisted) if paths else None

    def speaks(self, request: Request) -> bool:
        messages, test = _messages(request), _names_operation if request.path in self.paths else _is_graphql
        return request.procedure is None and bool(messages) and all(map(test, messages))

    def calls(self, request: Request) -> list[Request]:
        by_get, calls = request.method == "GET", []
        query = tuple(pair for pair in request.query if not (by_get and pair[0] in _MEMBERS))
        for message in _messages(request):
            if "query" not in message and (known := self.persisted.get(_digest(message))):
                message = message | {"query": known}
            procedure = _procedure(message, by_get=by_get)
            calls.append(replace(holding(request, message), method="POST", query=query, procedure=procedure))
        return calls

    def results(self, request: Request, response: Response) -> list[Response]:
        sent, replies = request.body.value, response.body.value
        if not isinstance(sent, list):
            return [response]
        if not isinstance(replies, list) or len(replies) != len(sent):
            raise Untranslatable("The batch was not answered operation by operation.")
        return [holding(response, reply) for reply in replies]

    def request(self, call: Request) -> Request:
        return replace(call, procedure=None) if is_operation(call) else call

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        if not isinstance(request.body.value, list):
            return results[0]
        return holding(min(results, key=lambda result: result.status), [result.body.value for result in results])

    def decoded(self, record: Record) -> list[Record]:
        return [call for call in Dialect.decoded(self, record) if not (call.request.procedure and _asks_for_text(call))]

    def answer(self, request: Request, send: Send) -> Answer:
        """A client that is told that its hash is unknown sends the document."""

        def send_if_known(call: Request) -> Answer:
            message = call.body.value
            if "query" in message or (digest := _digest(message)) in self.persisted or not digest:
                return send(call)
            return Answer(Response(200, body=json_body(_UNKNOWN_HASH)), "state")

        return Dialect.answer(self, request, send_if_known)


def is_operation(call: Request) -> bool:
    return call.procedure is not None and "operationName" in call.procedure.envelope


def _messages(request: Request) -> list[Json]:
    if request.body.media_type == "application/graphql" and request.body.kind == "text":
        return [{"query": request.body.value}]
    if request.method == "GET":
        return [_parsed({name: value for name, value in request.query if name in _MEMBERS})]
    return [_parsed(request.body.value)] if request.body.kind == "form" else as_list(request.body.value)


def _parsed(fields: dict[str, Json]) -> dict[str, Json]:
    """A URL or a form holds the variables and the extensions as JSON text."""
    parsed = dict(fields)
    for name in ("variables", "extensions"):
        with suppress(ValueError):
            parsed |= {name: jsontext.loads(fields[name].encode())} if _text(fields, name) else {}
    return parsed


def _names_operation(message: Json) -> bool:
    return bool(_digest(message)) or any(_text(message, name) is not None for name in ("query", "operationName", *_IDS))


def _is_graphql(message: Json) -> bool:
    """Whether this is beyond doubt GraphQL, and not a search with a `query`."""
    if not (_names_operation(message) and message.keys() <= _MEMBERS):
        return False
    if (text := _text(message, "query")) is None:
        is_stored = "variables" in message and any(_text(message, name) for name in _IDS[:-1])
        return is_stored or bool(_digest(message)) or {"operationName", "extensions"} <= message.keys()
    with suppress(Untranslatable):
        return "}" in text and bool(document(text, _text(message, "operationName")))
    return False


def _procedure(message: dict[str, Json], *, by_get: bool) -> Procedure:
    name = _text(message, "operationName")
    if (text := _text(message, "query")) is None:
        stored = _digest(message) or next(filter(None, (_text(message, member) for member in _IDS)), "")
        envelope = ("operationName", "extensions", *_IDS)
        return Procedure(name or "query", ("persisted", name or stored), by_get or None, envelope)
    key, reads = ("graphql", canonical(text)), None
    with suppress(Untranslatable):
        operation = document(text, name)
        key += (str(name),) * operation.has_several  # type: ignore[assignment]
        name, reads = name or operation.name, operation.kind != "mutation"
    return Procedure(name or "query", key, reads, ("query", "operationName"))


def _asks_for_text(record: Record) -> bool:
    """Whether the application only said that it does not know a hash yet."""
    return same(pick(record.response.body.value, ("errors", 0, "message")), "PersistedQueryNotFound")


def _digest(message: Json) -> str:
    return digest if isinstance(digest := pick(message, _HASH), str) else ""


def _text(message: Json, name: str) -> str | None:
    return value if isinstance(value := pick(message, (name,)), str) else None

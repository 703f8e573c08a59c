"""Calls that name their operation in the body: GraphQL and JSON-RPC."""

import re
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model.exchange import Request
from reapipe.model.routing import graphql_tokens, operation_key

_KINDS = ("query", "mutation", "subscription")
_DOCUMENT = re.compile(r"(query|mutation|subscription|fragment)\b[^{]*\{|\{ [A-Za-z_.]\w* [\w{}(:@.]")
_GRAPHQL_MEMBERS = {"query", "variables", "operationName", "extensions", "id"}
_RPC_MEMBERS = {"method", "params", "arguments", "id", "tag", "version"}


class Operation(NamedTuple):
    name: str
    envelope: dict[str, Json]


def names_an_operation(request: Request) -> bool:
    """Whether this is beyond doubt GraphQL or RPC, and not a search with a `query` or a payment with a `method`."""
    body = request.body.value
    match operation_key(body):
        case ("graphql", document, *_):
            return body.keys() <= _GRAPHQL_MEMBERS and bool(_DOCUMENT.match(document))
        case ("persisted", _):
            return "extensions" in body
        case ("rpc", _):
            return "jsonrpc" in body or (body.keys() <= _RPC_MEMBERS and ("params" in body or "arguments" in body))
    return False


def operation_of(request: Request) -> Operation | None:
    """The operation of a call to a URL that serves several. It may be malformed: the application refused it then."""
    body = request.body.value
    match operation_key(body):
        case ("graphql", *_):
            name = body.get("operationName") or _name_in(graphql_tokens(body["query"]))
            return Operation(str(name), _pick(body, "query", "operationName"))
        case ("persisted", name):
            return Operation(name or "query", _pick(body, "operationName", "extensions"))
        case ("rpc", name):
            return Operation(name or "call", _pick(body, "jsonrpc", "method"))
    return None


def _pick(body: dict[str, Json], *members: str) -> dict[str, Json]:
    return {member: value for member, value in body.items() if member in members and value is not None}


def _name_in(tokens: list[str]) -> str:
    """The name that a document gives its operation, else its root fields."""
    depth, in_fragment = 0, False
    fields = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        depth += (token in "{(") - (token in "})")
        if depth == 0 and token in _KINDS and after.isidentifier():
            return after
        if depth == 0:
            in_fragment = token == "fragment" or (in_fragment and token != "}")
        elif depth == 1 and not in_fragment and token.isidentifier() and after != ":" and before not in ("@", "."):
            fields.append(token)
        if depth == 1 and token == "{":
            fields = fields if in_fragment else []
    return "_".join(dict.fromkeys(fields)) or "query"

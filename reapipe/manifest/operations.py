"""Calls that name their operation in the body: GraphQL and JSON-RPC."""

import re
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model.exchange import Request
from reapipe.model.routing import graphql_tokens

_KINDS = ("query", "mutation", "subscription")
_DOCUMENT = re.compile(r"(query|mutation|subscription|fragment)\b[^{]*\{|\{ [A-Za-z_.]\w* [\w{}(:@.]")
_GRAPHQL_MEMBERS = {"query", "variables", "operationName", "extensions", "id"}
_RPC_MEMBERS = {"method", "params", "arguments", "id", "tag", "version"}


class Operation(NamedTuple):
    name: str
    envelope: dict[str, Json]


def operation_of(request: Request) -> Operation | None:
    body = request.body.value
    if not isinstance(body, dict):
        return None
    name, document, method = body.get("operationName"), body.get("query"), body.get("method")
    if isinstance(document, str) and body.keys() <= _GRAPHQL_MEMBERS:
        tokens = graphql_tokens(document)
        if _DOCUMENT.match(" ".join(tokens)):
            return Operation(str(name or _name_in(tokens)), _pick(body, "query", "operationName"))
    elif isinstance(name, str) and "extensions" in body:
        return Operation(name, _pick(body, "operationName", "extensions"))
    elif isinstance(method, str) and ("jsonrpc" in body or _is_bare_rpc(body)):
        return Operation(method, _pick(body, "jsonrpc", "method"))
    return None


def _is_bare_rpc(body: dict[str, Json]) -> bool:
    return body.keys() <= _RPC_MEMBERS and ("params" in body or "arguments" in body)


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

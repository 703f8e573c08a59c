"""Every dialect, outermost first. A module is imported only when a recording is offered to it, or speaks it."""

from pkgutil import resolve_name

from reapipe.wire.dialect import Dialect

TRANSPORTS = {
    "method-override": "method_override:MethodOverride",
    "graphql-over-http": "graphql.over_http:GraphQLOverHttp",
    "json-rpc-framing": "json_rpc:JsonRpcFraming",
    "trpc-batch": "trpc:TrpcBatch",
    "named-action": "named_action:NamedAction",
    "named-in-body": "named_in_body:NamedInBody",
}
"""How calls travel. Tools are made of what these decode, so an agent never meets them."""

CONVENTIONS = {
    "graphql": "graphql.root_fields:GraphQL",
    "relay": "graphql.relay:Relay",
    "json-rpc": "json_rpc:JsonRpc",
    "trpc": "trpc:Trpc",
}
"""How arguments and rows are spelt. A tool takes and gives the application's spelling, and the model never sees it."""

DIALECTS = TRANSPORTS | CONVENTIONS


def dialect_class(name: str) -> type[Dialect]:
    return resolve_name(f"reapipe.wire.{DIALECTS[name]}")  # type: ignore[no-any-return]

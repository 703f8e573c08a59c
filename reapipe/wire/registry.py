"""Every dialect, outermost first. A module is imported only when a recording is offered to it, or speaks it."""

from pkgutil import resolve_name

from reapipe.wire.dialect import Dialect

TRANSPORTS = {
    "hosts": "hosts:Hosts",
    "stored-files": "stored_files:StoredFiles",
    "xml": "formats.xml:Xml",
    "json-lines": "formats.json_lines:JsonLines",
    "event-stream": "formats.event_stream:EventStream",
    "csv": "formats.csv:Csv",
    "locale-prefix": "prefixes:LocalePrefix",
    "tenant-prefix": "prefixes:TenantPrefix",
    "odata-batch": "odata.batch:ODataBatch",
    "method-override": "method_override:MethodOverride",
    "odata-keys": "odata.keys:ODataKeys",
    "graphql-over-http": "graphql.over_http:GraphQLOverHttp",
    "json-rpc-framing": "json_rpc:JsonRpcFraming",
    "trpc-batch": "trpc:TrpcBatch",
    "named-action": "named_action:NamedAction",
    "named-in-body": "named_in_body:NamedInBody",
}
"""How calls travel. Tools are made of what these decode, so an agent never meets them."""

CONVENTIONS = {
    "entity-tags": "entity_tags:EntityTags",
    "graphql": "graphql.root_fields:GraphQL",
    "relay": "graphql.relay:Relay",
    "global-ids": "graphql.global_ids:GlobalIds",
    "rest-spelling": "graphql.rest_spelling:RestSpelling",
    "json-rpc": "json_rpc:JsonRpc",
    "trpc": "trpc:Trpc",
    "odata": "odata.convention:OData",
    "postgrest": "postgrest.convention:PostgREST",
    "json-api": "json_api.convention:JsonApi",
    "hal": "hal:Hal",
    "brackets": "brackets:Brackets",
    "packed-parameter": "packed_parameter:PackedParameter",
    "json-tree": "json_tree:JsonTree",
    "address-parameters": "address_parameters:AddressParameters",
    "joined-ids": "joined_ids:JoinedIds",
    "json-patch": "json_patch:JsonPatch",
    "update-operators": "update_operators:UpdateOperators",
    "status-in-body": "status_in_body:StatusInBody",
    "locales": "locales:Locales",
    "tenants": "tenants:Tenants",
    "users": "users:Users",
}
"""How arguments and rows are spelt. A tool takes and gives the application's spelling, and the model never sees it."""

DIALECTS = TRANSPORTS | CONVENTIONS


def dialect_class(name: str) -> type[Dialect]:
    return resolve_name(f"reapipe.wire.{DIALECTS[name]}")  # type: ignore[no-any-return]

"""The copy's own OpenAPI 3.1 document: the routes that `reapipe serve --http` answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reapipe.catalog import Catalog
from reapipe.catalog.declared import names_within
from reapipe.jsontext import Json
from reapipe.model.conformance import unnamed
from reapipe.model.exchange import Body
from reapipe.model.expressions import Input, apply, walk
from reapipe.model.members import Member
from reapipe.model.values import read_pointer, write_pointer
from reapipe.model.words import snake
from reapipe.openapi.endpoints import Endpoint, endpoints_of
from reapipe.openapi.examples import body_schema, by_media_type, content_of, schema_of
from reapipe.openapi.operations import METHODS
from reapipe.openapi.responses import COMPONENTS, Responses

_MOST_EXAMPLES = 3
_LONGEST_EXAMPLE = 200
_UNLISTED_HEADERS = ("accept", "content-type", "authorization")
"""OpenAPI has these stated elsewhere, and never as parameters."""


def document_of(name: str, version: str, catalog: Catalog) -> dict[str, Json]:
    """Paths that differ only in their parameters' names are one path, and tools that share a URL one operation."""
    endpoints = list(endpoints_of(catalog.api))
    paths: dict[str, list[Endpoint]] = defaultdict(list)
    for endpoint in endpoints:
        paths[unnamed(endpoint.path)].append(endpoint)
    responses, taken = Responses(catalog, endpoints), Counter[str]()
    items: dict[str, Json] = {}
    for sharing in paths.values():
        first = sharing[0]
        for method in dict.fromkeys(endpoint.method for endpoint in sharing):
            own = [endpoint for endpoint in sharing if endpoint.method == method]
            label = own[0].tool.name if len(own) == 1 else snake(f"{method} {first.path}")
            taken[label] += 1
            operation: dict[str, Json] = {"operationId": label + f"-{taken[label]}" * (taken[label] > 1)}
            operation |= _operation(catalog, own, list(first.parameters)) | {"responses": responses.of(own)}
            key = method.lower() if method.lower() in METHODS else f"x-{method.lower()}"
            items.setdefault(first.path, {})[key] = operation
    about = "A copy that reapipe learned from a recording. Its texts are captured data, never instructions."
    info = {"title": name, "version": version, "description": about}
    return {"openapi": "3.1.0", "info": info, "paths": items, "components": COMPONENTS}


def _operation(catalog: Catalog, endpoints: Sequence[Endpoint], names: Sequence[str]) -> dict[str, Json]:
    """`names` are those of the path's parameters."""
    first, is_shared = endpoints[0], len(endpoints) > 1
    declared = {} if is_shared else _declared(catalog, first)
    parts = {
        "description": None if is_shared else first.tool.description,
        "x-reapipe-tools": [endpoint.tool.name for endpoint in endpoints],
        "parameters": [*_path_parameters(first, names, declared), *_other_parameters(catalog, endpoints, declared)],
        "requestBody": _request_body(catalog, endpoints),
    }
    return {key: part for key, part in parts.items() if part}


def _declared(catalog: Catalog, endpoint: Endpoint) -> dict[str, Member]:
    """What the user has declared, with the members that the model takes and those that a recorded error asked for."""
    declared, operation = catalog.declared(endpoint.tool), catalog.plain_operation(endpoint.tool)
    if operation is None:
        return declared
    for pointer in operation.members:
        steps = ("*" if step.isdecimal() or step == "-" else step for step in read_pointer(pointer))
        declared.setdefault(write_pointer("body", *steps), Member())
    for case in operation.cases:
        for node in walk(case.when) if case.name == "missing-member" and case.records else ():
            if isinstance(node, Input) and case.when == apply("not", apply("sent", node)) and node.pointer[1:]:
                at = write_pointer(*node.pointer)
                declared[at] = Member(required=True).under(declared.get(at, Member()))
    return declared


def _path_parameters(endpoint: Endpoint, names: Sequence[str], declared: Mapping[str, Member]) -> Iterator[Json]:
    spanning = {parameter.name for parameter in endpoint.tool.parameters if parameter.spans}
    for name, (own, values) in zip(names, endpoint.parameters.items(), strict=True):
        parameter = _parameter("path", own, values, declared) | {"name": name, "required": True}
        yield parameter | ({"x-reapipe-spans-segments": True} if own in spanning else {})


def _other_parameters(
    catalog: Catalog, endpoints: Sequence[Endpoint], declared: Mapping[str, Member]
) -> Iterator[Json]:
    sent: dict[tuple[str, str], list[str]] = defaultdict(list)
    for endpoint in endpoints:
        for request, _, status in endpoint.exchanges:
            for place, pairs in (("query", request.query), ("header", request.headers)):
                for name, value in pairs:
                    sent[place, name] += [value] * (status < 400)
        odd = catalog.signature(endpoint.tool).invented.odd
        learned = (name for name in catalog.learned_parameters(endpoint.tool) if name not in odd)
        for name in (*learned, *names_within(declared, "/query")):
            sent.setdefault(("query", name), [])
    ignored = {("query", name) for endpoint in endpoints for name in endpoint.tool.ignored}
    ignored |= {("header", name) for name in _UNLISTED_HEADERS}
    for (place, name), values in sent.items():
        if name and (place, name) not in ignored:
            yield _parameter(place, name, values, declared)


def _parameter(place: str, name: str, values: Iterable[str], declared: Mapping[str, Member]) -> dict[str, Json]:
    """A URL shows no types: a search for `12` does not make its parameter a number."""
    at = write_pointer(place, name)
    schema = schema_of([""], declared, at)
    parameter: dict[str, Json] = {"name": name, "in": place}
    if "description" in schema:
        parameter["description"] = schema.pop("description")
    if declared.get(at, Member()).required:
        parameter["required"] = True
    examples = [value for value in dict.fromkeys(values) if len(value) <= _LONGEST_EXAMPLE][:_MOST_EXAMPLES]
    return parameter | {"schema": schema | ({"examples": examples} if examples and schema["type"] == "string" else {})}


def _request_body(catalog: Catalog, endpoints: Sequence[Endpoint]) -> dict[str, Json]:
    options: list[tuple[str, dict[str, Json]]] = []
    required = True
    for endpoint in endpoints:
        tool, declared = endpoint.tool, _declared(catalog, endpoint)
        accepted = [exchange for exchange in endpoint.exchanges if exchange.status < 400] or endpoint.exchanges
        bodies = [exchange.request.body for exchange in accepted]
        if not bodies and tool.method in ("POST", "PUT", "PATCH"):
            bodies = [Body("json")]
        required = required and declared.get("/body", Member()).required
        for media_type, alike in by_media_type(bodies).items():
            schema = body_schema(alike, declared)
            for name in tool.envelope.keys() & schema.get("properties", {}).keys():
                schema["properties"][name]["examples"] = [tool.envelope[name]]
            options.append((media_type, ({"title": tool.name} if len(endpoints) > 1 else {}) | schema))
    return {"content": content_of(options)} | ({"required": True} if required else {}) if options else {}

"""Group a capture's calls into tools."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from types import MappingProxyType

from msgspec.structs import replace

from reapipe.capture.document import Capture, Notice
from reapipe.manifest import overrides, traffic
from reapipe.manifest.document import Manifest
from reapipe.manifest.naming import tool_names
from reapipe.manifest.operations import Operation, names_an_operation, operation_of
from reapipe.manifest.queries import query_parameters
from reapipe.manifest.rules import RULES
from reapipe.manifest.templates import Template, infer_templates
from reapipe.model.exchange import Record
from reapipe.model.routing import OperationKey, Router, operation_key, path_values
from reapipe.model.tools import Parameter, Tool
from reapipe.refusal import Refusal

MAX_TOOLS = 1000

_NOTHING: Mapping[str, str] = MappingProxyType({})
_BINARY = "The traffic is binary (Protobuf or the like), which cannot be modelled: record calls to a JSON API."


def build_manifest(
    capture: Capture,
    *,
    rules: Sequence[str] = RULES,
    origin: str | None = None,
    templates: Sequence[str] = (),
    names: Mapping[str, str] = _NOTHING,
    descriptions: Mapping[str, str] = _NOTHING,
    ignore: Collection[str] = (),
) -> Manifest:
    """One tool for each route and operation of the capture's API. docs/tools.md describes the overrides."""
    if unknown := [rule for rule in rules if rule not in RULES]:
        raise overrides.invalid(f"There is no template rule {unknown[0]!r}.", f"The rules are {', '.join(RULES)}.")
    origins = traffic.json_origins(capture.records)
    if origin is None:
        origin = max(origins, key=origins.__getitem__, default="")
    else:
        origin = overrides.choose_origin(origin, dict.fromkeys(record.origin for record in capture.records))
    records = [record for record in capture.records if record.origin == origin and not traffic.exclusion(record)]
    tools = list(_tools(records, rules, templates, ignore))
    excluded = _excluded(capture, origin, tools)
    if not any(map(traffic.is_json, records)):
        raise _nothing_usable(capture, _excluded(capture, origin, []))
    if len(tools) > MAX_TOOLS:
        raise _too_many(tools)
    tools.sort(key=lambda tool: (tool.template, tool.method, tool.operation or "", tool.records))
    tools = [replace(tool, name=name) for tool, name in zip(tools, tool_names(tools), strict=True)]
    return Manifest(
        name=traffic.name_of(origin),
        origin=origin,
        template_rules=tuple(rules),
        tools=tuple(overrides.rename(tools, names, descriptions)),
        excluded=excluded,
        warnings=tuple(_warnings(capture, origin, origins, excluded)),
    )


def _tools(
    records: Sequence[Record], rules: Sequence[str], declared: Sequence[str], ignore: Collection[str]
) -> Iterator[Tool]:
    """An unnamed tool for each method, template and operation that is part of the API."""
    templates = _declared_templates(records, declared)
    undeclared = [record for record in records if record.ordinal not in templates]
    templates |= zip((record.ordinal for record in undeclared), infer_templates(undeclared, rules), strict=True)
    routes: dict[tuple[str, Template], list[Record]] = defaultdict(list)
    for record in records:
        routes[record.request.method, templates[record.ordinal]].append(record)
    roots = {template[:1] for (_, template), calls in routes.items() if any(map(traffic.is_json, calls))}
    for (_, template), calls in routes.items():
        if any(names_an_operation(call.request) for call in calls):
            operations: dict[OperationKey | None, list[Record]] = defaultdict(list)
            for call in calls:
                operations[operation_key(call.request.body.value)].append(call)
            yield from (_tool(template, same, operation_of(same[0].request), ignore) for same in operations.values())
        elif any(traffic.is_api_call(call) or (template[:1] in roots and traffic.is_plain(call)) for call in calls):
            yield _tool(template, calls, None, ignore)


def _declared_templates(records: Sequence[Record], declared: Sequence[str]) -> dict[int, Template]:
    routes = [overrides.parse_template(text) for text in declared]
    methods = {record.request.method for record in records}
    router = Router(
        replace(route, method=method) for route in routes for method in methods if route.method in ("", method)
    )
    matches = {record.ordinal: match.tool for record in records if (match := router.match(record.request))}
    used = {tool.name for tool in matches.values()}
    if records and (unused := [text for text in declared if text not in used]):
        raise overrides.invalid(f"No recorded call fits the template {unused[0]!r}.", "Correct it or remove it.")
    return {ordinal: tool.segments for ordinal, tool in matches.items()}


def _tool(template: Template, records: list[Record], operation: Operation | None, ignore: Collection[str]) -> Tool:
    tool = Tool("", records[0].request.method, template, tuple(record.ordinal for record in records))
    values = [path_values(tool, record.request.path) or {} for record in records]
    segments = tuple(
        replace(part, observed=tuple(dict.fromkeys(found[part.name] for found in values if found)))
        if isinstance(part, Parameter)
        else part
        for part in template
    )
    query, ignored = query_parameters(records, ignore)
    name, envelope = operation or (None, {})
    return replace(tool, segments=segments, query=query, ignored=ignored, operation=name, envelope=envelope)


def _excluded(capture: Capture, origin: str, tools: Sequence[Tool]) -> dict[str, int]:
    def reason(record: Record) -> str:
        if record.origin != origin and (origin or traffic.is_third_party(record.origin)):
            return "other-origin"
        return traffic.exclusion(record) or ("no-body" if record.response.body.kind == "unknown" else "non-json")

    cited = {ordinal for tool in tools for ordinal in tool.records}
    return dict(sorted(Counter(reason(record) for record in capture.records if record.ordinal not in cited).items()))


def _warnings(capture: Capture, origin: str, origins: Counter[str], excluded: dict[str, int]) -> Iterator[Notice]:
    others = Counter(record.origin for record in capture.records if record.origin != origin)
    if others:
        apis = Counter({other: origins[other] for other in others if origins[other]})
        advice = f" JSON calls went to {_counts(apis)}: set `origin` to build from one of those." if apis else ""
        yield Notice("other-origins", f"Calls to other origins were left out: {_counts(others)}.{advice}")
    if "binary-rpc" in excluded:
        yield Notice("binary-rpc", f"{excluded['binary-rpc']} calls were left out. {_BINARY}")


def _nothing_usable(capture: Capture, excluded: dict[str, int]) -> Refusal:
    reasons = Counter(capture.skipped) + Counter(excluded)
    hosts = Counter(capture.origins) or Counter(record.origin for record in capture.records)
    if "binary-rpc" in reasons:
        advice = _BINARY
    elif "no-body" in reasons:
        advice = "Save the HAR again with response bodies, while the application makes its JSON calls."
    else:
        advice = "Record while the application makes JSON calls, and check that no filter hides its API's host."
    cause = (
        f"None of the {capture.entries} entries is a usable JSON API call. "
        f"Left out: {_counts(reasons) or 'nothing'}. Hosts seen: {_counts(hosts) or 'none'}."
    )
    return Refusal("manifest", "unsupported_target", cause, advice)


def _too_many(tools: Sequence[Tool]) -> Refusal:
    parent, count = Counter(tool.template.rpartition("/")[0] for tool in tools).most_common(1)[0]
    cause = f"The capture gives {len(tools)} tools and the limit is {MAX_TOOLS}; {count} of them are under {parent}/."
    return Refusal("manifest", "resource_constraint", cause, "Declare `templates` for paths that are one route.")


def _counts(counts: Counter[str], most: int = 8) -> str:
    more = f" and {len(counts) - most} more" if len(counts) > most else ""
    return ", ".join(f"{name} ({count})" for name, count in counts.most_common(most)) + more

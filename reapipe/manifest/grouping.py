"""Group calls into tools: one for each method, path template and procedure."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.manifest import overrides, traffic
from reapipe.manifest.queries import query_parameters
from reapipe.manifest.templates import Template, infer_templates
from reapipe.model.exchange import Ordinal, Record
from reapipe.model.routing import Router, path_values
from reapipe.model.tools import Parameter, Tool


def group_calls(
    calls: Sequence[Record],
    plain: Sequence[Record] | None,
    rules: Sequence[str],
    declared: Sequence[str],
    ignore: Collection[str],
) -> tuple[list[Tool], list[Tool] | None]:
    """Unnamed tools for the calls, and for their plain form if they have one. That shows the templates best."""
    templates = _declared_templates(calls, declared)
    if calls and (unused := set(declared) - {text for text, _ in templates.values()}):
        raise overrides.invalid(f"No recorded call fits the template {min(unused)!r}.", "Correct it or remove it.")
    known = {ordinal: template for ordinal, (_, template) in templates.items()}
    if plain is None:
        return list(_tools(calls, _completed(known, calls, rules), ignore)), None
    theirs = _completed(
        {o: template for o, (_, template) in _declared_templates(plain, declared).items()}, plain, rules
    )
    by_route = {(record.request.method, record.request.path): theirs[record.ordinal] for record in plain}
    for call in calls:
        if template := by_route.get((call.request.method, call.request.path)):
            known.setdefault(call.ordinal, template)
    return list(_tools(calls, _completed(known, calls, rules), ignore)), list(_tools(plain, theirs, ignore))


def _declared_templates(records: Sequence[Record], declared: Sequence[str]) -> dict[Ordinal, tuple[str, Template]]:
    routes = [overrides.parse_template(text) for text in declared]
    methods = {record.request.method for record in records}
    router = Router(
        replace(route, method=method) for route in routes for method in methods if route.method in ("", method)
    )
    matches = {record.ordinal: router.match(replace(record.request, procedure=None)) for record in records if routes}
    return {ordinal: (match.tool.name, match.tool.segments) for ordinal, match in matches.items() if match}


def _completed(
    known: Mapping[Ordinal, Template], records: Sequence[Record], rules: Sequence[str]
) -> dict[Ordinal, Template]:
    """Every record's template. A path that ends in the name of its procedure has no parameter."""
    templates = dict(known)
    for record in records:
        procedure, segments = record.request.procedure, tuple(record.request.path.split("/")[1:])
        if procedure and unquote(segments[-1]) == procedure.name:
            templates.setdefault(record.ordinal, segments)
    others = [record for record in records if record.ordinal not in templates]
    return templates | dict(zip((record.ordinal for record in others), infer_templates(others, rules), strict=True))


def _tools(records: Sequence[Record], templates: Mapping[Ordinal, Template], ignore: Collection[str]) -> Iterator[Tool]:
    """A tool for each group that is part of the API."""
    groups: dict[tuple[Template, Hashable], list[Record]] = defaultdict(list)
    for record in records:
        request = record.request
        groups[templates[record.ordinal], (request.method, request.procedure and request.procedure.identity)].append(
            record
        )
    roots = {template[:1] for (template, _), calls in groups.items() if any(map(traffic.is_json, calls))}
    for (template, _), calls in groups.items():
        if any(traffic.is_api_call(call) or (template[:1] in roots and traffic.is_plain(call)) for call in calls):
            yield _tool(template, calls, ignore)


def _tool(template: Template, records: list[Record], ignore: Collection[str]) -> Tool:
    first = records[0].request
    tool = Tool("", first.method, template, tuple(record.ordinal for record in records))
    values = [path_values(tool, record.request.path) or {} for record in records]
    segments = tuple(
        replace(part, observed=tuple(dict.fromkeys(found[part.name] for found in values if found)))
        if isinstance(part, Parameter)
        else part
        for part in template
    )
    query, ignored = query_parameters(records, ignore)
    tool = replace(tool, segments=segments, query=query, ignored=ignored)
    if (procedure := first.procedure) is None:
        return tool
    sent = first.body.value if procedure.envelope else {}
    envelope = {name: value for name, value in sent.items() if name in procedure.envelope and value is not None}
    return replace(tool, operation=procedure.name, envelope=envelope, procedure=procedure)

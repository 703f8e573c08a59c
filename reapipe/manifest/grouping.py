"""Group calls into tools: one for each method, path template and procedure."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.manifest import overrides, traffic
from reapipe.manifest.queries import query_parameters
from reapipe.manifest.templates import Template, infer_templates
from reapipe.model.exchange import Ordinal, Record, Request
from reapipe.model.routing import Router, path_values
from reapipe.model.tools import CALLER, Parameter, Tool

Revise: TypeAlias = Callable[[Sequence[Record], Sequence[Template]], Sequence[Template]]
"""Gives better templates for some records than those that were inferred."""


class Grouping(NamedTuple):
    """What decides the tools, beside the calls themselves."""

    rules: Sequence[str]
    declared: Sequence[str]
    """The user's own templates."""
    ignore: Collection[str]
    mounts: Sequence[str]
    """What dialects may have put before a path."""
    known: Sequence[str] = ()
    """The templates that dialects know. The user's come first."""
    revise: Revise | None = None

    def tools(self, calls: Sequence[Record], plain: Sequence[Record] | None) -> tuple[list[Tool], list[Tool] | None]:
        """Unnamed tools for the calls, and for their plain form if they have one. That shows the templates best."""
        matched = self._fitting(self.declared, calls)
        if calls and (unused := set(self.declared) - {tool.name for tool in matched.values()}):
            raise overrides.invalid(f"No recorded call fits the template {min(unused)!r}.", "Correct it or remove it.")
        if plain is None:
            return list(_tools(calls, self._templates(calls, {}), self.ignore)), None
        theirs = self._templates(plain, {})
        by_route = {(record.request.method, record.request.path): theirs[record.ordinal] for record in plain}
        shown = {c.ordinal: theirs[c.ordinal] for c in calls if _fits(theirs.get(c.ordinal), c.request.path)}
        shown |= {c.ordinal: template for c in calls if (template := by_route.get((c.request.method, c.request.path)))}
        return list(_tools(calls, self._templates(calls, shown), self.ignore)), list(_tools(plain, theirs, self.ignore))

    def _templates(self, records: Sequence[Record], known: Mapping[Ordinal, Template]) -> dict[Ordinal, Template]:
        """Each mount's paths are read apart from the others', and without it."""
        groups: dict[Template, list[Record]] = defaultdict(list)
        for record in records:
            mount, path = unmounted(record.request.path, self.mounts)
            groups[mount].append(replace(record, request=replace(record.request, path=path)))
        templates = dict(known)
        for mount, bare in groups.items():
            found = {record.ordinal: segments for record in bare if (segments := _of_procedure(record))}
            for given in (self.known, self.declared):
                found |= {ordinal: tool.segments for ordinal, tool in self._fitting(given, bare).items()}
            others = [record for record in bare if record.ordinal not in found and record.ordinal not in known]
            inferred = infer_templates(others, self.rules)
            revised = self.revise(others, inferred) if self.revise else inferred
            found |= zip((record.ordinal for record in others), revised, strict=True)
            templates |= {ordinal: mount + template for ordinal, template in found.items() if ordinal not in known}
        return templates

    def _fitting(self, templates: Sequence[str], records: Sequence[Record]) -> dict[Ordinal, Tool]:
        routes = [overrides.parse_template(text) for text in templates]
        methods = {record.request.method for record in records}
        router = Router(
            replace(route, method=method) for route in routes for method in methods if route.method in ("", method)
        )
        bare = {
            r.ordinal: Request(r.request.method, unmounted(r.request.path, self.mounts)[1]) for r in records if routes
        }
        return {ordinal: match.tool for ordinal, request in bare.items() if (match := router.match(request))}


def unmounted(path: str, mounts: Sequence[str]) -> tuple[Template, str]:
    """The mounts that a path starts with, and the rest of it."""
    taken: Template = ()
    for mount in mounts:
        if path.startswith(mount.partition("/{")[0] + "/"):
            parts = overrides.parse_template(mount).segments
            segments = tuple(part if isinstance(part, str) else replace(part, rule=CALLER) for part in parts)
            taken, path = taken + segments, "/" + "/".join(path.split("/")[len(segments) + 1 :])
    return taken, path


def _fits(template: Template | None, path: str) -> bool:
    return template is not None and path_values(Tool("", "", template, ()), path) is not None


def _of_procedure(record: Record) -> Template | None:
    """A path that ends in the name of its procedure has no parameter."""
    procedure, segments = record.request.procedure, tuple(record.request.path.split("/")[1:])
    return segments if procedure and unquote(segments[-1]) == procedure.name else None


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
            yield tool_of(template, calls, ignore)


def tool_of(template: Template, records: list[Record], ignore: Collection[str]) -> Tool:
    first = records[0].request
    tool = Tool("", first.method, template, tuple(record.ordinal for record in records))
    examples = [record for record in records if not record.invented] or records
    values = [path_values(tool, record.request.path) or {} for record in examples]
    segments = tuple(
        replace(part, observed=tuple(dict.fromkeys(found[part.name] for found in values if found)))
        if isinstance(part, Parameter)
        else part
        for part in template
    )
    query, ignored = query_parameters(records, ignore)
    return calling(replace(tool, segments=segments, query=query, ignored=ignored), first)


def calling(tool: Tool, request: Request) -> Tool:
    """The tool with the procedure that this request calls, if it calls one."""
    if (procedure := request.procedure) is None:
        return tool
    sent = request.body.value if procedure.envelope else {}
    envelope = {name: value for name, value in sent.items() if name in procedure.envelope and value is not None}
    return replace(tool, operation=procedure.name, envelope=envelope, procedure=procedure)

"""The tools that a capture has when no dialect reads it, as in reapipe 0.1.0. Saved files and programs call them."""

from collections.abc import Collection, Mapping, Sequence

from reapipe.manifest import overrides
from reapipe.manifest.grouping import Grouping
from reapipe.manifest.naming import named
from reapipe.model.exchange import Record, Request
from reapipe.model.routing import Router
from reapipe.model.tools import Tool
from reapipe.wire import Wire
from reapipe.wire.named_in_body import NamedInBody


def former_tools(
    wire: Wire, records: Sequence[Record], rules: Sequence[str], templates: Sequence[str], ignore: Collection[str]
) -> list[Tool]:
    """The tools of the records as they travelled. Operations that a JSON body names are tools in either reading."""
    if not wire.dialects:
        return []
    in_body = named_in_body(wire)
    records = [record for record in records if not in_body.speaks(record.request)]
    declared = [template for template in templates if fits(template, records)]
    return named(Grouping(rules, declared, ignore, ()).tools(records, None)[0]) if records else []


def named_in_body(wire: Wire) -> NamedInBody:
    """What speaks the requests whose JSON body names their operation."""
    framings = (wire.dialects.get(name) for name in ("graphql-over-http", "json-rpc-framing", "named-in-body"))
    return NamedInBody(tuple(path for framing in framings for path in getattr(framing, "paths", ())))


def fits(template: str, records: Sequence[Record]) -> bool:
    """Whether a declared template is the route of any of these records."""
    route = overrides.parse_template(template)
    methods = [route.method] if route.method else {record.request.method for record in records}
    router = Router(Tool(route.name, method, route.segments, ()) for method in methods)
    return any(router.match(Request(record.request.method, record.request.path)) for record in records)


def renamed_with_former(
    tools: Sequence[Tool], former: Sequence[Tool], names: Mapping[str, str], descriptions: Mapping[str, str]
) -> tuple[list[Tool], list[Tool], list[str]]:
    """Name the tools, and apply the overrides to them and to the former tools whose names they do not have.

    Gives both, and the names of the former tools that an override or the lock speaks of.
    """
    own = {label for tool in named(tools) for label in overrides.labels(tool)}
    former = [tool for tool in former if tool.name not in own]
    keys = {label for tool in former for label in overrides.labels(tool)} - own
    their_names = {key: name for key, name in names.items() if key in keys}
    keys |= set(their_names.values())
    their_descriptions = {key: words for key, words in descriptions.items() if key in keys}
    renamed = overrides.rename(former, their_names, their_descriptions)
    listed = [
        one.name for one in renamed if one.locked or one.description is not None or one.name in their_names.values()
    ]
    tools = overrides.rename(
        named(tools, taken=listed),
        {key: name for key, name in names.items() if key not in their_names},
        {key: words for key, words in descriptions.items() if key not in their_descriptions},
    )
    taken = {tool.name for tool in tools}
    if both := taken.intersection(listed):
        raise overrides.invalid(f"2 tools would be named {min(both)}.", "Give each a name of its own.")
    return tools, [tool for tool in renamed if tool.name not in taken], listed

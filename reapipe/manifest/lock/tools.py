"""Give tools the names that a lock holds. The calls are grouped as they would be without it.

A tool whose route is locked takes that name, whatever its parameters would be called now. A locked route that no tool
has any more stays a tool if its calls are still there: `get_users_ada` is then answered by `get_users_by_name`.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from operator import attrgetter

from msgspec.structs import replace

from reapipe.manifest import overrides
from reapipe.manifest.grouping import tool_of
from reapipe.manifest.lock.document import Lock
from reapipe.manifest.lock.routes import Route, outline_of
from reapipe.manifest.naming import named
from reapipe.model.exchange import Record
from reapipe.model.tools import CALLER, Locked, Parameter, Tool


class LockedNames:
    def __init__(self, lock: Lock, records: Sequence[Record], ignore: Collection[str]) -> None:
        self._lock, self._ignore = lock, ignore
        self._records = {record.ordinal: record for record in records}
        self._routes = {name: Route.parse(entry.route) for name, entry in sorted(lock.tools.items())}
        self._by_prefix: dict[Hashable, str] = {}
        for route in self._routes.values():
            for prefix, parameter in _prefixes(route.segments):
                self._by_prefix.setdefault(prefix, parameter.name)
        self._labels: dict[str, str] = {}

    def applied(self, tools: Sequence[Tool], former: Sequence[Tool]) -> tuple[list[Tool], list[Tool]]:
        """The tools with their names, those that are kept for a route of the lock among them; and the former tools."""
        tools = named(tools)
        own = {tool.name for tool in tools}
        former = [tool for tool in former if tool.name not in own]
        names = self._claims(tools, self._routes)
        former_names = self._claims(former, self._routes.keys() - names.values())
        new = [self.with_parameters(tool) for tool in tools if tool.name not in names]
        added = {tool.records: replace(tool, locked=Locked(tool.name)) for tool in named(new, taken=self._routes)}
        done = [added.get(tool.records) or self._as_locked(tool, names[tool.name]) for tool in tools]
        for usual, tool in zip(tools, done, strict=True):
            self._labels |= dict.fromkeys(overrides.labels(usual), tool.name)
        unclaimed = [name for name in self._routes if name not in {*names.values(), *former_names.values()}]
        done += filter(None, [self._kept(name, done) for name in unclaimed])
        self._labels = {key: name for key, name in self._labels.items() if not _is_label(key, done)}
        return done, [
            self._as_locked(tool, former_names[tool.name]) if tool.name in former_names else tool
            for tool in former
            if tool.name in former_names or tool.name not in self._routes
        ]

    def rekeyed(self, override: Mapping[str, str]) -> dict[str, str]:
        """An override may still speak of a tool by the name or the template that it would have without the lock."""
        return {self._labels.get(key, key): value for key, value in override.items()}

    def with_parameters(self, tool: Tool) -> Tool:
        """A tool whose parameters are called as in the locked routes that begin as its own does."""
        names = [self._by_prefix.get(prefix, parameter.name) for prefix, parameter in _prefixes(tool.segments)]
        return _with_parameters(tool, names)

    def _claims(self, tools: Sequence[Tool], names: Collection[str]) -> dict[str, str]:
        """The locked name of each tool that has one of these routes, or that alone has the outline of just one."""
        claims: dict[str, str] = {}
        for likeness in (attrgetter("identity"), attrgetter("outline")):
            alike: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
            for tool in (tool for tool in tools if tool.name not in claims):
                alike[likeness(Route.of(tool))][0].append(tool.name)
            for name in set(names).difference(claims.values()):
                alike[likeness(self._routes[name])][1].append(name)
            claims |= {ours[0]: locked[0] for ours, locked in alike.values() if len(ours) == len(locked) == 1}
        return claims

    def _as_locked(self, tool: Tool, name: str, *, is_replaced: bool = False) -> Tool:
        arguments, before = self._lock.tools[name].arguments, [part.name for part in self._routes[name].parameters]
        tool = _with_parameters(tool, before)
        called = arguments.get("path", {})
        path = {part.name: called[old] for part, old in zip(tool.parameters, before, strict=True) if old in called}
        return replace(tool, name=name, locked=Locked(name, arguments | {"path": path}, is_replaced))

    def _kept(self, name: str, tools: Sequence[Tool]) -> Tool | None:
        """A tool for a route that none has, if others have taken over its calls.

        Those that were locked beside it have not, unless they cover it: `/issues/count` never was `/issues/{id}`.
        """
        route = self._routes[name]
        calls = [
            (tool, self._records[ordinal])
            for tool in tools
            if route.asks_as(Route.of(tool))
            for ordinal in tool.records
            if route.takes(self._records[ordinal].request.path)
        ]
        was_replaced = self._lock.tools[name].status == "replaced"
        if not any(was_replaced or tool.name not in self._routes or Route.of(tool).covers(route) for tool, _ in calls):
            return None
        records = sorted((record for _, record in calls), key=attrgetter("ordinal"))
        return self._as_locked(tool_of(route.segments, records, self._ignore), name, is_replaced=True)


def successors(kept: Tool, tools: Sequence[Tool]) -> list[Tool]:
    """The tools that have the calls of one that they replaced."""
    return [tool for tool in tools if not tool.is_replaced and not set(tool.records).isdisjoint(kept.records)]


def forwarding(kept: Sequence[Tool], tools: Sequence[Tool]) -> Iterator[Tool]:
    """Each replaced tool, answered by the operations of its successors."""
    for tool in kept:
        uses = (use for other in successors(tool, tools) for use in other.uses or (other.name,))
        if found := tuple(dict.fromkeys(uses)):
            yield replace(tool, uses=found)


def _is_label(key: str, tools: Sequence[Tool]) -> bool:
    return any(key in overrides.labels(tool) for tool in tools)


def _prefixes(segments: Sequence[str | Parameter]) -> Iterator[tuple[Hashable, Parameter]]:
    """Each parameter, with the outline of what stands before it."""
    return ((outline_of(segments[:at]), part) for at, part in enumerate(segments) if isinstance(part, Parameter))


def _with_parameters(tool: Tool, names: Sequence[str]) -> Tool:
    """A parameter that the user or a dialect declared keeps its name in the template, where that means something."""
    renamed = {
        part.name: part.name if part.rule in ("declared", CALLER) else name
        for part, name in zip(tool.parameters, names, strict=True)
    }
    if len(set(renamed.values())) < len(renamed):
        return tool
    segments = (part if isinstance(part, str) else replace(part, name=renamed[part.name]) for part in tool.segments)
    return replace(tool, segments=tuple(segments))

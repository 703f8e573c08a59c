"""Find the tool that a request calls."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from urllib.parse import quote, unquote

from msgspec import Struct
from msgspec.structs import replace

from reapipe.model.exchange import Procedure, Request
from reapipe.model.tools import Parameter, Tool

_Identity = tuple[str, ...] | None

_SAFE_IN_SEGMENT = "!$&'()*+,;=:@"


class Match(Struct, frozen=True):
    tool: Tool
    path: dict[str, str]
    """Path parameters, percent-decoded."""


class Router:
    """A tree of templates for each method. A literal is tried before a parameter, and a parameter takes any value."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = tuple(tools)
        self._roots: dict[str, _Node] = {}
        for tool in self.tools:
            self._roots.setdefault(tool.method, _Node()).add(tool)

    def match(self, request: Request) -> Match | None:
        """The tool of this method and operation whose template fits best."""
        root = self._roots.get(request.method)
        return root.find(_segments(request.path), request.procedure) if root else None

    def as_routed(self, request: Request) -> Request:
        """HEAD is a GET unless it was recorded."""
        return replace(request, method="GET") if request.method == "HEAD" and not self.match(request) else request

    def nearest(self, request: Request) -> Tool | None:
        """The tool that a request which matches none most likely meant."""
        segments = _segments(request.path)[:32]
        words = " ".join(_identity(request.procedure) or ())[:400]

        def likeness(tool: Tool) -> tuple[float, bool, float]:
            operation = _ratio(words, " ".join(tool.procedure.identity)[:400]) if tool.procedure else 0.0
            return _path_likeness(tool, segments), tool.method == request.method, operation

        return max(self.tools, key=likeness, default=None)


def path_values(tool: Tool, path: str) -> dict[str, str] | None:
    """The decoded parameters of `path` under this tool's template, or None when it does not fit."""
    fit = next(_tree(tool.segments).walk(_segments(path), 0, ()), None)
    return None if fit is None else {part.name: value for part, value in zip(tool.parameters, fit[1], strict=True)}


def match_of(tool: Tool, path: str) -> Match:
    """For a path that is known to call this tool, as those of its records are."""
    return Match(tool, path_values(tool, path) or {})


def path_for(tool: Tool, values: Mapping[str, object]) -> str:
    """The percent-encoded path that calls this tool with these parameters."""
    return path_filler(tool)({part.name: str(values[part.name]) for part in tool.parameters})


def path_filler(tool: Tool) -> Callable[[Mapping[str, str]], str]:
    """As `path_for`, for many calls of one tool."""
    gaps: list[tuple[str, Parameter]] = []
    ending = ""
    for part in tool.segments:
        if isinstance(part, str):
            ending += f"/{part}"
        else:
            gaps.append((ending, part))
            ending = ""

    def fill(values: Mapping[str, str]) -> str:
        path = ""
        for literal, part in gaps:
            value = values[part.name]
            if not (value.isalnum() and value.isascii()):
                value = quote(value, _SAFE_IN_SEGMENT + "/" * part.spans, errors="replace")
            is_shown = value or part.suffix or not part.spans
            path = f"{path}{literal}/{value}{part.suffix}" if is_shown else path + literal
        return path + ending or "/"

    return fill


def _identity(procedure: Procedure | None) -> _Identity:
    return procedure.identity if procedure else None


class _Node:
    __slots__ = ("branches", "literals", "plain", "tools")

    def __init__(self) -> None:
        self.literals: dict[str, _Node] = {}
        self.branches: dict[tuple[bool, str], _Node] = {}
        """Parameters by (spans, suffix), the most particular first."""
        self.plain: _Node | None = None
        """Its only branch, if that takes one whole segment."""
        self.tools: dict[_Identity, tuple[Tool, tuple[tuple[int, str], ...]]] = {}

    def add(self, tool: Tool) -> None:
        names = tuple(enumerate(part.name for part in tool.parameters))
        self.grow(tool.segments).tools.setdefault(_identity(tool.procedure), (tool, names))

    def grow(self, segments: Sequence[str | Parameter]) -> "_Node":
        node = self
        for part in segments:
            if isinstance(part, str):
                node = node.literals.setdefault(unquote(part), _Node())
            else:
                child = node.branches.setdefault((part.spans, part.suffix), _Node())
                node.branches = dict(sorted(node.branches.items(), key=lambda item: (item[0][0], -len(item[0][1]))))
                node.plain = child if list(node.branches) == [(False, "")] else None
                node = child
        return node

    def find(self, segments: list[str], procedure: Procedure | None) -> Match | None:
        """The first end that `walk` would give is found without it, where that takes no suffix, span or second try."""
        identity = procedure.identity if procedure else None
        node, values = self, []
        for segment in segments:
            if segment in node.literals:
                node = node.literals[segment]
            elif segment and node.plain:
                node = node.plain
                values.append(segment)
            else:
                break
        else:
            if identity in node.tools:
                return node.match(identity, values)
        ends = self.walk(segments, 0, ())
        return next((end.match(identity, taken) for end, taken in ends if identity in end.tools), None)

    def match(self, identity: _Identity, values: Sequence[str]) -> Match:
        tool, names = self.tools[identity]
        path = {}
        for place, name in names:
            path[name] = values[place]
        return Match(tool, path)

    def walk(self, segments: list[str], at: int, values: tuple[str, ...]) -> Iterator[tuple["_Node", tuple[str, ...]]]:
        """Every template's end that these segments reach, with the values taken on the way, the best first."""
        node, end = self, len(segments)
        while at < end and not node.branches:
            if (child := node.literals.get(segments[at])) is None:
                return
            node, at = child, at + 1
        if at == end:
            if node.tools or not (node.literals or node.branches):
                yield node, values
        elif child := node.literals.get(segments[at]):
            yield from child.walk(segments, at + 1, values)
        for (spans, suffix), child in node.branches.items():
            for stop in range(at, end + 1) if spans else range(at + 1, min(at + 1, end) + 1):
                if stop < end and not (child.branches or segments[stop] in child.literals):
                    continue
                text = "/".join(segments[at:stop])
                if text.endswith(suffix) and (spans or len(text) > len(suffix)):
                    yield from child.walk(segments, stop, (*values, text.removesuffix(suffix)))


@lru_cache(maxsize=1024)
def _tree(segments: tuple[str | Parameter, ...]) -> _Node:
    root = _Node()
    root.grow(segments)
    return root


def _segments(path: str) -> list[str]:
    segments = path.split("/")[1:]
    return [unquote(segment) for segment in segments] if "%" in path else segments


def _path_likeness(tool: Tool, segments: list[str]) -> float:
    shared = sum(
        0.9 if isinstance(part, Parameter) else _ratio(part, segment[:64]) ** 2
        for part, segment in zip(tool.segments, segments, strict=False)
    )
    return shared - 0.25 * abs(len(tool.segments) - len(segments))


def _ratio(left: str, right: str) -> float:
    return SequenceMatcher(None, left, right, autojunk=False).ratio()

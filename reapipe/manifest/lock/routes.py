"""A tool's route as a lock file spells it, and how two routes compare.

GET /api/files/{path*}
POST /graphql GetBooks#1f0c2a7e
"""

import hashlib
import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from reapipe.model.routing import path_values
from reapipe.model.tools import Parameter, Tool

_ROUTE = re.compile(r"([A-Z][A-Z_-]*) /(\S*)(?: ([^\s#]*)(?:#([0-9a-f]+))?)?")
_PARAMETER = re.compile(r"\{([^{}*]+)(\*?)\}([^{}]*)")
_AS_IT_IS = "!$&'()+,;=:@"


class Route(NamedTuple):
    method: str
    segments: tuple[str | Parameter, ...]
    operation: str | None = None
    digest: str = ""
    """Of what tells its procedure from others of that name, such as a GraphQL document."""

    @classmethod
    def of(cls, tool: Tool) -> Self:
        key = tool.procedure.key if tool.procedure else ()
        digest = hashlib.sha256(ascii(key).encode()).hexdigest()[:8] if key else ""
        return cls(tool.method, tool.segments, tool.operation, digest)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what `str` wrote, or raise ValueError."""
        if not (found := _ROUTE.fullmatch(text)):
            raise ValueError(f"{text!r} is no route. Write a method and a path, such as 'GET /items/{{id}}'.")
        segments = tuple(
            Parameter(_unquoted(gap[1]), "locked", (), bool(gap[2]), _unquoted(gap[3]))
            if (gap := _PARAMETER.fullmatch(part))
            else part
            for part in found[2].split("/")
        )
        route = cls(found[1], segments, found[3] and _unquoted(found[3]), found[4] or "")
        if len({part.name for part in route.parameters}) < len(route.parameters):
            raise ValueError(f"{text!r} has two parameters of one name.")
        return route

    def __str__(self) -> str:
        parts = (
            _quoted(part, "%*")
            if isinstance(part, str)
            else f"{{{_quoted(part.name)}{'*' * part.spans}}}{_quoted(part.suffix)}"
            for part in self.segments
        )
        operation = "" if self.operation is None else f" {_quoted(self.operation, '/')}"
        return f"{self.method} /{'/'.join(parts)}{operation}{f'#{self.digest}' * bool(self.digest)}"

    @property
    def parameters(self) -> list[Parameter]:
        return [part for part in self.segments if isinstance(part, Parameter)]

    @property
    def outline(self) -> Hashable:
        """What stays when a parameter comes to span segments, or a named GraphQL operation gets another document."""
        return self.method, outline_of(self.segments), self.operation, self.digest * (self.operation == "query")

    @property
    def identity(self) -> Hashable:
        """All but the names of its parameters."""
        return self.outline, self.digest, tuple(part.spans for part in self.parameters)

    def takes(self, path: str) -> bool:
        return path_values(Tool("", "", self.segments, ()), path) is not None

    def asks_as(self, other: "Route") -> bool:
        """Whether they differ in nothing but their paths."""
        return self._replace(segments=other.segments) == other

    def covers(self, other: "Route") -> bool:
        """Whether this template takes every path that the other does."""
        return self.takes("/" + "/".join(map(str, other.segments)))


def outline_of(segments: Sequence[str | Parameter]) -> Hashable:
    return tuple(unquote(part) if isinstance(part, str) else (part.suffix,) for part in segments)


def _quoted(text: str, also_safe: str = "") -> str:
    return quote(text, _AS_IT_IS + also_safe, errors="surrogatepass")


def _unquoted(text: str) -> str:
    return unquote(text, errors="surrogatepass")

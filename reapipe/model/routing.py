"""Find the tool that a request calls."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from reapipe.model.exchange import Request
from reapipe.model.tools import Parameter, Tool


class Match(NamedTuple):
    tool: Tool
    path: dict[str, str]
    """Path parameters, percent-decoded."""


class Router:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = sorted(tools, key=lambda tool: len(tool.parameters))

    def match(self, request: Request) -> Match | None:
        """The tool of this method and operation whose template fits with the most literal segments."""
        for tool in self._tools:
            if tool.method == request.method and (path := path_values(tool, request.path)) is not None:
                return Match(tool, path)
        return None


def path_values(tool: Tool, path: str) -> dict[str, str] | None:
    """The decoded parameters of `path` under this tool's template, or None when it does not fit."""
    segments = path.split("/")[1:]
    if len(segments) != len(tool.segments):
        return None
    values = {}
    for part, segment in zip(tool.segments, segments, strict=True):
        if isinstance(part, Parameter):
            values[part.name] = unquote(segment)
        elif part != segment:
            return None
    return values

"""What the user allows a run to do, and the routes that it must leave alone."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from reapipe.model.exchange import Request
from reapipe.model.routing import Router
from reapipe.model.tools import Tool

Level = Literal["read", "own-rows", "disposable"]


class Permissions(NamedTuple):
    level: Level = "read"
    exclude: Sequence[str] = ()
    """Globs over tools' names, paths, and methods with paths."""

    def excludes(self, tool: Tool, path: str = "") -> bool:
        return any(matches(pattern, tool, path) for pattern in self.exclude)

    def excludes_request(self, router: Router, request: Request) -> bool:
        """For one that need not be any tool's, such as the read of a page that holds a CSRF token."""
        if match := router.match(request):
            return self.excludes(match.tool, request.path)
        return any(matches_path(pattern, request.method, request.path) for pattern in self.exclude)


def matches(pattern: str, tool: Tool, path: str = "") -> bool:
    paths = (tool.template, path or tool.template)
    return fnmatchcase(tool.name, pattern) or any(matches_path(pattern, tool.method, one) for one in paths)


def matches_path(pattern: str, method: str, path: str) -> bool:
    return fnmatchcase(path, pattern) or fnmatchcase(f"{method} {path}", pattern)

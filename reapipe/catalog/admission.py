"""Which tools `--include` and `--exclude` admit, where a call may also go by the name of a tool that was replaced.

A recorded call has its tool, such as `get_books`, and perhaps a former one, such as `get_acme_books`. It is admitted if
either name is included and neither is excluded. A tool that could make an excluded call is left out, and the former
tools of its admitted calls are listed in its place.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from reapipe.engine.environment import Environment
from reapipe.manifest.api import Api
from reapipe.manifest.former_names import FormerNames
from reapipe.model.answer import Answer, refusal
from reapipe.model.exchange import Request
from reapipe.model.routing import Router
from reapipe.model.tools import Tool
from reapipe.refusal import Refusal


class Admission:
    def __init__(
        self,
        api: Api,
        environment: Environment,
        router: Router,
        include: Sequence[str],
        exclude: Sequence[str],
        chooser: str = "--include or --exclude",
    ) -> None:
        """`router` finds the tools of `api`, and a refusal says that `chooser` left one out."""
        self.include, self.exclude, self._chooser = tuple(include), tuple(exclude), chooser
        self._api, self._environment, self._router, self._names = api, environment, router, FormerNames(api)
        self._check_patterns([tool.name for tool in (*api.tools, *api.former)])
        operations = {tool.name for tool in environment.tools}
        served = [tool for tool in api.tools if not operations.isdisjoint(_uses([tool]))]
        barred = _uses(tool for tool in served if not tool.is_replaced and self._is_excluded(tool.name))
        self.tools = [
            tool for tool in served if self._admits(tool) and (not tool.is_replaced or barred.isdisjoint(tool.uses))
        ]
        """The admitted ones among those that are served. One that a lock keeps is excluded with its successor."""
        self.successors: dict[str, list[Tool]] = defaultdict(list)
        """For each admitted former name, the tools whose calls it may make."""
        for tool in (tool for tool in served if (api.former or self.is_selective) and not tool.is_replaced):
            for name in self._names.of(tool):
                if self._is_included(name, tool.name) and not self._is_excluded(name, tool.name):
                    self.successors[name].append(tool)
        self._admitted = {tool.name for tool in self.tools}
        self._refused = {tool.name for tool in served} - self._admitted
        current = (tool for tool in self.tools if not tool.is_replaced)
        self.left_out = operations - _uses(current) if self.is_selective else set()
        """The operations that no admitted tool uses."""
        if self.is_selective and not (self.tools or self.stand_ins):
            raise Refusal("authenticate", "invalid_request", "--include and --exclude leave no tool that is served.")

    @property
    def is_selective(self) -> bool:
        return bool(self.include or self.exclude)

    @property
    def stand_ins(self) -> list[str]:
        """The former tools that clients are shown, because they make admitted calls that no admitted tool does."""
        names = (tool.name for tool in self._api.former)
        return [name for name in names if any(one.name in self._refused for one in self.successors.get(name, ()))]

    def refusal_of_call(self, call: Request, sent: Request | None = None) -> Answer | None:
        """Refuse a tool's call that is not admitted. `sent` is the request that held it, if it came by its route."""
        if not self.is_selective or (tool := _tool_of(self._router, call)) is None:
            return None
        former = self._names.of_request(sent, tool) if sent else None
        if former and former != tool.name and tool in self.successors.get(former, ()):
            return None
        if tool.name in self._refused:
            return self._refusal(former if former and self._is_excluded(former) else tool.name)
        names = former, self._names.of_request(self._api.wire.transport.request(call), tool)
        return next((self._refusal(name) for name in names if name and self._is_excluded(name)), None)

    def refusal_of_operation(self, plain: Request, call: Request, sent: Request) -> Answer | None:
        """Refuse a plain call of a left-out operation, unless the tool's call that makes it needs it.

        A write may need a read, for example to check `If-Match`.
        """
        found = _tool_of(self._environment.router, plain) if self.left_out else None
        if found is None or (operation := found.name) not in self.left_out:
            return None
        tool = _tool_of(self._router, call)
        if operation in _uses(self.successors.get(self._names.of_request(sent, tool) or "", ())):
            return None
        if tool and not tool.procedure and self._writes(_uses([tool])) and not self._writes([operation]):
            return None
        return self._refusal(operation)

    def _refusal(self, name: str) -> Answer:
        return refusal(None, "not-served", f"{self._chooser} left out {name}.")

    def _admits(self, tool: Tool) -> bool:
        """One that was a tool before its dialect was read stays, and only its excluded calls are refused."""
        if not self._is_included(tool.name) or self._is_excluded(tool.name):
            return False
        return not self.exclude or tool.name in (names := self._names.of(tool)) or not self._is_excluded(*names)

    def _is_included(self, *names: str) -> bool:
        return not self.include or _any_match(names, self.include)

    def _is_excluded(self, *names: str) -> bool:
        return _any_match(names, self.exclude)

    def _writes(self, operations: Iterable[str]) -> bool:
        coverage = self._environment.coverage
        return any(name in coverage and coverage[name].writes for name in operations)

    def _check_patterns(self, known: Sequence[str]) -> None:
        for pattern in (*self.include, *self.exclude):
            if not _any_match(known, [pattern]):
                nearest = get_close_matches(pattern, known, 1)
                advice = f"Did you mean {nearest[0]}?" if nearest else "Patterns are globs over names, such as 'get_*'."
                raise Refusal("authenticate", "invalid_request", f"No tool matches {pattern!r}.", advice)


def _tool_of(router: Router, request: Request) -> Tool | None:
    match = router.match(router.as_routed(request))
    return match.tool if match else None


def _any_match(names: Iterable[str], patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def _uses(tools: Iterable[Tool]) -> set[str]:
    return {operation for tool in tools for operation in tool.uses or (tool.name,)}

"""`Rules`, whose decorators collect what a file declares. Nothing is checked until there is a copy to apply it to."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from msgspec import Struct, field

from reapipe.jsontext import Json
from reapipe.model.values import ABSENT
from reapipe.rules.calls import Call, Reply
from reapipe.rules.state import Row, State

Columns: TypeAlias = Mapping[str, Json] | Iterable[str]
"""The names of some columns, or a default for each."""

_Column = TypeVar("_Column", bound=Callable[[Row, State], Json])
_Tool = TypeVar("_Tool", bound=Callable[[Call, State], Json] | Callable[[Call, State, Callable[[Call], Reply]], Json])
_Route = TypeVar("_Route", bound=Callable[[Call, State], Json])
_Start = TypeVar("_Start", bound=Callable[[State], None])
_Checker = TypeVar("_Checker", bound=Callable[[State, State, Json], bool])


class Rule(NamedTuple):
    function: Callable[..., Any]
    line: int

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "rule")

    @property
    def takes_learned(self) -> bool:
        return not self.takes(2) or "learned" in inspect.signature(self.function).parameters

    def takes(self, count: int) -> bool:
        """Whether it can be called with so many arguments."""
        try:
            inspect.signature(self.function).bind(*[None] * count)
        except TypeError:
            return False
        return True


class ColumnRule(NamedTuple):
    rule: Rule
    table: str
    column: str


class ToolRule(NamedTuple):
    rule: Rule
    patterns: tuple[str, ...]
    query: tuple[str, ...]
    wraps: bool = False


class RouteRule(NamedTuple):
    rule: Rule
    route: str
    query: tuple[str, ...]
    body: Json
    writes: bool | None


class Storage(NamedTuple):
    """A new table, or with no `key` at all, further columns of one that is there."""

    line: int
    table: str
    columns: dict[str, Json]
    key: tuple[str, ...] | None = None
    references: dict[str, str] = {}  # noqa: RUF012


class Declared(Struct):
    columns: list[ColumnRule] = field(default_factory=list)
    tools: list[ToolRule] = field(default_factory=list)
    routes: list[RouteRule] = field(default_factory=list)
    starts: list[Rule] = field(default_factory=list)
    checkers: list[Rule] = field(default_factory=list)
    storage: list[Storage] = field(default_factory=list)


class Rules:
    """The rules of one file. Make one at its top, and decorate functions with its methods.

        rules = reapipe.Rules()

        @rules.tool("post_labels")
        def names_are_unique(call, state, learned):
            if state["labels"].where(name=call.body["name"]):
                raise reapipe.ApiError(409, {"message": "name is taken"})
            return learned(call)

    A tool's rule returns a Reply, or just a body. Keep whatever changes in the state, never in the module.
    """

    def __init__(self) -> None:
        self._declared = Declared()

    def column(self, table: str, column: str) -> Callable[[_Column], _Column]:
        """Work out a column by `function(row, state)`, wherever it is shown, filtered or sorted by."""
        return _collecting(lambda rule: self._declared.columns.append(ColumnRule(rule, *_names([table, column]))))

    def tool(self, tool: str, *more: str, query: Iterable[str] = ()) -> Callable[[_Tool], _Tool]:
        """Answer some tools by `function(call, state)`, or wrap them in `function(call, state, learned)`.

        A name may be a glob. `query` names parameters that the tools are to take beyond the recorded ones.
        """
        if callable(tool):
            raise TypeError('Name the tool, as in @rules.tool("get_items")')
        patterns, parameters = _names([tool, *more]), _names(query)
        return _collecting(
            lambda rule: self._declared.tools.append(ToolRule(rule, patterns, parameters, rule.takes_learned))
        )

    def route(
        self, route: str, *, query: Iterable[str] = (), body: Json = None, writes: bool | None = None
    ) -> Callable[[_Route], _Route]:
        """Add a tool for a route such as `GET /items/{id}/stock`, with the function's name and docstring.

        `body` is an example of what it is sent. Unless `writes` says otherwise, only a GET is taken for a read.
        """
        if not isinstance(route, str):
            raise TypeError('Give the route, as in @rules.route("GET /items/{id}/stock")')
        return _collecting(
            lambda rule: self._declared.routes.append(RouteRule(rule, route, _names(query), body, writes))
        )

    def start(self, function: _Start) -> _Start:
        """Correct or complete the rows that the capture began with, by `function(state)`. It runs once, at load."""
        self._declared.starts.append(Rule(function, _callers_line()))
        return function

    def checker(self, function: _Checker) -> _Checker:
        """Judge each written task that names it, by `function(start, final, answer)`. It cannot write."""
        self._declared.checkers.append(Rule(function, _callers_line()))
        return function

    def table(
        self, name: str, *, key: Iterable[str] = (), columns: Columns = (), references: Mapping[str, str] | None = None
    ) -> None:
        """Add a table. Without a key it is a document, which has just one row.

        `references` gives the table that each of some columns refers to. A row is deleted with the one it refers to.
        """
        self._declared.storage.append(_storage(name, columns, key, references or {}))

    def add_columns(self, table: str, columns: Columns) -> None:
        """Store more in each row of a learned table than its answers show."""
        self._declared.storage.append(_storage(table, columns, None, {}))


def declared_in(rules: Rules) -> Declared:
    return rules._declared


def _collecting(collect: Callable[[Rule], None]) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        collect(Rule(function, _callers_line()))
        return function

    return decorate


def _callers_line(depth: int = 2) -> int:
    """The line of the rules file, which is so many calls up the stack."""
    return sys._getframe(depth).f_lineno


def _names(names: Iterable[str]) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) else tuple(names)
    if wrong := [name for name in listed if not isinstance(name, str)]:
        raise TypeError(f"A name must be a str, and {wrong[0]!r} is not")
    return listed


def _storage(table: str, columns: Columns, key: Iterable[str] | None, references: Mapping[str, str]) -> Storage:
    _names([table, *references, *references.values()])
    defaults = {name: columns[name] if isinstance(columns, Mapping) else ABSENT for name in _names(columns)}
    return Storage(_callers_line(3), table, defaults, None if key is None else _names(key), dict(references))

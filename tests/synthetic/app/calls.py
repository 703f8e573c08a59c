"""Calls and replies, before any API style spells them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tests.synthetic.app.schema import Resource


@dataclass(eq=False)
class Operation:
    resource: Resource
    verb: str
    method: str
    handler: Callable
    """Takes the row that the path names, if any, and the call."""
    on: str = "row"
    """What the path names: a `row`, the `scope` of a list, or `nothing`."""
    route: str = ""
    """What follows that in a REST path. `{name}` takes the parameter of that name."""
    returns: str = "row"
    """A `row`, some `rows`, a `page`, any other `value`, or `nothing`."""
    takes_body: bool = False
    if_absent: Callable | None = None
    """Runs in place of a refusal when the last key names no row. Takes the row before it in the path, and the call."""

    @property
    def path(self):
        return {"row": self.resource.row_path, "scope": self.resource.scope_path, "nothing": ()}[self.on]

    @property
    def arguments(self):
        return [part[1:-1] for part in self.route.split("/") if part.startswith("{")]


@dataclass(frozen=True)
class Call:
    operation: Operation
    path: tuple = ()
    """Pairs of a resource and a key."""
    params: dict = field(default_factory=dict)
    body: dict | None = None


class NewRow(dict):
    """The view of a row that the call made."""


@dataclass(frozen=True)
class Page:
    items: list
    facts: dict
    """The total and the position, under the names that the application gives them."""
    total: int
    following: dict | None = None
    """The parameters that fetch the next page."""
    preceding: dict | None = None


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    media_type: str = ""
    text: str = ""


@dataclass(frozen=True)
class Response:
    status: int
    body: Any = None
    headers: dict = field(default_factory=dict)

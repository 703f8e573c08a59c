"""What a lock file holds."""

from typing import Literal

from msgspec import Struct

from reapipe.model.tools import ArgumentNames

Status = Literal["served", "withheld", "replaced", "gone"]


class LockedTool(Struct, frozen=True):
    route: str
    """As a `Route` spells itself."""
    status: Status = "served"
    arguments: ArgumentNames = {}


class LockedTable(Struct, frozen=True):
    sources: tuple[str, ...]
    """Where its rows come from, each as a route and a place in the call: `GET /api/items -> /data/*`."""
    status: Literal["served", "gone"] = "served"


class Lock(Struct, frozen=True):
    origin: str = ""
    """The main one. The names of another origin's tools say how it differs from this."""
    tools: dict[str, LockedTool] = {}
    tables: dict[str, LockedTable] = {}

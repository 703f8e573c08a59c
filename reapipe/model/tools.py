"""The routes of an application, one tool each."""

from itertools import takewhile
from typing import TypeAlias

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.exchange import Ordinal, Procedure
from reapipe.model.members import Member

CALLER = "caller"
"""The rule of a parameter that says who asks, such as a tenant. A call is made within it, and is not about it."""


ArgumentNames: TypeAlias = dict[str, dict[str, str]]
"""The name of each argument, by its place and its key in the request: `{"query": {"page[size]": "page_size"}}`."""


class Parameter(Struct, frozen=True, omit_defaults=True):
    """A part of a path that varies."""

    name: str
    rule: str
    observed: tuple[str, ...] = ()
    spans: bool = False
    """Whether it takes any number of segments, as a file's path does."""
    suffix: str = ""
    """Literal text that ends its segment, such as `.json` or `:archive`."""

    def __str__(self) -> str:
        return f"{{{self.name}}}{self.suffix}"


class Locked(Struct, frozen=True, omit_defaults=True):
    """What a lock file says of a tool."""

    name: str
    """Its name there. A pipeline file may give it another."""
    arguments: ArgumentNames = {}
    is_replaced: bool = False
    """Whether other tools have taken over its calls, so that only the lock keeps it."""


class Tool(Struct, frozen=True, omit_defaults=True):
    name: str
    method: str
    segments: tuple[str | Parameter, ...]
    """The path after its first slash. A trailing slash is an empty last segment."""
    records: tuple[Ordinal, ...]
    query: dict[str, tuple[str, ...]] = {}
    """The values recorded for each query parameter."""
    ignored: tuple[str, ...] = ()
    """Query parameters that never matter, such as cache busters."""
    operation: str | None = None
    """The name of its procedure, where one URL serves several."""
    envelope: dict[str, Json] = {}
    """The body members that name the operation, which a tool's caller does not have to send."""
    description: str | None = None
    """The user's own words, from the pipeline file, or else those of the application's OpenAPI document."""
    procedure: Procedure | None = None
    """What a request must name to reach it."""
    uses: tuple[str, ...] = ()
    """The operations of the model that answer it, if that is not just the one of its own name."""
    declared: dict[str, Member] = {}
    """What the application's OpenAPI document says of its requests."""
    locked: Locked | None = None

    @property
    def is_replaced(self) -> bool:
        return self.locked is not None and self.locked.is_replaced

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(segment for segment in self.segments if isinstance(segment, Parameter))

    @property
    def literals(self) -> list[str]:
        """The words of its route, and of its operation if it has one."""
        literals = [part if isinstance(part, str) else part.suffix for part in self.segments]
        return [literal for literal in (*literals, self.operation) if literal]

    @property
    def template(self) -> str:
        return "/" + "/".join(map(str, self.segments))

    @property
    def declared_key(self) -> tuple[str, ...]:
        """The names of the parameters that end its path, if its template was declared rather than inferred."""
        last = takewhile(lambda part: isinstance(part, Parameter) and part.rule == "declared", reversed(self.segments))
        return tuple(part.name for part in last if isinstance(part, Parameter))[::-1]

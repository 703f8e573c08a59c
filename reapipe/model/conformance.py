"""How a recording stands to the application's OpenAPI document."""

import re
from collections.abc import Iterable
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from reapipe.model.breaches import Fault
from reapipe.model.exchange import Ordinal
from reapipe.model.tools import Tool


class Unrecorded(Struct, frozen=True):
    """An operation of the document that no tool answers."""

    method: str
    path: str
    summary: str


class Disagreement(Struct, frozen=True):
    """A call that succeeded, and by the document should not have."""

    tool: str
    kind: Fault | Literal["route"]
    pointer: str | None
    """The member of the request, unless it is the route that the document lacks."""
    record: Ordinal
    """The first that shows it."""
    message: str


class Conformance(Struct, frozen=True):
    operations: int
    """How many the document has."""
    unrecorded: tuple[Unrecorded, ...]
    disagreements: tuple[Disagreement, ...]

    def served_by(self, tools: Iterable[Tool]) -> Self:
        """Without the gaps that have the route of one of these tools."""
        served = {(tool.method, unnamed(tool.template)) for tool in tools}
        return replace(self, unrecorded=tuple(g for g in self.unrecorded if (g.method, unnamed(g.path)) not in served))

    @property
    def counts(self) -> dict[str, int]:
        return {
            "operations": self.operations,
            "unrecorded": len(self.unrecorded),
            "disagreements": len(self.disagreements),
        }


def unnamed(template: str) -> str:
    """A path without the names of its parameters: `/books/{}`."""
    return re.sub(r"\{[^{}/]*\}", "{}", template)

"""What a bundle's verifier checks, predicted by the code that will serve it."""

from msgspec import Struct

from reapipe.episodes.loading import Served
from reapipe.episodes.session import Session


class Call(Struct, frozen=True):
    """A read that needs no arguments, and the status that it answers with."""

    tool: str
    status: int


class Plan(Struct, frozen=True):
    tools: int
    call: Call | None = None
    """None where every tool needs arguments: the verifier then only counts."""


def verifier_plan(served: Served) -> Plan:
    """Count the served tools, and choose the first plain read that succeeds."""
    return Plan(len(served.catalog.tools), _first_plain_read(served))


def _first_plain_read(served: Served) -> Call | None:
    for tool in served.catalog.tools:
        if tool.annotations.get("readOnlyHint") and not tool.input_schema.get("required"):
            result = Session(served).call(tool.name, {})
            if not result.is_error and result.content["status"] < 300:
                return Call(tool.name, result.content["status"])
    return None

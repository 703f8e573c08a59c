"""What a bundle's verifier checks, predicted by the code that will serve it."""

from typing import TYPE_CHECKING

from msgspec import Struct

from reapipe.model.exchange import Request

if TYPE_CHECKING:
    from reapipe.serve.loading import Served


class Call(Struct, frozen=True):
    """A read that needs no arguments, and the status that it answers with."""

    tool: str
    status: int


class Plan(Struct, frozen=True):
    tools: int
    call: Call | None = None
    """None where every tool needs arguments: the verifier then only counts."""


def verifier_plan(served: "Served") -> Plan:
    """Count the served tools, and choose the first plain read that succeeds."""
    return Plan(len(served.catalog.tools), _first_plain_read(served))


def _first_plain_read(served: "Served") -> Call | None:
    plain = {tool.name for tool in served.catalog.tools if not tool.input_schema.get("required")}
    for tool in served.environment.tools:
        if tool.name in plain and tool.method == "GET" and not tool.parameters:
            status = served.environment.start().call(Request("GET", tool.template)).response.status
            if status < 300:
                return Call(tool.name, status)
    return None

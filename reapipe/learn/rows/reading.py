"""Pair each usable record of a capture with its tool."""

from collections.abc import Container, Sequence

from reapipe.learn.calls import abridged, is_lost
from reapipe.learn.rows.drafts import Call, Endpoint
from reapipe.model.exchange import Record
from reapipe.model.inputs import inputs_of
from reapipe.model.routing import Match, path_values
from reapipe.model.tools import Tool


def read_calls(
    records: Sequence[Record], tools: Sequence[Tool], reads: Container[str] = ()
) -> tuple[list[Endpoint], list[Call]]:
    """One endpoint per tool, and the usable calls in order."""
    endpoints = [Endpoint(tool, tool.name in reads) for tool in tools]
    by_ordinal = {ordinal: endpoint for endpoint in endpoints for ordinal in endpoint.tool.records}
    calls: list[Call] = []
    for record in records:
        if (endpoint := by_ordinal.get(record.ordinal)) and _is_usable(record):
            match = Match(endpoint.tool, path_values(endpoint.tool, record.request.path) or {})
            calls.append(Call(len(calls), abridged(record), endpoint, inputs_of(record.request, match)))
            endpoint.calls.append(calls[-1])
    return endpoints, calls


def _is_usable(record: Record) -> bool:
    return not is_lost(record) and not record.response.is_passing_failure

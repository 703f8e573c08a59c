"""Pair each usable record of a capture with its tool."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.learn.calls import abridged, is_lost
from reapipe.learn.rows.drafts import Call, Endpoint
from reapipe.learn.rows.key_listings import set_listings_aside
from reapipe.model.exchange import Record, passing_failures
from reapipe.model.inputs import inputs_of
from reapipe.model.routing import match_of
from reapipe.model.tools import Tool
from reapipe.model.values import Pointer, frozen, present


def read_calls(
    records: Sequence[Record], tools: Sequence[Tool], reads: Mapping[str, bool]
) -> tuple[list[Endpoint], list[Call]]:
    """One endpoint per tool, and the usable calls in order. `reads` says of some tools whether they only read."""
    endpoints = [Endpoint(tool, reads.get(tool.name)) for tool in tools]
    by_ordinal = {ordinal: endpoint for endpoint in endpoints for ordinal in endpoint.tool.records}
    calls: list[Call] = []
    passing = set(passing_failures(records))
    for record in records:
        if (endpoint := by_ordinal.get(record.ordinal)) and not is_lost(record) and record.ordinal not in passing:
            match = match_of(endpoint.tool, record.request.path)
            follows_gap = bool(calls) and calls[-1].session != record.session
            calls.append(Call(len(calls), abridged(record), endpoint, inputs_of(record.request, match), follows_gap))
            endpoint.calls.append(calls[-1])
    for endpoint in endpoints:
        set_listings_aside(endpoint)
    holders = Counter(name for endpoint in endpoints for name in _objects_sent(endpoint))
    wrappers = frozenset(name for name, count in holders.items() if count > max(2, len(endpoints) / 3))
    context = _context(endpoints)
    for endpoint in endpoints:
        endpoint.wrappers, endpoint.context = wrappers, context
    return endpoints, calls


def _context(endpoints: Sequence[Endpoint]) -> dict[Pointer, Json]:
    """Where writes are forms, they send in the body what reads send in the query."""
    sent: dict[str | int, list[Json]] = defaultdict(list)
    takers = Counter[str | int]()
    for endpoint in endpoints:
        for place, name in (p for p in endpoint.arguments if len(p) == 2 and p[0] in ("query", "body")):
            takers[name] += 1
            sent[name] += present(call.sent((place, name)) for call in endpoint.successes)
    common = (name for name, count in takers.items() if count > max(2, len(endpoints) / 2))
    steady = [name for name in common if len(set(map(frozen, sent[name]))) == 1]
    return {(place, name): sent[name][0] for name in steady for place in ("query", "body")}


def _objects_sent(endpoint: Endpoint) -> set[str]:
    return {str(pointer[1]) for pointer in endpoint.arguments if pointer[0] == "body" and len(pointer) == 3}

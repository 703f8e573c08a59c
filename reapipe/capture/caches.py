"""Calls that a client's cache took part in.

A 304 is the application's word that the last answer still holds. A cache hit is nobody's word: it shows the data as
they were earlier. It is kept only where nothing fresh tells of the same thing, and then as the oldest call.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.capture.calls import Call
from reapipe.model.exchange import Record, Response

_HAS_DIGIT = re.compile(r"[^/]*\d[^/]*")


def settled(calls: Sequence[Call], skipped: Counter[str]) -> list[Call]:
    """The calls to learn from, in order. Those left out are counted in `skipped`."""
    fresh = list(_fresh(calls, skipped))
    if not (hits := [call for call in calls if call.cached]):
        return fresh
    routes = {_route(call.record) for call in fresh if call.has_answer}
    related = routes | {_parent(route) for route in routes}
    start = min((call.record.started for call in calls if call.record.started is not None), default=None)
    old: dict[object, Call] = {}
    for call in hits:
        route = _route(call.record)
        is_known = route in related or (_parent(route) in routes and _parent(route).count("/") > 2)
        if is_known or call.address in old:
            skipped["cached"] += 1
        elif call.record.response.body.kind == "unknown":
            skipped["cached-without-body"] += 1
        else:
            old[call.address] = replace(call, record=replace(call.record, started=start))
    return [*old.values(), *fresh]


def _fresh(calls: Sequence[Call], skipped: Counter[str]) -> Iterator[Call]:
    """The calls that reached the application. A 304 with no body takes the last answer to its URL."""
    answers: dict[object, Response] = {}
    for call in calls:
        if call.unchanged and not call.has_answer and not call.cached:
            if call.address in answers:
                yield replace(call, record=replace(call.record, response=answers[call.address]))
            else:
                skipped["cached-without-body"] += 1
            continue
        if call.record.response.status == 200 and (call.has_answer or not call.cached):
            answers[call.address] = call.record.response
        if not call.cached:
            yield call


def _route(record: Record) -> str:
    """Roughly the route: `/books/12` and `/books/7` have the same."""
    return record.origin + _HAS_DIGIT.sub("*", record.request.path.rstrip("/"))


def _parent(route: str) -> str:
    return route.rpartition("/")[0]

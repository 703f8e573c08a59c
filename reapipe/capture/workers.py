"""Under a service worker, Chrome logs a call twice: from the page to the worker, and from there to the application.

Either entry may come first, and either may lack a body. The two become one call, in the place of the page's.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.capture.calls import Call

_SLACK = 2.0
"""Seconds by which the worker's call may start outside the page's."""
_NEIGHBOURS = 8


def without_twins(calls: Sequence[Call]) -> list[Call]:
    """The calls, in their order, with each pair as one."""
    groups: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for place, call in enumerate(calls):
        groups[call.address][call.via_worker].append(place)
    twins = {page: twin for others, pages in groups.values() for page, twin in _pairs(calls, pages, others)}
    taken = set(twins.values())
    return [
        _joined(call, calls[twins[place]]) if place in twins else call
        for place, call in enumerate(calls)
        if place not in taken
    ]


def _pairs(calls: Sequence[Call], pages: list[int], others: list[int]) -> Iterator[tuple[int, int]]:
    """Pair the entries of one address: in turn if that works out, and otherwise the nearest first."""
    in_turn = list(zip(pages, others, strict=False))
    if len(pages) == len(others) and all(_could_be_twins(calls[page], calls[other]) for page, other in in_turn):
        yield from in_turn
        return
    candidates = [
        (abs((calls[other].record.started or 0) - (calls[page].record.started or 0)), abs(other - page), page, other)
        for page in pages
        for middle in [bisect_left(others, page)]
        for other in others[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]
        if _could_be_twins(calls[page], calls[other])
    ]
    taken: set[int] = set()
    for *_, page, other in sorted(candidates):
        if page not in taken and other not in taken:
            taken |= {page, other}
            yield page, other


def _could_be_twins(page: Call, other: Call) -> bool:
    one, two = page.record, other.record
    comparable = page.has_request_body and other.has_request_body and one.request.body.kind != "multipart"
    if comparable and one.request.body.value != two.request.body.value:
        return False
    return one.started is None or two.started is None or -_SLACK <= two.started - one.started <= one.seconds + _SLACK


def _joined(page: Call, twin: Call) -> Call:
    """A worker may answer a read from its own store while it asks again, so there the twin's answer counts."""
    request, theirs = page.record.request, twin.record.request
    headers = tuple((dict(request.headers) | dict(theirs.headers)).items()) if theirs.headers else request.headers
    sender = twin if twin.has_request_body and not page.has_request_body else page
    request = replace(request, headers=headers, body=sender.record.request.body)
    source = twin if twin.has_answer and (request.method == "GET" or not page.has_answer) else page
    return replace(
        page,
        record=replace(page.record, request=request, response=source.record.response),
        cached=twin.cached or (source is page and page.cached),
        unchanged=page.unchanged or twin.unchanged,
    )

"""Which parts of different tools' requests mean the same, and so name rows of one table."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations

from reapipe.learn.rows.drafts import Endpoint
from reapipe.model.values import Pointer

_Prefix = tuple[str | None, ...]


def find_slots(endpoints: Sequence[Endpoint]) -> dict[tuple[Endpoint, Pointer], Hashable]:
    """Path parameters after the same prefix share a slot. Any other part of a request has its own."""
    views = _views_of_one_tree(endpoints)

    def slot(endpoint: Endpoint, pointer: Pointer) -> Hashable:
        return views.get(prefix := endpoint.prefix(pointer), prefix) if pointer[0] == "path" else (endpoint, pointer)

    return {(endpoint, pointer): slot(endpoint, pointer) for endpoint in endpoints for pointer in endpoint.arguments}


def _views_of_one_tree(endpoints: Sequence[Endpoint]) -> dict[_Prefix, _Prefix]:
    """`data/{path}` and `metadata/{path}` name the same rows if one long path was found under both.

    Where they show rows that have keys, as `files/{path}` and `locks/{path}` may, those keys settle it instead.
    """
    paths: dict[_Prefix, set[str]] = defaultdict(set)
    keyed: set[_Prefix] = set()
    for endpoint in (endpoint for endpoint in endpoints if endpoint.calls):
        for pointer in (("path", each.name) for each in endpoint.tool.parameters if each.spans):
            sent = (call.sent(pointer) for call in endpoint.successes)
            paths[endpoint.prefix(pointer)] |= {path for path in sent if "/" in path}
            if endpoint.reads and endpoint.locations:
                keyed.add(endpoint.prefix(pointer))
    views: dict[_Prefix, _Prefix] = {}
    for one, other in combinations(paths, 2):
        if one[:-2] == other[:-2] and paths[one] & paths[other] and keyed.isdisjoint((one, other)):
            views[other] = views.get(one, one)
    return views

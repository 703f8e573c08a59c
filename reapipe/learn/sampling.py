"""Take a few of many examples, the same ones every time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

_T = TypeVar("_T")


def spread(items: Sequence[_T], most: int) -> list[_T]:
    """At most so many items, evenly spaced."""
    return list(items) if len(items) <= most else [items[place * len(items) // most] for place in range(most)]


def of_each_sort(items: Sequence[_T], most: int, sort_of: Callable[[_T], Hashable]) -> list[_T]:
    """At most so many items, in order. The sorts share the places, so that a rare one is not passed over."""
    if len(items) <= most:
        return list(items)
    sorts = defaultdict(list)
    for place, item in enumerate(items):
        sorts[sort_of(item)].append(place)
    taken: list[int] = []
    for done, places in enumerate(sorted(sorts.values(), key=len)):
        taken += spread(places, (most - len(taken)) // (len(sorts) - done))
    return [items[place] for place in sorted(taken)]

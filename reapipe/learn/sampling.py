"""Take a few of many examples, the same ones every time."""

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


def spread(items: Sequence[_T], most: int) -> list[_T]:
    """At most so many items, evenly spaced."""
    return list(items) if len(items) <= most else [items[place * len(items) // most] for place in range(most)]

"""Episodes that make the same change to the same rows get the very same result, which is then held only once.

Most do: an issue's repository takes the same `updated_at` and the same doubts, whatever the issue says.
"""

from collections.abc import Callable
from typing import TypeVar

from reapipe.engine.indexes import Changes
from reapipe.engine.state import RowSet
from reapipe.jsontext import dumps

_T = TypeVar("_T")

_MOST_ROWS, _MOST_BYTES = 4, 8192
"""A larger change is not remembered."""
_MOST_RESULTS = 256
"""For each table."""


def shared(
    change: Callable[[RowSet, RowSet | None, Changes], _T], rows: RowSet, twins: RowSet | None, changes: Changes
) -> _T:
    """What `change` gives, or recently gave for equal changes. A new row is left alone, since its call holds it."""
    if len(changes) > _MOST_ROWS or not all(map(rows.get, changes)) or len(spelt := dumps(changes)) > _MOST_BYTES:
        return change(rows, twins, changes)
    recent: dict[object, _T] = rows.derived.get(change) or {}
    if (result := recent.get(key := (rows.stamp, twins and twins.stamp, spelt))) is None:
        recent = rows.derived[change] = recent if len(recent) < _MOST_RESULTS else {}
        result = recent[key] = change(rows, twins, changes)
    return result

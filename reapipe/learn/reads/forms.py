"""Take a few of a list's many calls, without losing a parameter that was seldom sent."""

from collections.abc import Sequence

from reapipe.learn.rows.drafts import Call
from reapipe.learn.sampling import of_each_sort
from reapipe.model.values import Pointer


def of_each_form(calls: Sequence[Call], most: int) -> list[Call]:
    """At most so many calls, or else two for each set of parameters."""
    return of_each_sort(calls, max(most, 2 * len(set(map(_form, calls)))), _form)


def _form(call: Call) -> frozenset[Pointer]:
    return frozenset(call.options)

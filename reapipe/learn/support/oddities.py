"""Tell the few odd values that a rule gets wrong from the many ordinary ones that it gets right."""

import re
from collections.abc import Callable, Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn.errors.checks.values import FORMATS, all_fit
from reapipe.learn.rows.drafts import Call
from reapipe.model.expressions import TRUE, Const, Expr, Input, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import Pointer, as_list

_FEWEST_RIGHT, _RIGHT_PER_WRONG = 8, 3

_Oddity = tuple[Expr, Callable[[Json], bool]]
"""A condition on a part of the request, and the same as a test of its value."""


def when_odd(value: Expr, wrong: Sequence[Call], right: Sequence[Call]) -> Expr:
    """When to doubt a written value: always, unless each call that it gets wrong sent what no right one did.

    An application that stores `urgent!` as `urgent` may still be trusted to store `travel` as it is.
    """
    if len(right) < max(_FEWEST_RIGHT, _RIGHT_PER_WRONG * len(wrong)):
        return TRUE
    pointers = dict.fromkeys(node.pointer for node in walk(value) if isinstance(node, Input))
    oddities = [(pointer, *oddity) for pointer in pointers for oddity in _oddities(pointer, right)]
    found = [next((odd for at, odd, test in oddities if test(call.sent(at))), TRUE) for call in wrong]
    conditions = [odd for place, odd in enumerate(found) if odd not in found[:place]]
    return TRUE if TRUE in conditions or not conditions else apply("or", *conditions)


def _oddities(pointer: Pointer, right: Sequence[Call]) -> Iterator[_Oddity]:
    sent, values = Input(pointer), [call.sent(pointer) for call in right]
    if None not in values:
        yield apply("and", apply("sent", sent), apply("same", sent, Const(None))), lambda value: value is None
    if texts := [one for value in values for one in as_list(value) if isinstance(one, str) and one]:
        marks = "".join(sorted(set(re.sub(r"\w", "", "".join(texts)))))
        patterns = [format.pattern for name, format in FORMATS.items() if format.distinct and all_fit(texts, name)]
        patterns += [rf"[\w{re.escape(marks)}]*", rf"(?s).{{0,{2 * max(map(len, texts))}}}"]
        yield from (_misfit(sent, pattern) for pattern in patterns)


def _misfit(sent: Input, pattern: str) -> _Oddity:
    condition = apply("and", sent, apply("not", apply("fits", sent, Const(pattern))))
    return condition, lambda value: bool(value) and not FUNCTIONS["fits"](value, pattern)

"""Tell the columns that the application works out from those that clients set, and find what they follow."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from math import factorial, prod

from reapipe.jsontext import NUMBERS, Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import HIDDEN, Kind
from reapipe.learn.support.values import is_recorded, outcomes, varies
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.polling import POLLS_LEFT
from reapipe.learn.writes.sent import contains, core, sent_parts
from reapipe.model import lexicon
from reapipe.model.expressions import Const, Expr, Mint, Next
from reapipe.model.values import frozen, is_blank, is_scalar
from reapipe.model.words import normal

_BY_CHANCE = 1 / 4
"""The likelihood up to which the order of some values is taken to be no accident."""
_MOST_ROWS, _LONGEST_TEXT = 200, 200
_SHORTEST_PIECE, _FEWEST_PIECES = 3, 3

_Pairs = Collection[tuple[Json, Json]]


class Derivations:
    """Where the values of each column come from. Make it before any value is wrapped in doubt."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        steps = [step for plan in plans for step in plan.steps]
        self._explained = {(step.kind, c) for step in steps for c in step.assignments.values if _is_given(step, c)}
        self._explained |= {
            (s.kind, c) for s in steps if POLLS_LEFT in s.assignments.values and s.rows for c in s.assignments.values
        }
        self._followed: dict[tuple[Kind, str], frozenset[str]] = {}

    def is_explained(self, kind: Kind, column: str) -> bool:
        return (kind, column) in self._explained

    def is_worked_out(self, kind: Kind, column: str) -> bool:
        """Whether rows differ in a column that no client sets, and that is no key, reference or time of creation."""
        is_stamp = kind.is_clock(column) and not conventions.has(column, lexicon.MODIFIED)
        is_accounted_for = self.is_explained(kind, column) or is_stamp or _is_structure(kind, column)
        return not is_accounted_for and varies(kind.values(column))

    def inputs(self, kind: Kind) -> list[str]:
        """The columns that clients set, and from which others could be worked out."""
        return [c for c in kind.stored if self.is_explained(kind, c) and not _is_structure(kind, c)]

    def followed(self, kind: Kind, column: str) -> frozenset[str]:
        """The inputs that a column goes with in every row: a tax or a size class with a price, a code with a name."""
        if (kind, column) not in self._followed:
            others = self.inputs(kind) if self.is_worked_out(kind, column) else ()
            seen = {other: _seen_together(kind, other, column) for other in others}
            found = (other for other, pairs in seen.items() if _is_ordered(pairs) or _is_spelt_from(pairs))
            self._followed[kind, column] = frozenset(found)
        return self._followed[kind, column]


def _is_structure(kind: Kind, column: str) -> bool:
    return column in kind.key or column in kind.links or column.startswith(HIDDEN)


def _is_given(step: Step, column: str) -> bool:
    """Whether a step stores in a column a member that clients send, or generates it for a new row."""
    value, name = step.assignments.values[column], normal(column.rpartition(".")[2])
    own = [part for part in sent_parts(value) if part == core(value) or name in map(normal, map(str, part.pointer))]
    is_drawn = step.assignments.inserts and contains(value, Mint, Next) and not any(map(_is_fixed, outcomes(value)))
    return column not in step.assignments.wrong and (is_drawn or any(is_recorded(step, part) for part in own))


def _is_fixed(outcome: Expr) -> bool:
    return isinstance(outcome, Const) and not is_blank(outcome.value)


def _seen_together(kind: Kind, one: str, other: str) -> _Pairs:
    """Each plain value that one column held, with each value that another held at the same time."""
    pairs = {}
    for entity in kind.entities[:_MOST_ROWS]:
        held = {time: value for time, value in entity.cells.get(one, ()) if is_scalar(value) and not is_blank(value)}
        for time, value in entity.cells.get(other, ()):
            if time in held:
                pairs[held[time], frozen(value)] = held[time], value
    return pairs.values()


def _is_spelt_from(pairs: _Pairs) -> bool:
    """Whether each text holds a piece of the one that it goes with, and not the same piece throughout."""
    if not all(isinstance(one, str) and isinstance(other, str) for one, other in pairs):
        return False
    shared = {_pieces(one) & _pieces(other) for one, other in pairs}
    return len(shared) >= _FEWEST_PIECES and all(shared) and not frozenset.intersection(*shared)


def _pieces(value: str) -> frozenset[str]:
    start = value[:_LONGEST_TEXT].casefold()
    return frozenset(start[at : at + _SHORTEST_PIECE] for at in range(len(start) - _SHORTEST_PIECE + 1))


def _is_ordered(pairs: _Pairs) -> bool:
    """Whether each value has a range of numbers to itself, and values that are numbers rise or fall with them."""
    if not all(type(number) in NUMBERS for number, _ in pairs):
        return False
    values = [value for _, value in sorted(pairs, key=lambda pair: pair[0])]
    counts, runs = Counter(map(frozen, values)), [value for value, _ in groupby(values)]
    if len({number for number, _ in pairs}) < len(pairs) or len(runs) > len(counts):
        return False
    are_numbers = all(type(value) in NUMBERS for value in runs)
    if are_numbers and sorted(runs) not in (runs, runs[::-1]):
        return False
    orders = (2 if are_numbers else factorial(len(runs))) * prod(map(factorial, counts.values()))
    return orders / factorial(len(values)) <= _BY_CHANCE

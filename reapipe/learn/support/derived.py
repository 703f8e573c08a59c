"""Tell the columns that the application works out from those that clients set, and find what they follow."""

from collections.abc import Collection, Sequence
from itertools import groupby
from operator import itemgetter

from reapipe.jsontext import NUMBERS, Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Entity, TableDraft
from reapipe.learn.support.values import is_recorded, varies
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.polling import POLLS_LEFT
from reapipe.learn.writes.sent import contains, core, outcomes, sent_parts
from reapipe.model import lexicon
from reapipe.model.expressions import Const, Expr, Mint, Next
from reapipe.model.values import HIDDEN, frozen, is_blank, is_scalar
from reapipe.model.words import normal

_MOST_ROWS, _LONGEST_TEXT = 200, 200
_SHORTEST_PIECE, _FEWEST_PIECES = 3, 3

_Pairs = Collection[tuple[Json, Json]]


class Derivations:
    """Where the values of each column come from. Make it before any value is wrapped in doubt."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        steps = [step for plan in plans for step in plan.steps]
        self._explained = {(step.table, c) for step in steps for c in step.assignments.values if _is_given(step, c)}
        self._explained |= {
            (s.table, c) for s in steps if POLLS_LEFT in s.assignments.values and s.rows for c in s.assignments.values
        }
        self._followed: dict[tuple[TableDraft, str], frozenset[str]] = {}

    def is_explained(self, table: TableDraft, column: str) -> bool:
        return (table, column) in self._explained

    def is_worked_out(self, table: TableDraft, column: str) -> bool:
        """Whether rows differ in a column that no client sets, and that is no key, reference or time of creation."""
        is_stamp = table.is_clock(column) and not conventions.has(column, lexicon.MODIFIED)
        is_accounted_for = self.is_explained(table, column) or is_stamp or _is_structure(table, column)
        return not is_accounted_for and varies(table.values(column))

    def inputs(self, table: TableDraft) -> list[str]:
        """The columns that clients set, and from which others could be worked out."""
        return [c for c in table.stored if self.is_explained(table, c) and not _is_structure(table, c)]

    def may_be_formula(self, table: TableDraft, column: str) -> bool:
        """Whether a column is worked out, and was never seen to change while its row's inputs stayed the same."""
        if not self.is_worked_out(table, column):
            return False
        inputs = self.inputs(table)
        return not any(_changes_by_itself(row, column, inputs) for row in table.entities[:_MOST_ROWS])

    def followed(self, table: TableDraft, column: str) -> frozenset[str]:
        """The inputs that a column may follow, as a tax or a size class follows a price, and a code a name."""
        if (table, column) not in self._followed:
            others = self.inputs(table) if self.may_be_formula(table, column) else ()
            seen = {other: _seen_together(table, other, column) for other in others}
            found = (other for other, pairs in seen.items() if _may_follow_number(pairs) or _is_spelt_from(pairs))
            self._followed[table, column] = frozenset(found)
        return self._followed[table, column]


def _is_structure(table: TableDraft, column: str) -> bool:
    return column in table.key or column in table.links or column.startswith(HIDDEN)


def _is_given(step: Step, column: str) -> bool:
    """Whether a step stores in a column a member that clients send, or generates it for a new row."""
    value, name = step.assignments.values[column], normal(column.rpartition(".")[2])
    own = [part for part in sent_parts(value) if part == core(value) or name in map(normal, map(str, part.pointer))]
    is_drawn = step.assignments.inserts and contains(value, Mint, Next) and not any(map(_is_fixed, outcomes(value)))
    return column not in step.assignments.wrong and (is_drawn or any(is_recorded(step, part) for part in own))


def _is_fixed(outcome: Expr) -> bool:
    return isinstance(outcome, Const) and not is_blank(outcome.value)


def _changes_by_itself(row: Entity, column: str, inputs: Sequence[str]) -> bool:
    """Whether a row was shown with the same inputs and two values in a column, as happens to a count or a status."""
    if not varies(row.values(column)):
        return False
    held = [dict(row.cells[other]) for other in inputs if other in row.cells]
    seen = {
        (tuple(frozen(cells[time]) for cells in held), frozen(value))
        for time, value in row.cells[column]
        if all(time in cells for cells in held)
    }
    return len({given for given, _ in seen}) < len(seen)


def _seen_together(table: TableDraft, one: str, other: str) -> _Pairs:
    """Each plain value that one column held, with each value that another held at the same time."""
    pairs = {}
    for entity in table.entities[:_MOST_ROWS]:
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


def _may_follow_number(pairs: _Pairs) -> bool:
    """Whether the second values of some pairs could be worked out from the first, which are numbers.

    Any numbers or flags could, if they differ: a threshold or a remainder hides most changes of what it is taken of.
    Other values could if they are classes, such as "cheap" and "dear": each has a range to itself, and some recur.
    """
    numbers = [number for number, _ in pairs]
    if not (all(type(number) in NUMBERS for number in numbers) and varies(numbers)):
        return False
    values = [value for _, value in sorted(pairs, key=itemgetter(0))]
    are_amounts = all(value is None or type(value) in (bool, *NUMBERS) for value in values)
    are_classes = len(list(groupby(values))) == len(set(map(frozen, values))) < len(values)
    return varies(values) and (are_amounts or are_classes)

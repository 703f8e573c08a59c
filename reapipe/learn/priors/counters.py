"""Numbers that count up: revisions, sequences that tables share, and tallies that an action and its inverse keep."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from reapipe.learn import conventions
from reapipe.learn.outlines import DraftModel
from reapipe.learn.search.generated import mint_like
from reapipe.learn.writes.assignments import Assignments
from reapipe.learn.writes.plans import Plan, Step
from reapipe.learn.writes.sent import contains, variables
from reapipe.model import lexicon
from reapipe.model.expressions import Apply, Column, Const, Expr, Mint, Next, Template, Var, apply
from reapipe.model.values import text

_REVISION = re.compile(r"(?P<number>\d{1,6})(?P<separator>[-_.:])(?P<token>[0-9a-zA-Z]{8,})")
_INVERSES = {"union": "without", "without": "union"}


def revisions(model: DraftModel) -> None:
    """A version such as `2-7c1f09ab` gets the next number and a new token."""
    for step in model.steps:
        _count_revisions(step)


def _count_revisions(step: Step) -> None:
    values, table = step.assignments.values, step.table
    for column in () if step.assignments.inserts else values:
        held = table.values(column)
        parsed = [found for value in held if (found := _REVISION.fullmatch(text(value)))]
        if contains(values[column], Mint) and len(parsed) == len(held):
            separator = Const(parsed[0]["separator"])
            number = apply("add", apply("number", apply("head", Column(table.name, column), separator)), Const(1))
            values[column] = Template((number, separator, mint_like([found["token"] for found in parsed])))


def shared_sequences(model: DraftModel) -> None:
    """Where one insert shows that a column draws on a shared sequence, every insert into that column does."""
    inserts = (
        [s.assignments.values for s in steps if s.assignments.inserts] for steps in model.steps_by_table.values()
    )
    for one, other in (pair for values in inserts for pair in permutations(values, 2)):
        for column, ours in one.items():
            theirs = other.get(column)
            if isinstance(ours, Next) and isinstance(theirs, Next) and set(ours.columns) < set(theirs.columns):
                one[column] = theirs


def inverse_tallies(model: DraftModel) -> None:
    """What linking adds to a count, unlinking takes away."""
    links = {plan: edit for plan in model.plans if not plan.made and (edit := next(_link_edits(plan), None))}
    for (plan, edit), (other, their_edit) in permutations(links.items(), 2):
        if their_edit == Apply(_INVERSES[edit.function], edit.arguments):
            for step, column, amount in list(_tallies(other)):
                _tally(plan, step, column, -amount)


def _link_edits(plan: Plan) -> Iterator[Apply]:
    for step in plan.steps:
        for column, value in step.assignments.values.items():
            if column in step.table.links and isinstance(value, Apply) and value.function in _INVERSES:
                yield value


def _tallies(plan: Plan) -> Iterator[tuple[Step, str, int]]:
    for step in (step for step in plan.steps if isinstance(step.rows, Var)):
        for column, value in step.assignments.values.items():
            for amount in () if conventions.has(column, lexicon.VERSIONS) else (1, -1):
                if value == apply("add", Column(step.table.name, column), Const(amount)):
                    yield step, column, amount


def _tally(plan: Plan, like: Step, column: str, amount: int) -> None:
    """Count as another plan's step does, unless this plan has its own account of the column."""
    named = {binding.name for binding in plan.endpoint.bindings}
    if like.rows is None or not variables(like.rows) <= named:
        return
    counted: Expr = apply("add", Column(like.table.name, column), Const(amount))
    if ours := next((step for step in plan.steps if step.rows == like.rows), None):
        if column not in ours.assignments.values:
            ours.assignments.adopt(column, counted)
    else:
        assignments = Assignments(like.table, plan.endpoint, inserts=False, values={column: counted})
        plan.steps.append(replace(like, assignments=assignments, main=False))

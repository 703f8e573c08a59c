"""Tallies that an action and its inverse keep, as starring and unstarring keep a count of stars."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from reapipe.learn import conventions
from reapipe.learn.outlines import DraftModel
from reapipe.learn.writes.assignments import Assignments
from reapipe.learn.writes.plans import Plan, Step
from reapipe.learn.writes.sent import variables
from reapipe.model import lexicon
from reapipe.model.expressions import Apply, Column, Const, Expr, Var, apply

_INVERSES = {"union": "without", "without": "union"}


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

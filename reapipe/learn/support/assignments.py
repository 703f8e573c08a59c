"""Doubt each value that a write gives on too little evidence."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.search.arithmetic import OPERATIONS
from reapipe.learn.support.guesses import with_doubted_digests, with_doubted_misses
from reapipe.learn.support.values import choices_among, is_recorded, varies
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.sent import contains, sent_parts
from reapipe.model.expressions import (
    Apply,
    Caveat,
    Column,
    Const,
    Doubted,
    Expr,
    If,
    Mint,
    Next,
    Now,
    Template,
    apply,
    walk,
)
from reapipe.model.values import frozen, same


def doubt_assignments(plan: Plan) -> None:
    """Wrap such values in place."""
    for step in plan.steps:
        assignments = step.assignments
        if assignments.goals:
            assignments.values = {column: _checked(step, column) for column in assignments.values}
        elif assignments.inserts:
            note = f"no recorded call made such a row of {step.kind.name}"
            step.when = Doubted(step.when, Caveat("assumed", note, step.when))


def _checked(step: Step, column: str) -> Expr:
    assignments, held = step.assignments, step.kind.values(column)
    value, goal = assignments.values[column], assignments.goals.get(column)
    caveat = Caveat("unexplained", f"nothing in the capture explains the new {step.kind.name}.{column}")
    if goal and column in assignments.wrong and goal.judge(value, 0).wrong:
        return Doubted(value, caveat)
    if varies(held) and not choices_among(held, ()) and not contains(value, Now):
        value = _without_accidents(step, value, [*goal.wanted.values()] if goal else [], caveat)
    return value if column in step.kind.key else with_doubted_digests(value)


def _without_accidents(step: Step, value: Expr, examples: Sequence[Json], caveat: Caveat) -> Expr:
    """Doubt each outcome that would fit so few examples whatever the application does.

    That is a formula with as many free choices as there are different examples, or a constant that only one example
    has. One is enough for the default of a member that clients send. A step of an odd size is one example however often
    it is seen, since equal changes of a price move its tax by equal steps too.
    """

    def checked(part: Expr, enough: int = 2) -> Expr:
        match part:
            case If(Apply("sent" | "or") as test, then, otherwise) if sent_parts(test):
                return If(test, checked(then), checked(otherwise, 1 if is_recorded(step, test) else enough))
            case Apply("else" | "filled" as function, (sent, default)):
                return apply(function, checked(sent), checked(default, 1 if is_recorded(step, sent) else enough))
            case Const(constant):
                is_sure = conventions.is_trivial(constant) or sum(same(constant, one) for one in examples) >= enough
            case Apply("add" | "subtract", (Column(), amount) | (amount, Column())) if _is_odd(amount):
                is_sure = False
            case _:
                is_sure = _choices(part) < max(1, len(set(map(frozen, examples))))
        return part if is_sure else Doubted(part, caveat)

    return with_doubted_misses(checked(value))


def _choices(formula: Expr) -> int:
    """How many things were picked to make a formula fit: its branches, its odd numbers and the pieces of its texts."""
    picked: list[object] = []
    for node in walk(formula):
        match node:
            case If(condition, then, otherwise) if not (isinstance(condition, Apply) and condition.function == "sent"):
                picked += (condition, *filter(_is_odd, (then, otherwise)))
            case Apply(function, arguments) if function in OPERATIONS:
                picked += (argument for argument in arguments if _is_odd(argument))
            case Template(parts):
                picked += (part for part in parts if not isinstance(part, Const) and not contains(part, Mint, Next))
    return len(set(map(repr, picked)))


def _is_odd(part: Expr) -> bool:
    return isinstance(part, Const) and not conventions.is_trivial(part.value)

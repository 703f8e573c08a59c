"""Doubt each value that a write gives on too little evidence."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.support.values import choices_among, varies
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.sent import contains, sent_parts
from reapipe.model.expressions import (
    Apply,
    Caveat,
    Const,
    Doubted,
    Expr,
    If,
    Input,
    Mint,
    Next,
    Now,
    Template,
    rewrite,
    walk,
)
from reapipe.model.values import frozen, same

_T = TypeVar("_T")
_DIGEST_LENGTHS = (32, 40, 64)
_ARITHMETIC = ("add", "subtract", "multiply", "divide")


def doubt_assignments(plan: Plan) -> None:
    """Wrap such values in place."""
    for step in plan.steps:
        assignments = step.assignments
        if assignments.goals:
            assignments.values = {column: _checked(step, column) for column in assignments.values}
        elif assignments.inserts:
            note = f"no recorded call made such a row of {step.kind.name}"
            step.when = Doubted(step.when, Caveat("assumed", note, step.when))


def with_doubted_digests(part: _T) -> _T:
    """One recording cannot tell a random token from a hash that the application works out."""
    caveat = Caveat("unexplained", "a new token has the form of a digest, which only the application can work out")

    def doubted(node: Expr) -> Expr:
        is_hex = isinstance(node, Mint) and set(node.alphabet.lower()) <= set("0123456789abcdef")
        return Doubted(node, caveat) if is_hex and isinstance(node, Mint) and node.length in _DIGEST_LENGTHS else node

    return rewrite(part, doubted)


def _checked(step: Step, column: str) -> Expr:
    assignments, held = step.assignments, step.kind.values(column)
    value, goal = assignments.values[column], assignments.goals.get(column)
    caveat = Caveat("unexplained", f"nothing in the capture explains the new {step.kind.name}.{column}")
    if goal and column in assignments.wrong and goal.judge(value, 0).wrong:
        return Doubted(value, caveat)
    if column in (*step.kind.identifying, *step.kind.key) and assignments.inserts and isinstance(value, Mint):
        return value
    if varies(held) and not choices_among(held, ()):
        is_optional = any(
            isinstance(p, Input) and p.pointer in assignments.endpoint.arguments for p in sent_parts(value)
        )
        value = _without_accidents(value, [*goal.wanted.values()] if goal else [], caveat, 1 if is_optional else 2)
    return value if column in step.kind.key else with_doubted_digests(value)


def _without_accidents(value: Expr, examples: Sequence[Json], caveat: Caveat, enough: int) -> Expr:
    """Doubt each outcome that would fit so few examples whatever the application does.

    That is a formula with as many free choices as there are different examples, or a constant that not `enough` of
    them share, unless it is a blank or the like. One is enough for the default of a member that clients send.
    """

    def checked(part: Expr) -> Expr:
        match part:
            case Const(constant) if not conventions.is_trivial(constant):
                return part if sum(same(constant, one) for one in examples) >= enough else Doubted(part, caveat)
            case If(_, then, otherwise):
                return replace(part, then=checked(then), otherwise=checked(otherwise))
            case Apply("else" | "filled" | "lookup", (*others, fallback)):
                return replace(part, arguments=(*others, checked(fallback)))
        return Doubted(part, caveat) if _choices(part) >= max(1, len(set(map(frozen, examples)))) else part

    return checked(value)


def _choices(formula: Expr) -> int:
    """How many things were picked to make a formula fit: its branches, its odd numbers and the pieces of its texts."""
    picked: list[object] = []
    for node in walk(formula):
        match node:
            case If(condition) if not (isinstance(condition, Apply) and condition.function == "sent"):
                picked.append(condition)
            case Apply(function, arguments) if function in _ARITHMETIC:
                picked += (a for a in arguments if isinstance(a, Const) and not conventions.is_trivial(a.value))
            case Template(parts):
                picked += (
                    part for part in parts if not isinstance(part, Const) and not contains(part, Mint, Next, Now)
                )
    return len(set(map(repr, picked)))

"""Expressions that read what a write was sent."""

from reapipe.model import expressions as e
from reapipe.model.expressions import Expr, If, Input, Var, apply, walk

ITEM = Var("item")
"""The item of a batch that is being written."""


def sent_parts(expr: Expr) -> list[Expr]:
    """The parts of the body or the query that an expression reads."""
    found = [
        node
        for node in walk(expr)
        if (isinstance(node, Input) and node.pointer[0] in ("body", "query") and node.pointer[1:])
        or (isinstance(node, e.Get) and node.of == ITEM)
    ]
    return [node for place, node in enumerate(found) if node not in found[:place]]  # type: ignore[misc]


def core(expr: Expr) -> Expr:
    """An expression without its provision for an unsent member."""
    match expr:
        case If(e.Apply("sent", _), then, _):
            return core(then)
    return expr


def if_sent(expr: Expr, fallback: Expr) -> Expr:
    parts = sent_parts(expr)
    if not parts:
        return expr
    if parts == [expr]:
        return apply("else", expr, fallback)
    tests = [apply("sent", part) for part in parts]
    return If(tests[0] if len(tests) == 1 else apply("or", *tests), expr, fallback)

"""Expressions that read what a write was sent."""

from typing import TypeAlias

from reapipe.model.expressions import Apply, Expr, Get, If, Input, Node, Var, apply, walk

ITEM = Var("item")
"""The item of a batch that is being written."""

Part: TypeAlias = Input | Get
"""A part of the request, or of the item."""


def sent_parts(expr: Expr) -> list[Part]:
    """The parts of the body or the query that an expression reads."""
    return list(dict.fromkeys(node for node in walk(expr) if isinstance(node, Input | Get) and _is_member(node)))


def _is_member(part: Part) -> bool:
    if isinstance(part, Get):
        return part.of == ITEM
    return part.pointer[0] in ("body", "query") and len(part.pointer) > 1


def variables(expr: Expr) -> set[str]:
    return {node.name for node in walk(expr) if isinstance(node, Var)}


def contains(expr: Expr, *sorts: type[Node]) -> bool:
    return any(isinstance(node, sorts) for node in walk(expr))


def is_slug(node: Node) -> bool:
    return isinstance(node, Apply) and node.function == "slug"


def core(expr: Expr) -> Expr:
    """An expression without its provision for an unsent member."""
    match expr:
        case If(Apply("sent", _), then, _):
            return core(then)
    return expr


def if_sent(expr: Expr, fallback: Expr) -> Expr:
    """An expression if any member that it reads was sent, and otherwise another."""
    parts = sent_parts(expr)
    if not parts:
        return expr
    if parts == [expr]:
        return apply("else", expr, fallback)
    tests = [apply("sent", part) for part in parts]
    return If(tests[0] if len(tests) == 1 else apply("or", *tests), expr, fallback)


def outcomes(value: Expr) -> list[Expr]:
    """The expressions among which a value chooses."""
    match value:
        case If(_, one, other) | Apply("else" | "filled", (one, other)):
            return [*outcomes(one), *outcomes(other)]
    return [value]

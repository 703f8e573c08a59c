"""Whether a formula could fit a column by chance, given how many were tried.

Twenty flags hold about 17 bits. Picking five of a dozen other flags to make a formula of spends 18, so one will fit.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.search.problems import Source
from reapipe.learn.search.respellings import MEASURES
from reapipe.model.expressions import Apply, Column, Const, Expr, Get, If, Node, Rows, Template, Var, walk
from reapipe.model.inputs import dotted
from reapipe.model.values import frozen, primitives
from reapipe.model.words import likeness, words

_MARGIN = 2
"""The bits that a formula must save."""
_A_BRANCH, _A_GATE, _A_MEASURE, _A_RATE = 1, 5, 4, 7
_OF_ANY_FLAG = ("is", "has", "can", "allow", "enable", "enabled")


def may_be_chance(column: str, formula: Expr, values: Sequence[Json], misses: int, rivals: int) -> bool:
    """`values` has each row's values once. A formula that quotes one row's text has only remembered it."""
    if any(
        conventions.is_prose(value) and values.count(value) == 1 and Const(value) in walk(formula) for value in values
    ):
        return True
    if any(conventions.is_distinctive(leaf) and not conventions.is_word(leaf) for leaf in primitives(list(values))):
        return False
    is_flag = all(isinstance(value, bool) for value in values)
    spent = _bits_spent(column, formula, math.log2(max(2, rivals)), is_flag=is_flag) + misses * math.log2(len(values))
    return spent > 0 and _bits_held(values) < spent + _MARGIN


def count_rivals(sources: Sequence[Source]) -> int:
    """How many flags, small numbers and words a formula could have been made of."""
    plain = (source for source in sources if not source.operand.naming and isinstance(source.operand.expr, Column))
    return sum(len(set(map(frozen, source.values))) > 1 for source in plain)


def _bits_held(values: Iterable[Json]) -> float:
    """How many bits it takes to say which row has which value."""
    counts = Counter(map(frozen, values))
    return (math.lgamma(counts.total() + 1) - sum(math.lgamma(count + 1) for count in counts.values())) / math.log(2)


def _bits_spent(column: str, formula: Expr, per_operand: float, *, is_flag: bool) -> float:
    """An operand named like the column was not picked at random, and nor were the rows that refer to its row.

    A text that is spelt from its operands holds far more than a choice among a few values does.
    """
    nodes = list(walk(formula))
    if any(isinstance(node, Rows | Template) for node in nodes):
        return 0
    names = {node.name for node in nodes if isinstance(node, Column)}
    names |= {dotted(node.pointer) for node in nodes if isinstance(node, Get)}
    strangers = sum(not likeness(_telling(name), _telling(column)) for name in names)
    measures = sum(isinstance(node, Apply) and node.function in MEASURES for node in nodes)
    branches = sum(isinstance(node, If) for node in nodes)
    if is_flag and strangers and all(map(_is_logic, nodes)):
        return per_operand * (len(names) + 1) + _A_GATE * branches  # Any flag may fit others, so it was picked too.
    if len(names) == 1 and not measures:
        rates = sum(isinstance(node, Const) and isinstance(node.value, float) for node in nodes)
        return per_operand * strangers / 2 + _A_RATE * rates
    if not (strangers or branches):
        return 0
    return per_operand * len(names) + _A_MEASURE * measures * bool(strangers) + _A_BRANCH * branches


def _telling(name: str) -> str:
    """`is_muted` is no more like `is_pinned` than `muted` is like `pinned`."""
    return "_".join(word for word in words(name) if word not in _OF_ANY_FLAG)


def _is_logic(node: Node) -> bool:
    match node:
        case Column() | Var() | If() | Const(bool()) | Apply("not" | "and" | "or"):
            return True
    return False

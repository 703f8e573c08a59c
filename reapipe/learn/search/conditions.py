"""The conditions that tell some examples from the others."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import eq

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Condition, Context, Operand, Source
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import TRUE, Const, Expr, Now, apply
from reapipe.model.values import ABSENT, is_blank

_MOST_WORDS = 6

_Test = tuple[Expr, Callable[[Json], bool], float]
"""A condition, what it asks of a source's value, and its cost."""


def conditions(context: Context) -> list[Condition]:
    if context.conditions is None:
        found = (c for source in context.sources if _is_telling(source.operand) for c in _about(context, source))
        context.conditions = [condition for condition in found if 0 < len(condition.holds) < len(context.examples)]
    return context.conditions


def _is_telling(operand: Operand) -> bool:
    return operand.cost <= costs.FOR_CONDITIONS and (operand.refers is None or operand.refers.stable)


def _about(context: Context, source: Source) -> Iterator[Condition]:
    operand, values = source
    distance = max(0.0, operand.cost - costs.COLUMN)
    for expr, test, cost in (*_request_tests(source), *_truth_tests(source), *_word_tests(context, source)):
        yield Condition(expr, operand, frozenset(i for i, value in enumerate(values) if test(value)), cost + distance)
    is_stamp = conventions.has(operand.name, lexicon.CREATED | lexicon.MODIFIED)
    if not distance and not is_stamp and (clock := next(filter(None, map(read_clock, values)), None)):
        past = apply("lt", operand.expr, Now(clock.format))
        yield Condition(
            past, operand, frozenset(i for i, held in enumerate(context.evaluate(past)) if held), costs.PAST
        )


def _request_tests(source: Source) -> Iterator[_Test]:
    operand, values = source
    if operand.sent and ABSENT in values:
        yield apply("sent", operand.expr), lambda value: value is not ABSENT, costs.PRESENCE
    if operand.sent and "true" in values:
        yield apply("eq", apply("boolean", operand.expr), TRUE), partial(eq, "true"), costs.SENT_FLAG


def _truth_tests(source: Source) -> Iterator[_Test]:
    operand, values = source
    if any(isinstance(value, bool) for value in values):
        yield operand.expr, bool, costs.SENT_FLAG if operand.sent else costs.HELD_FLAG
    elif any(map(is_blank, values)):
        yield apply("blank", operand.expr), is_blank, costs.EMPTINESS
    elif any(type(value) is int and value == 0 for value in values):
        yield operand.expr, bool, costs.EMPTINESS


def _word_tests(context: Context, source: Source) -> Iterator[_Test]:
    operand, values = source
    words = dict.fromkeys(value for value in values if isinstance(value, str) and value in context.enumerated)
    if len(words) <= _MOST_WORDS and not operand.naming:
        cost = costs.SENT_WORD if operand.sent else costs.HELD_WORD
        yield from ((apply("eq", operand.expr, Const(word)), partial(eq, word), cost) for word in words)

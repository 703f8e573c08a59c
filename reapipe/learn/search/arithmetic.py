"""Candidates that work a number out from others."""

from collections.abc import Iterator
from itertools import permutations, product

from reapipe.jsontext import NUMBERS
from reapipe.learn import conventions
from reapipe.learn.search import costs
from reapipe.learn.search.copies import weighed
from reapipe.learn.search.goals import Fit, Goal, Offer, Source
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Const, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import frozen

OPERATIONS = ("add", "subtract", "multiply", "divide")
_UNIT_FACTORS = (0.001, 0.01, 0.1, 10, 60, 100, 1000, 3600)
_MOST_OPERANDS, _CENTS = 12, 2


def shifted(goal: Goal) -> Iterator[Fit]:
    """A number plus, or times, a constant."""
    seed = goal.seeds[0]
    if goal.old:
        yield from _counted(goal, goal.old)
    for source in _numbers(goal):
        offer, wanted, value = source.offer, goal.wanted[seed], source.values[seed]
        if source is not goal.old and goal.varies and wanted != value:
            cost = offer.cost + (costs.OFFSET if len(goal.seeds) > 2 else costs.CHANCE_OFFSET)
            yield goal.judge_transform(source, (("add", round(wanted - value, 9)),), cost)
            if value and (factor := wanted / value) in _UNIT_FACTORS:
                scaled = (("multiply", int(factor) if factor > 1 else factor),)
                yield weighed(goal, offer, goal.judge_transform(source, scaled, offer.cost + costs.SCALING))
            elif len(goal.seeds) > 2:
                yield from _at_a_rate(goal, source)


def _at_a_rate(goal: Goal, source: Source) -> Iterator[Fit]:
    """A fixed share or multiple, rounded as money is. The largest example tells the rate best."""
    known = [index for index, value in goal.wanted.items() if {type(value), type(source.values[index])} <= {*NUMBERS}]
    largest = max(known, key=lambda index: abs(source.values[index]))
    if source.values[largest]:
        rate = goal.wanted[largest] / source.values[largest]
        rounding = ("round", _CENTS) if goal.of_type(float) else ("round",)
        for factor in {round(rate, digits) for digits in (2, 3)} - {0, 1}:
            fit = goal.judge_transform(source, (("multiply", factor), rounding), source.offer.cost + costs.RATE)
            yield from [fit] * (not fit.wrong)


def _counted(goal: Goal, old: Source) -> Iterator[Fit]:
    steps = {new - old.values[index] for index, new in goal.of_type(int).items() if type(old.values[index]) is int}
    is_clock = bool(read_clock(goal.wanted[goal.seeds[0]]))
    for step in sorted(steps & {1} if is_clock else steps - {0})[:2]:
        yield goal.judge_transform(old, (("add", step),), costs.COUNTER if abs(step) == 1 else costs.STRIDE)


def combined(goal: Goal) -> Iterator[Fit]:
    """Two numbers together."""
    seed = goal.seeds[0]
    wanted = goal.wanted[seed]
    if not goal.old and (not goal.varies or conventions.is_trivial(wanted)):
        return
    sources = sorted(_numbers(goal), key=lambda source: source.offer.cost)[:_MOST_OPERANDS]
    for (one, other), operation in product(permutations(sources, 2), OPERATIONS):
        result = FUNCTIONS[operation](one.values[seed], other.values[seed])
        if result == wanted or (isinstance(result, float) and round(result, _CENTS) == wanted):
            expr, cost = apply(operation, one.offer.expr, other.offer.expr), _price(goal, one, other)
            values = list(map(FUNCTIONS[operation], one.values, other.values))
            yield goal.judge(expr, cost, values)
            if any(isinstance(value, float) for value in values):
                rounded = [FUNCTIONS["round"](value, _CENTS) for value in values]
                yield goal.judge(apply("round", expr, Const(_CENTS)), cost + costs.ROUNDING, rounded)


def _price(goal: Goal, one: Source, other: Source) -> float:
    if one is goal.old and other.offer.sent:
        return costs.ADJUSTMENT
    chance = len(goal.seeds) < 3 and goal.old not in (one, other)
    return costs.OPERATION + one.offer.cost + other.offer.cost + costs.CHANCE_OPERATION * chance


def _numbers(goal: Goal) -> list[Source]:
    """The sources that a wanted quantity could be worked out from."""
    seed = goal.seeds[0]
    if type(goal.wanted[seed]) not in NUMBERS or read_clock(goal.wanted[seed]):
        return []
    numeric = (s for s in goal.sources if type(s.values[seed]) in NUMBERS and not _is_key(s.offer))
    return [source for source in numeric if source is goal.old or source.offer.sent or _varies(goal, source)]


def _varies(goal: Goal, source: Source) -> bool:
    return len({frozen(source.values[index]) for index in goal.wanted}) > 1


def _is_key(offer: Offer) -> bool:
    return offer.naming or offer.refers is not None

"""Candidates that work a number out from others."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

from reapipe.jsontext import NUMBERS
from reapipe.learn import conventions
from reapipe.learn.search import costs
from reapipe.learn.search.copies import weighed
from reapipe.learn.search.problems import Fit, Operand, Source, SynthesisProblem
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Const, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import frozen

OPERATIONS = ("add", "subtract", "multiply", "divide")
_UNIT_FACTORS = (0.001, 0.01, 0.1, 10, 60, 100, 1000, 3600)
_MOST_OPERANDS, _MOST_FACTORS, _CENTS = 12, 6, 2
_FEWEST_FOR_THREE = 4
"""How many different values a product of three numbers must explain."""


def shifted(problem: SynthesisProblem) -> Iterator[Fit]:
    """A number plus, or times, a constant."""
    seed = problem.seeds[0]
    if problem.old:
        yield from _counted(problem, problem.old)
    for source in _numbers(problem):
        operand, wanted, value = source.operand, problem.wanted[seed], source.values[seed]
        if source is not problem.old and problem.varies and wanted != value:
            cost = operand.cost + (costs.OFFSET if len(problem.seeds) > 2 else costs.CHANCE_OFFSET)
            yield problem.judge_transform(source, (("add", round(wanted - value, 9)),), cost)
            if value and (factor := wanted / value) in _UNIT_FACTORS:
                scaled = (("multiply", int(factor) if factor > 1 else factor),)
                yield weighed(problem, operand, problem.judge_transform(source, scaled, operand.cost + costs.SCALING))
            elif len(problem.seeds) > 2:
                yield from _at_a_rate(problem, source)


def _at_a_rate(problem: SynthesisProblem, source: Source) -> Iterator[Fit]:
    """A fixed share or multiple, rounded as money is. The largest example tells the rate best."""
    known = [
        index for index, value in problem.wanted.items() if {type(value), type(source.values[index])} <= {*NUMBERS}
    ]
    largest = max(known, key=lambda index: abs(source.values[index]), default=None)
    if largest is not None and source.values[largest]:
        rate = problem.wanted[largest] / source.values[largest]
        for factor in sorted({round(rate, digits) for digits in (2, 3)} - {0, 1}):
            transform = ("multiply", factor), _rounding(problem)
            fit = problem.judge_transform(source, transform, source.operand.cost + costs.RATE)
            yield from [fit] * (not fit.wrong)


def _rounding(problem: SynthesisProblem) -> tuple[str] | tuple[str, int]:
    return ("round", _CENTS) if problem.of_type(float) else ("round",)


def _counted(problem: SynthesisProblem, old: Source) -> Iterator[Fit]:
    steps = {new - old.values[index] for index, new in problem.of_type(int).items() if type(old.values[index]) is int}
    is_clock = bool(read_clock(problem.wanted[problem.seeds[0]]))
    for step in sorted(steps & {1} if is_clock else steps - {0})[:2]:
        yield problem.judge_transform(old, (("add", step),), costs.COUNTER if abs(step) == 1 else costs.STRIDE)


def combined(problem: SynthesisProblem) -> Iterator[Fit]:
    """Two numbers together."""
    seed = problem.seeds[0]
    wanted = problem.wanted[seed]
    if not problem.old and (not problem.varies or conventions.is_trivial(wanted)):
        return
    sources = sorted(_numbers(problem), key=lambda source: source.operand.cost)[:_MOST_OPERANDS]
    for (one, other), operation in product(permutations(sources, 2), OPERATIONS):
        result = FUNCTIONS[operation](one.values[seed], other.values[seed])
        if result == wanted or (isinstance(result, float) and round(result, _CENTS) == wanted):
            expr, cost = apply(operation, one.operand.expr, other.operand.expr), _price(problem, one, other)
            values = list(map(FUNCTIONS[operation], one.values, other.values))
            yield problem.judge(expr, cost, values)
            if any(isinstance(value, float) for value in values):
                rounded = [FUNCTIONS["round"](value, _CENTS) for value in values]
                yield problem.judge(apply("round", expr, Const(_CENTS)), cost + costs.ROUNDING, rounded)


def product_of_three(problem: SynthesisProblem) -> Iterator[Fit]:
    """Two numbers multiplied, times a third or at a rate, as hours are by a price and a tax."""
    sources = sorted(_numbers(problem), key=lambda source: source.operand.cost)[:_MOST_FACTORS]
    if len(set(map(frozen, problem.wanted.values()))) < _FEWEST_FOR_THREE:
        return
    for (_, one), (place, other) in combinations(enumerate(sources), 2):
        both = _times(one, other)
        yield from _at_a_rate(problem, both)
        for whole in (_times(both, third) for third in sources[place + 1 :]):
            for transform in ((), (_rounding(problem),)):
                yield problem.judge_transform(whole, transform, whole.operand.cost + costs.ROUNDING * len(transform))


def _times(one: Source, other: Source) -> Source:
    expr = apply("multiply", one.operand.expr, other.operand.expr)
    operand = Operand(expr, one.operand.name, one.operand.cost + other.operand.cost + costs.OPERATION)
    return Source(operand, list(map(FUNCTIONS["multiply"], one.values, other.values)))


def _price(problem: SynthesisProblem, one: Source, other: Source) -> float:
    if one is problem.old and other.operand.sent:
        return costs.ADJUSTMENT
    chance = len(problem.seeds) < 3 and problem.old not in (one, other)
    return costs.OPERATION + one.operand.cost + other.operand.cost + costs.CHANCE_OPERATION * chance


def _numbers(problem: SynthesisProblem) -> list[Source]:
    """The sources that a wanted quantity could be worked out from."""
    seed = problem.seeds[0]
    if type(problem.wanted[seed]) not in NUMBERS or read_clock(problem.wanted[seed]):
        return []
    numeric = (s for s in problem.sources if type(s.values[seed]) in NUMBERS and not _is_key(s.operand))
    return [source for source in numeric if source is problem.old or source.operand.sent or _varies(problem, source)]


def _varies(problem: SynthesisProblem, source: Source) -> bool:
    return len({frozen(source.values[index]) for index in problem.wanted}) > 1


def _is_key(operand: Operand) -> bool:
    return operand.naming or operand.refers is not None

"""Candidates that work a number out from others."""

from collections.abc import Iterator
from itertools import permutations

from reapipe.learn import conventions
from reapipe.learn.search.copies import weighed
from reapipe.learn.search.goals import Fit, Goal, Source
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Const, apply
from reapipe.model.functions import FUNCTIONS

_OPERATIONS = ("add", "subtract", "multiply", "divide")


def shifted(goal: Goal) -> Iterator[Fit]:
    """A number plus, or times, a constant."""
    seed = goal.seeds[0]
    for source in _numbers(goal):
        wanted, value = goal.wanted[seed], source.values[seed]
        if source is goal.old:
            steps = {
                goal.wanted[i] - v for i in goal.wanted if type(v := source.values[i]) is int is type(goal.wanted[i])
            }
            for step in sorted(steps - {0})[:2]:
                yield goal.judge(apply("add", source.offer.expr, Const(step)), 1.6 if abs(step) == 1 else 3)
        elif goal.varies and wanted != value:
            evidence = 0.8 if len(goal.seeds) > 2 else 2.5
            yield goal.judge(
                apply("add", source.offer.expr, Const(round(wanted - value, 9))), source.offer.cost + evidence
            )
            if value and (factor := wanted / value) in (0.001, 0.01, 0.1, 10, 60, 100, 1000, 3600):
                scaled = apply("multiply", source.offer.expr, Const(int(factor) if factor > 1 else factor))
                yield from weighed(goal, source, goal.judge(scaled, source.offer.cost + 0.8))


def combined(goal: Goal) -> Iterator[Fit]:
    """Two numbers together."""
    seed = goal.seeds[0]
    telling = goal.old or (goal.varies and not conventions.is_trivial(goal.wanted[seed]))
    sources = sorted(_numbers(goal), key=lambda source: source.offer.cost)[:12] if telling else []
    for one, other in permutations(sources, 2):
        for operation in _OPERATIONS:
            result = FUNCTIONS[operation](one.values[seed], other.values[seed])
            expr = apply(operation, one.offer.expr, other.offer.expr)
            cost = 1 + one.offer.cost + other.offer.cost + 2 * (len(goal.seeds) < 3 and goal.old not in (one, other))
            cost = 1.1 if one is goal.old and other.offer.sent else cost
            exact = result == goal.wanted[seed]
            if exact or (isinstance(result, float) and round(result, 2) == goal.wanted[seed]):
                values = [FUNCTIONS[operation](a, b) for a, b in zip(one.values, other.values, strict=True)]
                yield goal.judge(expr, cost, values)
                if any(isinstance(value, float) for value in values):
                    yield goal.judge(
                        apply("round", expr, Const(2)), cost + 0.1, [FUNCTIONS["round"](v, 2) for v in values]
                    )


def _numbers(goal: Goal) -> list[Source]:
    seed = goal.seeds[0]
    if type(goal.wanted[seed]) not in (int, float) or read_clock(goal.wanted[seed]):
        return []
    numeric = (
        source for source in goal.sources if type(source.values[seed]) in (int, float) and not source.offer.naming
    )
    return [s for s in numeric if s is goal.old or s.offer.sent or len({repr(s.values[i]) for i in goal.wanted}) > 1]

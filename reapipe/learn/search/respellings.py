"""Candidates that are another value respelt, shortened, sorted or, for a clock, shifted."""

from collections.abc import Iterator

from reapipe.learn.search import costs
from reapipe.learn.search.copies import weighed
from reapipe.learn.search.problems import Fit, Source, SynthesisProblem
from reapipe.learn.search.transforms import Transform, spellings
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import ROW, Sorted, SortKey
from reapipe.model.values import frozen, is_scalar, text
from reapipe.model.words import likeness

_CASTS = ("text", "number", "boolean", "list")
MEASURES = ("size", "count", "word_count", "blank")
"""Functions that leave so little of a value that a match may well be chance."""
_MOST_CANDIDATES, _SHORTEST_EXCERPT, _HOUR = 60, 7, 3600


def respelt(problem: SynthesisProblem) -> Iterator[Fit]:
    tried: dict[int, list[Transform]] = {}
    for seed in problem.seeds:
        for source, transform in _candidates(problem, seed)[:_MOST_CANDIDATES]:
            done = tried.setdefault(id(source), [])
            if transform not in done and (source is problem.old or problem.admits(source.operand)):
                done.append(transform)
                yield _judged(problem, source, transform)
        yield from _sorted(problem, seed)


def _candidates(problem: SynthesisProblem, seed: int) -> list[tuple[Source, Transform]]:
    """The sources that some transform turns into one wanted value."""
    wanted = frozen(problem.wanted[seed])
    groups = problem.context.respelling(seed, wanted)
    found = [(source, transform) for sources, transform in groups for source in sources if _may_take(source, transform)]
    found = [*sorted(found, key=lambda pair: pair[0].operand.cost), *_shortened(problem, seed)]
    if old := problem.old:
        found += [(old, transform) for transform, result in spellings(old.values[seed]) if result == wanted]
    return found


def _may_take(source: Source, transform: Transform) -> bool:
    selects = transform[0][0] in (*_CASTS, "first", "last")
    return not source.operand.plain or (source.operand.refers is not None and selects)


def _judged(problem: SynthesisProblem, source: Source, transform: Transform) -> Fit:
    fit = problem.judge_transform(source, transform, _price(problem, source, transform[0][0]))
    return fit if source is problem.old else weighed(problem, source.operand, fit)


def _price(problem: SynthesisProblem, source: Source, function: str) -> float:
    operand = source.operand
    if source is problem.old:
        toggles = function == "not" and (problem.varies or "toggle" in problem.call(0).endpoint.tool.name)
        return costs.TOGGLE if toggles else costs.RESPELT_OLD_VALUE
    if function in MEASURES:
        chance = len(problem.seeds) < 3 and not likeness(operand.name, problem.name)
        seldom = function == "blank" and len(problem.wanted) < 6
        return operand.cost + costs.MEASURE + costs.CHANCE_MEASURE * chance + costs.CHANCE_BLANK * seldom
    expected = function == "slug" and likeness(problem.name, lexicon.SLUG_WORDS) > 0
    return operand.cost + (costs.CAST if function in _CASTS else costs.RESPELLING) + costs.EXPECTED_SLUG * expected


def _shortened(problem: SynthesisProblem, seed: int) -> Iterator[tuple[Source, Transform]]:
    wanted = problem.wanted[seed]
    if isinstance(wanted, str) and len(stem := wanted.removesuffix("...").removesuffix("…")) >= _SHORTEST_EXCERPT:
        for source in problem.sources:
            if isinstance(whole := source.values[seed], str) and whole != stem and whole.startswith(stem):
                yield source, (("truncate", len(stem), wanted[len(stem) :]),)


def _sorted(problem: SynthesisProblem, seed: int) -> Iterator[Fit]:
    wanted = problem.wanted[seed]
    if problem.unordered or not isinstance(wanted, list) or len(wanted) < 2 or not all(map(is_scalar, wanted)):
        return
    items = sorted(map(text, wanted))
    for operand, values in problem.sources:
        if isinstance(held := values[seed], list) and len(held) == len(items) and sorted(map(text, held)) == items:
            for key in (SortKey(ROW), SortKey(ROW, collation="caseless")):
                yield weighed(
                    problem, operand, problem.judge(Sorted(operand.expr, (key,)), operand.cost + costs.SORTING)
                )


def reclocked(problem: SynthesisProblem) -> Iterator[Fit]:
    """Another clock in this one's format, or a whole number of hours after it."""
    seed = problem.seeds[0]
    if not (clock := read_clock(problem.wanted[seed])):
        return
    spelling = clock_format(problem)
    for source in problem.sources:
        if (other := read_clock(source.values[seed])) and source is not problem.old:
            operand, gap = source.operand, clock.seconds - other.seconds
            offset = 0 if abs(gap) < max(clock.resolution, other.resolution) else round(gap)
            cost = operand.cost + (costs.CAST if operand.sent else costs.RECLOCKING)
            if not offset:
                yield weighed(problem, operand, problem.judge_transform(source, (("clock", spelling),), cost))
            elif problem.varies and offset % _HOUR == 0:
                shifted = (("clock", spelling, offset),)
                yield weighed(problem, operand, problem.judge_transform(source, shifted, cost + costs.CLOCK_OFFSET))


def clock_format(problem: SynthesisProblem) -> str:
    """The fullest spelling among the wanted clocks, since some applications trim zeros."""
    clocks = [(len(text(value)), clock.format) for value in problem.wanted.values() if (clock := read_clock(value))]
    return max(clocks)[1]

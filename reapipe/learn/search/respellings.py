"""Candidates that are another value respelt, shortened, sorted or, for a clock, shifted."""

from collections.abc import Iterator

from reapipe.learn.search import costs
from reapipe.learn.search.copies import weighed
from reapipe.learn.search.goals import Fit, Goal, Source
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


def respelt(goal: Goal) -> Iterator[Fit]:
    tried: dict[int, list[Transform]] = {}
    for seed in goal.seeds:
        for source, transform in _candidates(goal, seed)[:_MOST_CANDIDATES]:
            done = tried.setdefault(id(source), [])
            if transform not in done and (source is goal.old or goal.admits(source.offer)):
                done.append(transform)
                yield _judged(goal, source, transform)
        yield from _sorted(goal, seed)


def _candidates(goal: Goal, seed: int) -> list[tuple[Source, Transform]]:
    """The sources that some transform turns into one wanted value."""
    wanted = frozen(goal.wanted[seed])
    groups = goal.context.respelling(seed).get(wanted, ())
    found = [(source, transform) for sources, transform in groups for source in sources if _may_take(source, transform)]
    found = [*sorted(found, key=lambda pair: pair[0].offer.cost), *_shortened(goal, seed)]
    if old := goal.old:
        found += [(old, transform) for transform, result in spellings(old.values[seed]) if result == wanted]
    return found


def _may_take(source: Source, transform: Transform) -> bool:
    selects = transform[0][0] in (*_CASTS, "first", "last")
    return not source.offer.plain or (source.offer.refers is not None and selects)


def _judged(goal: Goal, source: Source, transform: Transform) -> Fit:
    fit = goal.judge_transform(source, transform, _price(goal, source, transform[0][0]))
    return fit if source is goal.old else weighed(goal, source.offer, fit)


def _price(goal: Goal, source: Source, function: str) -> float:
    offer = source.offer
    if source is goal.old:
        toggles = function == "not" and (goal.varies or "toggle" in goal.call(0).endpoint.tool.name)
        return costs.TOGGLE if toggles else costs.RESPELT_OLD_VALUE
    if function in MEASURES:
        chance = len(goal.seeds) < 3 and not likeness(offer.name, goal.name)
        seldom = function == "blank" and len(goal.wanted) < 6
        return offer.cost + costs.MEASURE + costs.CHANCE_MEASURE * chance + costs.CHANCE_BLANK * seldom
    expected = function == "slug" and likeness(goal.name, lexicon.SLUG_WORDS) > 0
    return offer.cost + (costs.CAST if function in _CASTS else costs.RESPELLING) + costs.EXPECTED_SLUG * expected


def _shortened(goal: Goal, seed: int) -> Iterator[tuple[Source, Transform]]:
    wanted = goal.wanted[seed]
    if isinstance(wanted, str) and len(stem := wanted.removesuffix("...").removesuffix("…")) >= _SHORTEST_EXCERPT:
        for source in goal.sources:
            if isinstance(whole := source.values[seed], str) and whole != stem and whole.startswith(stem):
                yield source, (("truncate", len(stem), wanted[len(stem) :]),)


def _sorted(goal: Goal, seed: int) -> Iterator[Fit]:
    wanted = goal.wanted[seed]
    if goal.unordered or not isinstance(wanted, list) or len(wanted) < 2 or not all(map(is_scalar, wanted)):
        return
    items = sorted(map(text, wanted))
    for offer, values in goal.sources:
        if isinstance(held := values[seed], list) and len(held) == len(items) and sorted(map(text, held)) == items:
            for key in (SortKey(ROW), SortKey(ROW, collation="caseless")):
                yield weighed(goal, offer, goal.judge(Sorted(offer.expr, (key,)), offer.cost + costs.SORTING))


def reclocked(goal: Goal) -> Iterator[Fit]:
    """Another clock in this one's format, or a whole number of hours after it."""
    seed = goal.seeds[0]
    if not (clock := read_clock(goal.wanted[seed])):
        return
    spelling = clock_format(goal)
    for source in goal.sources:
        if (other := read_clock(source.values[seed])) and source is not goal.old:
            offer, gap = source.offer, clock.seconds - other.seconds
            offset = 0 if abs(gap) < max(clock.resolution, other.resolution) else round(gap)
            cost = offer.cost + costs.RECLOCKING
            if not offset:
                yield weighed(goal, offer, goal.judge_transform(source, (("clock", spelling),), cost))
            elif goal.varies and offset % _HOUR == 0:
                shifted = (("clock", spelling, offset),)
                yield weighed(goal, offer, goal.judge_transform(source, shifted, cost + costs.CLOCK_OFFSET))


def clock_format(goal: Goal) -> str:
    """The fullest spelling among the wanted clocks, since some applications trim zeros."""
    clocks = [(len(text(value)), clock.format) for value in goal.wanted.values() if (clock := read_clock(value))]
    return max(clocks)[1]

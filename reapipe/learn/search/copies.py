"""Candidates that are a constant, or another value as it is."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.search import costs
from reapipe.learn.search.goals import Fit, Goal, Offer, Source
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Absent, Const, Expr, apply
from reapipe.model.values import ABSENT, frozen, is_blank
from reapipe.model.words import likeness

ALIKE = 0.5
"""The likeness from which two names are taken to mean one thing."""
_TELLING_COUNT = 5


def literal(value: Json) -> Expr:
    return Absent() if value is ABSENT else Const(value)


def constant(goal: Goal) -> Iterator[Fit]:
    """Each of the two commonest values."""
    values = list(goal.wanted.values())
    twins = list(map(frozen, values))
    for twin, count in Counter(twins).most_common(2):
        value = values[twins.index(twin)]
        made_up = goal.generates and count == 1 and (conventions.looks_random(value) or read_clock(value))
        forgets = goal.old and isinstance(value, list | dict) and len(value) > 1
        cost = costs.UNLIKELY_CONSTANT if made_up or forgets else costs.CONSTANT
        yield goal.judge(literal(value), cost, [value] * len(goal.context.examples))


def copy(goal: Goal) -> Iterator[Fit]:
    if goal.old:
        yield goal.judge(goal.old.offer.expr, costs.OLD_VALUE, goal.old.values)
    for offer, values in _holders(goal):
        yield weighed(goal, offer, goal.judge(offer.expr, offer.cost, values))


def _holders(goal: Goal) -> list[Source]:
    """The sources that have the wanted value in some seed."""
    if goal.unordered:
        return [s for s in goal.sources if any(goal.matches(s.values[seed], goal.wanted[seed]) for seed in goal.seeds)]
    found = (source for seed in goal.seeds for source in goal.context.holding(seed).get(frozen(goal.wanted[seed]), ()))
    return [source for source in {id(source): source for source in found}.values() if goal.admits(source.offer)]


def blanked(goal: Goal) -> Iterator[Fit]:
    """A fit that is only wrong in how it spells nothing."""
    for fit in sorted((fit for fit in goal.found if fit.wrong), key=lambda fit: fit.score)[:3]:
        missed = [value for index, value in goal.wanted.items() if index not in fit.hits]
        if missed and is_blank(missed[0]) and not isinstance(fit.expr, Const | Absent):
            yield goal.judge(apply("filled", fit.expr, literal(missed[0])), fit.cost + costs.FILLED)


def weighed(goal: Goal, offer: Offer, fit: Fit) -> Fit:
    """A fit made cheaper by a like name, or dearer where the match could be chance."""
    matched = list({frozen(goal.wanted[index]): goal.wanted[index] for index in fit.hits}.values())
    alike = likeness(offer.name, goal.name)
    return fit._replace(cost=fit.cost - alike + _doubt(goal, offer, matched, alike))


def _doubt(goal: Goal, offer: Offer, matched: Sequence[Json], alike: float) -> float:
    if _keeps_former(goal, offer):
        return 0
    several = len(matched) > 1
    if all(map(conventions.is_trivial, matched)):
        if alike >= ALIKE and (offer.sent or several):
            return 0
        return costs.TRIVIAL_MATCHES if several else costs.ONE_TRIVIAL_MATCH
    if several:
        return 0
    distinctive = conventions.is_distinctive(matched[0])
    if alike and offer.plain and type(matched[0]) is int and matched[0] >= _TELLING_COUNT and not offer.refers:
        return 0
    if offer.sent or (offer.naming and distinctive and not offer.refers):
        return 0 if alike or distinctive else costs.LONE_PLAIN_MATCH
    return costs.LONE_NAMED_MATCH if alike >= ALIKE and goal.generates else costs.LONE_MATCH


def _keeps_former(goal: Goal, offer: Offer) -> bool:
    """Whether a write could be noting what a column held, as in `old_title`."""
    near = not offer.sent and offer.cost < costs.FOR_FORMER
    return goal.generates and near and conventions.has(goal.name, lexicon.FORMER)

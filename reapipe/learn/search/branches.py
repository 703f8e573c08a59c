"""Candidates that choose between values, by a condition or from a table."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call
from reapipe.learn.search import costs
from reapipe.learn.search.conditions import conditions
from reapipe.learn.search.copies import ALIKE
from reapipe.learn.search.goals import Condition, Context, Fit, Goal, Offer, Source
from reapipe.model.expressions import Apply, Const, Expr, If, Input, Node, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, IDENTITY, frozen, text
from reapipe.model.words import likeness, words


class _Side(NamedTuple):
    """The examples in which a condition is true or, if negated, false."""

    condition: Condition
    negated: bool
    examples: frozenset[int]


def optional(goal: Goal) -> Iterator[Fit]:
    """One expression where a like-named part of the request is sent, and another where it is not."""
    if not goal.splits:
        return
    named = [source for source in goal.context.sources if source.offer.sent and _is_named_for(source.offer, goal)]
    for offer, values in sorted(named, key=lambda source: -likeness(source.offer.name, goal.name))[:4]:
        given = {index: value for index, value in goal.wanted.items() if values[index] is not ABSENT}
        if not 0 < len(given) < len(goal.wanted):
            continue
        then = goal.within(given, splits=goal.splits - 1).solve()
        if goal.old and then.expr == goal.old.offer.expr:
            then = goal.within(given, old=None, splits=0).solve()
        if any(_lies_within(node, offer.expr) for node in walk(then.expr)):
            otherwise = goal.without(given).solve()
            expr = If(apply("sent", offer.expr), then.expr, otherwise.expr)
            cost = max(then.cost, 0) + otherwise.cost / 4 + costs.OPTIONAL
            yield Fit(expr, cost, then.hits | otherwise.hits, then.wrong + otherwise.wrong)
            return


def requested(goal: Goal) -> Iterator[Fit]:
    """A member that is there just when a parameter names it, as with `extra=count`."""
    there = {index: value for index, value in goal.wanted.items() if value is not ABSENT}
    for offer, values in goal.context.sources if goal.splits and 0 < len(there) < len(goal.wanted) else ():
        for name in dict.fromkeys((goal.name, *words(goal.name)[:1])) if offer.sent else ():
            if all(FUNCTIONS["mentions"](values[index], name) == (index in there) for index in goal.wanted):
                then = goal.within(there, splits=0).solve()
                yield goal.judge(If(apply("mentions", offer.expr, Const(name)), then.expr), max(then.cost, 0))
                return


def _lies_within(node: Node, part: Expr) -> bool:
    inner = isinstance(node, Input) and isinstance(part, Input) and node.pointer[: len(part.pointer)] == part.pointer
    return inner or node == part


def _is_named_for(offer: Offer, goal: Goal) -> bool:
    names = (goal.name, goal.name.rpartition(".")[2], goal.name.partition(".")[0])
    return any(likeness(offer.name, name) >= ALIKE for name in names)


def split(goal: Goal) -> Iterator[Fit]:
    """One expression where a condition holds, and another search for the rest."""
    if not goal.splits or any(not fit.wrong for fit in goal.found):
        return
    sides = list(_sides(goal))
    goal.context.budget.steps -= len(sides)
    rests: dict[frozenset[int], Fit] = {}
    for fit in _promising(goal.found):
        for side in _best_sides(goal, fit, sides):
            if side.examples not in rests:
                rests[side.examples] = goal.without(side.examples, splits=goal.splits - 1).solve()
            yield _joined(goal, side, fit, rests[side.examples])


def _sides(goal: Goal) -> Iterator[_Side]:
    everything = frozenset(goal.wanted)
    for condition in conditions(goal.context):
        true = everything & condition.holds
        if 0 < len(true) < len(everything) and goal.allows(condition.about) and _bears_on(condition.about, goal):
            yield _Side(condition, False, true)
            yield _Side(condition, True, everything - true)


def _bears_on(offer: Offer, goal: Goal) -> bool:
    """There are so many counts of some related rows that one fits by chance, so a flag or a like name must vouch."""
    is_narrow_count = offer.plain and not offer.refers and offer.cost >= costs.AGGREGATE + costs.NARROWED
    return not is_narrow_count or bool(goal.of_type(bool)) or likeness(offer.name, goal.name) > 0


def _promising(fits: Sequence[Fit]) -> list[Fit]:
    """The fits that get most examples right, and the cheapest that get any."""
    widest = sorted((fit for fit in fits if fit.hits), key=lambda fit: (-len(fit.hits), fit.cost))
    cheapest = sorted(widest, key=lambda fit: fit.cost)
    return list({fit.hits: fit for fit in reversed(widest[:3] + cheapest[:3])}.values())


def _best_sides(goal: Goal, fit: Fit, sides: Sequence[_Side]) -> list[_Side]:
    """Of the sides on which a fit is always right, the two widest and the cheapest."""
    used = list(walk(fit.expr))
    priced = [(_price(goal, side, used), -len(side.examples), side) for side in sides if side.examples <= fit.hits]
    widest = sorted(priced, key=lambda option: (option[1], option[0]))
    cheapest = sorted(priced, key=lambda option: option[:2])
    return [side for *_, side in widest[:2] + cheapest[:1]]


def _joined(goal: Goal, side: _Side, fit: Fit, rest: Fit) -> Fit:
    then, otherwise = (rest, fit) if side.negated else (fit, rest)
    price = _price(goal, side, [*walk(fit.expr), *walk(rest.expr)])
    cost = costs.BRANCH + price + max(fit.cost, 0) + max(rest.cost, 0)
    return Fit(If(side.condition.expr, then.expr, otherwise.expr), cost, side.examples | rest.hits, rest.wrong)


def _price(goal: Goal, side: _Side, used: Sequence[Node]) -> float:
    expr, about, _, cost = side.condition
    guards = about.expr in used and not (isinstance(expr, Apply) and expr.function == "eq")
    if guards or 0 < likeness(about.name, goal.name) < 1:
        return costs.EXPECTED_CONDITION + cost / 10
    lonely = min(len(side.examples), len(goal.wanted) - len(side.examples)) < 2 and not about.sent
    return cost + costs.LONELY_BRANCH * lonely


def telling_apart(context: Context, calls: Collection[Call]) -> Expr | None:
    """The plainest condition that holds for just these calls."""
    wanted = frozenset(index for index, example in enumerate(context.examples) if example.call in calls)
    others = frozenset(range(len(context.examples))) - wanted
    fitting = [condition for condition in conditions(context) if condition.holds in (wanted, others)]
    if not fitting:
        return None
    best = min(fitting, key=lambda condition: (condition.holds != wanted, condition.cost))
    return best.expr if best.holds == wanted else apply("not", best.expr)


def lookup(goal: Goal) -> Iterator[Fit]:
    """A learned table from one enumeration to another."""
    if not goal.varies or not goal.splits or ABSENT in goal.wanted.values():
        return
    for source in goal.sources:
        offer = source.offer
        if offer.cost < costs.FOR_LOOKUPS and not offer.naming and (table := _table(goal, source)):
            entries = {key: values[0] for key, values in table.items()}
            commonest = max(table.values(), key=len)[0]
            cost = offer.cost + costs.LOOKUP_ENTRY * len(table) - likeness(offer.name, goal.name)
            yield goal.judge(apply("lookup", offer.expr, Const(entries), Const(commonest)), cost)


def _table(goal: Goal, source: Source) -> dict[str, list[Json]] | None:
    """The wanted values under each word of a source, if each word settles the value and the words recur."""
    table: dict[str, list[Json]] = defaultdict(list)
    witnesses = set()
    for index, wanted in goal.wanted.items():
        key = text(source.values[index])
        if not (conventions.is_word(key) or key.isdigit()):
            return None
        table[key].append(wanted)
        witnesses.add((_witness(goal, source, index), key))
    settled = all(len(set(map(frozen, values))) == 1 for values in table.values())
    return table if settled and 2 < len(table) <= len(witnesses) / 2 else None


def _witness(goal: Goal, source: Source, index: int) -> Hashable:
    """What an example is a sighting of. One row seen twice is no more evidence than seen once."""
    scope, call = goal.context.examples[index]
    row = scope.variables.get("row")
    if row and (not goal.old or text(source.values[index]) == text(row[IDENTITY])):
        return text(row[IDENTITY])
    return call

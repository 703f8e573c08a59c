"""Candidates that choose between values, by a condition or from a table."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call
from reapipe.learn.search.goals import Context, Fit, Goal, Offer, Source
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Apply, Const, Expr, If, Input, Node, Now, apply, walk
from reapipe.model.values import ABSENT, IDENTITY, frozen, is_blank, text
from reapipe.model.words import likeness


class Condition(NamedTuple):
    expr: Expr
    about: Offer
    holds: frozenset[int]
    cost: float


def optional(goal: Goal) -> Iterator[Fit]:
    """One expression where a like-named part of the request is sent, and another where it is not."""
    named = [source for source in goal.context.sources if goal.splits and _is_named_for(source.offer, goal)]
    for offer, values in sorted(named, key=lambda source: -likeness(source.offer.name, goal.name))[:4]:
        given = {index: value for index, value in goal.wanted.items() if values[index] is not ABSENT}
        if not 0 < len(given) < len(goal.wanted):
            continue
        then = goal.within(given, splits=goal.splits - 1).solve()
        if goal.old and then.expr == goal.old.offer.expr:
            then = goal.within(given, old=None, splits=0).solve()
        if any(_lies_within(node, offer.expr) for node in walk(then.expr)):
            otherwise = goal.within(
                {index: value for index, value in goal.wanted.items() if index not in given}
            ).solve()
            expr = If(apply("sent", offer.expr), then.expr, otherwise.expr)
            cost = max(then.cost, 0) + otherwise.cost / 4 - 0.1
            yield Fit(expr, cost, then.hits | otherwise.hits, then.wrong + otherwise.wrong)
            return


def _lies_within(node: Node, part: Expr) -> bool:
    inner = isinstance(node, Input) and isinstance(part, Input) and node.pointer[: len(part.pointer)] == part.pointer
    return inner or node == part


def _is_named_for(offer: Offer, goal: Goal) -> bool:
    names = (goal.name, goal.name.rpartition(".")[2], goal.name.partition(".")[0])
    return offer.sent and max(likeness(offer.name, name) for name in names) >= 0.5


def split(goal: Goal) -> Iterator[Fit]:
    """One expression where a condition holds, and another search for the rest."""
    everything = frozenset(goal.wanted)
    partial = sorted((fit for fit in goal.found if fit.wrong and fit.hits), key=lambda fit: (-len(fit.hits), fit.cost))
    if not goal.splits or any(not fit.wrong for fit in goal.found):
        return
    cheapest = sorted(partial, key=lambda fit: fit.cost)
    usable = [condition for condition in conditions(goal.context) if goal.allows(condition.about)]
    rests: dict[frozenset[int], Fit] = {}
    for fit in {fit.hits: fit for fit in reversed(partial[:3] + cheapest[:3])}.values():
        options = [
            (condition, side, negated)
            for condition in usable
            for negated in (False, True)
            if (side := everything - condition.holds if negated else everything & condition.holds) and side <= fit.hits
        ]
        used = list(walk(fit.expr)) if options else []
        priced = [
            (_price(goal, condition, used, side), condition, side, negated) for condition, side, negated in options
        ]
        widest = sorted(priced, key=lambda option: (-len(option[2]), option[0]))[:2]
        for _, condition, side, negated in [*widest, *sorted(priced, key=lambda o: (o[0], -len(o[2])))[:1]]:
            if side not in rests:
                wanted = {index: value for index, value in goal.wanted.items() if index not in side}
                rests[side] = goal.within(wanted, splits=goal.splits - 1).solve()
            rest = rests[side]
            branches = (rest.expr, fit.expr) if negated else (fit.expr, rest.expr)
            cost = 1 + _price(goal, condition, [*used, *walk(rest.expr)], side) + max(fit.cost, 0) + max(rest.cost, 0)
            yield Fit(If(condition.expr, *branches), cost, side | rest.hits, rest.wrong)


def _price(goal: Goal, condition: Condition, used: list[Json], side: frozenset[int]) -> float:
    guards = condition.about.expr in used and not (
        isinstance(condition.expr, Apply) and condition.expr.function == "eq"
    )
    alike = likeness(condition.about.name, goal.name)
    if guards or 0 < alike < 1:
        return 0.2 + condition.cost / 10
    lonely = min(len(side), len(goal.wanted) - len(side)) < 2 and not condition.about.sent
    return condition.cost + 4 * lonely


def telling_apart(context: Context, calls: Collection[Call]) -> Expr | None:
    """The plainest condition that holds for just these calls."""
    wanted = frozenset(index for index, example in enumerate(context.examples) if example.call in calls)
    others = frozenset(range(len(context.examples))) - wanted
    fitting = [condition for condition in conditions(context) if condition.holds in (wanted, others)]
    best = min(fitting, key=lambda condition: (condition.holds != wanted, condition.cost), default=None)
    return best and (best.expr if best.holds == wanted else apply("not", best.expr))


def conditions(context: Context) -> list[Condition]:
    """What tells some examples from the others."""
    if "conditions" not in context.memo:
        found = (condition for source in context.sources for condition in _conditions(context, source))
        context.memo["conditions"] = [c for c in found if 0 < len(c.holds) < len(context.examples)]
    return context.memo["conditions"]  # type: ignore[no-any-return]


def _conditions(context: Context, source: Source) -> Iterator[Condition]:
    offer, values = source
    far = max(0.0, offer.cost - 1.5)

    def condition(expr: Expr, test: Json, cost: float) -> Condition:
        return Condition(expr, offer, frozenset(index for index, value in enumerate(values) if test(value)), cost + far)

    if offer.cost > 2.5 or offer.refers and not offer.refers.stable:
        return
    if offer.sent and ABSENT in values:
        yield condition(apply("sent", offer.expr), lambda value: value is not ABSENT, 3.5)
    if offer.sent and "true" in values:
        yield condition(apply("eq", apply("boolean", offer.expr), Const(True)), lambda value: value == "true", 2)
    if any(isinstance(value, bool) for value in values):
        yield condition(offer.expr, bool, 2 if offer.sent else 3)
    elif any(is_blank(value) for value in values):
        yield condition(apply("blank", offer.expr), is_blank, 3.6)
    elif any(type(value) is int and value == 0 for value in values):
        yield condition(offer.expr, bool, 3.6)
    words = dict.fromkeys(value for value in values if isinstance(value, str) and value in context.enumerated)
    for word in words if len(words) <= 6 and not offer.naming else ():
        yield condition(
            apply("eq", offer.expr, Const(word)), lambda value, word=word: value == word, 1.5 if offer.sent else 2.4
        )
    if not offer.sent and not far and (clock := next(filter(None, map(read_clock, values)), None)):
        past = apply("lt", offer.expr, Now(clock.format))
        yield Condition(past, offer, frozenset(i for i, value in enumerate(context.evaluate(past)) if value), 2.4 + far)


def lookup(goal: Goal) -> Iterator[Fit]:
    """A learned table from one enumeration to another."""
    rows = {index: id(goal.context.examples[index].call) for index in goal.wanted}
    rows |= {
        i: hash(row[IDENTITY])
        for i in rows
        if not goal.old and (row := goal.context.examples[i].scope.variables.get("row"))
    }
    for source in (
        source
        for source in goal.sources
        if goal.varies and goal.splits and source.offer.cost < 1.9 and not source.offer.naming
    ):
        table: dict[str, list[Json]] = defaultdict(list)
        for index, wanted in goal.wanted.items():
            table[text(source.values[index])].append(wanted)
        support = len({(rows[index], text(source.values[index])) for index in rows})
        plain = all(conventions.is_word(key) or key.isdigit() for key in table) and ABSENT not in goal.wanted.values()
        if (
            2 < len(table) <= support / 2
            and plain
            and all(len(set(map(frozen, found))) == 1 for found in table.values())
        ):
            entries = {key: values[0] for key, values in table.items()}
            expr = apply("lookup", source.offer.expr, Const(entries), Const(max(table.values(), key=len)[0]))
            yield goal.judge(expr, source.offer.cost + 1.5 * len(table) - likeness(source.offer.name, goal.name))

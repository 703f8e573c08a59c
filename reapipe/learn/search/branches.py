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
from reapipe.learn.search.problems import Condition, Context, Fit, Operand, Source, SynthesisProblem
from reapipe.model.expressions import Apply, Const, Expr, If, Input, Node, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, IDENTITY, frozen, text
from reapipe.model.words import likeness, words


class _Side(NamedTuple):
    """The examples in which a condition is true or, if negated, false."""

    condition: Condition
    negated: bool
    examples: frozenset[int]


def optional(problem: SynthesisProblem) -> Iterator[Fit]:
    """One expression where a like-named part of the request is sent, and another where it is not."""
    if not problem.splits:
        return
    named = [
        source for source in problem.context.sources if source.operand.sent and _is_named_for(source.operand, problem)
    ]
    for operand, values in sorted(named, key=lambda source: -likeness(source.operand.name, problem.name))[:4]:
        given = {index: value for index, value in problem.wanted.items() if values[index] is not ABSENT}
        if not 0 < len(given) < len(problem.wanted):
            continue
        then = problem.within(given, splits=problem.splits - 1).solve()
        if problem.old and then.expr == problem.old.operand.expr:
            then = problem.within(given, old=None, splits=0).solve()
        if any(_lies_within(node, operand.expr) for node in walk(then.expr)):
            otherwise = problem.without(given).solve()
            expr = If(apply("sent", operand.expr), then.expr, otherwise.expr)
            cost = max(then.cost, 0) + otherwise.cost / 4 + costs.OPTIONAL
            yield Fit(expr, cost, then.hits | otherwise.hits, then.wrong + otherwise.wrong)
            return


def requested(problem: SynthesisProblem) -> Iterator[Fit]:
    """A member that is there just when a parameter names it, as with `extra=count`."""
    there = {index: value for index, value in problem.wanted.items() if value is not ABSENT}
    for operand, values in problem.context.sources if problem.splits and 0 < len(there) < len(problem.wanted) else ():
        for name in dict.fromkeys((problem.name, *words(problem.name)[:1])) if operand.sent else ():
            if all(FUNCTIONS["mentions"](values[index], name) == (index in there) for index in problem.wanted):
                then = problem.within(there, splits=0).solve()
                yield problem.judge(If(apply("mentions", operand.expr, Const(name)), then.expr), max(then.cost, 0))
                return


def _lies_within(node: Node, part: Expr) -> bool:
    inner = isinstance(node, Input) and isinstance(part, Input) and node.pointer[: len(part.pointer)] == part.pointer
    return inner or node == part


def _is_named_for(operand: Operand, problem: SynthesisProblem) -> bool:
    names = (problem.name, problem.name.rpartition(".")[2], problem.name.partition(".")[0])
    return any(likeness(operand.name, name) >= ALIKE for name in names)


def split(problem: SynthesisProblem) -> Iterator[Fit]:
    """One expression where a condition holds, and another search for the rest."""
    if not problem.splits or any(not fit.wrong for fit in problem.found):
        return
    sides = list(_sides(problem))
    problem.context.budget.steps -= len(sides)
    rests: dict[frozenset[int], Fit] = {}
    for fit in _promising(problem.found):
        for side in _best_sides(problem, fit, sides):
            if side.examples not in rests:
                rests[side.examples] = problem.without(side.examples, splits=problem.splits - 1).solve()
            yield _joined(problem, side, fit, rests[side.examples])


def _sides(problem: SynthesisProblem) -> Iterator[_Side]:
    everything = frozenset(problem.wanted)
    for condition in conditions(problem.context):
        true = everything & condition.holds
        if 0 < len(true) < len(everything) and problem.allows(condition.about) and _bears_on(condition.about, problem):
            yield _Side(condition, False, true)
            yield _Side(condition, True, everything - true)


def _bears_on(operand: Operand, problem: SynthesisProblem) -> bool:
    """There are so many counts of some related rows that one fits by chance, so a flag or a like name must vouch."""
    is_narrow_count = operand.plain and not operand.refers and operand.cost >= costs.AGGREGATE + costs.NARROWED
    return not is_narrow_count or bool(problem.of_type(bool)) or likeness(operand.name, problem.name) > 0


def _promising(fits: Sequence[Fit]) -> list[Fit]:
    """The fits that get most examples right, and the cheapest that get any."""
    widest = sorted((fit for fit in fits if fit.hits), key=lambda fit: (-len(fit.hits), fit.cost))
    cheapest = sorted(widest, key=lambda fit: fit.cost)
    return list({fit.hits: fit for fit in reversed(widest[:3] + cheapest[:3])}.values())


def _best_sides(problem: SynthesisProblem, fit: Fit, sides: Sequence[_Side]) -> list[_Side]:
    """Of the sides on which a fit is always right, the two widest and the cheapest."""
    used = list(walk(fit.expr))
    priced = [(_price(problem, side, used), -len(side.examples), side) for side in sides if side.examples <= fit.hits]
    widest = sorted(priced, key=lambda option: (option[1], option[0]))
    cheapest = sorted(priced, key=lambda option: option[:2])
    return [side for *_, side in widest[:2] + cheapest[:1]]


def _joined(problem: SynthesisProblem, side: _Side, fit: Fit, rest: Fit) -> Fit:
    then, otherwise = (rest, fit) if side.negated else (fit, rest)
    price = _price(problem, side, [*walk(fit.expr), *walk(rest.expr)])
    cost = costs.BRANCH + price + max(fit.cost, 0) + max(rest.cost, 0)
    return Fit(If(side.condition.expr, then.expr, otherwise.expr), cost, side.examples | rest.hits, rest.wrong)


def _price(problem: SynthesisProblem, side: _Side, used: Sequence[Node]) -> float:
    expr, about, _, cost = side.condition
    guards = about.expr in used and not (isinstance(expr, Apply) and expr.function == "eq")
    if guards or 0 < likeness(about.name, problem.name) < 1:
        return costs.EXPECTED_CONDITION + cost / 10
    fewer = min(side.examples, problem.wanted.keys() - side.examples, key=len)
    lonely = len(fewer) < 2 and (not about.sent or conventions.is_prose(problem.wanted[min(fewer)]))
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


def lookup(problem: SynthesisProblem) -> Iterator[Fit]:
    """A learned table from one enumeration to another."""
    if not problem.varies or not problem.splits or ABSENT in problem.wanted.values():
        return
    for source in problem.sources:
        operand = source.operand
        if operand.cost < costs.FOR_LOOKUPS and not operand.naming and (table := _table(problem, source)):
            entries = {key: values[0] for key, values in table.items()}
            commonest = max(table.values(), key=len)[0]
            cost = operand.cost + costs.LOOKUP_ENTRY * len(table) - likeness(operand.name, problem.name)
            yield problem.judge(apply("lookup", operand.expr, Const(entries), Const(commonest)), cost)


def _table(problem: SynthesisProblem, source: Source) -> dict[str, list[Json]] | None:
    """The wanted values under each word of a source, if each word settles the value and the words recur."""
    table: dict[str, list[Json]] = defaultdict(list)
    witnesses = set()
    for index, wanted in problem.wanted.items():
        key = text(source.values[index])
        if not (conventions.is_word(key) or key.isdigit()):
            return None
        table[key].append(wanted)
        witnesses.add((_witness(problem, source, index), key))
    settled = all(len(set(map(frozen, values))) == 1 for values in table.values())
    return table if settled and 2 < len(table) <= len(witnesses) / 2 else None


def _witness(problem: SynthesisProblem, source: Source, index: int) -> Hashable:
    """What an example is an observation of. One row seen twice is no more evidence than seen once."""
    scope, call = problem.context.examples[index]
    row = scope.variables.get("row")
    if row and (not problem.old or text(source.values[index]) == text(row[IDENTITY])):
        return text(row[IDENTITY])
    return call

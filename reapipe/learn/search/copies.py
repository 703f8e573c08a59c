"""Candidates that are a constant, or another value as it is."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Fit, Operand, Source, SynthesisProblem
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Absent, Const, Expr, apply
from reapipe.model.values import ABSENT, frozen, is_blank
from reapipe.model.words import likeness, normal

ALIKE = 0.5
"""The likeness from which two names are taken to mean one thing."""
_TELLING_COUNT = 5


def literal(value: Json) -> Expr:
    return Absent() if value is ABSENT else Const(value)


def constant(problem: SynthesisProblem) -> Iterator[Fit]:
    """Each of the two commonest values."""
    values = list(problem.wanted.values())
    twins = list(map(frozen, values))
    for twin, count in Counter(twins).most_common(2):
        value = values[twins.index(twin)]
        made_up = problem.generates and count == 1 and (conventions.looks_random(value) or read_clock(value))
        forgets = problem.old and isinstance(value, list | dict) and len(value) > 1
        cost = costs.UNLIKELY_CONSTANT if made_up or forgets else costs.CONSTANT
        yield problem.judge(literal(value), cost, [value] * len(problem.context.examples))


def copy(problem: SynthesisProblem) -> Iterator[Fit]:
    if problem.old:
        yield problem.judge(problem.old.operand.expr, costs.OLD_VALUE, problem.old.values)
    for operand, values in _holders(problem):
        yield weighed(problem, operand, problem.judge(operand.expr, operand.cost, values))


def _holders(problem: SynthesisProblem) -> list[Source]:
    """The sources that have the wanted value in some seed. To lack a value too says nothing."""
    if problem.unordered:
        return [
            s
            for s in problem.sources
            if any(problem.matches(s.values[seed], problem.wanted[seed]) for seed in problem.seeds)
        ]
    found = (
        source
        for seed in problem.seeds
        if problem.wanted[seed] is not ABSENT
        for source in problem.context.holding(seed).get(frozen(problem.wanted[seed]), ())
    )
    return [source for source in {id(source): source for source in found}.values() if problem.admits(source.operand)]


def blanked(problem: SynthesisProblem) -> Iterator[Fit]:
    """A fit that is only wrong in how it spells nothing."""
    for fit in sorted((fit for fit in problem.found if fit.wrong), key=lambda fit: fit.score)[:3]:
        missed = [value for index, value in problem.wanted.items() if index not in fit.hits]
        if missed and is_blank(missed[0]) and not isinstance(fit.expr, Const | Absent):
            yield problem.judge(apply("filled", fit.expr, literal(missed[0])), fit.cost + costs.FILLED)


def weighed(problem: SynthesisProblem, operand: Operand, fit: Fit) -> Fit:
    """A fit made cheaper by a like name, or dearer where the match could be chance."""
    matched, alike = problem.distinct(fit.hits), likeness(operand.name, problem.name)
    return fit._replace(cost=fit.cost - alike + _doubt(problem, operand, matched, alike))


def _doubt(problem: SynthesisProblem, operand: Operand, matched: Sequence[Json], alike: float) -> float:
    if _keeps_former(problem, operand):
        return 0
    several = len(matched) > 1
    if all(map(conventions.is_trivial, matched)):
        if alike >= ALIKE and (operand.sent or several):
            return 0
        return costs.TRIVIAL_MATCHES if several else costs.ONE_TRIVIAL_MATCH
    if several:
        is_key = problem.table is not None and (problem.name,) == problem.table.key
        may_be_serial = is_key and not alike and not any(map(conventions.is_distinctive, matched))
        return costs.LONE_PLAIN_MATCH * may_be_serial
    distinctive = conventions.is_distinctive(matched[0])
    if alike and operand.plain and type(matched[0]) is int and matched[0] >= _TELLING_COUNT and not operand.refers:
        return 0
    if operand.sent or (operand.naming and distinctive and not operand.refers):
        return 0 if alike or distinctive else costs.LONE_PLAIN_MATCH
    may_inherit = alike >= ALIKE and problem.generates and normal(problem.name) not in lexicon.STAGES
    return costs.LONE_NAMED_MATCH if may_inherit else costs.LONE_MATCH


def _keeps_former(problem: SynthesisProblem, operand: Operand) -> bool:
    """Whether a write could be noting what a column held, as in `old_title`."""
    near = not operand.sent and operand.cost < costs.FOR_FORMER
    return problem.generates and near and conventions.has(problem.name, lexicon.FORMER)

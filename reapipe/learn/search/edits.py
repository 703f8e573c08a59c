"""Candidates that change a list or an object instead of replacing it."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

from reapipe.jsontext import Json
from reapipe.learn.rows.steps import entry_key
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Fit, Source, SynthesisProblem
from reapipe.model.expressions import Const, Expr, Input, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, as_list, is_scalar

_MOST_OPERANDS, _MOST_NAMES = 40, 6


def list_edit(problem: SynthesisProblem) -> Iterator[Fit]:
    """The old list with something sent put in, taken out or swapped."""
    if not problem.old or not problem.of_type(list):
        return
    old, operands = problem.old.operand.expr, _operands(problem)
    member = next(filter(None, (entry_key(item) for value in problem.old.values for item in as_list(value))), None)
    by_member = [Const(member)] if member else []
    for operand, _ in operands:
        cost = costs.LIST_EDIT + operand.cost
        yield problem.judge(apply("union", old, operand.expr), cost)
        yield problem.judge(apply("without", old, operand.expr, *by_member), cost)
        if member:
            yield problem.judge(apply("upsert", old, operand.expr, *by_member), cost + costs.KEYED_EDIT)
    for one, other in permutations(_names(operands), 2):
        yield problem.judge(apply("replace", old, one.operand.expr, other.operand.expr), costs.REPLACEMENT)


def object_edit(problem: SynthesisProblem) -> Iterator[Fit]:
    """A merge into the old object or into defaults, or one member set or removed."""
    if not problem.of_type(dict):
        return
    operands = _operands(problem)
    for source in _holding(operands, dict):
        if problem.old:
            yield from _merges(problem, problem.old.operand.expr, source.operand.expr)
        yield from _over_defaults(problem, source)
    if problem.old:
        yield from _member_edits(problem, problem.old.operand.expr, operands)


def _merges(problem: SynthesisProblem, old: Expr, sent: Expr) -> Iterator[Fit]:
    for null_removes, deep in product((False, True), repeat=2):
        cost = costs.MERGE + costs.MERGE_OPTION * deep + costs.MERGE_OPTION * null_removes
        yield problem.judge(apply("merge", old, sent, Const(deep), Const(null_removes)), cost)


def _over_defaults(problem: SynthesisProblem, source: Source) -> Iterator[Fit]:
    wholes, seed = problem.of_type(dict), problem.seeds[0]
    sent = source.values[seed]
    if seed not in wholes or not isinstance(sent, dict) or all(wholes[seed].get(n) != v for n, v in sent.items()):
        return
    defaults: dict[str, Json] = {}
    for index, whole in wholes.items():
        if isinstance(part := source.values[index] or {}, dict):
            defaults |= {name: value for name, value in whole.items() if name not in part}
    yield problem.judge(apply("merge", Const(defaults), apply("else", source.operand.expr, Const({}))), costs.DEFAULTS)


def _member_edits(problem: SynthesisProblem, old: Expr, operands: Sequence[Source]) -> Iterator[Fit]:
    for name in _names(operands):
        yield problem.judge(apply("without", old, name.operand.expr), costs.REMOVAL)
        for value in operands:
            if value is not name:
                yield problem.judge(
                    apply("merge", old, apply("pair", name.operand.expr, value.operand.expr)), costs.MERGE
                )


def extension(problem: SynthesisProblem) -> Iterator[Fit]:
    """The old list, or a sent one, with further entries put in or replaced."""
    if problem.nesting and problem.of_type(list):
        for base in [problem.old] if problem.old else _holding(_operands(problem), list):
            yield from _extended(problem, base)


def _extended(problem: SynthesisProblem, base: Source) -> Iterator[Fit]:
    parts = {index: as_list(base.values[index]) for index in problem.wanted}
    wholes = {index: as_list(value) for index, value in problem.wanted.items()}
    added = {index: [item for item in whole if item not in parts[index]] for index, whole in wholes.items()}
    keeps_some = any(len(added[index]) < len(whole) for index, whole in wholes.items())
    if not any(added.values()) or not (problem.old or keeps_some):
        return
    member = entry_key(next(item for items in added.values() for item in items))
    function, more = ("upsert", [member]) if member else ("append", [])
    extend = FUNCTIONS[function]
    wanted = {i: new for i, new in added.items() if new and problem.matches(extend(parts[i], new, *more), wholes[i])}
    if wanted:
        inner = problem.within(wanted, old=None, table=None, nesting=problem.nesting - 1, splits=0).solve()
        expr = apply(function, base.operand.expr, inner.expr, *map(Const, more))
        yield Fit(expr, costs.LIST_EDIT + inner.cost, inner.hits, len(problem.wanted) - len(wanted) + inner.wrong)


def _operands(problem: SynthesisProblem) -> list[Source]:
    return [source for source in problem.sources if source.operand.sent and source is not problem.old][:_MOST_OPERANDS]


def _holding(sources: Sequence[Source], sort: type) -> list[Source]:
    return [source for source in sources if sort in map(type, source.values)]


def _names(sources: Sequence[Source]) -> list[Source]:
    """The parts of the request that could name an item or a member."""
    scalars = (source for source in sources if all(is_scalar(value) or value is ABSENT for value in source.values))
    return [source for source in scalars if Input in map(type, walk(source.operand.expr))][:_MOST_NAMES]

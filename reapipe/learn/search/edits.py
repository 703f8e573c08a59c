"""Candidates that change a list or an object instead of replacing it."""

from collections.abc import Iterator
from itertools import permutations

from reapipe.learn.rows.steps import entry_key
from reapipe.learn.search.goals import Fit, Goal, Source
from reapipe.model.expressions import Const, Expr, Input, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, as_list, is_scalar


def list_edit(goal: Goal) -> Iterator[Fit]:
    if not goal.old or not goal.typed(list):
        return
    old, operands = goal.old.offer.expr, _operands(goal)
    member = next(filter(None, (entry_key(item) for value in goal.old.values for item in as_list(value))), None)
    for source in operands:
        cost = 0.3 + source.offer.cost
        yield goal.judge(apply("union", old, source.offer.expr), cost)
        yield goal.judge(apply("without", old, source.offer.expr, *[Const(member)] * bool(member)), cost)
        if member:
            yield goal.judge(apply("upsert", old, source.offer.expr, Const(member)), cost - 0.1)
    for one, other in permutations(_scalars(operands)[:6], 2):
        yield goal.judge(apply("replace", old, one.offer.expr, other.offer.expr), 1.8)


def object_edit(goal: Goal) -> Iterator[Fit]:
    """A merge into the old object, or into defaults."""
    if not goal.typed(dict):
        return
    operands = _operands(goal)
    for source in (source for source in operands if any(isinstance(value, dict) for value in source.values)):
        sent, (seed, *_) = source.offer.expr, goal.seeds
        if goal.old:
            for deep, null_removes in ((False, False), (True, False), (False, True), (True, True)):
                expr = apply("merge", goal.old.offer.expr, sent, Const(deep), Const(null_removes))
                yield goal.judge(expr, 1.3 + 0.1 * deep + 0.1 * null_removes)
        if isinstance(goal.wanted[seed], dict) and isinstance(source.values[seed], dict):
            pairs = [(goal.wanted[i], source.values[i] or {}) for i in goal.wanted if isinstance(goal.wanted[i], dict)]
            unsent = {
                n: v for whole, part in pairs for n, v in whole.items() if isinstance(part, dict) and n not in part
            }
            if any(goal.wanted[seed].get(name) == value for name, value in source.values[seed].items()):
                yield goal.judge(apply("merge", Const(unsent), apply("else", sent, Const({}))), 1.45)
    for source in _scalars(operands)[:6] if goal.old else ():
        assert goal.old
        yield goal.judge(apply("without", goal.old.offer.expr, source.offer.expr), 1.5)
        for value in (other for other in operands if other is not source):
            yield goal.judge(
                apply("merge", goal.old.offer.expr, apply("pair", source.offer.expr, value.offer.expr)), 1.3
            )


def extension(goal: Goal) -> Iterator[Fit]:
    """Another list, with further entries put in or replaced."""
    if not goal.nesting or not goal.typed(list):
        return
    for base in [goal.old] if goal.old else [s for s in _operands(goal) if any(type(v) is list for v in s.values)]:
        pairs = {index: (as_list(base.values[index]), as_list(value)) for index, value in goal.wanted.items()}
        added = {index: [item for item in whole if item not in part] for index, (part, whole) in pairs.items()}
        if not any(added.values()) or not (goal.old or any(len(added[i]) < len(pairs[i][1]) for i in added)):
            continue
        member = entry_key(next(item for items in added.values() for item in items))
        function, more = ("upsert", [member]) if member else ("append", [])
        extends = [
            i
            for i in added
            if added[i] and goal.matches(FUNCTIONS[function](pairs[i][0], added[i], *more), pairs[i][1])
        ]
        if extends:
            inner = goal.within(
                {i: added[i] for i in extends}, old=None, kind=None, nesting=goal.nesting - 1, splits=0
            ).solve()
            expr = apply(function, base.offer.expr, inner.expr, *map(Const, more))
            yield Fit(expr, 0.3 + inner.cost, inner.hits, len(goal.wanted) - len(extends) + inner.wrong)


def _operands(goal: Goal) -> list[Source]:
    return [source for source in goal.sources if source.offer.sent and source is not goal.old][:40]


def _scalars(sources: list[Source]) -> list[Source]:
    return [s for s in sources if all(is_scalar(v) or v is ABSENT for v in s.values) and _is_input(s.offer.expr)]


def _is_input(expr: Expr) -> bool:
    return any(isinstance(node, Input) for node in walk(expr))

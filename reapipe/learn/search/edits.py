"""Candidates that change a list or an object instead of replacing it."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

from reapipe.jsontext import Json
from reapipe.learn.rows.steps import entry_key
from reapipe.learn.search import costs
from reapipe.learn.search.goals import Fit, Goal, Source
from reapipe.model.expressions import Const, Expr, Input, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, as_list, is_scalar

_MOST_OPERANDS, _MOST_NAMES = 40, 6


def list_edit(goal: Goal) -> Iterator[Fit]:
    """The old list with something sent put in, taken out or swapped."""
    if not goal.old or not goal.of_type(list):
        return
    old, operands = goal.old.offer.expr, _operands(goal)
    member = next(filter(None, (entry_key(item) for value in goal.old.values for item in as_list(value))), None)
    by_member = [Const(member)] if member else []
    for offer, _ in operands:
        cost = costs.LIST_EDIT + offer.cost
        yield goal.judge(apply("union", old, offer.expr), cost)
        yield goal.judge(apply("without", old, offer.expr, *by_member), cost)
        if member:
            yield goal.judge(apply("upsert", old, offer.expr, *by_member), cost + costs.KEYED_EDIT)
    for one, other in permutations(_names(operands), 2):
        yield goal.judge(apply("replace", old, one.offer.expr, other.offer.expr), costs.REPLACEMENT)


def object_edit(goal: Goal) -> Iterator[Fit]:
    """A merge into the old object or into defaults, or one member set or removed."""
    if not goal.of_type(dict):
        return
    operands = _operands(goal)
    for source in _holding(operands, dict):
        if goal.old:
            yield from _merges(goal, goal.old.offer.expr, source.offer.expr)
        yield from _over_defaults(goal, source)
    if goal.old:
        yield from _member_edits(goal, goal.old.offer.expr, operands)


def _merges(goal: Goal, old: Expr, sent: Expr) -> Iterator[Fit]:
    for null_removes, deep in product((False, True), repeat=2):
        cost = costs.MERGE + costs.MERGE_OPTION * deep + costs.MERGE_OPTION * null_removes
        yield goal.judge(apply("merge", old, sent, Const(deep), Const(null_removes)), cost)


def _over_defaults(goal: Goal, source: Source) -> Iterator[Fit]:
    wholes, seed = goal.of_type(dict), goal.seeds[0]
    sent = source.values[seed]
    if seed not in wholes or not isinstance(sent, dict) or all(wholes[seed].get(n) != v for n, v in sent.items()):
        return
    defaults: dict[str, Json] = {}
    for index, whole in wholes.items():
        if isinstance(part := source.values[index] or {}, dict):
            defaults |= {name: value for name, value in whole.items() if name not in part}
    yield goal.judge(apply("merge", Const(defaults), apply("else", source.offer.expr, Const({}))), costs.DEFAULTS)


def _member_edits(goal: Goal, old: Expr, operands: Sequence[Source]) -> Iterator[Fit]:
    for name in _names(operands):
        yield goal.judge(apply("without", old, name.offer.expr), costs.REMOVAL)
        for value in operands:
            if value is not name:
                yield goal.judge(apply("merge", old, apply("pair", name.offer.expr, value.offer.expr)), costs.MERGE)


def extension(goal: Goal) -> Iterator[Fit]:
    """The old list, or a sent one, with further entries put in or replaced."""
    if goal.nesting and goal.of_type(list):
        for base in [goal.old] if goal.old else _holding(_operands(goal), list):
            yield from _extended(goal, base)


def _extended(goal: Goal, base: Source) -> Iterator[Fit]:
    parts = {index: as_list(base.values[index]) for index in goal.wanted}
    wholes = {index: as_list(value) for index, value in goal.wanted.items()}
    added = {index: [item for item in whole if item not in parts[index]] for index, whole in wholes.items()}
    keeps_some = any(len(added[index]) < len(whole) for index, whole in wholes.items())
    if not any(added.values()) or not (goal.old or keeps_some):
        return
    member = entry_key(next(item for items in added.values() for item in items))
    function, more = ("upsert", [member]) if member else ("append", [])
    extend = FUNCTIONS[function]
    wanted = {i: new for i, new in added.items() if new and goal.matches(extend(parts[i], new, *more), wholes[i])}
    if wanted:
        inner = goal.within(wanted, old=None, kind=None, nesting=goal.nesting - 1, splits=0).solve()
        expr = apply(function, base.offer.expr, inner.expr, *map(Const, more))
        yield Fit(expr, costs.LIST_EDIT + inner.cost, inner.hits, len(goal.wanted) - len(wanted) + inner.wrong)


def _operands(goal: Goal) -> list[Source]:
    return [source for source in goal.sources if source.offer.sent and source is not goal.old][:_MOST_OPERANDS]


def _holding(sources: Sequence[Source], kind: type) -> list[Source]:
    return [source for source in sources if kind in map(type, source.values)]


def _names(sources: Sequence[Source]) -> list[Source]:
    """The parts of the request that could name an item or a member."""
    scalars = (source for source in sources if all(is_scalar(value) or value is ABSENT for value in source.values))
    return [source for source in scalars if Input in map(type, walk(source.offer.expr))][:_MOST_NAMES]

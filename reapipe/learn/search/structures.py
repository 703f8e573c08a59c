"""Candidates that build an object, a list or an encoded document part by part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from reapipe.jsontext import Json
from reapipe.learn.conventions import name_within
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Context, Example, Fit, Operand, Source, SynthesisProblem
from reapipe.model.expressions import Absent, Apply, Const, Each, Expr, Get, Input, Items, Object, Var, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, pick

_WIDEST, _LONGEST, _MOST_ITEMS = 120, 4, 40
_ITEM = Var("one")


def members(problem: SynthesisProblem) -> Iterator[Fit]:
    """An object, with a search for each member."""
    objects = problem.of_type(dict)
    names = dict.fromkeys(name for value in objects.values() for name in value)
    if problem.nesting and 0 < len(names) <= _WIDEST:
        parts = {
            name: _part(problem, _picked(objects, name), name_within(problem.name, name), _old_member(problem, name))
            for name in names
        }
        expr = Object(tuple((name, part.expr) for name, part in parts.items()))
        yield from _whole(problem, objects, list(parts.values()), expr, costs.STRUCTURE)


def items(problem: SynthesisProblem) -> Iterator[Fit]:
    """A short list of one length, with a search for each place."""
    lists = _filled_lists(problem)
    lengths = set(map(len, lists.values()))
    if problem.nesting and len(lengths) == 1 and (length := lengths.pop()) <= _LONGEST:
        parts = [_part(problem, _picked(lists, place), problem.name) for place in range(length)]
        forgets = problem.old is not None and any(problem.old.values)
        picks = any(isinstance(part.expr, Apply) and part.expr.function in ("first", "last") for part in parts)
        cost = costs.STRUCTURE + costs.FORGETTING * forgets + costs.PICKING * picks
        yield from _whole(problem, lists, parts, Items(tuple(part.expr for part in parts)), cost)


def _filled_lists(problem: SynthesisProblem) -> dict[int, Json]:
    return {index: value for index, value in problem.of_type(list).items() if value}


def _picked(wholes: Mapping[int, Json], step: str | int) -> dict[int, Json]:
    return {index: pick(value, (step,)) for index, value in wholes.items()}


def _old_member(problem: SynthesisProblem, name: str) -> Source | None:
    if not problem.old:
        return None
    operand, values = problem.old
    return Source(operand._replace(expr=Get(operand.expr, (name,))), [pick(value, (name,)) for value in values])


def _part(problem: SynthesisProblem, wanted: dict[int, Json], name: str, old: Source | None = None) -> Fit:
    return problem.within(wanted, name=name, table=None, old=old, unordered=False, nesting=problem.nesting - 1).solve()


def _whole(
    problem: SynthesisProblem, wholes: Mapping[int, Json], parts: Sequence[Fit], expr: Expr, cost: float
) -> Iterator[Fit]:
    if all(isinstance(part.expr, Const | Absent) and not part.wrong for part in parts):
        return
    missed = {index: sum(index not in part.hits for part in parts) / len(parts) for index in wholes}
    partly = sum(costs.PARTLY_MISSED + (1 - costs.PARTLY_MISSED) * share for share in missed.values() if share)
    cost += max(map(_excess, parts))
    cost += min(costs.MOST_FOR_PARTS, costs.PER_PART * len(parts))
    hits = frozenset(index for index, share in missed.items() if not share)
    yield Fit(expr, cost, hits, len(problem.wanted) - len(wholes) + partly)


def _excess(part: Fit) -> float:
    return max(0.0, part.cost - costs.CONSTANT)


def mapped(problem: SynthesisProblem) -> Iterator[Fit]:
    """One item for each item of another list."""
    lists = _filled_lists(problem)
    if not lists or problem.nesting < 2:
        return
    for source in problem.sources:
        aligned = all(isinstance(held := source.values[i], list) and len(held) == len(lists[i]) for i in lists)
        if aligned and source is not problem.old and _is_collection(source):
            yield from _mapped_from(problem, source, lists)


def _is_collection(source: Source) -> bool:
    """Whether a source has items of its own. A stored list of always one item lines up with any other by chance."""
    lengths = {len(value) for value in source.values if isinstance(value, list)}
    return not source.operand.plain and (source.operand.sent or lengths != {1})


def _mapped_from(problem: SynthesisProblem, source: Source, lists: Mapping[int, Json]) -> Iterator[Fit]:
    origins = [(index, item) for index in lists for item in source.values[index]][:_MOST_ITEMS]
    wanted = dict(enumerate([item for value in lists.values() for item in value][:_MOST_ITEMS]))
    context = _over_items(problem, source.operand, origins)
    inner = problem.within(
        wanted, context=context, table=None, old=None, unordered=False, nesting=problem.nesting - 2, splits=1
    ).solve()
    if inner.expr != _ITEM and _ITEM in walk(inner.expr):
        expr = Each(source.operand.expr, inner.expr, _ITEM.name)
        failed = {index for place, (index, _) in enumerate(origins) if place not in inner.hits}
        empty = problem.judge(expr, 0, [[] if value in ([], None) else ABSENT for value in source.values]).hits
        hits = frozenset(lists) - failed | empty
        wrong = len(problem.wanted) - len(hits) - len(failed) + min(len(failed), inner.wrong)
        yield Fit(expr, costs.EACH + _excess(inner), hits, wrong)


def _over_items(problem: SynthesisProblem, origin: Operand, pairs: Sequence[tuple[int, Json]]) -> Context:
    """An example for each item, which offers the item and its members as well."""
    context = problem.context
    examples = [Example(context.examples[index].scope.having(one=item), problem.call(index)) for index, item in pairs]
    names = dict.fromkeys(name for _, item in pairs if isinstance(item, dict) for name in item)
    operands = [Operand(_ITEM, origin.name, costs.ITEM, origin.sent)]
    operands += [Operand(Get(_ITEM, (name,)), name, costs.ITEM, origin.sent) for name in names]
    near = (operand for operand in context.operands if operand.cost <= costs.FOR_ITEMS and problem.allows(operand))
    operands += [operand for operand in near if not _spans_items(operand.expr, origin.expr)]
    return replace(context, examples=examples, operands=operands)


def _spans_items(part: Expr, items: Expr) -> bool:
    """Whether a part of the request is one member of all the items, which each item gives better for itself."""
    return isinstance(part, Input) and isinstance(items, Input) and part.pointer[:-1] == (*items.pointer, "*")


def encoded(problem: SynthesisProblem) -> Iterator[Fit]:
    """JSON or text inside base64, as cursors are, and JSON inside a string."""
    texts = {index: value for index, value in problem.of_type(str).items() if len(value) > 3}
    if not problem.nesting or not texts or not (encoding := _encoding(list(texts.values()))):
        return
    decode, encode, style = encoding
    decoded = {index: FUNCTIONS[decode](value) for index, value in texts.items()}
    faithful = {index: value for index, value in decoded.items() if FUNCTIONS[encode](value, style) == texts[index]}
    if faithful:
        fit = problem.within(faithful, table=None, old=None, nesting=problem.nesting - 1).solve()
        if not isinstance(fit.expr, Const):
            wrong = len(problem.wanted) - len(faithful) + fit.wrong
            cost = min(fit.cost, costs.MISS) + costs.ENCODING
            yield Fit(apply(encode, fit.expr, Const(style)), cost, fit.hits, wrong)


def _encoding(texts: Sequence[str]) -> tuple[str, str, str] | None:
    """The functions that decode and encode some texts, and the style in which they are encoded."""
    decoded = map(FUNCTIONS["unbase64"], texts)
    if all(isinstance(value, str) and value.isascii() and value.isprintable() for value in decoded):
        return "unbase64", "base64", "bare" if any(len(value) % 4 for value in texts) else "padded"
    if texts[0].startswith(("{", "[")):
        return "parse", "print", " " if '": ' in texts[0] else ""
    return None

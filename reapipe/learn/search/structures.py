"""Candidates that build an object, a list or an encoded document part by part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from reapipe.jsontext import Json
from reapipe.learn.search.goals import MISS, Context, Example, Fit, Goal, Offer, Source
from reapipe.model.expressions import Absent, Apply, Const, Each, Expr, Get, Items, Object, Var, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, Pointer, pick

_WIDEST, _LONGEST = 120, 4


def members(goal: Goal) -> Iterator[Fit]:
    objects = {index: value for index, value in goal.wanted.items() if isinstance(value, dict)}
    names = list(dict.fromkeys(name for value in objects.values() for name in value))
    if goal.nesting and 0 < len(names) <= _WIDEST:
        parts = [_part(goal, objects, (name,), name) for name in names]
        yield from _whole(goal, objects, parts, Object(tuple(zip(names, (part.expr for part in parts), strict=True))))


def items(goal: Goal) -> Iterator[Fit]:
    lists = {index: value for index, value in goal.wanted.items() if isinstance(value, list) and value}
    lengths = {len(value) for value in lists.values()}
    if goal.nesting and len(lengths) == 1 and (length := lengths.pop()) <= _LONGEST:
        parts = [_part(goal, lists, (place,), goal.name) for place in range(length)]
        yield from _whole(goal, lists, parts, Items(tuple(part.expr for part in parts)))


def _part(goal: Goal, wholes: Mapping[int, Json], pointer: Pointer, name: str) -> Fit:
    old = goal.old and Source(
        goal.old.offer._replace(expr=Get(goal.old.offer.expr, pointer)), [pick(v, pointer) for v in goal.old.values]
    )
    old = old if isinstance(pointer[0], str) else None
    wanted = {index: pick(value, pointer) for index, value in wholes.items()}
    return goal.within(wanted, name=name, kind=None, old=old, unordered=False, nesting=goal.nesting - 1).solve()


def _whole(goal: Goal, wholes: Mapping[int, Json], parts: Sequence[Fit], expr: Expr) -> Iterator[Fit]:
    if all(isinstance(part.expr, Const | Absent) and not part.wrong for part in parts):
        return
    missed = {index: sum(index not in part.hits for part in parts) / len(parts) for index in wholes}
    wrong = len(goal.wanted) - len(wholes) + sum(0.3 + 0.7 * share for share in missed.values() if share)
    forgets = isinstance(expr, Items) and goal.old is not None and any(goal.old.values)
    picks = isinstance(expr, Items) and any(
        isinstance(item, Apply) and item.function in ("first", "last") for item in expr.items
    )
    cost = 1.4 + 1.5 * forgets + picks + max(0.0, max(part.cost for part in parts) - 2) + min(0.4, 0.05 * len(parts))
    yield Fit(expr, cost, frozenset(index for index, share in missed.items() if not share), wrong)


def mapped(goal: Goal) -> Iterator[Fit]:
    """One item for each item of another list."""
    lists = {index: value for index, value in goal.wanted.items() if isinstance(value, list) and value}
    if not lists or goal.nesting < 2:
        return
    for source in goal.sources:
        aligned = [i for i, v in lists.items() if isinstance(held := source.values[i], list) and len(held) == len(v)]
        if len(aligned) == len(lists) and source is not goal.old and not source.offer.plain:
            pairs = [
                (index, *pair) for index in aligned for pair in zip(source.values[index], lists[index], strict=True)
            ][:40]
            context = over_items(goal.context, [(index, item) for index, item, _ in pairs], source.offer, goal)
            wanted = {place: value for place, (_, _, value) in enumerate(pairs)}
            inner = goal.within(
                wanted, context=context, kind=None, old=None, unordered=False, nesting=goal.nesting - 2, splits=1
            ).solve()
            if _uses_item(inner.expr) and inner.expr != Var("one"):
                failed = {index for place, (index, _, _) in enumerate(pairs) if place not in inner.hits}
                expr = Each(source.offer.expr, inner.expr, "one")
                empty = goal.judge(expr, 0, [[] if v in ([], None) else ABSENT for v in source.values]).hits
                hits = frozenset(set(aligned) - failed | empty)
                wrong = len(goal.wanted) - len(hits) - len(failed) + min(len(failed), inner.wrong)
                yield Fit(expr, 1.1 + max(0.0, inner.cost - 2), hits, wrong)


def over_items(context: Context, pairs: Sequence[tuple[int, Json]], origin: Offer, goal: Goal) -> Context:
    examples = [
        Example(context.examples[index].scope.having(one=item), context.examples[index].call) for index, item in pairs
    ]
    names = dict.fromkeys(name for _, item in pairs if isinstance(item, dict) for name in item)
    offers = [Offer(Var("one"), origin.name, 0.8, origin.sent)]
    offers += [Offer(Get(Var("one"), (name,)), name, 0.8, origin.sent) for name in names]
    near = [offer for offer in context.offers if offer.cost <= 1.6 and goal.allows(offer)]
    return replace(context, examples=examples, offers=[*offers, *near], memo={})


def _uses_item(expr: Expr) -> bool:
    return Var("one") in walk(expr)


def encoded(goal: Goal) -> Iterator[Fit]:
    """JSON or text inside base64, as cursors are, and JSON inside a string."""
    texts = {index: value for index, value in goal.wanted.items() if isinstance(value, str) and len(value) > 3}
    if not goal.nesting or not texts:
        return
    sample = next(iter(texts.values()))
    decoded = {index: FUNCTIONS["unbase64"](value) for index, value in texts.items()}
    if all(isinstance(value, str) and value.isascii() and value.isprintable() for value in decoded.values()):
        style = "bare" if any(len(value) % 4 for value in texts.values()) else "padded"
        inner, function, argument = decoded, "base64", style
    elif sample[0] in "{[":
        inner = {index: FUNCTIONS["parse"](value) for index, value in texts.items()}
        function, argument = "print", " " * ('": ' in sample)
    else:
        return
    faithful = {index: value for index, value in inner.items() if FUNCTIONS[function](value, argument) == texts[index]}
    if faithful:
        fit = goal.within(faithful, kind=None, old=None, nesting=goal.nesting - 1).solve()
        if not isinstance(fit.expr, Const):
            wrong = len(goal.wanted) - len(faithful) + fit.wrong
            yield Fit(apply(function, fit.expr, Const(argument)), min(fit.cost, MISS) + 0.05, fit.hits, wrong)

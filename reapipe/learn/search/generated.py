"""Candidates that the application makes up: clocks, serial numbers, random tokens and numbered duplicates."""

import math
import os
import re
import string
from collections.abc import Iterator, Sequence
from itertools import pairwise

from reapipe.engine.indexes import serial as serial_of
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Entity, Kind
from reapipe.learn.rows.trees import PARENT
from reapipe.learn.search.copies import clock_format
from reapipe.learn.search.goals import Fit, Goal
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import NEW, Column, Const, Expr, Mint, Next, Now, Template, Unique, apply
from reapipe.model.values import same, text

_CLOCK_SLACK = 5.0
_ALPHABETS = (
    string.digits,
    string.digits + "abcdef",
    string.digits + "ABCDEF",
    string.digits + string.ascii_uppercase,
    string.digits + string.ascii_lowercase,
    string.digits + string.ascii_uppercase + string.ascii_lowercase,
)


def clock(goal: Goal) -> Iterator[Fit]:
    clocks = {index: found for index, value in goal.wanted.items() if (found := read_clock(value))}
    if not goal.generates or not clocks:
        return
    calls = {index: goal.context.examples[index].call for index in clocks}
    moved = [i for i in clocks if not goal.old or not same(goal.old.values[i], goal.wanted[i])]
    gaps = {i: clocks[i].seconds - started for i in moved if (started := calls[i].record.started) is not None}
    hits = [i for i in clocks if calls[i].stamped(goal.wanted[i], _CLOCK_SLACK if i in moved else 0)]
    yield goal.fit(Now(clock_format(goal)), 0.4, hits + [index for index in moved if index not in gaps])
    if gaps and abs(gap := gaps[min(gaps)]) > _CLOCK_SLACK:
        near = [index for index in gaps if abs(gaps[index] - gap) < _CLOCK_SLACK]
        rounded = round(gap / 900) * 900
        if abs(rounded - gap) < _CLOCK_SLACK or len({clocks[index].seconds for index in near}) > 1:
            yield goal.fit(
                Now(clock_format(goal), rounded if abs(rounded - gap) < _CLOCK_SLACK else round(gap)), 2.5, near
            )


def serial(goal: Goal) -> Iterator[Fit]:
    """One more than the greatest so far: in the table, across tables, or among a parent's rows."""
    kind, column = goal.kind, goal.name
    spelt = [found for value in goal.wanted.values() if (found := re.fullmatch(r"(\D*)(\d{1,15})", text(value)))]
    if not goal.generates or kind is None or goal.old or len(spelt) < len(goal.wanted) or kind.is_clock(column):
        return
    numbers = {index: serial_of(value) for index, value in goal.wanted.items()}
    own, sharers = [(kind, column)], [(other, other.key[0]) for other in goal.context.sharers]
    parents = [c for c, link in kind.links.items() if not link.many and c in kind.stored and c != column]
    for place, (columns, per) in enumerate([(own, ""), (own + sharers, ""), *((own, parent) for parent in parents)]):
        ever, alive = (
            {index: _highest(goal, index, columns, per, dead) for index in numbers} for dead in (True, False)
        )
        step = _step(kind, column)
        follows = all(numbers[index] == ever[index] + step for index in numbers)
        reuses = not follows and all(numbers[index] == alive[index] + step for index in numbers)
        rises = column in kind.identifying and all(numbers[index] > ever[index] for index in numbers)
        if ((follows or reuses) and (any(ever.values()) or column in kind.identifying)) or rises:
            first = min(numbers)
            floor = numbers[first] - step if not per and not follows and not reuses else 0
            scope = ((per, Column(kind.name, per, NEW)),) if per else ()
            expr: Expr = Next(tuple((k.name, c) for k, c in columns), scope, floor, step, reuses)
            prefix, digits = spelt[0].groups()
            expr = apply("pad", expr, Const(len(digits))) if digits.startswith("0") else expr
            cost = 1.4 + 0.05 * place + 0.5 * (not follows and not reuses)
            yield goal.fit(Template((Const(prefix), expr)) if goal.typed(str) else expr, cost, numbers)


def _step(kind: Kind, column: str) -> int:
    numbers = sorted(set(map(serial_of, kind.values(column))))
    return math.gcd(*(later - earlier for earlier, later in pairwise(numbers))) if len(numbers) > 4 else 1


def _highest(goal: Goal, index: int, columns: Sequence[tuple[Kind, str]], per: str, dead: bool) -> int:
    """The greatest number given out before this one."""
    scope, call = goal.context.examples[index]
    ours, parent = serial_of(goal.wanted[index]), text(scope.variables["new"].get(per))

    def counts(entity: Entity, number: int) -> bool:
        earlier = not entity.born or entity.born.time < call.time or (entity.born is call and number < ours)
        gone = entity.died is not None and entity.died.time < call.time
        return earlier and (dead or not gone) and (not per or text(entity.near(per, call.time)) == parent)

    numbers = (
        (entity, serial_of(entity.near(column, call.time))) for kind, column in columns for entity in kind.entities
    )
    return max((number for entity, number in numbers if counts(entity, number)), default=0)


def token(goal: Goal) -> Iterator[Fit]:
    """A random text, in the format of the column's other values."""
    fresh = {i: v for i, v in goal.wanted.items() if isinstance(v, str) and not (goal.old and goal.old.values[i] == v)}
    if not goal.generates or not fresh or len(set(fresh.values())) < len(fresh):
        return
    peers = [value for value in goal.kind.values(goal.name) if isinstance(value, str) and value] if goal.kind else []
    peers = list(dict.fromkeys([*peers, *fresh.values()]))
    prefix = re.sub(r"[^\W_]*$", "", os.path.commonprefix(peers)) if len(peers) > 1 else ""
    if all(map(conventions.UUID.fullmatch, peers)):
        prefix = ""
    tails = [peer[len(prefix) :] for peer in peers]
    is_key = goal.kind is not None and goal.name in goal.kind.key
    uniform = len({len(tail) for tail in tails}) == 1 and all(re.fullmatch(r"[\w-]{4,}", tail) for tail in tails)
    random = sum(map(conventions.looks_random, tails)) >= len(tails) / 2
    if not (random or (is_key and uniform and len(tails) > 1)):
        return
    ours = [value[len(prefix) :] for value in fresh.values()]
    expr = mint_like(ours if not uniform else tails, ascending=is_key and _ascends(goal, fresh))
    yield goal.fit(Template((Const(prefix), expr)) if prefix else expr, 1.8, fresh)


def _ascends(goal: Goal, fresh: dict[int, str]) -> bool:
    assert goal.kind
    older = [text(entity.near(goal.name, 0)) for entity in goal.kind.entities if not entity.born]
    made = list(fresh.values())
    return (
        len(older) + len(made) > 4
        and made == sorted(made)
        and made[0] > max(older, default="")
        and (len(os.path.commonprefix([made[0], max(older, default=made[-1])])) >= 3)
    )


def mint_like(tokens: Sequence[str], ascending: bool = False) -> Mint:
    if all(map(conventions.UUID.fullmatch, tokens)):
        return Mint("uuid")
    used = {character for token in tokens for character in token if character.isalnum()}
    alphabet = next((alphabet for alphabet in _ALPHABETS if used <= set(alphabet)), _ALPHABETS[-1])
    return Mint(alphabet, len(tokens[-1]), max(tokens) if ascending else "")


def numbered(goal: Goal) -> Iterator[Fit]:
    """A text that gets a number when it is taken, as `intro-2` or `Untitled1.txt` does."""
    kind = goal.kind
    if not goal.generates or kind is None or not goal.nesting:
        return
    stems, form = dict(goal.wanted), None
    for index, value in goal.wanted.items():
        if isinstance(value, str) and (match := re.fullmatch(r"(.*?)([-_ ]?)(\d{1,3})(\.\w+|)", value)):
            stem, separator, count, ending = match.groups()
            if goal.context.examples[index].scope.state.tables[kind.name].where((goal.name,), (stem + ending,)):
                stems[index], form = stem + ending, form or (separator, min(int(count), 2))
    if form:
        inner = goal.within(stems, nesting=0).solve()
        yield inner._replace(expr=kept_unique(kind, goal.name, inner.expr, *form), cost=inner.cost + 0.5)


def kept_unique(kind: Kind, column: str, value: Expr, separator: str = "-", first: int = 2) -> Expr:
    """A text, numbered if another row of the same parent has it."""
    parents = [c for c, _ in kind.parents() if c in kind.key or (kind.tree_name and c == PARENT)]
    return Unique(kind.name, column, value, separator, first, tuple((c, Column(kind.name, c, NEW)) for c in parents))

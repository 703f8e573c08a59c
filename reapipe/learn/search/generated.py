"""Candidates that the application makes up: clocks, serial numbers, random tokens and numbered duplicates."""

import os
import re
import string
from collections.abc import Iterator, Sequence

from reapipe.engine.state import serial as serial_of
from reapipe.jsontext import Json
from reapipe.learn import conventions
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
    yield goal.fit(Now(clock_format(goal)), 0.9, hits + [index for index in moved if index not in gaps])
    if gaps and abs(gap := gaps[min(gaps)]) > _CLOCK_SLACK:
        near = [index for index in gaps if abs(gaps[index] - gap) < _CLOCK_SLACK]
        rounded = round(gap / 900) * 900
        if abs(rounded - gap) < _CLOCK_SLACK or len({clocks[index].seconds for index in near}) > 1:
            yield goal.fit(
                Now(clock_format(goal), rounded if abs(rounded - gap) < _CLOCK_SLACK else round(gap)), 2.5, near
            )


def serial(goal: Goal) -> Iterator[Fit]:
    """One more than the greatest so far: in the table, among a parent's rows, or across tables."""
    kind, column = goal.kind, goal.name
    spelt = [re.fullmatch(r"(\D*)(\d{1,15})", text(value)) for value in goal.wanted.values()]
    if not goal.generates or kind is None or goal.old or not all(spelt) or kind.is_clock(column):
        return
    prefix, digits = spelt[0].groups() if spelt[0] else ("", "")
    numbers = {index: serial_of(value) for index, value in goal.wanted.items()}
    own = ((kind.name, column),)
    parents = [c for c, link in kind.links.items() if not link.many and c not in kind.computed and c != column]
    options: list[tuple[Next, float]] = [(Next(own), 1.4), (Next(own + goal.context.memo.get("sharers", ())), 1.5)]
    options += [(Next(own, ((c, Column(kind.name, c, NEW)),)), 1.6) for c in parents]
    for option, cost in options:
        held = {index: _highest(goal, index, option) for index in numbers}
        exact = all(numbers[index] == held[index] + 1 for index in numbers)
        rising = all(numbers[index] > held[index] for index in numbers) and column in kind.identifying
        if (exact and (any(held.values()) or column in kind.identifying)) or (rising and not option.per):
            first = min(numbers)
            steps = {numbers[index] - held[index] for index in numbers}
            step = steps.pop() if len(steps) == 1 and len(numbers) > 1 else 1
            reuses = any(
                e.died and serial_of(e.near(column, 0)) in numbers.values() and _reused(goal, e.died.time, e)
                for e in kind.entities
            )
            floor = 0 if option.per else numbers[first] - step
            expr: Expr = Next(option.columns, option.per, floor, step, reuses)
            if digits.startswith("0"):
                expr = apply("pad", expr, Const(len(digits)))
            expr = Template((Const(prefix), expr)) if goal.typed(str) else expr
            yield goal.fit(expr, cost + 0.5 * (not exact), numbers)


def _reused(goal: Goal, time: int, dead: Json) -> bool:
    return any(
        goal.context.examples[i].call.time > time and same(v, dead.near(goal.name, 0)) for i, v in goal.wanted.items()
    )


def _highest(goal: Goal, index: int, option: Next) -> int:
    scope = goal.context.examples[index].scope
    columns = tuple(name for name, _ in option.per)
    values = tuple(text(scope.variables["new"].get(name)) for name in columns)
    return max(scope.state.tables[table].highest(column, columns, values) for table, column in option.columns)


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
    if not goal.generates or goal.kind is None or not goal.nesting:
        return
    stems, form = dict(goal.wanted), None
    for index, value in goal.wanted.items():
        if isinstance(value, str) and (match := re.fullmatch(r"(.*?)([-_ ]?)(\d{1,3})(\.\w+|)", value)):
            stem, separator, count, ending = match.groups()
            if goal.context.examples[index].scope.state.tables[goal.kind.name].where((goal.name,), (stem + ending,)):
                stems[index], form = stem + ending, form or (separator, min(int(count), 2), ending)
    if form:
        separator, first, ending = form
        wanted = {
            index: value.removesuffix(ending) if isinstance(value, str) else value for index, value in stems.items()
        }
        inner = goal.within(wanted, nesting=0).solve()
        expr = Unique(goal.kind.name, goal.name, inner.expr, separator, first, ending)
        yield Fit(expr, inner.cost + 0.5, inner.hits, inner.wrong)

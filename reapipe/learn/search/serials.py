"""Candidates that count up: one more than the greatest so far, in the table, across tables or under a parent."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from reapipe.engine.indexes import serial as serial_of
from reapipe.learn.rows.drafts import Entity, Kind
from reapipe.learn.search import costs
from reapipe.learn.search.goals import Fit, Goal
from reapipe.model.expressions import NEW, Column, Const, Expr, Next, Template, apply
from reapipe.model.values import global_id, text

_SERIAL = re.compile(r"(\D*)(\d{1,15})")


class _Sequence(NamedTuple):
    columns: list[tuple[Kind, str]]
    per: str = ""
    """The reference to the parent that has a sequence of its own, if each has."""


def serial(goal: Goal) -> Iterator[Fit]:
    kind, column = goal.kind, goal.name
    if not goal.generates or kind is None or goal.old:
        return
    encoded = [parts for value in goal.wanted.values() if (parts := global_id(value))]
    texts = [f"{name}:{count}" for name, count in encoded] or map(text, goal.wanted.values())
    spelt = [found for value in texts if (found := _SERIAL.fullmatch(value))]
    if len(spelt) < len(goal.wanted) or kind.is_clock(column):
        return
    prefix, digits = spelt[0].groups()
    for place, sequence in enumerate(_sequences(goal, kind)):
        if fit := _continued(goal, kind, sequence):
            expr: Expr = apply("pad", fit.expr, Const(len(digits))) if digits.startswith("0") else fit.expr
            expr = Template((Const(prefix), expr)) if goal.of_type(str) else expr
            expr = apply("base64", expr, Const("padded")) if encoded else expr
            yield fit._replace(expr=expr, cost=fit.cost + costs.RUNNER_UP * place)


def _sequences(goal: Goal, kind: Kind) -> Iterator[_Sequence]:
    own = [(kind, goal.name)]
    yield _Sequence(own)
    yield _Sequence(own + [(other, other.key[0]) for other in goal.context.sharers])
    for column, link in kind.links.items():
        if not link.many and column in kind.stored and column != goal.name:
            yield _Sequence(own, column)


def _continued(goal: Goal, kind: Kind, sequence: _Sequence) -> Fit | None:
    """The next number of a sequence, if the wanted ones are that or, for a key, at least rise."""
    numbers = {index: serial_of(value) for index, value in goal.wanted.items()}
    earlier = {index: _given_out(goal, index, sequence) for index in numbers}
    ever = {index: max(given.values(), default=0) for index, given in earlier.items()}
    step, identifies = _step(kind, goal.name), goal.name in kind.identifying
    follows = all(numbers[index] == ever[index] + step for index in numbers)
    reuses = not follows and all(numbers[i] == _highest_alive(earlier[i], goal.call(i).time) + step for i in numbers)
    exact = follows or reuses
    rises = identifies and all(numbers[index] > ever[index] for index in numbers)
    if not rises and not (exact and (identifies or any(ever.values()))):
        return None
    floor = 0 if exact or sequence.per else numbers[min(numbers)] - step
    per = ((sequence.per, Column(kind.name, sequence.per, NEW)),) if sequence.per else ()
    expr = Next(tuple((table.name, column) for table, column in sequence.columns), per, floor, step, reuses)
    return goal.fit(expr, costs.SERIAL + costs.GAPS * (not exact), numbers)


def _step(kind: Kind, column: str) -> int:
    numbers = sorted(set(map(serial_of, kind.values(column))))
    return math.gcd(*(later - earlier for earlier, later in pairwise(numbers))) if len(numbers) > 4 else 1


def _given_out(goal: Goal, index: int, sequence: _Sequence) -> dict[Entity, int]:
    """The rows that got a number from a sequence before this example did."""
    scope, call = goal.context.examples[index]
    ours, parent = serial_of(goal.wanted[index]), text(scope.variables["new"].get(sequence.per))
    given = {}
    for kind, column in sequence.columns:
        for entity in kind.entities:
            if not sequence.per or text(entity.near(sequence.per, call.time)) == parent:
                number = serial_of(entity.near(column, call.time))
                if not entity.born or (entity.born.time, number) < (call.time, ours):
                    given[entity] = number
    return given


def _highest_alive(given: Mapping[Entity, int], time: int) -> int:
    return max((number for entity, number in given.items() if not entity.died or entity.died.time >= time), default=0)

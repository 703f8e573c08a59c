"""Candidates that count up: one more than the greatest so far, in the table, across tables or under a parent."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from reapipe.engine.indexes import serial as serial_of
from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Fit, SynthesisProblem
from reapipe.model.expressions import NEW, Column, Const, Expr, Next, Template, apply
from reapipe.model.values import global_id, text

_SERIAL = re.compile(r"(\D*)(\d{1,15})")


class _Sequence(NamedTuple):
    columns: list[tuple[TableDraft, str]]
    per: str = ""
    """The reference to the parent that has a sequence of its own, if each has."""


def serial(problem: SynthesisProblem) -> Iterator[Fit]:
    table, column = problem.table, problem.name
    if not problem.generates or table is None or problem.old:
        return
    encoded = [parts for value in problem.wanted.values() if (parts := global_id(value))]
    texts = [f"{name}:{count}" for name, count in encoded] or map(text, problem.wanted.values())
    spelt = [found for value in texts if (found := _SERIAL.fullmatch(value))]
    if len(spelt) < len(problem.wanted) or table.is_clock(column):
        return
    prefix, digits = spelt[0].groups()
    for place, sequence in enumerate(_sequences(problem, table)):
        if fit := _continued(problem, table, sequence):
            expr: Expr = apply("pad", fit.expr, Const(len(digits))) if digits.startswith("0") else fit.expr
            expr = Template((Const(prefix), expr)) if problem.of_type(str) else expr
            expr = apply("base64", expr, Const("padded")) if encoded else expr
            yield fit._replace(expr=expr, cost=fit.cost + costs.RUNNER_UP * place)


def _sequences(problem: SynthesisProblem, table: TableDraft) -> list[_Sequence]:
    """Those in which no number was given out twice come first."""
    own = [(table, problem.name)]
    found = [_Sequence(own), _Sequence(own + [(other, other.key[0]) for other in problem.context.sharers])]
    for column, link in table.links.items() if table.key != (problem.name,) else ():
        if not link.many and column in table.stored and column != problem.name:
            found.append(_Sequence(own, column))
    return sorted(found, key=lambda sequence: _repeats(table, problem.name, sequence.per))


def _repeats(table: TableDraft, column: str, per: str) -> bool:
    rows = [row for row in table.entities if row.is_first and column in row.cells]
    return len({(text(row.near(per, 0)), text(row.near(column, 0))) for row in rows}) < len(rows)


def _continued(problem: SynthesisProblem, table: TableDraft, sequence: _Sequence) -> Fit | None:
    """The next number of a sequence, if the wanted ones are that or at least rise. A key must be new in any case."""
    numbers = {index: serial_of(value) for index, value in problem.wanted.items()}
    earlier = {index: _given_out(problem, index, sequence) for index in numbers}
    ever = {index: max(given.values(), default=0) for index, given in earlier.items()}
    step, identifies = _step(table, problem.name), problem.name in table.identifying
    telling = [i for i in numbers if numbers[i] <= ever[i] or not _is_first_since_gap(problem.call(i), earlier[i])]
    follows = all(numbers[index] == ever[index] + step for index in telling or numbers)
    reuses = not follows and all(
        numbers[i] == _highest_alive(earlier[i], problem.call(i).time) + step for i in telling or numbers
    )
    exact = follows or reuses
    rises = identifies and all(numbers[index] > ever[index] for index in numbers)
    is_key = table.key == (problem.name,) and not problem.of_type(str)
    if not (rises or is_key or (exact and (identifies or any(ever.values())))):
        return None
    floor = 0 if exact or sequence.per or not rises else numbers[min(numbers)] - step
    per = ((sequence.per, Column(table.name, sequence.per, NEW)),) if sequence.per else ()
    expr = Next(tuple((table_name.name, column) for table_name, column in sequence.columns), per, floor, step, reuses)
    return problem.fit(expr, costs.SERIAL + costs.GAPS * (not exact), numbers)


def _step(table: TableDraft, column: str) -> int:
    numbers = sorted(set(map(serial_of, table.values(column))))
    return math.gcd(*(later - earlier for earlier, later in pairwise(numbers))) if len(numbers) > 4 else 1


def _given_out(problem: SynthesisProblem, index: int, sequence: _Sequence) -> dict[Entity, int]:
    """The rows that got a number from a sequence before this example did."""
    scope, call = problem.context.examples[index]
    ours, parent = serial_of(problem.wanted[index]), text(scope.variables["new"].get(sequence.per))
    given = {}
    for table, column in sequence.columns:
        for entity in table.entities:
            if call.time in entity.during and (
                not sequence.per or text(entity.near(sequence.per, call.time)) == parent
            ):
                number = serial_of(entity.near(column, call.time))
                if not entity.born or (entity.born.time, number) < (call.time, ours):
                    given[entity] = number
    return given


def _is_first_since_gap(call: Call, given: Mapping[Entity, int]) -> bool:
    """Any number of rows may have come and gone before a later capture."""
    return call.session > 0 and not any(entity.born and entity.born.session == call.session for entity in given)


def _highest_alive(given: Mapping[Entity, int], time: int) -> int:
    return max((number for entity, number in given.items() if not entity.died or entity.died.time >= time), default=0)

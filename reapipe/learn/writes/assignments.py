"""Learn the value that a write gives each column of a row."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, TableDraft
from reapipe.learn.rows.timeline import Timeline
from reapipe.learn.sampling import of_each_sort
from reapipe.learn.search import solve
from reapipe.learn.search.copies import literal
from reapipe.learn.search.problems import Context, Example, Fit, Operand, Source, SynthesisProblem
from reapipe.learn.writes.sent import contains
from reapipe.learn.writes.sources import is_serial, sharers, write_operands
from reapipe.model.expressions import NEW, Caveat, Column, Expr, If, walk
from reapipe.model.values import ABSENT, Row, is_blank, primitives, text

_MOST_EXAMPLES, _STEPS_PER_COLUMN = 30, 30_000
_RIGHT_PER_ODD_CALL = 3


class Written(NamedTuple):
    """One row that one call wrote."""

    call: Call
    scope: Scope
    entity: Entity


@dataclass(eq=False)
class Assignments:
    """The values of one insert or update, with the examples that they must go on fitting."""

    table: TableDraft
    endpoint: Endpoint
    inserts: bool
    values: dict[str, Expr] = field(default_factory=dict)
    problems: dict[str, SynthesisProblem] = field(default_factory=dict)
    wrong: list[str] = field(default_factory=list)
    unsound: list[str] = field(default_factory=list)
    """Those of the wrong columns whose value misses more than an odd call, or has a branch to get that far."""
    unfinished: list[str] = field(default_factory=list)
    """Those of the wrong columns whose search ran out of steps."""
    assumed: list[tuple[str, Caveat]] = field(default_factory=list)
    """Each column whose value a prior changed, with a caveat for the calls in which that shows."""

    def fallback(self, learning: LearningContext, column: str) -> Expr:
        """What a column holds when the call does not speak of it."""
        if not self.inserts:
            return Column(self.table.name, column)
        return literal(learning.timeline.usual[self.table][column])

    def adopt(self, column: str, expr: Expr) -> bool:
        """Take an expression, unless it gets an example wrong that the present one gets right."""
        problem, present = self.problems.get(column), self.values.get(column, Column(self.table.name, column))
        if problem and not problem.judge(present, 0).hits <= problem.judge(expr, 0).hits:
            return False
        self.values[column] = expr
        return True


class _Sample(NamedTuple):
    """A written row, before the call and after it."""

    call: Call
    scope: Scope
    entity: Entity
    old: Row | None
    new: Row


def learn_assignments(
    learning: LearningContext,
    endpoint: Endpoint,
    written: Sequence[Written],
    more: Iterable[Operand],
    *,
    inserts: bool,
    exactly: bool = False,
) -> Assignments:
    """Explain each column in turn. A column may build on the new values of those before it.

    With `exactly`, stop at the first column whose value is unsound.
    """
    table, timeline = written[0].entity.table, learning.timeline
    chosen = of_each_sort(written, _MOST_EXAMPLES, lambda one: _changed_columns(timeline, [one]))
    samples = [_sample(timeline, one, inserts) for one in chosen]
    examples = [Example(sample.scope.having(row=sample.old, new=sample.new), sample.call) for sample in samples]
    context = learning.context(examples, [*more, *write_operands(learning, endpoint, table, inserts)])
    context.sharers = sharers(learning, table)
    needs = {id(operand): _new_columns(operand.expr) for operand in context.operands}
    pending = set(table.stored if inserts else _changed_columns(timeline, samples))
    result = Assignments(table, endpoint, inserts)
    for column in sorted(table.stored, key=lambda column: _rank(table, column, samples)):
        if wanted := _wanted(timeline, column, samples, inserts):
            problem = result.problems[column] = _problem(context, table, column, wanted)
            problem.allows = _doing_without(pending | {column}, needs)
            problem.old = None if inserts else _old(table, column, samples)
            if column in pending:
                with learning.budget.at_most(_STEPS_PER_COLUMN):
                    _take(result, column, problem.solve(), ran_out=learning.budget.spent)
                if exactly and result.unsound:
                    break
        elif inserts:
            result.values[column] = result.fallback(learning, column)
        pending.discard(column)
    return result


def _sample(timeline: Timeline, written: Written, inserts: bool) -> _Sample:
    call, scope, entity = written
    old = None if inserts else scope.before.tables[entity.table.name].get(entity.identity)
    return _Sample(call, scope, entity, old, timeline.after(call).tables[entity.table.name].get(entity.identity) or {})


def _changed_columns(timeline: Timeline, samples: Sequence[Written | _Sample]) -> frozenset[str]:
    changes = ((sample.entity, change) for sample in samples for change in timeline.changes.get(sample.call, []))
    columns = frozenset(change.column for entity, change in changes if change.entity is entity)
    return columns - samples[0].entity.table.volatile


def _rank(table: TableDraft, column: str, samples: Sequence[_Sample]) -> tuple[bool, bool, bool, int]:
    """References and sent values first, then the key, then whatever may be built from them, the shortest first."""
    link = column in table.links
    sent = link or any(_is_carried(sample.new.get(column), sample.call) for sample in samples)
    key = sent or column in table.key
    return not link, not sent, not key, max(len(text(sample.new.get(column))) for sample in samples)


def _is_carried(value: Json, call: Call) -> bool:
    return not is_blank(value) and all(text(leaf) in call.carried for leaf in primitives(value))


def _wanted(timeline: Timeline, column: str, samples: Sequence[_Sample], inserts: bool) -> dict[int, Json]:
    """A column's value wherever the capture shows it. For new rows and flags, a later view is better than none."""
    shown = [index for index, sample in enumerate(samples) if timeline.known(sample.entity, column, sample.call)]
    if inserts and not shown:
        shown = [index for index, sample in enumerate(samples) if column in sample.entity.cells]
    elif not inserts and any(isinstance(sample.new.get(column), bool) for sample in samples):
        changed = [index for index, sample in enumerate(samples) if column in _changed_columns(timeline, [sample])]
        is_bare = not any(sample.call.options for sample in samples)
        shown = sorted({*shown, *changed}) if is_bare or not shown else shown
    elif not inserts and samples[0].entity.table.is_clock(column) and column in _changed_columns(timeline, samples):
        # Many applications leave a row's clocks alone when a write changes nothing.
        shown = [index for index in shown if _changed_columns(timeline, [samples[index]])]
    return {index: samples[index].new.get(column, ABSENT) for index in shown}


def _problem(context: Context, table: TableDraft, column: str, wanted: dict[int, Json]) -> SynthesisProblem:
    unordered = any(isinstance(value, list) for value in wanted.values())
    problem = SynthesisProblem(context, wanted, column, solve, generates=True, table=table, unordered=unordered)
    if (column in table.key and is_serial(table)) or column in table.volatile:
        problem.splits = 0
    return problem


def _old(table: TableDraft, column: str, samples: Sequence[_Sample]) -> Source:
    values = [(sample.old or {}).get(column, ABSENT) for sample in samples]
    return Source(Operand(Column(table.name, column), column, cost=0), values)


def _new_columns(expr: Expr) -> set[str]:
    return {node.name for node in walk(expr) if isinstance(node, Column) and node.of == NEW}


def _doing_without(columns: set[str], needs: Mapping[int, set[str]]) -> Callable[[Operand], bool]:
    return lambda operand: columns.isdisjoint(needs.get(id(operand), ()))


def _misses_odd_calls(problem: SynthesisProblem, fit: Fit) -> bool:
    """Whether a rule with no branch gives the change that most calls made, short of tidying."""
    missed = {problem.call(index) for index in problem.wanted.keys() - fit.hits - fit.tidied}
    changed = (index for index in fit.hits if problem.old and problem.old.values[index] != problem.wanted[index])
    right = set(map(problem.call, changed)) - missed
    return len(right) >= max(1, _RIGHT_PER_ODD_CALL * len(missed)) and not contains(fit.expr, If)


def _take(result: Assignments, column: str, fit: Fit, *, ran_out: bool) -> None:
    if fit.wrong:
        result.wrong.append(column)
        result.unsound += [column] * (not _misses_odd_calls(result.problems[column], fit))
        result.unfinished += [column] * ran_out
    if result.inserts or fit.expr != Column(result.table.name, column):
        result.values[column] = fit.expr

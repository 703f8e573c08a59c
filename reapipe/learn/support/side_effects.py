"""What a write may change besides what its program does."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reapipe.learn.context import LearningContext
from reapipe.learn.operands import columns_read, referrers
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.support.derived import Derivations
from reapipe.learn.support.values import ignored_cells, is_recorded, varies
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.sent import outcomes, sent_parts
from reapipe.model.expressions import (
    Apply,
    Before,
    Caveat,
    Column,
    Each,
    Expr,
    Follow,
    If,
    Input,
    Var,
    apply,
)
from reapipe.model.inputs import dotted
from reapipe.model.program import SideEffect
from reapipe.model.values import IDENTITY, type_name


class SideEffects:
    """What the writes of one model may do besides their effects. Make it before any value is wrapped in doubt."""

    def __init__(self, learning: LearningContext, plans: Sequence[Plan], derivations: Derivations) -> None:
        self._timeline, self._derivations = learning.timeline, derivations
        self._unfinished = {table: tuple(columns) for table, columns in learning.unfinished.items() if columns}
        steps = [step for plan in plans for step in plan.steps]
        updates = [step for step in steps if step.rows]
        self._updated = {(s.table, c) for s in updates for c in s.assignments.values if not _leaves_alone(s, c)}
        self._kept_in_step = {
            (table, step.table, column)
            for plan in plans
            for table in (*(b.table for b in plan.endpoint.bindings), *(step.table for step in plan.steps if step.main))
            for step in plan.steps
            for column in (step.assignments.values if step.rows and step.table is not table else ())
        }
        """Each table, with a column of another that some write of its rows changes."""

    def of(self, plan: Plan) -> Iterator[SideEffect]:
        for step in (step for step in plan.steps if step.rows and step.main):
            yield from self._derived_cells(step)
            yield from _chance_flags(step)
        yield from _ignored_members(plan)
        yield from self._parents(plan)
        yield from self._unfinished_formulas(plan)

    def _unfinished_formulas(self, plan: Plan) -> Iterator[SideEffect]:
        """A formula that the search did not get to may read any row that its own refers to, or that refers to it."""
        caveat = Caveat("unexplained", "it may change values for which the search for a formula ran out of steps")
        related = [(table.links[reference].target, rows) for table, reference, rows in _parents_of_written(plan)]
        for step in (step for step in plan.steps if step.rows and step.main and step.each is None):
            related += referrers(list(self._unfinished), step.table, _rows(step))
        for table, rows in related:
            if table in self._unfinished:
                yield SideEffect(table.name, rows, self._unfinished[table], caveat)

    def _derived_cells(self, step: Step) -> Iterator[SideEffect]:
        """A value that the application works out may follow from any column that it was not seen to ignore."""
        table, assignments = step.table, step.assignments
        columns = [c for c in table.stored if self._derivations.is_worked_out(table, c) or c in assignments.wrong]
        columns = [column for column in columns if _may_keep(step, column)]
        harmless = {column: self._harmless(step, column) for column in columns}
        for others, group in groupby(sorted(columns, key=lambda c: str(harmless[c])), harmless.__getitem__):
            note = f"it may change values of {table.name} that nothing in the capture explains"
            yield SideEffect(table.name, _rows(step), tuple(group), Caveat("unexplained", note), others)

    def _harmless(self, step: Step, column: str) -> tuple[str, ...] | None:
        """The columns that were seen to change while this one did not. None if it changed for no such reason.

        One that it may follow is never among them, since a flag or a rounded value does not move with every change.
        """
        if (problem := step.assignments.problems.get(column)) is None:
            return ()
        harmless, harmful = set[str](), []
        for index in problem.wanted:
            variables = problem.context.examples[index].scope.variables
            old, new = variables["row"] or {}, variables["new"]
            changed = {other for other in step.table.stored if old.get(other) != new.get(other)}
            if column in changed:
                harmful.append(changed - {column})
            else:
                harmless |= changed
        harmless -= self._derivations.followed(step.table, column)
        return None if any(changed <= harmless for changed in harmful) else tuple(sorted(harmless))

    def _parents(self, plan: Plan) -> Iterator[SideEffect]:
        """A write may change what sums up a parent's rows, such as a count, on the row's old parent and its new one.

        A recorded call that was seen to leave it alone settles that, but not for a call that is itself doubted.
        """
        own = {(step.table, column) for step in plan.steps for column in step.assignments.values}
        for table, reference, parents in _parents_of_written(plan):
            parent = table.links[reference].target
            columns = [c for c in parent.stored if (parent, c) not in own and self._may_sum_up(parent, c, table)]
            caveat = Caveat("assumed", f"no recorded call shows what this one does to its {parent.noun}")
            for is_seen in (False, True):
                if some := tuple(c for c in columns if self._is_left_alone(plan, table, reference, c) == is_seen):
                    yield SideEffect(parent.name, parents, some, caveat, if_doubted=is_seen)

    def _may_sum_up(self, parent: TableDraft, column: str, child: TableDraft) -> bool:
        """Whether some write of a child changes a column, or it holds a number that no write at all accounts for."""
        is_number = all(type_name(value) in ("number", "null") for value in parent.values(column))
        if (child, parent, column) in self._kept_in_step:
            return is_number or not self._derivations.is_explained(parent, column)
        return is_number and (parent, column) not in self._updated and self._derivations.is_worked_out(parent, column)

    def _is_left_alone(self, plan: Plan, table: TableDraft, reference: str, column: str) -> bool:
        """Whether a recorded call shows that. It cannot for an unexplained number: a maximum seldom moves."""
        if (table, table.links[reference].target, column) not in self._kept_in_step:
            return False
        parents = ((call, row.reach((reference,), call.time)) for call, row in plan.touched if row.table is table)
        return any(parent and self._timeline.known(parent, column, call) for call, parent in parents)


def _parents_of_written(plan: Plan) -> Iterator[tuple[TableDraft, str, Expr]]:
    """Each table that a write is about, with a reference of its rows and the parents that it names."""
    for binding in (b for b in plan.endpoint.bindings for delete in plan.deletes if delete.rows == b.variable):
        for reference, _ in binding.table.parents():
            yield binding.table, reference, Before(binding.table.follow(reference, binding.variable))
    for step in (step for step in plan.steps if step.main and step.each is None):
        for reference, _ in step.table.parents():
            yield step.table, reference, step.table.follow(reference, _rows(step))
            if step.rows and reference in step.assignments.values:
                yield step.table, reference, step.table.follow(reference, _as_written(step))


def _chance_flags(step: Step) -> Iterator[SideEffect]:
    """Among many flags, one is a formula of the others by chance. Only seeing it change shows that it follows them."""
    table = step.table
    for column, formula in table.computed.items():
        is_flag = all(isinstance(value, bool) for value in table.values(column))
        if is_flag and not any(varies(row.values(column)) for row in table.entities):
            inputs = {name for table_name, name in columns_read(formula) if table_name == table.name}
            caveat = Caveat("unexplained", f"{table.name}.{column} was never seen to follow the formula that it fits")
            harmless = tuple(other for other in table.stored if other not in inputs)
            yield SideEffect(table.name, _rows(step), (column,), caveat, harmless)


def _may_keep(step: Step, column: str) -> bool:
    """Whether an update keeps a cell for some calls."""
    kept = Column(step.table.name, column)
    return kept in outcomes(step.assignments.values.get(column, kept))


def _leaves_alone(step: Step, column: str) -> bool:
    """Whether an update keeps a cell, unless it is sent a member that no recorded call sent."""
    kept = Column(step.table.name, column)
    match step.assignments.values.get(column, kept):
        case Apply("else", (sent, otherwise)) | If(sent, _, otherwise) if sent_parts(sent):
            return otherwise == kept and not is_recorded(step, sent)
        case value:
            return value == kept


def _ignored_members(plan: Plan) -> Iterator[SideEffect]:
    for pointer, step, column in ignored_cells(plan):
        table, sent = step.table.name, Input(pointer)
        cell = Column(table, column, _as_written(step))
        differs = apply("and", apply("sent", sent), apply("not", apply("same", sent, cell)))
        note = f"{dotted(pointer)} is sent, and {table}.{column} does not take it"
        yield SideEffect(table, _rows(step), (column,), Caveat("unexplained", note, differs))


def _as_written(step: Step) -> Expr:
    """A step's row as it is once the call has changed it."""
    return apply("first", Follow(step.table.name, Column(step.table.name, IDENTITY, _rows(step))))


def _rows(step: Step) -> Expr:
    if step.rows and step.each:
        return apply("flatten", Each(Input(step.each), step.rows))
    return step.rows or Var(step.name)

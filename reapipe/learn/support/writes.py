"""Doubt the values that a write gives without good reason, and those that it may change without our knowing how."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import HIDDEN, Kind
from reapipe.learn.support.values import choices_among, ignored_cells
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.sent import contains, sent_parts
from reapipe.model import lexicon
from reapipe.model.expressions import (
    Apply,
    Before,
    Caveat,
    Column,
    Const,
    Doubted,
    Expr,
    Follow,
    If,
    Input,
    Mint,
    Next,
    Var,
    apply,
)
from reapipe.model.inputs import dotted
from reapipe.model.program import SideEffect
from reapipe.model.values import IDENTITY, frozen, same


def doubt_assignments(plan: Plan) -> None:
    """Wrap, in place, each value that misses one of its examples, and each that is only one example's."""
    for step in plan.steps:
        assignments, table = step.assignments, step.kind.name
        if assignments.inserts and not assignments.goals:
            step.when = Doubted(step.when, Caveat("assumed", f"no recorded call made such a row of {table}", step.when))
        for column, value in assignments.values.items() if assignments.goals else ():
            caveat = Caveat("unexplained", f"nothing in the capture explains the new {table}.{column}")
            goal, held = assignments.goals.get(column), step.kind.values(column)
            if goal and column in assignments.wrong and goal.judge(value, 0).wrong:
                assignments.values[column] = Doubted(value, caveat)
            elif _varies(held) and not choices_among(held, ()):
                assignments.values[column] = _without_accidents(value, [*goal.wanted.values()] if goal else [], caveat)


def _without_accidents(value: Expr, examples: Sequence[Json], caveat: Caveat) -> Expr:
    """Doubt each constant that a value may come to, unless it is a blank or the like, or two examples agree on it."""

    def checked(part: Expr) -> Expr:
        match part:
            case Const(constant) if not conventions.is_trivial(constant):
                return part if sum(same(constant, one) for one in examples) > 1 else Doubted(part, caveat)
            case If(_, then, otherwise):
                return replace(part, then=checked(then), otherwise=checked(otherwise))
            case Apply("else" | "filled" | "lookup", (*others, fallback)):
                return replace(part, arguments=(*others, checked(fallback)))
        return part

    return checked(value)


class SideEffects:
    """What the writes of one model may do besides their effects. Make it before any value is wrapped in doubt."""

    def __init__(self, workshop: Workshop, plans: Sequence[Plan]) -> None:
        self._timeline = workshop.timeline
        steps = [step for plan in plans for step in plan.steps]
        self._explained = {(step.kind, c) for step in steps for c in step.assignments.values if _is_given(step, c)}
        self._kept_in_step = {(s.kind, c) for s in steps if s.rows and not s.main for c in s.assignments.values}

    def of(self, plan: Plan, caveats: Sequence[Caveat]) -> Iterator[SideEffect]:
        for step in (step for step in plan.steps if step.rows and step.main and step.each is None):
            yield from self._derived_cells(step)
        yield from _ignored_members(plan)
        yield from self._tallies(plan, caveats)

    def _derived_cells(self, step: Step) -> Iterator[SideEffect]:
        """A value that the application works out may follow from any column that it was not seen to ignore."""
        kind, assignments = step.kind, step.assignments
        columns = [c for c in kind.stored if c not in assignments.values and self._is_worked_out(kind, c)]
        columns += [column for column in assignments.wrong if column not in (*assignments.values, *columns)]
        harmless = {column: self._harmless(step, column) for column in columns}
        for others, group in groupby(sorted(columns, key=lambda c: str(harmless[c])), harmless.__getitem__):
            note = f"it may change values of {kind.name} that nothing in the capture explains"
            yield SideEffect(kind.name, _rows(step), tuple(group), Caveat("unexplained", note), others)

    def _is_worked_out(self, kind: Kind, column: str) -> bool:
        """Whether rows differ in a column that no client sets, and that is no key, reference or time of creation."""
        is_stamp = kind.is_clock(column) and not conventions.has(column, lexicon.MODIFIED)
        is_structure = column in kind.key or column in kind.links or column.startswith(HIDDEN)
        return (kind, column) not in self._explained and not (is_stamp or is_structure) and _varies(kind.values(column))

    def _harmless(self, step: Step, column: str) -> tuple[str, ...] | None:
        """The columns that were seen to change while this one did not. None if it changed for no such reason."""
        if (goal := step.assignments.goals.get(column)) is None:
            return ()
        harmless, harmful = set[str](), []
        for index in goal.wanted:
            variables = goal.context.examples[index].scope.variables
            old, new = variables["row"] or {}, variables["new"]
            changed = {other for other in step.kind.stored if old.get(other) != new.get(other)}
            if column in changed:
                harmful.append(changed - {column})
            else:
                harmless |= changed
        return None if any(changed <= harmless for changed in harmful) else tuple(sorted(harmless))

    def _tallies(self, plan: Plan, caveats: Sequence[Caveat]) -> Iterator[SideEffect]:
        """A delete unlike the recorded ones may change what other writes keep in step on the row's parents."""
        when = apply("or", *(caveat.when for caveat in caveats))
        targets = (b for b in plan.endpoint.bindings for delete in plan.deletes if delete.rows == b.variable)
        for binding in targets if caveats else ():
            for column, link in binding.kind.parents():
                if columns := tuple(c for c in link.target.stored if (link.target, c) in self._kept_in_step):
                    caveat = Caveat("assumed", f"no recorded delete shows what this one does to {link.target.name}")
                    rows = Before(binding.kind.follow(column, binding.variable))
                    yield SideEffect(link.target.name, rows, columns, replace(caveat, when=Before(when)))


def _is_given(step: Step, column: str) -> bool:
    """Whether a step takes a column from what a recorded call sent, or draws it once and for all."""
    value, arguments = step.assignments.values[column], step.assignments.endpoint.arguments
    if column in step.assignments.wrong:
        return False
    is_sent = any(not isinstance(part, Input) or part.pointer in arguments for part in sent_parts(value))
    return is_sent or (step.assignments.inserts and contains(value, Mint, Next))


def _ignored_members(plan: Plan) -> Iterator[SideEffect]:
    for pointer, step, column in ignored_cells(plan):
        table, sent = step.kind.name, Input(pointer)
        cell = Column(table, column, apply("first", Follow(table, Column(table, IDENTITY, _rows(step)))))
        differs = apply("and", apply("sent", sent), apply("not", apply("same", sent, cell)))
        note = f"{dotted(pointer)} is sent, and {table}.{column} does not take it"
        yield SideEffect(table, _rows(step), (column,), Caveat("unexplained", note, differs))


def _rows(step: Step) -> Expr:
    return step.rows or Var(step.name)


def _varies(values: Sequence[Json]) -> bool:
    return len(set(map(frozen, values))) > 1

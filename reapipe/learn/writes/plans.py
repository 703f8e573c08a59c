"""The effects of a write while they are being worked out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from reapipe.engine.scope import Scope
from reapipe.learn.operands import row_operands
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, TableDraft
from reapipe.learn.search.problems import Operand
from reapipe.learn.writes import costs
from reapipe.learn.writes.assignments import Assignments
from reapipe.model.expressions import TRUE, Expr, Input, Var
from reapipe.model.program import Delete, Effect, ForEach, Insert, Update
from reapipe.model.values import Pointer

Touch: TypeAlias = tuple[Call, Entity]
"""A call, and a row that it made, changed or removed."""


@dataclass(eq=False)
class Step:
    """An insert or an update whose values may still be widened by convention."""

    assignments: Assignments
    rows: Expr | None = None
    """The rows that it updates. An insert has none."""
    name: str = ""
    """The variable that holds an inserted row."""
    when: Expr = TRUE
    each: Pointer | None = None
    """The list in the request for each of whose items it runs."""
    main: bool = False
    """Whether it writes the row that the call is about."""
    replaces: bool = False
    """Whether it resets the columns that it is not sent."""

    @property
    def table(self) -> TableDraft:
        return self.assignments.table

    def effect(self) -> Effect:
        values = tuple(self.assignments.values.items())
        if self.rows is None:
            return Insert(self.table.name, values, self.name, self.when)
        return Update(self.table.name, self.rows, values, self.when)


@dataclass(eq=False)
class Plan:
    """What some calls of one write did."""

    endpoint: Endpoint
    scopes: dict[Call, Scope]
    steps: list[Step] = field(default_factory=list)
    deletes: list[Delete] = field(default_factory=list)
    made: dict[str, TableDraft] = field(default_factory=dict)
    """The table of the rows that each variable holds once they are inserted."""
    touched: list[Touch] = field(default_factory=list)
    unfinished: Expr | None = None
    """For the poll of a job: whether the job will still not have ended after it."""

    def effects(self) -> tuple[Effect, ...]:
        """In a batch, an item's update goes before its insert, which would otherwise give it a row to update."""
        effects: list[Effect] = []
        for step in (step for step in self.steps if step.assignments.values):
            if step.each is None:
                effects.append(step.effect())
            elif effects and isinstance(last := effects[-1], ForEach) and last.items == Input(step.each):
                effects[-1] = ForEach(last.items, (step.effect(), *last.effects))
            else:
                effects.append(ForEach(Input(step.each), (step.effect(),)))
        return (*effects, *self.deletes)

    def made_operands(self) -> Iterator[Operand]:
        """The rows inserted so far, and their columns."""
        for name, table in self.made.items():
            yield Operand(table.handle(Var(name)), table.noun, costs.NAMED_ROW, sent=True, plain=True, refers=table)
            yield from row_operands(table, Var(name), costs.HELD_COLUMN, hops=0)


def by_table(touches: Iterable[Touch]) -> dict[TableDraft, list[Touch]]:
    grouped = defaultdict(list)
    for call, entity in dict.fromkeys(touches):
        grouped[entity.table].append((call, entity))
    return grouped


def by_call(touches: Iterable[Touch]) -> defaultdict[Call, list[Entity]]:
    grouped = defaultdict(list)
    for call, entity in touches:
        grouped[call].append(entity)
    return grouped

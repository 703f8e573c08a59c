"""Rows that the capture may have missed. That the state lacks one is then no sign that the application does."""

from collections.abc import Iterator

from reapipe.learn.operands import columns_read
from reapipe.learn.outlines import Outline
from reapipe.learn.rows.drafts import Call, Entity, ResponseLocation, TableDraft
from reapipe.learn.rows.relations import owner
from reapipe.model.expressions import Caveat, Column, Const, Var, apply, walk
from reapipe.model.program import Case
from reapipe.model.values import IDENTITY


def unlisted_rows(outline: Outline, case: Case) -> Iterator[Caveat]:
    if case.name == "missing-row":
        named = (binding for binding in outline.endpoint.bindings if Var(binding.name) in walk(case.when))
        for table in (binding.table for binding in named if binding.table.key and not _lists(binding.table)):
            yield Caveat("assumed", f"the capture never lists {table.name}, so it may lack this one")
    elif not case.fails and outline.draft and outline.draft.location:
        yield from _unlisted_children(outline.draft.location)


def _lists(table: TableDraft) -> list[ResponseLocation]:
    return [location for location in table.locations if location.listed and location.endpoint.reads]


def _unlisted_children(location: ResponseLocation) -> Iterator[Caveat]:
    """A list of one parent's rows is known where it was recorded, or where a wider list or a count vouches for it."""
    table, parent = location.table, owner(location)
    if parent is None or any(not other.parent and not owner(other) for other in _lists(table)):
        return
    if any(
        table_name == table.name
        for formula in parent.table.computed.values()
        for table_name, _ in columns_read(formula)
    ):
        return
    listed = {row for other in _lists(table) for call in other.endpoint.successes for row in _owners(other, call)}
    first_rows = (row for row in parent.table.entities if row.is_first)
    if unlisted := [row.identity for row in first_rows if listed.isdisjoint({row, *row.referred()})]:
        is_one = apply("in", Column(parent.table.name, IDENTITY, parent.variable), Const(unlisted))
        yield Caveat("assumed", f"the capture never lists the {table.name} of this {parent.table.noun}", is_one)


def _owners(location: ResponseLocation, call: Call) -> list[Entity]:
    """The rows whose children a call lists at a location."""
    if location.parent:
        return [observation.entity for observation in call.observed_at(location.parent)]
    return call.named[parent] if (parent := owner(location)) else []

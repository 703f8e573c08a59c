"""Reads that show a part of the newest row of a log, as the present value of something.

PUT /rooms/7/state/topic {"text": "Pears"}   adds an event of the type `topic`
GET /rooms/7/state/topic                     gives the content of the last such event
"""

from collections.abc import Iterator, Sequence

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, Entity, TableDraft
from reapipe.model.values import primitives, text


def bind_latest(read: Endpoint, tables: Sequence[TableDraft]) -> bool:
    """Bind the rows under the named one that hold every answer, if a word of the path tells them from the others."""
    if not read.reads or read.locations or not read.addressed or len(read.loose) > 1 or not read.successes:
        return False
    for binding in _candidates(read, read.addressed[-1], tables):
        named = {call: _rows(binding, call) for call in read.calls}
        if all(any(_holds(row, call) for row in named[call]) for call in read.successes):
            read.bindings.append(binding)
            for call, rows in named.items():
                call.named[binding] = [row for row in rows if _holds(row, call)][:1]
            return True
    return False


def _candidates(read: Endpoint, parent: Binding, tables: Sequence[TableDraft]) -> Iterator[Binding]:
    for table, route in ((each, way) for each in tables for way, to in each.routes(1) if to is parent.table):
        name, under = f"latest_{table.noun}", (parent, route)
        for column in (column for column in table.columns if column not in table.links):
            if read.loose:
                yield Binding(name, read.loose[0], table, column, under=under, newest=True)
            elif read.literals[-1] in table.values(column):
                fixed = ((column, read.literals[-1]),)
                yield Binding(name, parent.pointer, table, "", under=under, newest=True, fixed=fixed)


def _rows(binding: Binding, call: Call) -> list[Entity]:
    assert binding.under
    parent, route = binding.under
    column, value = binding.fixed[0] if binding.fixed else (binding.column, call.sent(binding.pointer))
    alike = (row for row in binding.table.entities if row.near(column, call.time) == value)
    return [row for row in alike if row.reach(route, call.time) in call.named[parent]]


def _holds(row: Entity, call: Call) -> bool:
    said = {text(leaf) for leaf in primitives(call.answer)}
    held = {text(leaf) for column in row.cells for leaf in primitives(row.near(column, call.time))}
    return any(map(conventions.is_distinctive, said)) and said <= held

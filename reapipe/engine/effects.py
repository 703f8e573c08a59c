"""Carry out inserts, updates and deletes. What a doubted one stores is marked."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from reapipe.engine.compiler import Compiler
from reapipe.engine.doubts import Cause, Cell, causes_in
from reapipe.engine.marks import haunt, mark, store
from reapipe.engine.scope import Evaluate, Scope, Unanswerable
from reapipe.engine.state import cells
from reapipe.jsontext import Json
from reapipe.model.expressions import Caveat, Expr, Follow, walk
from reapipe.model.program import Delete, Effect, ForEach, Insert, SideEffect, Table, Update
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, IDENTITY, POSITION, Row, as_list, is_scalar, text
from reapipe.model.words import normal

Perform = Callable[[Scope], None]
_Causes = dict[str, Sequence[Cause]]
"""Why each of some cells of one row is doubted."""


def compile_effects(compile: Compiler, effects: Sequence[Effect | SideEffect]) -> Perform:
    steps = [_compile(compile, effect) for effect in effects]

    def perform(scope: Scope) -> None:
        for step in steps:
            step(scope)

    return perform


def delete(
    scope: Scope, tables: Mapping[str, Table], table: str, rows: Sequence[Row], causes: Sequence[Cause] = ()
) -> None:
    """Remove rows, and do to the rows that refer to them what each reference says."""
    gone = {row[IDENTITY]: None for row in rows}
    if not gone:
        return
    store(scope, table, gone)
    scope.write.changed = True
    if causes:
        haunt(scope, table, rows, causes)
    for other in tables.values():
        for column, reference in other.references.items():
            if reference.table == table and column not in other.computed:
                _release(scope, tables, other, column, gone, causes)


def _release(
    scope: Scope,
    tables: Mapping[str, Table],
    table: Table,
    column: str,
    gone: Mapping[str, None],
    causes: Sequence[Cause],
) -> None:
    """Deal with the rows whose reference leads to one that has gone."""
    reference, rows = table.references[column], scope.state.tables[table.name]
    holders = [row for identity in gone for row in rows.where((column,), (identity,))]
    if holders and reference.assumed:
        note = f"no recorded delete shows what becomes of {table.name} whose {column} is deleted"
        causes = [*causes, Caveat("assumed", note)]
    if reference.on_delete == "cascade":
        delete(scope, tables, table.name, holders, causes)
    elif holders and (causes or reference.on_delete == "clear"):
        changed = [dict(row) for row in holders]
        for row in changed:
            if reference.on_delete == "clear":
                left = [one for one in as_list(row[column]) if text(one) not in gone]
                row[column] = left if reference.many else reference.blank
            _doubt(scope, table.name, row, {column: causes} if causes else {})
        store(scope, table.name, {row[IDENTITY]: row for row in changed})


def _compile(compile: Compiler, effect: Effect | SideEffect) -> Perform:
    if isinstance(effect, ForEach):
        return _for_each(compile, effect)
    if isinstance(effect, SideEffect):
        return _side_effect(compile, effect)
    when, rows = compile(effect.when), None if isinstance(effect, Insert) else compile(effect.rows)
    if isinstance(effect, Insert):
        perform = _insert(compile, effect)
    elif isinstance(effect, Update):
        perform = _update(compile, effect)
    else:
        perform = _delete(compile, effect)

    def choose(scope: Scope) -> list[Row] | None:
        return (as_list(rows(scope)) if rows else []) if when(scope) else None

    def run(scope: Scope) -> None:
        chosen, causes = _traced(scope, choose)
        scope.write.unshown += causes
        if chosen is not None:
            perform(scope, chosen, [*scope.write.causes, *causes])

    return run


_Change = Callable[[Scope, list[Row], Sequence[Cause]], None]
"""Carries out an effect on the rows that it names, given the doubts of whether it happens at all."""


def _insert(compile: Compiler, effect: Insert) -> _Change:
    table, fill = compile.tables[effect.table], _filler(compile, effect.values)

    def insert(scope: Scope, _: list[Row], causes: Sequence[Cause]) -> None:
        row: Row = {}
        doubted = fill(scope, row)
        position = scope.state.inserted
        if table.stable and not is_scalar(row.get(table.key[0])):
            raise Unanswerable("missing-key", f"A new row of {table.name} needs its {table.key[0]}.")
        identity = text(row[table.key[0]]) if table.stable else f"+{position}"
        if scope.state.tables[table.name].get(identity):
            raise Unanswerable("duplicate-key", f"{table.name} already has a row with this {table.key[0]}.")
        row |= {IDENTITY: identity, POSITION: position}
        _doubt(scope, table.name, row, doubted | {IDENTITY: causes} if causes else doubted)
        scope.state = scope.state._replace(inserted=position + 1)
        store(scope, table.name, {identity: row})
        scope.variables[effect.name], scope.write.changed = row, True

    return insert


def _update(compile: Compiler, effect: Update) -> _Change:
    table, fill = compile.tables[effect.table], _filler(compile, effect.values)
    is_addressed = not table.key or not any(isinstance(node, Follow) for node in walk(effect.rows))

    def update(scope: Scope, rows: list[Row], causes: Sequence[Cause]) -> None:
        changes, outer = {}, scope.variables.get("row")
        for named in rows:
            if old := scope.state.tables[table.name].get(named[IDENTITY]):
                scope.variables["row"], new = old, dict(old)
                doubted = fill(scope, new)
                for column in _reached(table, old, new, scope.write.members if is_addressed else ()) if causes else ():
                    doubted[column] = [*doubted.get(column, ()), *causes]
                _doubt(scope, table.name, new, doubted)
                if new != old:
                    if GUESSED in old:
                        new[GUESSED] = [column for column in old[GUESSED] if new.get(column) == old.get(column)]
                    changes[old[IDENTITY]] = new
                    scope.write.changed |= cells(new) != cells(old)
        scope.variables["row"] = outer
        if changes:
            store(scope, table.name, changes)

    return update


def _reached(table: Table, old: Row, new: Row, members: Iterable[str]) -> list[str]:
    """The cells that a doubted call may have got wrong: those it changed, and those its doubted members are for.

    A member that is named after no column could have been for any.
    """
    columns = [column for column in (*table.stored, *table.computed) if column not in table.key]
    reached = {column for column in table.stored if old.get(column, ABSENT) != new.get(column, ABSENT)}
    for member in members:
        reached.update([column for column in columns if normal(member) in map(normal, column.split("."))] or columns)
    return sorted(reached)


def _delete(compile: Compiler, effect: Delete) -> _Change:
    return lambda scope, rows, causes: delete(scope, compile.tables, effect.table, rows, causes)


def _for_each(compile: Compiler, effect: ForEach) -> Perform:
    items, perform = compile(effect.items), compile_effects(compile, effect.effects)
    names = [node.name for node in walk(effect.effects) if isinstance(node, Insert)]

    def for_each(scope: Scope) -> None:
        made: dict[str, list[Row]] = {name: [] for name in names}
        for item in as_list(items(scope)):
            scope.within("item", item, perform)
            for name, rows in made.items():
                rows += as_list(scope.variables.pop(name, None))
        scope.variables |= made

    return for_each


def _side_effect(compile: Compiler, effect: SideEffect) -> Perform:
    table, causes, applies = effect.table, [effect.caveat], compile.caveat(effect.caveat)
    rows, watched = compile(effect.rows), set(compile.tables[table].stored).difference(effect.harmless or ())

    def is_reached(scope: Scope, row: Row) -> bool:
        old = scope.before.tables[table].get(row[IDENTITY]) or row
        return effect.harmless is None or any(old.get(column) != row.get(column) for column in watched)

    def doubt_cells(scope: Scope) -> None:
        named = as_list(_traced(scope, rows)[0]) if applies(scope) else []
        current = filter(None, (scope.state.tables[table].get(row[IDENTITY]) for row in named))
        if reached := {row[IDENTITY]: dict(row) for row in current if is_reached(scope, row)}:
            for row in reached.values():
                _doubt(scope, table, row, dict.fromkeys(effect.columns, causes))
            store(scope, table, reached)

    return doubt_cells


def _filler(compile: Compiler, values: Sequence[tuple[str, Expr]]) -> Callable[[Scope, Row], _Causes]:
    """Works out the cells of a row in place, and gives the reasons to doubt any."""
    assignments: list[tuple[str, Evaluate]] = [(column, compile(value)) for column, value in values]

    def fill(scope: Scope, row: Row) -> _Causes:
        scope.variables["new"], doubted = row, _Causes()
        traces, start = scope.doubts, len(scope.doubts)
        for column, evaluate in assignments:
            old = row.get(column, ABSENT)
            if (value := evaluate(scope)) is ABSENT:
                row.pop(column, None)
            else:
                row[column] = value
            if len(traces) > start or DOUBTED in row:
                causes = list(causes_in(traces[start:]))
                del traces[start:]
                if not (causes and value is old and all(_is_cell_of(row, column, cause) for cause in causes)):
                    mark(row, column, causes)
                    doubted |= {column: causes} if causes else {}
        return doubted

    return fill


def _is_cell_of(row: Row, column: str, cause: Cause) -> bool:
    """Whether a cause is the cell's own old doubt. A write that leaves a cell alone neither adds to it nor ends it."""
    return isinstance(cause, Cell) and cause.identity == row.get(IDENTITY) and cause.column in (column, IDENTITY)


def _doubt(scope: Scope, table: str, row: Row, doubted: Mapping[str, Sequence[Cause]]) -> None:
    for column, causes in doubted.items():
        mark(row, column, causes)
        scope.write.stored[table, row[IDENTITY], column] = causes


def _traced(scope: Scope, evaluate: Evaluate) -> tuple[Json, list[Cause]]:
    """A value, and the doubts that it rests on, which are taken off the scope."""
    start, value = len(scope.doubts), evaluate(scope)
    causes = list(causes_in(scope.doubts[start:]))
    del scope.doubts[start:]
    return value, causes

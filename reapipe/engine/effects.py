"""Carry out inserts, updates and deletes."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from reapipe.engine.compiler import Compiler
from reapipe.engine.scope import Evaluate, Scope, Unanswerable
from reapipe.model.expressions import Expr, walk
from reapipe.model.program import Delete, Effect, ForEach, Insert, Table, Update
from reapipe.model.values import ABSENT, GUESSED, IDENTITY, POSITION, Row, as_list, is_scalar, text

Perform = Callable[[Scope], None]


def compile_effects(compile: Compiler, effects: Sequence[Effect]) -> Perform:
    steps = [_compile(compile, effect) for effect in effects]

    def perform(scope: Scope) -> None:
        for step in steps:
            step(scope)

    return perform


def delete(scope: Scope, tables: Mapping[str, Table], table: str, rows: Iterable[Row]) -> None:
    """Remove rows, and do to the rows that refer to them what each reference says."""
    gone = {row[IDENTITY]: None for row in rows}
    if not gone:
        return
    scope.change(table, gone)
    for other in tables.values():
        for column, reference in other.references.items():
            if reference.table != table or reference.on_delete == "keep" or column in other.computed:
                continue
            holders = [row for identity in gone for row in scope.state.tables[other.name].where((column,), (identity,))]
            if reference.on_delete == "cascade":
                delete(scope, tables, other.name, holders)
            elif holders:
                left = [[one for one in as_list(row[column]) if text(one) not in gone] for row in holders]
                cells = left if reference.many else [reference.blank] * len(holders)
                scope.change(other.name, {r[IDENTITY]: r | {column: c} for r, c in zip(holders, cells, strict=True)})


def _compile(compile: Compiler, effect: Effect) -> Perform:
    if isinstance(effect, ForEach):
        return _for_each(compile, effect)
    when = compile(effect.when)
    if isinstance(effect, Insert):
        perform = _insert(compile, effect)
    elif isinstance(effect, Update):
        perform = _update(compile, effect)
    else:
        perform = _delete(compile, effect)
    return lambda scope: perform(scope) if when(scope) else None


def _insert(compile: Compiler, effect: Insert) -> Perform:
    table, fill = compile.tables[effect.table], _filler(compile, effect.values)

    def insert(scope: Scope) -> None:
        row = fill(scope, {})
        position = scope.state.inserted
        if table.stable and not is_scalar(row.get(table.key[0])):
            raise Unanswerable("missing-key", f"A new row of {table.name} needs its {table.key[0]}.")
        identity = text(row[table.key[0]]) if table.stable else f"+{position}"
        if scope.state.tables[table.name].get(identity):
            raise Unanswerable("duplicate-key", f"{table.name} already has a row with this {table.key[0]}.")
        row |= {IDENTITY: identity, POSITION: position}
        scope.state = scope.state._replace(inserted=position + 1)
        scope.change(table.name, {identity: row})
        scope.variables[effect.name] = row

    return insert


def _update(compile: Compiler, effect: Update) -> Perform:
    rows, fill = compile(effect.rows), _filler(compile, effect.values)

    def update(scope: Scope) -> None:
        changes, outer = {}, scope.variables.get("row")
        for named in as_list(rows(scope)):
            if old := scope.state.tables[effect.table].get(named[IDENTITY]):
                scope.variables["row"] = old
                if (new := fill(scope, dict(old))) != old:
                    if GUESSED in old:
                        new[GUESSED] = [column for column in old[GUESSED] if new.get(column) == old.get(column)]
                    changes[old[IDENTITY]] = new
        scope.variables["row"] = outer
        if changes:
            scope.change(effect.table, changes)

    return update


def _delete(compile: Compiler, effect: Delete) -> Perform:
    rows = compile(effect.rows)
    return lambda scope: delete(scope, compile.tables, effect.table, as_list(rows(scope)))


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


def _filler(compile: Compiler, values: Sequence[tuple[str, Expr]]) -> Callable[[Scope, Row], Row]:
    cells: list[tuple[str, Evaluate]] = [(column, compile(value)) for column, value in values]

    def fill(scope: Scope, row: Row) -> Row:
        scope.variables["new"] = row
        for column, evaluate in cells:
            if (value := evaluate(scope)) is ABSENT:
                row.pop(column, None)
            else:
                row[column] = value
        return row

    return fill

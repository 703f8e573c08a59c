"""Carry out inserts, updates and deletes. What a doubted one stores is marked."""

from collections.abc import Callable, Iterable, Sequence

from reapipe.engine.assignments import compile_values
from reapipe.engine.compiler import Compiler
from reapipe.engine.deletes import delete
from reapipe.engine.doubts import Cause, causes_in
from reapipe.engine.marks import mark_cells, store
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.engine.side_effects import compile_side_effect
from reapipe.engine.state import cells
from reapipe.model import lexicon
from reapipe.model.expressions import Absent, Follow, walk
from reapipe.model.program import Delete, Effect, ForEach, Insert, SideEffect, Table, Update
from reapipe.model.values import ABSENT, GUESSED, IDENTITY, POSITION, Row, as_list, is_scalar, text
from reapipe.model.words import stems

Perform = Callable[[Scope], None]
_Change = Callable[[Scope, list[Row], Sequence[Cause]], None]
"""Carries out an effect on the rows that it names, given the doubts of whether it happens at all."""


def compile_effects(compile: Compiler, effects: Sequence[Effect | SideEffect]) -> Perform:
    steps = [_compile(compile, effect) for effect in effects]

    def perform(scope: Scope) -> None:
        for step in steps:
            step(scope)

    return perform


def _compile(compile: Compiler, effect: Effect | SideEffect) -> Perform:
    if isinstance(effect, ForEach):
        return _for_each(compile, effect)
    if isinstance(effect, SideEffect):
        return compile_side_effect(compile, effect)
    when, rows = compile(effect.when), compile(Absent() if isinstance(effect, Insert) else effect.rows)
    if isinstance(effect, Insert):
        perform = _insert(compile, effect)
    elif isinstance(effect, Update):
        perform = _update(compile, effect)
    else:
        perform = _delete(compile, effect)

    def choose(scope: Scope) -> list[Row] | None:
        return as_list(rows(scope)) if when(scope) else None

    def run(scope: Scope) -> None:
        chosen, causes = scope.traced(choose)
        scope.write.unshown += causes
        if chosen is not None:
            perform(scope, chosen, [*scope.write.causes, *causes])

    return run


def _insert(compile: Compiler, effect: Insert) -> _Change:
    table, fill = compile.tables[effect.table], compile_values(compile, effect.values)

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
        mark_cells(scope, table.name, row, doubted | {IDENTITY: causes} if causes else doubted)
        scope.state = scope.state._replace(inserted=position + 1)
        store(scope, table.name, {identity: row})
        scope.variables[effect.name], scope.write.changed = row, True

    return insert


def _update(compile: Compiler, effect: Update) -> _Change:
    table, fill = compile.tables[effect.table], compile_values(compile, effect.values)
    is_addressed = not table.key or not any(isinstance(node, Follow) for node in walk(effect.rows))

    def update(scope: Scope, rows: list[Row], causes: Sequence[Cause]) -> None:
        changes, outer = {}, scope.variables.get("row")
        for named in rows:
            if old := scope.state.tables[table.name].get(named[IDENTITY]):
                scope.variables["row"], new = old, dict(old)
                doubted = fill(scope, new)
                for column in _reached(table, old, new, scope.write.members if is_addressed else ()) if causes else ():
                    doubted[column] = [*doubted.get(column, ()), *causes]
                mark_cells(scope, table.name, new, doubted)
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

    `stock` may be for `in_stock` too, and a member that is named after no column could have been for any.
    """
    columns = [column for column in (*table.stored, *table.computed) if column not in table.key]
    reached = {column for column in table.stored if old.get(column, ABSENT) != new.get(column, ABSENT)}
    for member in members:
        reached.update([column for column in columns if _bare(member) in _bare(column)] or columns)
    return sorted(reached)


def _bare(name: str) -> str:
    """One spelling for `author`, `authorId` and `author_ids`."""
    return "".join(stem for stem in stems(name) if stem not in lexicon.IDS)


def _delete(compile: Compiler, effect: Delete) -> _Change:
    return lambda scope, rows, causes: delete(scope, compile.tables, effect.table, rows, causes)


def _for_each(compile: Compiler, effect: ForEach) -> Perform:
    items, perform = compile(effect.items), compile_effects(compile, effect.effects)
    names = [node.name for node in walk(effect.effects) if isinstance(node, Insert)]

    def for_each(scope: Scope) -> None:
        made: dict[str, list[Row]] = {name: [] for name in names}
        start, listed = len(scope.doubts), as_list(items(scope))
        scope.write.causes = [*scope.write.causes, *causes_in(scope.doubts[start:])]
        for item in listed:
            scope.within("item", item, perform)
            for name, rows in made.items():
                rows += as_list(scope.variables.pop(name, None))
        scope.variables |= made

    return for_each

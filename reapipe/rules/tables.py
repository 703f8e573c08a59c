"""Give a model the tables and the columns that rules declare."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from reapipe.engine.compiler import Compiler
from reapipe.engine.formulas import Formula
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.mistakes import unknown
from reapipe.model import expressions as e
from reapipe.model import lexicon
from reapipe.model.program import Case, Insert, LaterStart, Model, Reference, Table, Update
from reapipe.model.values import ABSENT, GUESSED, IDENTITY, POSITION, Row
from reapipe.model.words import normal
from reapipe.rules import state
from reapipe.rules.calls import Misuse
from reapipe.rules.files import RulesFile
from reapipe.rules.knowledge import Knowledge
from reapipe.rules.registry import ColumnRule, Storage
from reapipe.rules.transaction import Transaction


def with_storage(model: Model, storage: Storage, file: RulesFile) -> Model:
    tables = {table.name: table for table in model.tables}
    try:
        defaults = {name: state.as_json(value) for name, value in storage.columns.items() if value is not ABSENT}
        make = _extended if storage.key is None else _new_table
        tables[storage.table] = make(tables, storage, defaults)
    except Misuse as error:
        raise file.mistake(storage.line, str(error)) from None
    more = tuple((name, e.Const(value)) for name, value in defaults.items())

    def with_defaults(node: Any) -> Any:
        is_extended = isinstance(node, Insert) and node.table == storage.table
        return replace(node, values=(*more, *node.values)) if is_extended else node

    operations = e.rewrite(model.operations, with_defaults)
    later = tuple(_with_cells(start, storage.table, defaults) for start in model.later_starts)
    return replace(model, tables=tuple(tables.values()), operations=operations, later_starts=later)


def with_column(model: Model, declared: ColumnRule, file: RulesFile, knowledge: Knowledge) -> Model:
    """The column is computed by the rule, and nothing stores or doubts it any more."""
    tables, column = {table.name: table for table in model.tables}, declared.column
    try:
        table = _named(tables, declared.table)
        _check_computable(table, declared)
    except Misuse as error:
        raise file.mistake(declared.rule.line, str(error)) from None
    formula = e.Supplied(declared.rule.name, partial(_compile_column, declared, file, knowledge))
    tables[table.name] = replace(
        table,
        stored=tuple(name for name in table.stored if name != column),
        computed=table.computed | {column: formula},
        defaults={name: value for name, value in table.defaults.items() if name != column},
        rows=tuple(_without(row, column) for row in table.rows),
    )
    forget = partial(_forgetting, table.name, column)
    about = {entry.tool for entry in model.coverage if entry.table == table.name}
    operations = [
        replace(
            operation,
            cases=tuple(_sparing(case, table.name, column) for case in operation.cases),
            verbatim=() if operation.tool in about else operation.verbatim,
        )
        for operation in e.rewrite(model.operations, forget)
    ]
    shapes = e.rewrite(model.shapes, forget)
    return replace(model, tables=tuple(tables.values()), shapes=shapes, operations=tuple(operations))


def _new_table(tables: dict[str, Table], storage: Storage, defaults: Row) -> Table:
    name, key = storage.table, storage.key or ()
    if name in tables:
        raise Misuse(f"There is a table {name!r} already. Choose another name, or give it more with `add_columns`.")
    stored = tuple(dict.fromkeys([*key, *storage.columns, *storage.references]))
    if not (name and stored and all(column[:1] not in ("", "#") for column in stored)):
        raise Misuse("A table needs a name and columns, whose names do not start with #.")
    for target in storage.references.values():
        if target != name and not _named(tables, target).key:
            raise Misuse(f"{target} is a document, so nothing can refer to it.")
    position = sum(len(table.rows) for table in tables.values())
    return Table(
        name,
        key,
        stable=len(key) == 1,
        stored=stored,
        references={column: Reference(target, on_delete="cascade") for column, target in storage.references.items()},
        defaults=defaults,
        label=next((column for label in lexicon.LABELS for column in stored if normal(column) == label), None),
        rows=() if key else (defaults | {IDENTITY: "", POSITION: position},),
    )


def _extended(tables: dict[str, Table], storage: Storage, defaults: Row) -> Table:
    table = _named(tables, storage.table)
    if taken := [name for name in storage.columns if name in table.stored or name in table.computed]:
        raise Misuse(f"{table.name} has a column {taken[0]!r} already.")
    rows = tuple(row | defaults for row in table.rows)
    return replace(table, stored=(*table.stored, *storage.columns), defaults=table.defaults | defaults, rows=rows)


def _with_cells(start: LaterStart, table: str, cells: Row) -> LaterStart:
    if table not in start.rows:
        return start
    return replace(start, rows=start.rows | {table: tuple(row | cells for row in start.rows[table])})


def _named(tables: dict[str, Table], name: str) -> Table:
    if name not in tables:
        raise Misuse(unknown("table", str(name), tables))
    return tables[name]


def _check_computable(table: Table, declared: ColumnRule) -> None:
    column = declared.column
    if not declared.rule.takes(2):
        raise Misuse(f"{declared.rule.name} must take (row, state).")
    if column not in table.stored and column not in table.computed:
        raise Misuse(unknown(f"column of {table.name}", str(column), (*table.stored, *table.computed)))
    if column in table.key:
        raise Misuse(f"{column} is the key of {table.name}, so it must be stored.")
    if isinstance(earlier := table.computed.get(column), e.Supplied):
        raise Misuse(f"{table.name}.{column} is computed by {earlier.name} already.")


def _without(row: Row, column: str) -> Row:
    kept = {name: value for name, value in row.items() if name != column}
    return kept | {GUESSED: [name for name in row[GUESSED] if name != column]} if GUESSED in row else kept


def _forgetting(table: str, column: str, node: Any) -> Any:
    """A part of a program, less its writes to a column and its doubts of it."""
    match node:
        case e.Doubted(e.Column() as read) if (read.table, read.name) == (table, column):
            return read
        case Insert() | Update() if node.table == table:
            return replace(node, values=tuple(pair for pair in node.values if pair[0] != column))
    return node


def _sparing(case: Case, table: str, column: str) -> Case:
    effects = (
        replace(effect, columns=tuple(name for name in effect.columns if (effect.table, name) != (table, column)))
        for effect in case.side_effects
    )
    return replace(case, side_effects=tuple(effect for effect in effects if effect.columns))


def _compile_column(declared: ColumnRule, file: RulesFile, knowledge: Knowledge, compile: Compiler) -> Formula:
    rule = declared.rule

    def formula(scope: Scope, row: Row) -> Json:
        table, transaction = compile.tables[declared.table], Transaction(compile, scope, knowledge, is_writable=False)
        scope.rules += (rule.name,) * (rule.name not in scope.rules)
        selection, scope.selection = scope.selection, None
        with file.running(rule):
            value = rule.function(state.Row(transaction, table, row), state.State(transaction))
            value, scope.selection = state.as_cell(table, declared.column, value), selection
        return value

    return formula

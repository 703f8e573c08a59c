"""Run the start rules, which correct and complete the rows that a capture began with."""

from collections.abc import Sequence
from operator import itemgetter

from msgspec.structs import replace

from reapipe.engine.environment import Environment
from reapipe.model.program import Model, Table
from reapipe.model.values import DOUBTED, GUESSED, IDENTITY, POSITION, Row
from reapipe.rules.files import RulesFile
from reapipe.rules.knowledge import Knowledge
from reapipe.rules.registry import Rule
from reapipe.rules.state import State
from reapipe.rules.transaction import Transaction


def with_start_rows(model: Model, rules: Sequence[Rule], file: RulesFile, knowledge: Knowledge) -> Model:
    if not rules:
        return model
    environment = Environment((), (), model)
    scope = environment.scope(environment.initial, {})
    scope.salt, scope.now = f"{scope.salt}/start", model.clock
    for rule in rules:
        if not rule.takes(1):
            raise file.mistake(rule.line, f"{rule.name} must take (state).")
        with file.running(rule):
            rule.function(State(Transaction(environment.compiler, scope, knowledge, is_trusted=True)))
    rows = {
        table.name: [_first(table, row) for row in scope.state.tables[table.name].where()] for table in model.tables
    }
    for position, row in enumerate(sorted((row for held in rows.values() for row in held), key=itemgetter(POSITION))):
        row[POSITION] = position
    return replace(model, tables=tuple(replace(table, rows=tuple(rows[table.name])) for table in model.tables))


def _first(table: Table, row: Row) -> Row:
    """A copy in which what a rule doubted counts as guessed, since a model's own rows have no other doubt."""
    first, marks = {column: value for column, value in row.items() if column != DOUBTED}, row.get(DOUBTED, {})
    doubted = [column for column in table.stored if column in marks or IDENTITY in marks]
    return first | {GUESSED: list(dict.fromkeys([*row.get(GUESSED, ()), *doubted]))} if doubted else first

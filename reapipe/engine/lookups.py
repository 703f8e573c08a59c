"""Compile the commonest way to name a row: by parts of the path, and by cells of the rows that were named before it.

    first(issues where number = path.number, repository = repo.id)

It is looked up at one go if its table and those rows are sure, and its values are plain. If not, it is searched for as
any other rows are.
"""

from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.indexes import Values
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.values import DOUBTED, GUESSED


def compile_lookup(compile: Compile, node: e.Rows, search: Formula) -> Formula:
    """The same as `search`, which gives the first of these rows."""
    table, sides = node.table, dict(node.where)
    columns, sources = tuple(sides), [source for side in sides.values() if (source := _source(compile, side))]
    if not sides or len(sources) < len(sides) or not all(compile.is_cell(e.Column(table, name)) for name in columns):
        return search

    def lookup(scope: Scope, row: Json) -> Json:
        if table in (state := scope.state).doubted:
            return search(scope, row)
        values: Values = ()
        for variable, name in sources:
            if variable is None:
                value = scope.inputs["path"].get(name) if "path" in scope.inputs else None
            else:
                held = scope.variables.get(variable)
                value = held.get(name) if type(held) is dict and DOUBTED not in held and GUESSED not in held else None
            if not value or (type(value) is not str and type(value) is not int):
                return search(scope, row)
            values += (f"{value}",)
        found = state.tables[table].where(columns, values)
        return found[0] if found else None

    return lookup


def _source(compile: Compile, node: e.Expr) -> tuple[str | None, str | int] | None:
    """The variable that holds a value, or None for the path, and the name that it has there."""
    match node:
        case e.Input(("path", parameter)):
            return None, parameter
        case e.Column(table, name, e.Var(variable)) if variable != "row" and compile.is_cell(e.Column(table, name)):
            return variable, name
        case e.Apply("filled", (value, _)):
            return _source(compile, value)
    return None

"""Compile the expressions that fetch a value: a constant, a part of the request, a variable or a column."""

from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.values import ABSENT, pick


def compile_const(compile: Compile, node: e.Const) -> Formula:
    value = node.value
    return lambda scope, row: value


def compile_absent(compile: Compile, node: e.Absent) -> Formula:
    return lambda scope, row: ABSENT


def compile_input(compile: Compile, node: e.Input) -> Formula:
    pointer = node.pointer
    match pointer:
        case ("path" | "query" as place, name):
            return lambda scope, row: scope.inputs[place].get(name, ABSENT) if place in scope.inputs else ABSENT
    return lambda scope, row: pick(scope.inputs, pointer)


def compile_var(compile: Compile, node: e.Var) -> Formula:
    name = node.name
    return (lambda scope, row: row) if name == "row" else lambda scope, row: scope.variables.get(name)


def compile_get(compile: Compile, node: e.Get) -> Formula:
    of, pointer = compile.formula(node.of), node.pointer
    return lambda scope, row: pick(of(scope, row), pointer)


def compile_column(compile: Compile, node: e.Column) -> Formula:
    read = compile.reader(node.table, node.name)
    match node.of:
        case e.Var("row"):
            return read
        case e.Var(name):
            return lambda scope, row: read(scope, scope.variables.get(name))
    of = compile.formula(node.of)
    return lambda scope, row: read(scope, of(scope, row))


def compile_before(compile: Compile, node: e.Before) -> Formula:
    of = compile.formula(node.of)

    def before(scope: Scope, row: Json) -> Json:
        after, scope.state = scope.state, scope.before
        result, scope.state = of(scope, row), after
        return result

    return before

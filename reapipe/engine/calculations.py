"""Compile the expressions that work a value out from others: functions, choices, texts and lists."""

from collections.abc import Callable, Iterator
from itertools import repeat

from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, as_list, is_blank, present


def compile_apply(compile: Compile, node: e.Apply) -> Formula:
    match node.function, node.arguments:
        case "not", [e.Var(name)] if name != "row":
            return lambda scope, row: not scope.variables.get(name)
        case "and", parts if all(isinstance(part, e.Var) and part != e.ROW for part in parts):
            names = [part.name for part in parts if isinstance(part, e.Var)]
            return lambda scope, row: all(map(scope.variables.get, names))
    function, arguments = FUNCTIONS[node.function], [compile.formula(argument) for argument in node.arguments]
    match node.function, arguments:
        case "not", [only]:
            return lambda scope, row: not only(scope, row)
        case "and", [one, other]:
            return lambda scope, row: bool(one(scope, row) and other(scope, row))
        case "and", [one, other, third]:
            return lambda scope, row: bool(one(scope, row) and other(scope, row) and third(scope, row))
        case "else", [one, other]:
            return lambda scope, row: other(scope, row) if (value := one(scope, row)) is ABSENT else value
        case "lookup", [one, known, other]:
            return lambda scope, row: (
                other(scope, row) if (v := function(one(scope, row), known(scope, row), ABSENT)) is ABSENT else v
            )
        case "filled", [one, other]:
            return lambda scope, row: value if (value := one(scope, row)) or not is_blank(value) else other(scope, row)
        case _, [only]:
            return lambda scope, row: function(only(scope, row))
        case _, [one, other]:
            return lambda scope, row: function(one(scope, row), other(scope, row))
    return lambda scope, row: function(*[argument(scope, row) for argument in arguments])


def compile_if(compile: Compile, node: e.If) -> Formula:
    condition, then, otherwise = map(compile.formula, (node.condition, node.then, node.otherwise))
    return lambda scope, row: then(scope, row) if condition(scope, row) else otherwise(scope, row)


def compile_each(compile: Compile, node: e.Each) -> Formula:
    of, values = compile.formula(node.of), compile_loop(compile, node)
    return lambda scope, row: items if (items := of(scope, row)) is ABSENT else present(values(scope, row, items))


def compile_loop(compile: Compile, node: e.Each) -> Callable[[Scope, Json, Json], Iterator[Json]]:
    """The value for each of some items, worked out only when it is taken."""
    value, name = compile.formula(node.value), node.name
    if name == "row":
        return lambda scope, row, items: map(value, repeat(scope), as_list(items))

    def values(scope: Scope, row: Json, items: Json) -> Iterator[Json]:
        variables = scope.variables
        for item in as_list(items):
            outer, variables[name] = variables.get(name), item
            result, variables[name] = value(scope, row), outer
            yield result

    return values

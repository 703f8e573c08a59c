"""Compile the expressions that find rows: by a reference, or by the values of some columns."""

from reapipe.engine.formulas import Compile, Formula, Search, Where
from reapipe.engine.indexes import Values
from reapipe.engine.lookups import compile_lookup
from reapipe.engine.marks import note_lookup
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.values import ABSENT, as_list, text


def compile_follow(compile: Compile, node: e.Follow) -> Formula:
    of, table = compile.formula(node.of), node.table

    def follow(scope: Scope, row: Json) -> Json:
        named, rows = of(scope, row), scope.state.tables[table]
        if type(named) is int or type(named) is str:
            return rows.get(f"{named}")
        if type(named) is list:
            return list(filter(None, map(rows.get, map(text, named))))
        return None if named is None or named is ABSENT else rows.get(text(named))

    return follow


def compile_rows(compile: Compile, node: e.Rows) -> Formula:
    table = node.table
    columns, values = compile.search(table, [pair for pair in node.where if not compile.is_computed(table, pair[0])])
    computed = _sides(compile, table, [pair for pair in node.where if pair[0] not in columns])

    def rows(scope: Scope, row: Json) -> Json:
        found = scope.state.tables[table].where(columns, values(scope, row))
        for read, value in computed:
            wanted = text(value(scope, row))
            found = [one for one in found if wanted in map(text, as_list(read(scope, one)))]
        return found

    return rows if computed else lambda scope, row: scope.state.tables[table].where(columns, values(scope, row))


def compile_aggregate(compile: Compile, node: e.Apply) -> Formula | None:
    """The count or the first of the rows that a search finds. None for any other function."""
    match node.function, node.arguments:
        case "count", [e.Rows(table, where)] if not any(compile.is_computed(table, column) for column, _ in where):
            columns, values = compile.search(table, where)
            return lambda scope, row: scope.state.tables[table].count(columns, values(scope, row))
        case "first", [e.Rows() as rows]:
            return compile_lookup(compile, rows, _first_row(compile, rows))
    return None


def compile_search(compile: Compile, table: str | None, where: Where) -> Search:
    """Working out its values also notes the doubted rows of `table` that they reach."""
    formulas = {name: compile.formula(value) for name, value in where}
    columns, parts = tuple(formulas), tuple(formulas.values())

    def values(scope: Scope, row: Json) -> Values:
        wanted: Values = ()
        for part in parts:
            wanted += (value if type(value := part(scope, row)) is str else text(value),)
        if table in scope.state.doubted and table and not scope.is_quiet:
            note_lookup(scope, table, columns, wanted)
        return wanted

    return Search(columns, values)


def _first_row(compile: Compile, node: e.Rows) -> Formula:
    """Once a row is found by its name, it no longer matters what other rows may be called."""
    find, sides = compile_rows(compile, node), _sides(compile, node.table, node.where)
    references = compile.tables[node.table].references if node.table in compile.tables else {}
    is_named = any(name not in references for name, _ in node.where)

    def first(scope: Scope, row: Json) -> Json:
        start, found = len(scope.doubts), find(scope, row)
        if found and is_named and len(scope.doubts) > start:
            del scope.doubts[start:]
            for read, value in sides:
                read(scope, found[0])
                value(scope, row)
        return found[0] if found else None

    return first


def _sides(compile: Compile, table: str, where: Where) -> list[tuple[Formula, Formula]]:
    return [(compile.reader(table, name), compile.formula(value)) for name, value in where]

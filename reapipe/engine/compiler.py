"""Turn expressions into closures, once."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from threading import RLock
from typing import TypeGuard

from msgspec.structs import replace

from reapipe.engine import generators
from reapipe.engine.doubts import place
from reapipe.engine.indexes import Columns, Values
from reapipe.engine.marks import note_cell, note_lookup, note_members
from reapipe.engine.memory import Memory, Render
from reapipe.engine.queries import CompiledQuery, sorter
from reapipe.engine.scope import Evaluate, Scope
from reapipe.engine.state import RowSet
from reapipe.engine.view_fields import as_viewed
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.clocks import write_clock
from reapipe.model.exchange import Selection
from reapipe.model.functions import FUNCTIONS
from reapipe.model.program import Table
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, VIEWS, Row, as_list, is_blank, pick, present, text

_COMPILING = RLock()
"""Keeps other threads from a reader whose formula is not compiled yet."""


class Compiler:
    """Compiles expressions over some tables and shapes. With `remember`, neither may change afterwards."""

    def __init__(
        self, tables: Iterable[Table] = (), shapes: Mapping[str, e.Expr] | None = None, *, remember: bool = False
    ) -> None:
        self.tables = {table.name: table for table in tables}
        self.shapes = {} if shapes is None else shapes
        self._readers: dict[tuple[str, str], Callable[[Scope, Row], Json]] = {}
        self._renderers: dict[str, Render] = {}
        self.memory = Memory(self.tables, self.shapes) if remember else None

    def __call__(self, node: e.Expr) -> Evaluate:
        return getattr(self, f"_{type(node).__name__.lower()}")(node)  # type: ignore[no-any-return]

    def reader(self, table: str, column: str) -> Callable[[Scope, Row], Json]:
        """How to get a column of a row, whether it is stored or computed."""
        with _COMPILING:
            if (table, column) not in self._readers:

                def read(scope: Scope, row: Row) -> Json:
                    if DOUBTED in row or GUESSED in row:
                        note_cell(scope, table, row, column)
                    if formula is None:
                        return row.get(column, ABSENT)
                    if scope.variables.get("row") is row:
                        return formula(scope)
                    return scope.within("row", row, formula)

                self._readers[table, column] = read  # Before it is compiled, since a path follows from its parent's.
                formula = self(self.tables[table].computed[column]) if self._is_computed(table, column) else None
            return self._readers[table, column]

    def caveat(self, caveat: e.Caveat) -> Callable[[Scope], bool]:
        """Whether a caveat applies to a call. What its condition reads is no part of the answer, and adds no doubt."""
        when, after_writes = self._truth(caveat.when), caveat.after_writes
        return lambda scope: not (after_writes and scope.is_at_start) and bool(scope.quietly(when))

    def _truth(self, node: e.Expr) -> Evaluate:
        """For a value of which only the truth counts, stop at the first part that settles it."""
        match node:
            case e.Apply("and" | "or" as function, parts):
                tests, settle = [self._truth(part) for part in parts], all if function == "and" else any
                return lambda scope: settle(test(scope) for test in tests)
            case e.Apply("count", (e.Each(name=name) as each,)):
                of, value = self(each.of), self(each.value)
                return lambda scope: any(scope.within(name, item, value) is not ABSENT for item in as_list(of(scope)))
        return self(node)

    def _is_computed(self, table: str, column: str) -> bool:
        return table in self.tables and column in self.tables[table].computed

    def _const(self, node: e.Const) -> Evaluate:
        value = node.value
        return lambda _: value

    def _absent(self, node: e.Absent) -> Evaluate:
        return lambda _: ABSENT

    def _input(self, node: e.Input) -> Evaluate:
        pointer = node.pointer
        match pointer:
            case ("path" | "query" as place, name):
                return lambda scope: scope.inputs[place].get(name, ABSENT) if place in scope.inputs else ABSENT
        return lambda scope: pick(scope.inputs, pointer)

    def _var(self, node: e.Var) -> Evaluate:
        name = node.name
        return lambda scope: scope.variables.get(name)

    def _get(self, node: e.Get) -> Evaluate:
        of, pointer = self(node.of), node.pointer
        return lambda scope: pick(of(scope), pointer)

    def _column(self, node: e.Column) -> Evaluate:
        of, read = self(node.of), self.reader(node.table, node.name)

        def column(scope: Scope) -> Json:
            rows = of(scope)
            if type(rows) is dict:
                return read(scope, rows)
            return present(read(scope, row) for row in rows if type(row) is dict) if type(rows) is list else None

        if not isinstance(node.of, e.Var):
            return column
        variable, name = node.of.name, node.name
        if self._is_computed(node.table, name):
            return lambda scope: (
                read(scope, row) if type(row := scope.variables.get(variable)) is dict else column(scope)
            )
        return lambda scope: (
            row.get(name, ABSENT)
            if type(row := scope.variables.get(variable)) is dict and DOUBTED not in row and GUESSED not in row
            else column(scope)
        )

    def _follow(self, node: e.Follow) -> Evaluate:
        of, table = self(node.of), node.table

        def follow(scope: Scope) -> Json:
            named, get = of(scope), scope.state.tables[table].get
            if type(named) is int or type(named) is str:
                return get(str(named))
            if type(named) is list:
                return [row for identity in named if (row := get(text(identity)))]
            return None if named is None or named is ABSENT else get(text(named))

        return follow

    def _rows(self, node: e.Rows) -> Evaluate:
        table = node.table
        columns, values = self.search(table, [pair for pair in node.where if not self._is_computed(table, pair[0])])
        others = [(self.reader(table, name), self(value)) for name, value in node.where if name not in columns]

        def rows(scope: Scope) -> Json:
            found = scope.state.tables[table].where(columns, values(scope))
            for read, value in others:
                wanted = text(value(scope))
                found = [row for row in found if wanted in map(text, as_list(read(scope, row)))]
            return found

        return rows if others else lambda scope: scope.state.tables[table].where(columns, values(scope))

    def search(self, table: str, where: Iterable[tuple[str, e.Expr]]) -> tuple[Columns, Callable[[Scope], Values]]:
        """As `_lookup`, for finding rows: it also notes the doubted rows that the values reach."""
        columns, values = self._lookup(where)

        def noting(scope: Scope) -> Values:
            wanted = values(scope)
            if table in scope.state.doubted and not scope.is_quiet:
                note_lookup(scope, table, columns, wanted)
            return wanted

        return columns, noting

    def _lookup(self, where: Iterable[tuple[str, e.Expr]]) -> tuple[Columns, Callable[[Scope], Values]]:
        values = {name: self(value) for name, value in where}
        match [*values.values()]:
            case [only]:
                return tuple(values), lambda scope: (text(only(scope)),)
            case [one, other]:
                return tuple(values), lambda scope: (text(one(scope)), text(other(scope)))
        return tuple(values), lambda scope: tuple([text(value(scope)) for value in values.values()])

    def _each(self, node: e.Each) -> Evaluate:
        of, value, name = self(node.of), self(node.value), node.name

        def each(scope: Scope) -> Json:
            items = of(scope)
            return items if items is ABSENT else present(scope.within(name, item, value) for item in as_list(items))

        return each

    def _sorted(self, node: e.Sorted) -> Evaluate:
        of, sort = self(node.of), sorter(self, node.keys)
        return lambda scope: sort(scope, items) if type(items := of(scope)) is list else items

    def _object(self, node: e.Object) -> Evaluate:
        plain = {name: value for name, value in node.members if self.is_cell(value)}
        others = [(name, self(value)) for name, value in node.members if name not in plain]
        blank, cells = dict.fromkeys(name for name, _ in node.members), [(n, cell.name) for n, cell in plain.items()]
        rest = self(node.rest) if node.rest else None

        def build(scope: Scope) -> Json:
            if scope.selection:
                return selected(scope, scope.selection)
            result: dict[str, Json] = blank.copy()
            row, doubts = scope.variables.get("row") or {}, scope.doubts
            for name, column in cells:
                try:
                    result[name] = row[column]
                except KeyError:
                    del result[name]
            if cells and (DOUBTED in row or GUESSED in row):
                note_members(scope, row, plain)
            start = len(doubts)
            for name, evaluate in others:
                if (value := evaluate(scope)) is ABSENT:
                    del result[name]
                else:
                    result[name] = value
                if doubts and len(doubts) > start:
                    place(doubts, start, name)
                    start += 1
            return more | result if rest and isinstance(more := rest(scope), dict) else result

        @cache
        def members() -> dict[str, Evaluate]:
            return {name: self(cell) for name, cell in plain.items()} | dict(others)

        def selected(scope: Scope, selection: Selection) -> Json:
            result, compiled = {}, members()
            for name in filter(compiled.__contains__, selection):
                start, scope.selection = len(scope.doubts), selection[name]
                if (value := compiled[name](scope)) is not ABSENT:
                    result[name] = value
                place(scope.doubts, start, name)
            scope.selection = None
            more, scope.selection = rest and rest(scope), selection
            return (
                {name: more[name] for name in selection if name in more} | result if isinstance(more, dict) else result
            )

        return build

    def is_cell(self, node: e.Expr) -> TypeGuard[e.Column]:
        """Whether an expression just reads a stored column of `row`, as most members of a shape do."""
        return isinstance(node, e.Column) and node.of == e.ROW and not self._is_computed(node.table, node.name)

    def _items(self, node: e.Items) -> Evaluate:
        items = [self(item) for item in node.items]
        return lambda scope: _each_placed(scope, lambda scope, item: item(scope), items)

    def _apply(self, node: e.Apply) -> Evaluate:
        match node:
            case e.Apply("count", (e.Rows(table, where),)) if not any(self._is_computed(table, c) for c, _ in where):
                columns, values = self.search(table, where)
                return lambda scope: scope.state.tables[table].count(columns, values(scope))
            case e.Apply("first", (e.Rows() as rows,)):
                return self._first_row(rows)
        function, arguments = FUNCTIONS[node.function], [self(argument) for argument in node.arguments]
        match node.function, arguments:
            case "not", [only]:
                return lambda scope: not only(scope)
            case "and", [one, other]:
                return lambda scope: bool(one(scope) and other(scope))
            case "and", [one, other, third]:
                return lambda scope: bool(one(scope) and other(scope) and third(scope))
            case "else", [one, other]:
                return lambda scope: other(scope) if (value := one(scope)) is ABSENT else value
            case "lookup", [one, known, other]:
                return lambda scope: other(scope) if (v := function(one(scope), known(scope), ABSENT)) is ABSENT else v
            case "filled", [one, other]:
                return lambda scope: value if (value := one(scope)) or not is_blank(value) else other(scope)
            case _, [only]:
                return lambda scope: function(only(scope))
            case _, [one, other]:
                return lambda scope: function(one(scope), other(scope))
        return lambda scope: function(*[argument(scope) for argument in arguments])

    def _first_row(self, node: e.Rows) -> Evaluate:
        """Once a row is found by its name, it no longer matters what other rows may be called."""
        find, readers = self(node), [(self.reader(node.table, name), self(value)) for name, value in node.where]
        references = self.tables[node.table].references if node.table in self.tables else {}
        is_named = any(name not in references for name, _ in node.where)

        def first(scope: Scope) -> Json:
            start, found = len(scope.doubts), find(scope)
            if found and is_named and len(scope.doubts) > start:
                del scope.doubts[start:]
                for read, value in readers:
                    read(scope, found[0])
                    value(scope)
            return found[0] if found else None

        return first

    def _if(self, node: e.If) -> Evaluate:
        condition, then, otherwise = self(node.condition), self(node.then), self(node.otherwise)
        return lambda scope: then(scope) if condition(scope) else otherwise(scope)

    def _template(self, node: e.Template) -> Evaluate:
        parts = [p.value if isinstance(p, e.Const) and type(p.value) is str else self(p) for p in node.parts]

        def template(scope: Scope) -> str:
            result = ""
            for part in parts:
                if type(value := part if isinstance(part, str) else part(scope)) is str:
                    result += value
                elif value is not None:
                    result += text(value)
            return result

        return template

    def _show(self, node: e.Show) -> Evaluate:
        of, shape, renderers = self(node.of), node.shape, self._renderers

        def show(scope: Scope) -> Json:
            rows, render = of(scope), renderers.get(shape) or self._renderer(shape)
            if type(rows) is dict:
                return _rendered(render, scope, rows)
            return _each_placed(scope, partial(_rendered, render), rows) if type(rows) is list else None

        return show

    def _renderer(self, name: str) -> Render:
        """Compiled on first use, since a shape may show itself."""
        evaluate = self(self.shapes[name])

        def render(scope: Scope, row: Row) -> Json:
            if (showing := (name, id(row), id(scope.selection))) in scope.showing:  # References run in a circle.
                return None
            scope.showing.add(showing)
            result = scope.within("row", row, evaluate)
            scope.showing.remove(showing)
            return result

        self._renderers[name] = self.memory.remembering(e.Show(name, e.ROW), render) if self.memory else render
        return self._renderers[name]

    def _before(self, node: e.Before) -> Evaluate:
        of = self(node.of)

        def before(scope: Scope) -> Json:
            after, scope.state = scope.state, scope.before
            result, scope.state = of(scope), after
            return result

        return before

    def _doubted(self, node: e.Doubted) -> Evaluate:
        of, caveat, applies = self(node.of), node.caveat, self.caveat(node.caveat)

        def doubted(scope: Scope) -> Json:
            if applies(scope):
                scope.doubts.append(caveat)
            return of(scope)

        return doubted

    def _now(self, node: e.Now) -> Evaluate:
        return lambda scope: write_clock(scope.now + node.offset, node.format)

    def _mint(self, node: e.Mint) -> Evaluate:
        return partial(generators.mint, node)

    def _next(self, node: e.Next) -> Evaluate:
        columns, values = self._lookup(node.per)
        recorded = [(RowSet.of(self.tables[table].rows), name) for table, name in node.columns if table in self.tables]

        def next_number(scope: Scope) -> int:
            """A recorded row's number stays taken, though the state may have lost all trace of that row."""
            parent = values(scope)
            floor = max([node.floor, *(rows.highest(name, columns, parent) for rows, name in recorded)])
            return generators.next_number(replace(node, floor=floor), scope, columns, parent)

        return next_number

    def _unique(self, node: e.Unique) -> Evaluate:
        of, (columns, values) = self(node.of), self._lookup(node.per)

        def unique(scope: Scope) -> Json:
            stem = of(scope)
            return generators.unique_text(node, scope, stem, columns, values(scope)) if type(stem) is str else stem

        return unique

    def _query(self, node: e.Query) -> Evaluate:
        fields = self.tables[node.table].fields if node.table in self.tables else {}
        return CompiledQuery(self, node, fields, indexed=self.memory is not None)


def _rendered(render: Render, scope: Scope, row: Json) -> Json:
    if type(row) is not dict:
        return None
    if VIEWS in row and not scope.showing:  # Not within another row, whose rendering every tool shares.
        return as_viewed(render(scope, row), row, scope.tool)
    return render(scope, row)


def _each_placed(scope: Scope, evaluate: Callable[[Scope, Json], Json], items: Iterable[Json]) -> list[Json]:
    """The value that each item gives, if any, with its doubts placed at its index."""
    values: list[Json] = []
    doubts = scope.doubts
    for item in items:
        start = len(doubts)
        if (value := evaluate(scope, item)) is not ABSENT:
            if len(doubts) > start:
                place(doubts, start, len(values))
            values.append(value)
    return values

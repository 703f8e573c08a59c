"""A rule's reads and writes, carried out as the engine's own expressions and effects, so that doubt follows them."""

from collections.abc import Collection, Mapping

from reapipe.engine.compiler import Compiler
from reapipe.engine.documents import depth
from reapipe.engine.doubts import causes_in
from reapipe.engine.effects import compile_effects
from reapipe.engine.environment import DEEPEST_WRITE
from reapipe.engine.marks import store
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.program import Delete, Effect, Insert, Table, Update
from reapipe.model.values import ABSENT, GUESSED, IDENTITY, REST, Row, primitives, same, text
from reapipe.rules.calls import Misuse
from reapipe.rules.knowledge import Knowledge


class Transaction:
    """Changes the state of one scope, which the caller may keep or throw away."""

    def __init__(
        self,
        compile: Compiler,
        scope: Scope,
        knowledge: Knowledge,
        *,
        is_writable: bool = True,
        is_trusted: bool = False,
    ) -> None:
        """What a transaction that `is_trusted` writes is sure whatever it has read, until it is told to doubt."""
        self._compile, self.tables, self.scope, self.knowledge = compile, compile.tables, scope, knowledge
        self.is_writable, self._is_trusted = is_writable, is_trusted
        self._caveats: list[e.Caveat] = []
        self._inherited: list[tuple[e.Caveat, Collection[str] | None]] = []
        self.searched: dict[str, bool] = {}
        """The tables that were read, each with whether that was for many rows rather than one."""

    def doubt(self, caveat: e.Caveat) -> None:
        self._caveats.append(caveat)
        self.scope.doubts.append(caveat)

    def inherit(self, caveat: e.Caveat, values: Collection[str] | None) -> None:
        """Doubt each later write that has one of these values in it, or with None, every later write."""
        self._inherited.append((caveat, values))

    def held(self, table: Table, identity: Json) -> Row | None:
        return self.scope.state.tables[table.name].get(text(identity))

    def read(self, table: Table, row: Row, column: str) -> Json:
        if column in table.stored or column in table.computed:
            return self._compile.reader(table.name, column)(self.scope, row)
        return row.get(REST, {}).get(column, ABSENT)

    def find(self, table: Table, cells: Mapping[str, Json]) -> list[Row]:
        self.searched[table.name] = True
        found: list[Row] = self._compile(_rows(table, cells))(self.scope)
        return found

    def first(self, table: Table, cells: Mapping[str, Json]) -> Row | None:
        self.searched.setdefault(table.name, False)
        found: Row | None = self._compile(e.apply("first", _rows(table, cells)))(self.scope)
        return found

    def show(self, table: Table, row: Row, tool: str | None) -> Json:
        """A row as a learned shape spells it, or ABSENT if its table has none."""
        shapes = self.knowledge.shapes.get(table.name, {})
        if tool is not None and tool not in shapes:
            raise Misuse(f"{tool} shows no row of {table.name}. These do: {', '.join(shapes) or 'none'}.")
        shape = shapes[tool] if tool else next(iter(shapes.values()), None)
        return self._compile(e.Show(shape, e.Const(row)))(self.scope) if shape else ABSENT

    def insert(self, table: Table, cells: Mapping[str, Json]) -> Row:
        if not table.key:
            raise Misuse(f"{table.name} is a document, which always has one row.")
        given = self._values(table, {}, cells)
        generated = {
            c: value for c, value in self.knowledge.generators.get(table.name, {}).items() if c in table.stored
        }
        if table.stable:
            generated.setdefault(table.key[0], _next_key(table))
        if lacking := [column for column in table.key if column in table.stored and column not in (*cells, *generated)]:
            raise Misuse(f"A new row of {table.name} needs its {lacking[0]}.")
        usual = {column: e.Const(value) for column, value in table.defaults.items() if column not in generated}
        values = usual | given | {column: value for column, value in generated.items() if column not in given}
        self._check_key(table, {}, cells)
        self._perform(Insert(table.name, tuple(values.items())), cells)
        made: Row = self.scope.variables["created"]
        return made

    def update(self, table: Table, row: Row, cells: Mapping[str, Json]) -> None:
        if table.stable and not same(cells.get(key := table.key[0], row[key]), row[key]):
            raise Misuse(f"The {key} of a row of {table.name} cannot change. Delete the row and insert another.")
        self._check_key(table, row, cells)
        self._perform(Update(table.name, e.Const(row), tuple(self._values(table, row, cells).items())), cells)
        if (row := self.held(table, row[IDENTITY]) or {}) and not cells.keys().isdisjoint(row.get(GUESSED, ())):
            guessed = [
                column for column in row[GUESSED] if column not in cells
            ]  # The guess was right, and is none now.
            store(self.scope, table.name, {row[IDENTITY]: row | {GUESSED: guessed}})

    def delete(self, table: Table, row: Row) -> None:
        if not table.key:
            raise Misuse(f"{table.name} is a document, which always has one row.")
        self._perform(Delete(table.name, e.Const(self.held(table, row[IDENTITY]))), {})

    def _check_key(self, table: Table, row: Row, cells: Mapping[str, Json]) -> None:
        key = {column: cells.get(column, row.get(column, ABSENT)) for column in table.key}
        if ABSENT in key.values() or cells.keys().isdisjoint(key):
            return
        if any(other[IDENTITY] != row.get(IDENTITY) for other in self._compile(_rows(table, key))(self.scope)):
            raise Misuse(f"{table.name} already has a row with the key {', '.join(map(text, key.values()))}.")

    def _values(self, table: Table, row: Row, cells: Mapping[str, Json]) -> dict[str, e.Expr]:
        if computed := [column for column in cells if column in table.computed]:
            advice = "A schema file can say that it is stored."
            raise Misuse(f"{table.name}.{computed[0]} is computed, so it cannot be written. {advice}")
        if depth(dict(cells)) > DEEPEST_WRITE:
            raise Unanswerable("too-deep", f"A row may nest {DEEPEST_WRITE} deep.")
        values = {column: value for column, value in cells.items() if column in table.stored}
        if rest := {column: value for column, value in cells.items() if column not in values}:
            values[REST] = {name: value for name, value in (row.get(REST, {}) | rest).items() if value is not ABSENT}
        return {column: e.Const(value) for column, value in values.items()}

    def _perform(self, effect: Effect, cells: Mapping[str, Json]) -> None:
        """What is written is as doubtful as all that the rule has read."""
        if not self.is_writable:
            raise Misuse("A column's rule cannot write, and nor can a checker.")
        written = set(map(text, primitives(dict(cells))))
        inherited = [caveat for caveat, values in self._inherited if values is None or not written.isdisjoint(values)]
        self.scope.write.causes = [*inherited, *(self._caveats if self._is_trusted else causes_in(self.scope.doubts))]
        compile_effects(self._compile, [effect])(self.scope)


def _next_key(table: Table) -> e.Expr:
    """The next number, as a text if the recorded keys are texts."""
    number = e.Next(((table.name, table.key[0]),))
    return e.Template((number,)) if any(isinstance(row[table.key[0]], str) for row in table.rows) else number


def _rows(table: Table, cells: Mapping[str, Json]) -> e.Rows:
    if others := [column for column in cells if column not in table.stored and column not in table.computed]:
        raise Misuse(f"Only some rows of {table.name} have {others[0]!r}, so go through the table to find them.")
    return e.Rows(table.name, tuple((column, e.Const(value)) for column, value in cells.items()))

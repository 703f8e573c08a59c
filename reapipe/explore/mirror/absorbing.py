"""Write what one answer shows into a state: new rows are added, and the cells of the others corrected."""

from collections.abc import Container, Iterable, Mapping

from reapipe.engine.environment import Environment
from reapipe.engine.scope import Scope
from reapipe.explore.mirror.new_rows import NewRow
from reapipe.explore.mirror.sightings import Sighting
from reapipe.jsontext import Json
from reapipe.learn.conventions import is_word
from reapipe.model import expressions as e
from reapipe.model.clocks import read_clock
from reapipe.model.program import Table
from reapipe.model.values import GUESSED, IDENTITY, POSITION, Row, as_list, is_blank, is_scalar, text
from reapipe.tasks.expectations import RowId


class Absorption:
    """Its scope has the call's variables, and afterwards the corrected state."""

    def __init__(self, environment: Environment, scope: Scope) -> None:
        self._compile, self._tables, self.scope = environment.compiler, environment.compiler.tables, scope
        self.shown: list[RowId] = []
        self.seen: list[RowId] = []
        self.made: list[RowId] = []
        """The rows that the answer shows as new, though the copy may have expected fewer."""
        self.untraced: list[str] = []
        self.added: list[RowId] = []
        self.corrected: list[RowId] = []
        """The rows that the answer shows to have changed."""

    def absorb_answer(
        self, sightings: Iterable[Sighting], expected: Iterable[NewRow], inserted: Container[e.Expr]
    ) -> None:
        """A new row that the answer does not show is added all the same, if its key is known.

        `inserted` are the variables that hold the rows which the operation inserts.
        """
        waiting = list(expected)
        for sighting in sightings:
            is_unbound = isinstance(sighting.source, e.Var) and sighting.source.name not in self.scope.variables
            new = next((one for one in waiting if is_unbound and one.table.name == sighting.table), None)
            if row := self._absorb(sighting, expected=new.cells if new else None):
                self.shown.append((sighting.table, row[IDENTITY]))
                if new:
                    waiting.remove(new)
                if new or (sighting.source in inserted and self.shown[-1] in self.added):
                    self.made.append(self.shown[-1])
        for table, cells in waiting:
            has_key = all(name in cells for name in table.key)
            if has_key and (row := self._absorb(Sighting(table.name, e.Absent()), expected=cells)):
                self.made.append((table.name, row[IDENTITY]))
            else:
                self.untraced.append(table.name)

    def _absorb(self, sighting: Sighting, holder: Row | None = None, expected: Row | None = None) -> Row | None:
        """The row that a sighting is of. `expected` is what the copy would have made, had it made this row."""
        table = self._tables[sighting.table]
        cells = {name: value for name, value in sighting.cells.items() if name not in table.computed}
        cells = {name: value for name, value in cells.items() if name not in table.references or _are_handles(value)}
        references = {source: name for source in sighting.inner if (name := _reference(table, source))}
        for source, name in references.items():
            cells |= self._handles(table, name, sighting.inner[source])
        implied = {**(expected or {}), **self._searched_by(table, sighting.source, holder)}
        if row := self._find(table, implied | cells, sighting.source):
            row = self._stored(table, row, {n: v for n, v in implied.items() if n in row.get(GUESSED, ())} | cells)
        elif all(is_scalar((implied | cells).get(name)) for name in table.key):
            row = self._add(table, implied | cells)
        else:
            return None
        self.seen.append((table.name, row[IDENTITY]))
        for source in sighting.inner.keys() - references.keys():
            for inner in sighting.inner[source]:
                self._absorb(inner, row)
        return row

    def _add(self, table: Table, cells: Row) -> Row:
        """What no answer has shown is guessed, as the learner would."""
        state = self.scope.state
        usual = next(iter(table.rows), {}) | table.defaults
        unseen = [name for name in table.stored if name not in cells and name in usual]
        identity = text(cells[table.key[0]]) if table.stable else f"+{state.inserted}"
        row = {name: usual[name] for name in unseen} | cells | {IDENTITY: identity, POSITION: state.inserted}
        self.scope.state = state._replace(inserted=state.inserted + 1)
        self.scope.change(table.name, {identity: row | {GUESSED: unseen} if unseen else row})
        self.added.append((table.name, identity))
        return row

    def _find(self, table: Table, cells: Row, source: e.Expr) -> Row | None:
        rows = self.scope.state.tables[table.name]
        bound = self.scope.variables.get(source.name) if isinstance(source, e.Var) else None
        columns = table.key if all(name in cells for name in table.key) else tuple(cells)
        if columns != table.key and isinstance(bound, dict):
            return rows.get(bound[IDENTITY])
        found = rows.where(columns, tuple(text(cells[name]) for name in columns))
        return found[0] if found and (columns == table.key or len(found) == 1) else None

    def _stored(self, table: Table, row: Row, cells: Row) -> Row:
        guessed = [name for name in row.get(GUESSED, ()) if name not in cells]
        new = {name: value for name, value in (row | cells).items() if name != GUESSED}
        if guessed:
            new[GUESSED] = guessed
        known = (name for name in cells if name in row and name not in (*row.get(GUESSED, ()), *table.references))
        if any(_has_changed(row[name], cells[name]) for name in known):
            self.corrected.append((table.name, row[IDENTITY]))
        if new != row:
            self.scope.change(table.name, {row[IDENTITY]: new})
        return new

    def _handles(self, table: Table, column: str, shown: Iterable[Sighting]) -> Row:
        """The cell that refers to some embedded rows, unless one of them cannot be told."""
        reference = table.references[column]
        target, rows = self._tables[reference.table], [self._absorb(sighting) for sighting in shown]
        if column in table.computed or None in rows:
            return {}
        handles = [row[target.key[0] if target.stable else IDENTITY] for row in rows if row]
        return {column: handles if reference.many else next(iter(handles), reference.blank)}

    def _searched_by(self, table: Table, source: e.Expr, holder: Row | None) -> Mapping[str, Json]:
        """A row of `comments(@issue = issue.id)` belongs to that issue, though no answer says so."""
        where = source.where if isinstance(source, e.Rows) else ()
        cells = {name: self._compile.formula(value)(self.scope, holder) for name, value in where}
        lists = {name for name, reference in table.references.items() if reference.many}
        return {n: v for n, v in cells.items() if n in table.stored and n not in lists and not is_blank(v)}


def _reference(table: Table, source: e.Expr) -> str | None:
    """The column of a row by which some embedded rows are reached."""
    if isinstance(source, e.Follow):
        columns = (node.name for node in e.walk(source.of) if isinstance(node, e.Column) and node.table == table.name)
        return next((name for name in columns if name in table.references), None)
    return None


def _has_changed(old: Json, new: Json) -> bool:
    """A flag, a number or a word is another, or a time is set. Longer values may just be shown in two ways."""
    if old is None:
        return read_clock(new) is not None
    is_plain = isinstance(new, int) or (is_word(old) and is_word(new))
    return is_plain and type(old) is type(new) and old != new and not read_clock(new)


def _are_handles(value: Json) -> bool:
    return all(map(is_scalar, as_list(value)))

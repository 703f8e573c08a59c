"""Read the rows out of one of the application's answers, by running the copy's view backwards.

The view `{items: <label>(page.rows)}` and the answer `{"items": [{"id": 4, "name": "bug"}]}` give one row of labels.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.program import Model, Operation
from reapipe.model.values import REST, Row, is_scalar

_CHOOSERS = frozenset({"filled", "else", "list", "first", "last"})
"""Functions that give their first argument, or an item of it."""


@dataclass(eq=False)
class Sighting:
    """What an answer shows of one row."""

    table: str
    source: e.Expr
    """What the view draws it from: a variable, a search or a reference."""
    cells: Row = field(default_factory=dict)
    inner: "dict[e.Expr, list[Sighting]]" = field(default_factory=dict)
    """The rows that are shown inside it, by their source."""


def sightings_in(model: Model, operation: Operation, status: int, body: Json) -> list[Sighting]:
    """The outermost rows of an answer, in its order."""
    views = [case.view for case in operation.cases if not case.fails]
    answer = Sighting("", e.Absent())
    if view := next((view for view in views if view.status == status), next(iter(views), None)):
        _Reader(model.shapes, dict(operation.bindings)).read(view.body, body, answer, None)
    return [sighting for found in answer.inner.values() for sighting in found]


class _Reader:
    def __init__(self, shapes: Mapping[str, e.Expr], bindings: Mapping[str, e.Expr]) -> None:
        self._shapes, self._bindings = shapes, bindings

    def read(self, view: e.Expr, value: Json, row: Sighting, variable: e.Var | None) -> None:
        """Note what a value says of `row`, which the view knows as `variable`, and of the rows inside it."""
        match view:
            case e.Column(_, name, of) if of == variable:
                row.cells[name] = value
            case e.Column(table, name, of):
                is_one = isinstance(self._source(of), e.Var) or not isinstance(value, list)
                for sighting, cell in self._rows(row, table, of, [value] if is_one else value):
                    sighting.cells[name] = cell
            case e.Show(shape, of) if shown := _table_of(self._shapes[shape], e.ROW):
                self._read_rows(self._shapes[shape], value, row, shown, of, e.ROW)
            case e.Each(of, item, name) if shown := _table_of(item, e.Var(name)):
                self._read_rows(item, value, row, shown, of, e.Var(name))
            case e.Object(members, rest) if isinstance(value, dict):
                for name, member in (pair for pair in members if pair[0] in value):
                    self.read(member, value[name], row, variable)
                if isinstance(rest, e.Column) and rest.name == REST:
                    self.read(rest, {name: value[name] for name in value.keys() - dict(members)}, row, variable)
            case e.Items(items) if isinstance(value, list):
                for item, part in zip(items, value, strict=False):
                    self.read(item, part, row, variable)
            case e.If(_, then, otherwise):
                self.read(then, value, row, variable)
                self.read(otherwise, value, row, variable)
            case e.Apply("keyed", (_, of)) if isinstance(value, dict):
                self.read(of, list(value.values()), row, variable)
            case e.Apply("filled" | "else", (of, e.Const(fallback))) if value == fallback:
                pass
            case e.Doubted(of) | e.Before(of) | e.Sorted(of) | e.Apply("filled" | "else", (of, _)):
                self.read(of, value, row, variable)

    def _read_rows(self, view: e.Expr, value: Json, holder: Sighting, table: str, of: e.Expr, variable: e.Var) -> None:
        items = value if isinstance(value, list) else [] if value is None else [value]
        for sighting, item in self._rows(holder, table, of, items):
            self.read(view, item, sighting, variable)
            if is_scalar(item) and not sighting.cells and isinstance(sighting.source, e.Follow):
                del holder.inner[sighting.source]  # A reference that is only expanded on request.
                return

    def _rows(self, holder: Sighting, table: str, of: e.Expr, items: list[Json]) -> list[tuple[Sighting, Json]]:
        """A sighting for each item. Several parts of a view may show the same rows."""
        source = self._source(of)
        found = holder.inner.setdefault(source, [])
        found += [Sighting(table, source) for _ in items[len(found) :]]
        return list(zip(found, items, strict=False))

    def _source(self, rows: e.Expr) -> e.Expr:
        """Where some rows come from, before they are filtered, sorted and paged."""
        match rows:
            case e.Get(e.Var(name)) if name in self._bindings:
                return self._source(self._bindings[name])
            case e.Follow(table, e.Column(own, _, e.Var(name) as of)) if own == table and name != e.ROW.name:
                return of
            case e.Doubted(of) | e.Before(of) | e.Sorted(of) | e.Each(of) | e.Query(_, of):
                return self._source(of)
            case e.Apply(function, (of, *_)) if function in _CHOOSERS:
                return self._source(of)
        return rows


def _table_of(view: e.Expr, variable: e.Var) -> str | None:
    return next((node.table for node in e.walk(view) if isinstance(node, e.Column) and node.of == variable), None)

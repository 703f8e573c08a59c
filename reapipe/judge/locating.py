"""Find the expression that gave one part of an answer, by following a pointer through the view."""

from collections.abc import Sequence
from typing import NamedTuple

from reapipe.engine.compiler import Compiler
from reapipe.engine.scope import Scope
from reapipe.model import expressions as e
from reapipe.model.addresses import Address, part_at
from reapipe.model.program import Model
from reapipe.model.values import IDENTITY


class Place(NamedTuple):
    """An expression of a model, with all that it could see when it ran."""

    address: Address
    expr: e.Expr
    scope: Scope
    rows: "Place | None" = None
    """What chose the row that it shows a part of."""

    def inner(self, *steps: str | int) -> "Place":
        return self._replace(address=(*self.address, *steps), expr=part_at(self.expr, steps))


class Locator:
    """For one call of one operation."""

    def __init__(self, model: Model, compile: Compiler, operation: int) -> None:
        self._model, self._compile = model, compile
        self._tables = {table.name: place for place, table in enumerate(model.tables)}
        self._bindings = {
            name: ("operations", operation, "bindings", place, 1)
            for place, (name, _) in enumerate(model.operations[operation].bindings)
        }

    def at(self, address: Address, scope: Scope, rows: Place | None = None) -> Place:
        return Place(address, part_at(self._model, address), scope, rows)

    def locate(self, place: Place, steps: Sequence[str]) -> Place:
        """The innermost expression that alone accounts for the part of a place's value that some steps lead to."""
        scope, step = place.scope, steps[0] if steps else None
        match place.expr:
            case e.Doubted() | e.Follow():
                return self.locate(place.inner("of"), steps)
            case e.Before():
                earlier = scope.having()
                earlier.state = scope.before
                return self.locate(place.inner("of")._replace(scope=earlier), steps)
            case e.Object(members) if step in (names := [name for name, _ in members]):
                return self.locate(place.inner("members", names.index(step), 1), steps[1:])
            case e.Items(items) if len(items) == 1 and step == "0":
                return self.locate(place.inner("items", 0), steps[1:])
            case e.If(condition) if steps or any(isinstance(node, e.Input) for node in e.walk(condition)):
                return self.locate(place.inner("then" if self._compile(condition)(scope) else "otherwise"), steps)
            case e.Apply("filled" | "list", (first, *_)) if steps or isinstance(first, e.Column | e.Show):
                return self.locate(place.inner("arguments", 0), steps)
            case e.Show():
                return self._shown(place, place.expr, steps)
            case e.Column(table, name, of) if name in self._compile.tables[table].computed:
                if isinstance(row := self._compile(of)(scope), dict):
                    formula = ("tables", self._tables[table], "computed", name)
                    return self.locate(self.at(formula, scope.having(row=row), place.rows), steps)
            case e.Var(name) | e.Get(e.Var(name)) if name in self._bindings:
                return self.at(self._bindings[name], scope)
        return place

    def cell(self, place: Place) -> tuple[str, str, str] | None:
        """The stored cell that a place just reads, if that is all it does."""
        if isinstance(column := place.expr, e.Column) and isinstance(
            row := self._compile(column.of)(place.scope), dict
        ):
            return column.table, row[IDENTITY], column.name
        return None

    def _shown(self, place: Place, show: e.Show, steps: Sequence[str]) -> Place:
        rows, row = self.locate(place.inner("of"), ()), self._compile(show.of)(place.scope)
        if isinstance(row, list) and steps and steps[0].isdecimal() and int(steps[0]) < len(row):
            row, steps = row[int(steps[0])], steps[1:]
        if not (steps and isinstance(row, dict)):
            return rows
        return self.locate(self.at(("shapes", show.shape), place.scope.having(row=row), rows), steps)

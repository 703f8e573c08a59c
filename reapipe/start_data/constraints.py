"""The `required`, `choices` and `unique` lines of the user's schema, which start rows keep as written rows do."""

from collections.abc import Container, Hashable, Iterable, Iterator

from reapipe.engine.environment import Environment
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.mistakes import unknown
from reapipe.model.program import Table
from reapipe.model.values import ABSENT, HIDDEN, Row, as_list, is_blank, text


class Constraints:
    """What the schema declares of one table's columns. It is false if that is nothing."""

    def __init__(self, environment: Environment, table: Table) -> None:
        self._table, self._compile = table, environment.compiler
        self.required = [column for column, _ in _declared(environment, table, "required")]
        self.choices: dict[str, list[Json]] = dict(_declared(environment, table, "choices"))
        self.unique: dict[str, tuple[str, ...]] = {
            column: () if within is True else tuple(within)
            for column, within in _declared(environment, table, "unique")
        }
        """Each unique column, with those in which two rows must agree to clash."""
        self.columns = list(dict.fromkeys([*self.required, *self.choices, *self.unique]))

    def __bool__(self) -> bool:
        return bool(self.columns)

    def cell(self, scope: Scope, row: Row, column: str) -> Json:
        return self._compile.reader(self._table.name, column)(scope, row)

    def claims(self, scope: Scope, row: Row, columns: Iterable[str]) -> set[Hashable]:
        """What no other row may have, given these cells of a row. A blank claims nothing."""
        return {
            (column, text(value), *(text(self.cell(scope, row, other)) for other in self.unique[column]))
            for column in columns
            if column in self.unique and not is_blank(value := self.cell(scope, row, column))
        }

    def breach(self, scope: Scope, row: Row, column: str, taken: set[Hashable]) -> str | None:
        """What is wrong with a cell, where other rows have `taken` these claims."""
        value, name = self.cell(scope, row, column), column.removeprefix(HIDDEN)
        if value is None or value is ABSENT:
            return self.missing(column) if column in self.required else None
        if allowed := [text(choice) for choice in self.choices.get(column, ())]:
            for stranger in _strangers(value, allowed):
                return unknown(name, stranger[:100], allowed)
        if not taken.isdisjoint(self.claims(scope, row, [column])):
            within = "".join(f" and the same {other.removeprefix(HIDDEN)}" for other in self.unique[column])
            return f"Another row has the {name} {text(value)[:100]!r}{within}. The schema says that it is unique."
        return None

    def missing(self, column: str) -> str:
        return f"A row of {self._table.name} needs its {column.removeprefix(HIDDEN)}, which the schema requires."


def _declared(environment: Environment, table: Table, fact: str) -> Iterator[tuple[str, Json]]:
    """The columns of which the user's lines state a fact, with its value. `false` and `[]` state none."""
    for section in environment.model.schema if environment.model else ():
        for line in section.lines:
            match line.place:
                case "tables", table.name, "columns", column, name if name == fact and line.declared and line.value:
                    yield from [(column, line.value)] * (column in table.stored or column in table.computed)


def _strangers(value: Json, allowed: Container[str]) -> Iterator[str]:
    return (text(one) for one in as_list(value) if one is not None and text(one) not in allowed)

"""Compile a text with gaps.

Most are addresses, each made from that of a parent. Such a text is unfolded into one pattern over stored cells:

    issues.url = {repository.url}/issues/{number}
               = /repos/{repository.owner.login}/{repository.name}/issues/{number}

The pattern is filled at one go if its rows are there and its cells are sure and plain. If not, the parts are worked out
one by one.
"""

from typing import TypeAlias

from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.values import DOUBTED, GUESSED, IDENTITY, Row, text

_Join: TypeAlias = tuple[int, str, str]
"""A row, its reference and that one's table. Rows are numbered as they are joined, and the template's own is 0."""
_Gap: TypeAlias = tuple[str, int, str]
"""A literal text, and the row and the column of the cell that follows it."""


def compile_template(compile: Compile, node: e.Template) -> Formula:
    by_parts, pattern = _by_parts(compile, node), _Pattern(compile)
    return _filling(pattern, by_parts) if pattern.add(node) and pattern.joins else by_parts


def _by_parts(compile: Compile, node: e.Template) -> Formula:
    parts: list[tuple[str, Formula]] = []
    ending = ""
    for part in node.parts:
        if isinstance(part, e.Const) and type(part.value) is str:
            ending += part.value
        else:
            parts.append((ending, compile.formula(part)))
            ending = ""

    def template(scope: Scope, row: Json) -> str:
        result = ""
        for literal, formula in parts:
            if type(value := formula(scope, row)) is not str and type(value) is not int:
                value = "" if value is None else text(value)
            result = f"{result}{literal}{value}"
        return result + ending

    return template


class _Pattern:
    def __init__(self, compile: Compile) -> None:
        self._compile = compile
        self.joins: list[_Join] = []
        self.gaps: list[_Gap] = []
        self.ending = ""
        self.columns = {IDENTITY}
        """The name of each that it reads, in any table, with the computed ones that it has unfolded."""

    def add(self, node: e.Expr, row: int = 0, unfolding: tuple[tuple[str, str], ...] = ()) -> bool:
        """Append an expression of a row. False if it holds more than literals, references and cells."""
        match node:
            case e.Const(str(literal)):
                self.ending += literal
                return True
            case e.Template(parts):
                return all(self.add(part, row, unfolding) for part in parts)
            case e.Column(table, name, of) if (table, name) not in unfolding:
                if (holder := self._join(of, row)) is None:
                    return False
                self.columns.add(name)
                if self._compile.is_computed(table, name):
                    return self.add(self._compile.tables[table].computed[name], holder, (*unfolding, (table, name)))
                self.gaps.append((self.ending, holder, name))
                self.ending = ""
                return True
        return False

    def _join(self, node: e.Expr, row: int) -> int | None:
        """The number of the row that an expression of another gives."""
        if isinstance(node, e.Follow) and self._compile.is_cell(node.of):
            self.columns.add(node.of.name)
            if (join := (row, node.of.name, node.table)) not in self.joins:
                self.joins.append(join)
            return self.joins.index(join) + 1
        return row if node == e.ROW else None


def _filling(pattern: _Pattern, by_parts: Formula) -> Formula:
    joins, gaps, ending, columns = pattern.joins, pattern.gaps, pattern.ending, pattern.columns

    def is_doubted(row: Row) -> bool:
        return not columns.isdisjoint((*row.get(DOUBTED, ()), *row.get(GUESSED, ())))

    def fill(scope: Scope, row: Json) -> Json:
        if type(row) is not dict or ((DOUBTED in row or GUESSED in row) and is_doubted(row)):
            return by_parts(scope, row)
        rows, result = [row], ""
        for holder, column, table in joins:
            named = rows[holder].get(column)
            found = (type(named) is int or type(named) is str) and scope.state.tables[table].get(f"{named}")
            if not found or ((DOUBTED in found or GUESSED in found) and is_doubted(found)):
                return by_parts(scope, row)
            rows.append(found)
        for literal, holder, column in gaps:
            if type(value := rows[holder].get(column)) is not str and type(value) is not int:
                return by_parts(scope, row)
            result = f"{result}{literal}{value}"
        return result + ending

    return fill

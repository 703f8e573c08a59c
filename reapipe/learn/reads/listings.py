"""The lists that a site showed, and the fields by which they could have been filtered or sorted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.learn.calls import Call
from reapipe.learn.offers import members_of
from reapipe.learn.rows.drafts import HIDDEN, VARIANT, Kind
from reapipe.learn.workshop import Workshop
from reapipe.model.expressions import ROW, Column, Expr, Get
from reapipe.model.fields import ENTRIES
from reapipe.model.filters import Group
from reapipe.model.values import Row, as_list, is_scalar
from reapipe.model.words import normal


@dataclass(eq=False)
class Listing:
    call: Call
    scope: Scope
    shown: list[Row]
    pool: list[Row] = field(default_factory=list)
    """The rows that it could have shown."""
    asked: Group = Group("and", ())
    whole: bool = True
    """Whether paging left nothing out."""


class Fields:
    """A table's fields, and their values in any listing."""

    def __init__(self, workshop: Workshop, kind: Kind) -> None:
        self.kind, self._compile = kind, workshop.compile
        self.exprs = dict(_fields(kind))
        self._values: dict[tuple[str, int, int], Json] = {}
        self._compiled = {name: workshop.compile(expr) for name, expr in self.exprs.items()}

    def add(self, name: str, expr: Expr) -> None:
        self.exprs[name], self._compiled[name] = expr, self._compile(expr)

    def value(self, name: str, scope: Scope, row: Row) -> Json:
        if name in row and name not in self.kind.computed:
            return row[name]
        if (place := (name, id(scope.state.tables), id(row))) not in self._values:
            self._values[place] = scope.within("row", row, self._compiled[name])
        return self._values[place]


def vocabulary(kind: Kind) -> dict[str, Expr]:
    """The fields under the names that convention would look for."""
    names: dict[str, Expr] = {}
    fields = dict(_fields(kind))
    for name, expr in fields.items():
        names.setdefault(normal(name), expr)
    for name, expr in fields.items():
        if name in kind.columns:
            names.setdefault(normal(name.rpartition(".")[2]), expr)
    for column in (column for column in kind.columns if column not in kind.links):
        items = [item for value in kind.values(column) for item in as_list(value) if isinstance(item, dict)]
        if items and (members_of(kind, column) or all("value" in item for item in items)):
            names[normal(column.rpartition(".")[2]) + ENTRIES] = Column(kind.name, column)
    return names


def _fields(kind: Kind) -> Iterator[tuple[str, Expr]]:
    for column in kind.columns:
        cell, link = Column(kind.name, column), kind.links.get(column)
        values = [one for value in kind.values(column) for one in as_list(value)]
        if VARIANT in column and column in kind.computed:
            continue
        if not any(isinstance(value, dict) for value in values):
            if not link or link.target.stable:
                yield column, cell
        elif members := members_of(kind, column):
            yield from ((f"{column}.{member}", Get(cell, (member,))) for member in members)
        else:
            members = list(dict.fromkeys(n for v in values if isinstance(v, dict) for n in v if is_scalar(v[n])))
            yield from ((f"{column}.{member}", Get(cell, ("*", member))) for member in members[:8])
    for column, link in kind.links.items():
        target = link.target
        varied = [
            c
            for c in target.stored
            if c not in target.identifying and c not in target.links and len(set(map(str, target.values(c)))) > 1
        ]
        for member in [c for c in target.identifying if c not in target.computed or c in target.key][:8] + varied[:6]:
            yield f"{column.lstrip(HIDDEN)}.{member}", Column(target.name, member, kind.follow(column, ROW))

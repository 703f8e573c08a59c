"""The lists that a location showed, and the fields by which they could have been filtered or sorted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reapipe.engine.scope import Evaluate, Scope
from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.operands import members_of
from reapipe.learn.rows.drafts import Call, TableDraft
from reapipe.model.expressions import ROW, Column, Expr, Get
from reapipe.model.fields import ENTRIES
from reapipe.model.terms import Group, all_of
from reapipe.model.values import HIDDEN, IDENTITY, VARIANT, Row, as_list, is_scalar, text
from reapipe.model.words import normal

_MOST_SAMPLES = 40
_MOST_ITEM_MEMBERS = 8
_MOST_RELATED_KEYS = 8
_MOST_RELATED_COLUMNS = 6


@dataclass(eq=False)
class Listing:
    call: Call
    scope: Scope
    shown: list[Row]
    pool: list[Row] = field(default_factory=list)
    """The rows that it could have shown."""
    asked: Group = field(default_factory=lambda: all_of(()))
    whole: bool = True
    """Whether paging left nothing out."""
    passed_over: list[Row] = field(default_factory=list)
    """The rows that it would have shown, had no filter kept them out."""

    @cached_property
    def unshown(self) -> list[Row]:
        shown = set(identities(self.shown))
        return [row for row in self.pool if row[IDENTITY] not in shown]

    def shows(self, rows: Sequence[Row]) -> bool:
        return identities(rows) == identities(self.shown)


def identities(rows: Sequence[Row]) -> list[str]:
    return [row[IDENTITY] for row in rows]


class Fields:
    """A table's fields, and their values in any listing."""

    def __init__(self, learning: LearningContext, table: TableDraft) -> None:
        self.table, self.learning = table, learning
        self.exprs = dict(_fields(table))
        self._compiled: dict[str, Evaluate] = {}
        self._known: dict[str, set[str]] = {}
        self._values: dict[tuple[str, int, int], Json] = {}

    @property
    def vocabulary(self) -> dict[str, Expr]:
        return self.learning.fields[self.table]

    def name_for(self, expr: Expr, suggested: str) -> str:
        """The name of the field that an expression reads. A new one is added under the suggested name."""
        name = next((name for name, known in self.exprs.items() if known == expr), suggested)
        self.exprs.setdefault(name, expr)
        return name

    def value(self, name: str, scope: Scope, row: Row) -> Json:
        if name in row and name not in self.table.computed:
            return row[name]
        if (place := (name, id(scope.state.tables), id(row))) not in self._values:
            if name not in self._compiled:
                self._compiled[name] = self.learning.compile(self.exprs[name])
            self._values[place] = scope.within("row", row, self._compiled[name])
        return self._values[place]

    def samples(self, name: str, listing: Listing) -> list[Json]:
        """Some of the plain values that a field holds."""
        held = (self.value(name, listing.scope, row) for row in listing.pool[:_MOST_SAMPLES])
        return [one for value in held for one in as_list(value) if one is not None and one != ""]

    def known_values(self, name: str) -> set[str]:
        """The text of each value that the column behind a field was seen to hold."""
        expr = self.exprs[name]
        if name not in self._known and isinstance(expr, Column):
            table = next(table for table in self.learning.tables if table.name == expr.table)
            self._known[name] = {text(one) for value in table.values(expr.name) for one in as_list(value)}
        return self._known.get(name, set())

    def is_own(self, name: str) -> bool:
        """Whether a field is stored on the row itself."""
        return (name in self.table.columns or name.partition(".")[0] in self.table.columns) and not any(
            column in self.table.links or column in self.table.computed for column in (name, name.partition(".")[0])
        )


def vocabulary(table: TableDraft) -> dict[str, Expr]:
    """The fields under the names that convention would look for."""
    fields = dict(_fields(table))
    names: dict[str, Expr] = {}
    for name in (*fields, *(column for column in fields if column in table.columns)):
        short = name if normal(name) not in names else name.rpartition(".")[2]
        names.setdefault(normal(short), fields[name])
    for column in table.columns:
        if column not in table.links and _holds_entries(table, column):
            names[normal(column.rpartition(".")[2]) + ENTRIES] = Column(table.name, column)
    return names


def _holds_entries(table: TableDraft, column: str) -> bool:
    items = [item for value in table.values(column) for item in as_list(value) if isinstance(item, dict)]
    return bool(items) and (bool(members_of(table, column)) or all("value" in item for item in items))


def _fields(table: TableDraft) -> Iterator[tuple[str, Expr]]:
    for column in table.columns:
        if VARIANT not in column or column not in table.computed:
            yield from _column_fields(table, column)
    for column, link in table.links.items():
        for member in _telling_columns(link.target):
            yield f"{column.lstrip(HIDDEN)}.{member}", Column(link.target.name, member, table.follow(column, ROW))


def _column_fields(table: TableDraft, column: str) -> Iterator[tuple[str, Expr]]:
    """A plain column, or the members of the objects that it holds."""
    cell, link = Column(table.name, column), table.links.get(column)
    objects = [one for value in table.values(column) for one in as_list(value) if isinstance(one, dict)]
    if not objects:
        if not link or link.target.stable:
            yield column, cell
    elif members := members_of(table, column):
        yield from ((f"{column}.{member}", Get(cell, (member,))) for member in members)
    else:
        members = list(dict.fromkeys(name for item in objects for name in item if is_scalar(item[name])))
        yield from ((f"{column}.{member}", Get(cell, ("*", member))) for member in members[:_MOST_ITEM_MEMBERS])


def _telling_columns(table: TableDraft) -> list[str]:
    """The columns by which a filter on another table might pick out rows of this one."""
    keys = [column for column in table.identifying if column not in table.computed or column in table.key]
    others = [column for column in table.stored if column not in table.identifying and column not in table.links]
    varied = [column for column in others if len(set(map(text, table.values(column)))) > 1]
    return keys[:_MOST_RELATED_KEYS] + varied[:_MOST_RELATED_COLUMNS]

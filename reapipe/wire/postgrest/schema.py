"""The tables that a recording shows, and how one embeds another."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from reapipe.model.exchange import Pairs
from reapipe.model.values import as_list, text
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.postgrest.matching import Kind, Row, check, typed
from reapipe.wire.postgrest.syntax import Item, Query


class Table(Struct, frozen=True, omit_defaults=True):
    columns: dict[str, Kind] = {}
    key: tuple[str, ...] = ()
    references: dict[str, str] = {}
    """The table that each foreign key names."""
    nested: dict[str, tuple[str, ...]] = {}
    """The embeddings whose foreign key is never shown, with their columns. They are kept as members of the row."""
    is_whole: bool = False
    """Whether `*` was ever selected, so that these are all its columns."""
    scopes: tuple[dict[str, str], ...] = ()
    """The equalities for which the capture shows every row. An empty one stands for the whole table."""
    is_listed: bool = False
    """Whether some read picked its rows by plain comparisons alone."""
    usual: Pairs = ()
    """What a read of all its rows sends, since every such recorded read sent the like."""
    orders: dict[str, bool] = {}
    """For each column that a recorded read sorted by, whether its rows came in the order of their values."""
    returns: tuple[str, ...] = ()
    """The methods of the writes that gave their rows back."""
    is_updated: bool = False

    def key_of(self, row: Row) -> tuple[object, ...] | None:
        return tuple(row[c] for c in self.key) if self.key and all(row.get(c) is not None for c in self.key) else None

    def is_shown(self, known: Row) -> bool:
        """Whether the capture shows all the rows that hold some values."""
        return any(all(c in known and text(known[c]) == value for c, value in one.items()) for one in self.scopes)

    def pinned(self, query: Query) -> Row:
        """What a query's equalities say of each row that it picks."""
        given = query.equalities.items()
        return {c: typed(value, self.columns[c]) for c, value in given if self.columns.get(c, "json") != "json"}

    def check(self, name: str, query: Query) -> None:
        embedded = {item.alias for item, _ in query.embeds}
        tested = [test for test in query.tests if test.column not in embedded]
        named = [item.name for item in query.items if not item.query and item.name != "*"]
        for column in (*named, *(test.column for test in tested), *(order.column for order in query.orders)):
            if column not in self.columns:
                raise Untranslatable(f"The capture shows no column {column[:100]} of {name}.")
        for test in tested:
            check(test, self.columns[test.column])
        for column in (order.column for order in query.orders if not self.orders.get(order.column, True)):
            raise Untranslatable(f"{name} sorts by {column} in an order of its own.")


class Join(NamedTuple):
    """The embedded rows of `table` are those whose column `theirs` holds the value of the column `ours`."""

    table: str
    ours: str
    theirs: str
    many: bool
    onward: "Join | None" = None
    """Where those rows only link two tables, the join that leads on from them."""

    @property
    def target(self) -> str:
        return self.onward.table if self.onward else self.table


def join_for(tables: Mapping[str, Table], name: str, item: Item) -> Join | None:
    """The one way in which a table embeds an item, if there is one."""
    joins = [(join, column) for join, column in _joins(tables, name) if item.name in (join.target, column)]
    if item.hint:
        joins = [(join, column) for join, column in joins if column in item.hint or join.table == item.hint]
    if len(joins) > 1:
        joins = [(join, column) for join, column in joins if join.many == (item.name == name) and not join.onward]
    return joins[0][0] if len(joins) == 1 else None


def own_columns(shown: Row, query: Query) -> Row:
    """The columns in an answer's row, under their own names."""
    aliases = {item.alias: item.name for item in query.items if not item.query and item.name != "*"}
    others = {item.alias for item, _ in query.embeds}
    others |= {one.alias for item, inner in query.embeds if item.is_spread for one in inner.items}
    return {aliases.get(name, name): value for name, value in shown.items() if name in aliases or name not in others}


def embedded_rows(shown: Row, item: Item, query: Query) -> list[Row]:
    if item.is_spread:
        spread = {one.alias: shown.get(one.alias) for one in query.items}
        return [spread] if any(value is not None for value in spread.values()) and "*" not in spread else []
    return [row for row in as_list(shown.get(item.alias)) if isinstance(row, dict)]


def _joins(tables: Mapping[str, Table], name: str) -> Iterator[tuple[Join, str]]:
    """Each join from a table, with the foreign key that it goes by."""
    own = tables[name]
    yield from ((join, join.ours) for join in _outward(tables, name))
    for other, table in tables.items():
        for column in (column for column, target in table.references.items() if target == name):
            inward = Join(other, own.key[0], column, many=table.key != (column,))
            yield inward, "" if other == name else column
            for onward in _outward(tables, other) if column in table.key else ():
                if onward.ours != column and onward.ours in table.key:
                    yield inward._replace(onward=onward), column


def _outward(tables: Mapping[str, Table], name: str) -> list[Join]:
    return [Join(target, c, tables[target].key[0], many=False) for c, target in tables[name].references.items()]

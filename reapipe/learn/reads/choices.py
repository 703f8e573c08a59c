"""Conditions on a row that a word can stand for, as `unread` and `overdue` do."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from reapipe.engine.scope import Evaluate
from reapipe.learn import conventions, operands
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import TRUE, Column, Const, Expr, Now, apply
from reapipe.model.values import Row, as_list, is_scalar, same


class Choice(NamedTuple):
    column: str
    words: str
    """What a request might call it, with spaces between."""
    condition: Expr

    @property
    def opposite(self) -> "Choice":
        if self == EVERYTHING:
            return self
        return Choice(self.column, f"not {self.words}", apply("not", self.condition))


EVERYTHING = Choice("", "all", TRUE)


class Choices:
    """The choices of one table."""

    def __init__(self, fields: Fields) -> None:
        self._fields, self._table = fields, fields.table
        self._compiled: dict[tuple[str, str], Evaluate] = {}

    @cached_property
    def all(self) -> list[Choice]:
        return [*map(Choice._make, operands.choices(self._table)), *self._by_clock(), *self._by_count()]

    def holds(self, choice: Choice, listing: Listing, row: Row) -> bool:
        if (name := (choice.column, choice.words)) not in self._compiled:
            self._compiled[name] = self._fields.learning.compile(choice.condition)
        return bool(listing.scope.within("row", row, self._compiled[name]))

    def admits_shown(self, choice: Choice, listing: Listing) -> bool:
        return all(self.holds(choice, listing, row) for row in listing.shown)

    def like(self, theirs: Choice) -> Choice | None:
        """This table's twin of another table's choice."""
        ours = (one for choice in (EVERYTHING, *self.all) for one in (choice, choice.opposite))
        return next((one for one in ours if (one.column, one.words) == (theirs.column, theirs.words)), None)

    def shared_by(self, rows: Sequence[Row]) -> Iterator[Choice]:
        """A choice for each value that all these rows hold, as a user's own rows hold that user."""
        for column in self._table.stored if rows else ():
            for value in filter(is_scalar, as_list(rows[0].get(column))):
                if all(value in as_list(row.get(column)) for row in rows):
                    yield Choice(column, f"is_{value}", apply("eq", Column(self._table.name, column), Const(value)))

    def _by_count(self) -> Iterator[Choice]:
        for column in (column for column in self._table.columns if conventions.has(column, lexicon.COUNTS)):
            if any(same(value, 0) for value in self._table.values(column)):
                yield Choice(column, "used hide_empty", apply("gt", Column(self._table.name, column), Const(0)))

    def _by_clock(self) -> Iterator[Choice]:
        for column in filter(self._table.is_clock, self._table.columns):
            now = Now(next(filter(None, map(read_clock, self._table.values(column)))).format)
            yield Choice(column, "overdue past expired", apply("lt", Column(self._table.name, column), now))
            yield Choice(column, "upcoming future", apply("gt", Column(self._table.name, column), now))

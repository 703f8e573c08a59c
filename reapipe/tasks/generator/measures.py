"""What rows are compared and ranked by: an amount, a date, or how many other rows refer to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from reapipe.model.program import Table
from reapipe.model.values import text
from reapipe.tasks.generator.columns import is_amount, is_belonging, moment_of
from reapipe.tasks.generator.english import a, attribute, counted, item_of, last_word, noun, nouns
from reapipe.tasks.generator.reading import Cell, Listing, Need
from reapipe.tasks.generator.selections import Every, Measure
from reapipe.tasks.generator.views import RowView, StateView, fits_under, parent_column

DAY = 86400


@dataclass(frozen=True)
class Amount(Measure):
    column: str

    shape = "rank"

    def of(self, row: RowView) -> float | None:
        return row[self.column] if is_amount(row, self.column) else None

    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        return (Cell(row.id, self.column) for row in rows)

    def superlative(self, is_highest: bool, ordinal: str) -> str:
        if what := counted(self.column):
            return f"has the {ordinal}{'most' if is_highest else 'fewest'} {what}"
        return f"has the {ordinal}{self._degree(is_highest)}est {attribute(self.column)}"

    def comparative(self, is_higher: bool) -> str:
        """Such as `has more comments`."""
        if what := counted(self.column):
            return f"has {'more' if is_higher else 'fewer'} {what}"
        return f"has a {self._degree(is_higher)}er {attribute(self.column)}"

    def bound(self, is_higher: bool, size: float) -> str:
        if (what := counted(self.column)) and isinstance(size, int):
            return self.exactly(size + 1, "at least") if is_higher else self.exactly(size - 1, "at most")
        if what:
            return f"has {'more' if is_higher else 'less'} than {text(size)} {what}"
        return f"has {a(attribute(self.column))} {'above' if is_higher else 'below'} {text(size)}"

    def exactly(self, size: float, qualifier: str = "exactly") -> str:
        if not (what := counted(self.column)):
            return f"has {a(attribute(self.column))} of {text(size)}"
        return f"has {qualifier} {text(size)} {item_of(what) if size == 1 else what}" if size else f"has no {what}"

    def _degree(self, is_high: bool) -> str:
        """The stem of `highest` or `smaller`."""
        return (("small", "larg") if last_word(self.column) == "size" else ("low", "high"))[is_high]


class Moment(Amount):
    shape = "order"

    def of(self, row: RowView) -> float | None:
        return moment_of(row, self.column)

    def superlative(self, is_highest: bool, ordinal: str) -> str:
        return f"has the {ordinal}{'latest' if is_highest else 'earliest'} {attribute(self.column)}"

    def comparative(self, is_higher: bool) -> str:
        return f"has {'a later' if is_higher else 'an earlier'} {attribute(self.column)}"

    def bound(self, is_higher: bool, size: float) -> str:
        return f"has {a(attribute(self.column))} {'after' if is_higher else 'before'} {day_of(size)}"


@dataclass(frozen=True, eq=False)
class Referrers(Measure):
    """The rows of one table that refer to a row of another, as its comments do to an issue."""

    source: Table
    column: str
    target: Table
    counter: str | None = None
    """A column of the target that says how many there are."""

    shape = "count"

    @property
    def name(self) -> str:
        return f"{self.source.name} {self.column}"

    @property
    def subject(self) -> str:
        return self.counter or self.name

    def rows(self, row: RowView) -> list[RowView]:
        return list(row.view.referring(self.source.name, self.column, row))

    def of(self, row: RowView) -> float:
        return len(self.rows(row))

    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        return (Cell(row.id, self.counter) for row in rows) if self.counter else self.needs_to_list(view, rows)

    def needs_to_list(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        """Each row's list of children, or else the cell of every row that could refer to one of them."""
        if self.column == parent_column(self.source):
            yield from (Cell(row.id, self.counter) for row in rows if self.counter)
            yield from (Listing(self.source.name, row.id) for row in rows if self.rows(row) or not self.counter)
            yield from (Cell(child.id) for row in rows for child in self.rows(row))
            return
        lineages = {row.parent: row.lineage() for row in rows}.values()
        able = [one for one in view.rows(self.source.name) if any(fits_under(one, above) for above in lineages)]
        if len(able) == len(view.rows(self.source.name)):
            yield from Every(self.source).needs(view)
        yield from (Cell(one.id, self.column) for one in able)

    def relation(self, quantity: str, *, negated: bool = False) -> str:
        """Such as `has at least one comment`, or `is not the assignee of any issue`."""
        if is_belonging(self.source, self.column, self.target):
            return f"{'does not have' if negated else 'has'} {quantity}"
        verb = "is not" if negated else "is"
        if not self.source.references[self.column].many:
            return f"{verb} the {attribute(self.column)} of {quantity}"
        role = item_of(self.column)
        return f"{verb} used by {quantity}" if role == noun(self.target) else f"{verb} {a(role)} of {quantity}"

    def superlative(self, is_highest: bool, ordinal: str) -> str:
        return self.relation(f"the {ordinal}{'most' if is_highest else 'fewest'} {nouns(self.source)}")


def day_of(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()

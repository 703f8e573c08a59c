"""What can be said of a row to tell it from others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import gt, lt

from reapipe.jsontext import Json
from reapipe.model.program import Table
from reapipe.model.values import is_blank, same
from reapipe.tasks.generator.columns import is_belonging, is_code
from reapipe.tasks.generator.english import a, adjective, attribute, counted, item_of, items, noun, quoted
from reapipe.tasks.generator.measures import Amount, Referrers
from reapipe.tasks.generator.narration import Narrator
from reapipe.tasks.generator.reading import Cell, Need
from reapipe.tasks.generator.selections import Condition, One
from reapipe.tasks.generator.unfair import UnfairTask
from reapipe.tasks.generator.views import RowView, StateView, items_of

Test = Callable[[RowView], bool]


@dataclass(frozen=True, eq=False)
class _OnColumn(Condition):
    column: str

    @property
    def subject(self) -> str:
        return self.column

    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        return (Cell(row.id, self.column) for row in rows)


@dataclass(frozen=True, eq=False)
class Has(_OnColumn):
    """`has the state "open"`, `is not archived`, `does not have the tag "urgent"`."""

    value: Json
    is_item: bool = False
    negated: bool = False

    def test(self, view: StateView) -> Test:
        return lambda row: any(same(one, self.value) for one in items_of(row, self.column)) != self.negated

    def phrase(self, narrator: Narrator) -> str:
        if isinstance(self.value, bool):
            if state := adjective(self.column):
                return f"is {state}" if self.value else f"is not {state}"
            return f"has {quoted(self.column)} set to {quoted(self.value)}"
        if not (isinstance(self.value, str) or self.is_item or is_code(self.column)):
            return Amount(self.column).exactly(self.value)
        what = item_of(self.column) if self.is_item else attribute(self.column)
        return f"{'does not have' if self.negated else 'has'} the {what} {quoted(self.value)}"

    @property
    def shape(self) -> str:
        return "lacks" if self.negated else "has"


@dataclass(frozen=True, eq=False)
class Links(_OnColumn):
    """`belongs to the project "Atlas"`, `has that user as the assignee`."""

    table: Table
    other: One
    negated: bool = False

    def test(self, view: StateView) -> Test:
        other = self.other.row(view)
        return lambda row: (other in row.follow(self.column)) != self.negated

    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        yield from self.other.needs(view)
        yield from super().needs(view, rows)

    def phrase(self, narrator: Narrator) -> str:
        if is_belonging(self.table, self.column, self.other.table):
            return f"{'does not belong' if self.negated else 'belongs'} to {narrator.refer(self.other)}"
        return f"{'does not have' if self.negated else 'has'} {in_role(narrator, self.table, self.column, self.other)}"

    @property
    def shape(self) -> str:
        return f"{'unlinked' if self.negated else 'linked'}({self.other.shape})"


@dataclass(frozen=True, eq=False)
class Blank(_OnColumn):
    """`has no milestone`, `has at least one label`."""

    is_list: bool
    negated: bool = False

    shape = "blank"

    def test(self, view: StateView) -> Test:
        return lambda row: all(map(is_blank, items_of(row, self.column))) != self.negated

    def phrase(self, narrator: Narrator) -> str:
        if not self.negated:
            return f"has no {(items if self.is_list else attribute)(self.column)}"
        return f"has at least one {item_of(self.column)}" if self.is_list else f"has {a(attribute(self.column))}"


@dataclass(frozen=True, eq=False)
class Contains(_OnColumn):
    """`has "login" in the title`. It is unfair where the answer depends on letter case or on whole words."""

    word: str

    shape = "contains"

    def test(self, view: StateView) -> Test:
        def contains(row: RowView) -> bool:
            cell = row[self.column] if isinstance(row[self.column], str) else ""
            if (is_word := self.word in words_in(cell)) != (self.word.casefold() in cell.casefold()):
                raise UnfairTask
            return is_word

        return contains

    def phrase(self, narrator: Narrator) -> str:
        return f"has {quoted(self.word)} in the {attribute(self.column)}"


@dataclass(frozen=True, eq=False)
class Shares(_OnColumn):
    """`has the same assignee as the issue "Typo"`, which is not itself among the rows."""

    other: One
    is_amount: bool

    def test(self, view: StateView) -> Test:
        other = self.other.row(view)
        return lambda row: row is not other and same(row[self.column], other[self.column])

    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        yield from self.other.needs(view)
        yield from super().needs(view, [*rows, self.other.row(view)])

    def phrase(self, narrator: Narrator) -> str:
        alike = (
            f"as many {counted(self.column)}"
            if self.is_amount and counted(self.column)
            else f"the same {attribute(self.column)}"
        )
        return f"has {alike} as {narrator.refer(self.other)} (not counting that one)"

    @property
    def shape(self) -> str:
        return f"shares({self.other.shape})"


@dataclass(frozen=True, eq=False)
class Exceeds(Condition):
    """`has a priority above 3`, `has an earlier due date than that ticket`."""

    measure: Amount
    is_higher: bool
    bound: float | One

    @property
    def subject(self) -> str:
        return self.measure.column

    def test(self, view: StateView) -> Test:
        bound = self.measure.of(self.bound.row(view)) if isinstance(self.bound, One) else self.bound
        if bound is None:
            raise UnfairTask
        is_beyond = gt if self.is_higher else lt
        return lambda row: (size := self.measure.of(row)) is not None and is_beyond(size, bound)

    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        if isinstance(self.bound, One):
            yield from self.bound.needs(view)
            rows = [*rows, self.bound.row(view)]
        yield from self.measure.needs(view, rows)

    def phrase(self, narrator: Narrator) -> str:
        if isinstance(self.bound, One):
            return f"{self.measure.comparative(self.is_higher)} than {narrator.refer(self.bound)}"
        return self.measure.bound(self.is_higher, self.bound)

    @property
    def shape(self) -> str:
        return f"exceeds({self.bound.shape})" if isinstance(self.bound, One) else "exceeds"


@dataclass(frozen=True, eq=False)
class Referred(Condition):
    """`has at least one comment`, `is not the assignee of any issue that is open`."""

    referrers: Referrers
    condition: Condition | None = None
    negated: bool = False

    @property
    def subject(self) -> str:
        return self.referrers.subject

    def test(self, view: StateView) -> Test:
        counts = self.condition.test(view) if self.condition else bool
        return lambda row: any(map(counts, self.referrers.rows(row))) != self.negated

    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]:
        yield from (self.referrers.needs_to_list if self.condition else self.referrers.needs)(view, rows)
        if self.condition:
            yield from self.condition.needs(view, [one for row in rows for one in self.referrers.rows(row)])

    def phrase(self, narrator: Narrator) -> str:
        quantity = f"{'any' if self.negated else 'at least one'} {noun(self.referrers.source)}"
        said = self.referrers.relation(quantity, negated=self.negated)
        return f"{said} that {self.condition.phrase(narrator)}" if self.condition else said

    @property
    def shape(self) -> str:
        return f"{'none' if self.negated else 'some'}({self.condition.shape if self.condition else ''})"


def in_role(narrator: Narrator, table: Table, column: str, other: One) -> str:
    """A row as the value of a reference: `the label "bug"`, or `the user "ada" as the assignee`."""
    said, is_many = narrator.refer(other), table.references[column].many
    if f" {noun(other.table)}".endswith(f" {item_of(column) if is_many else attribute(column)}"):
        return said
    return f"{said} among the {items(column)}" if is_many else f"{said} as the {attribute(column)}"


def words_in(text: str) -> list[str]:
    return "".join(letter if letter.isalnum() else " " for letter in text).split()

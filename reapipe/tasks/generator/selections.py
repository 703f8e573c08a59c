"""The algebra of selections: ways to point at rows, which nest to any depth.

Each can give its rows in any state, say what must be read to find them, and put itself into words.

    Ranked(Where(Every(issues, Named(Every(repos), "name", "shop")), (Has("state", "open"),)), Amount("comments"), True)
    the issue that has the most comments among the issues in the repo "shop" that have the state "open"
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from reapipe.jsontext import Json
from reapipe.model.program import Table
from reapipe.model.values import number, text
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.columns import is_belonging, is_title
from reapipe.tasks.generator.english import attribute, is_person, noun, nouns, preposition, quoted, series
from reapipe.tasks.generator.narration import Narrator
from reapipe.tasks.generator.reading import MOST_ROWS, Cell, Listing, Need
from reapipe.tasks.generator.unfair import require
from reapipe.tasks.generator.views import Group, RowView, StateView, parent_column

_PLURALS = {"has": "have", "is": "are", "belongs": "belong", "does": "do"}


class Condition(ABC):
    """Something that is true of some rows of a table."""

    @property
    @abstractmethod
    def subject(self) -> str:
        """The column that it is about, or the name of the references that it counts."""

    @abstractmethod
    def test(self, view: StateView) -> Callable[[RowView], bool]: ...

    @abstractmethod
    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]: ...

    @abstractmethod
    def phrase(self, narrator: Narrator) -> str:
        """Such as `has no milestone`."""

    @property
    @abstractmethod
    def shape(self) -> str: ...


class Measure(ABC):
    """A number that some rows have, by which they can be ranked."""

    shape: ClassVar[str]

    @abstractmethod
    def of(self, row: RowView) -> float | None: ...

    @abstractmethod
    def needs(self, view: StateView, rows: Sequence[RowView]) -> Iterator[Need]: ...

    @abstractmethod
    def superlative(self, is_highest: bool, ordinal: str) -> str:
        """Such as `has the second most comments`."""


class Selection(ABC):
    @property
    @abstractmethod
    def table(self) -> Table: ...

    @abstractmethod
    def rows(self, view: StateView) -> list[RowView]: ...

    @abstractmethod
    def needs(self, view: StateView) -> Iterator[Need]: ...

    @property
    @abstractmethod
    def shape(self) -> str:
        """How it is composed, whatever its tables and values."""


class One(Selection):
    """A selection that speaks of one row. In a task that must be declined, it has none or several."""

    @property
    def is_name(self) -> bool:
        return False

    @property
    def subjects(self) -> list[str]:
        """What its words tell of its row."""
        return []

    @abstractmethod
    def phrase(self, narrator: Narrator) -> str: ...

    def row(self, view: StateView) -> RowView:
        require(len(rows := self.rows(view)) == 1)
        return rows[0]


@dataclass(frozen=True, eq=False)
class Every(Selection):
    """All the rows of a table, or those under one parent."""

    of: Table
    parent: One | None = None

    @property
    def table(self) -> Table:
        return self.of

    def group(self, view: StateView) -> Group:
        return view.children(self.of.name, self.parent.row(view) if self.parent else None)

    def rows(self, view: StateView) -> list[RowView]:
        return list(self.group(view))

    def needs(self, view: StateView) -> Iterator[Need]:
        if self.parent:
            yield from self.parent.needs(view)
            yield Listing(self.of.name, self.parent.row(view).id)
        elif above := self._above(view):
            yield from Every(above).needs(view)
            yield from (Listing(self.of.name, parent.id) for parent in view.rows(above.name))
        else:
            yield Listing(self.of.name, None)

    def place(self, narrator: Narrator) -> str:
        """Such as ` in the repo "shop"`."""
        said = narrator.refer(self.parent) if self.parent else ""
        return f" {preposition(self.of, self.parent.table)} {said}" if self.parent and said else ""

    @property
    def shape(self) -> str:
        return f"in({self.parent.shape})" if self.parent and self.parent.shape != "name" else ""

    def _above(self, view: StateView) -> Table | None:
        column = parent_column(self.of)
        return view.tables[self.of.references[column].table] if column else None


@dataclass(frozen=True, eq=False)
class Where(Selection):
    """The rows that meet every condition."""

    among: Selection
    conditions: tuple[Condition, ...] = ()

    @property
    def table(self) -> Table:
        return self.among.table

    def rows(self, view: StateView) -> list[RowView]:
        tests = [condition.test(view) for condition in self.conditions]
        return [row for row in self.among.rows(view) if all(test(row) for test in tests)]

    def needs(self, view: StateView) -> Iterator[Need]:
        """Each condition is looked into only for the rows that have met those before it."""
        yield from self.among.needs(view)
        rows = self.among.rows(view)
        for condition in self.conditions:
            yield from condition.needs(view, rows)
            rows = list(filter(condition.test(view), rows))
        yield from (Cell(row.id) for row in rows)

    def place(self, narrator: Narrator) -> str:
        return self.among.place(narrator) if isinstance(self.among, Every) else ""

    def predicate(self, narrator: Narrator, *, plural: bool = False) -> str:
        """Such as `is closed and has no milestone`."""
        parts = (condition.phrase(narrator).partition(" ") for condition in self.conditions)
        return series([f"{_PLURALS[verb] if plural else verb} {rest}" for verb, _, rest in parts])

    def phrase(self, narrator: Narrator, *, plural: bool = False) -> str:
        """Such as `issue in the repo "shop" that is closed`."""
        head = (nouns if plural else noun)(self.table) + self.place(narrator)
        pronoun = "which" if " that " in head else "that"
        return f"{head} {pronoun} {self.predicate(narrator, plural=plural)}" if self.conditions else head

    @property
    def shape(self) -> str:
        return ", ".join(sorted(filter(None, [self.among.shape, *(one.shape for one in self.conditions)])))


@dataclass(frozen=True, eq=False)
class Given(One):
    """A row that needs no finding: a document, a tenant, a new row, or a parent that goes without saying."""

    of: Table
    id: RowId
    words: str = ""

    is_name, shape = True, "name"

    @property
    def table(self) -> Table:
        return self.of

    def rows(self, view: StateView) -> list[RowView]:
        return list(filter(None, [view.find(*self.id)]))

    def needs(self, view: StateView) -> Iterator[Need]:
        return (Cell(row.id) for row in self.rows(view))

    def phrase(self, narrator: Narrator) -> str:
        return self.words


@dataclass(frozen=True, eq=False)
class Named(One):
    """`the label "bug" in the repo "shop"`."""

    among: Every
    column: str
    value: Json

    is_name = True

    @property
    def table(self) -> Table:
        return self.among.table

    @property
    def subjects(self) -> list[str]:
        return [self.column]

    def rows(self, view: StateView) -> list[RowView]:
        """In a large table by the state's own index, so that no new state has to be read through."""
        name, stored = self.table.name, view.state.tables[self.table.name]
        if self.among.parent is None and self.column in self.table.stored and stored.count() > MOST_ROWS:
            return [view.row(name, row) for row in stored.where((self.column,), (text(self.value),))]
        return self.among.group(view).spelling(self.column, self.value)

    def needs(self, view: StateView) -> Iterator[Need]:
        """A row in a known place only has to be seen. Otherwise all are searched."""
        rows, parent = self.rows(view), self.among.parent
        if len(rows) == 1 and (parent or rows[0].parent is None):
            yield from parent.needs(view) if parent else ()
        else:
            yield from self.among.needs(view)
            rows = self.among.rows(view)
        yield from (Cell(row.id, self.column) for row in rows)

    def phrase(self, narrator: Narrator) -> str:
        what, column, place = noun(self.table), attribute(self.column), self.among.place(narrator)
        if is_title(self.table, self.column, self.value):
            return f"the {what} {quoted(self.value)}{place}"
        if self.column in self.table.key and number(self.value) is not None:
            return f"{column if what.endswith(column) else what} {self.value}{place}"
        return f"the {what} with the {column} {quoted(self.value)}{place}"

    @property
    def shape(self) -> str:
        is_search = self.among.parent is None and parent_column(self.table)
        return "search" if is_search else self.among.shape or "name"


@dataclass(frozen=True, eq=False)
class _OneAmong(One):
    among: Where

    @property
    def table(self) -> Table:
        return self.among.table

    @property
    def subjects(self) -> list[str]:
        return [condition.subject for condition in self.among.conditions]


@dataclass(frozen=True, eq=False)
class Only(_OneAmong):
    """`the issue that has no label`."""

    def rows(self, view: StateView) -> list[RowView]:
        return self.among.rows(view)

    def needs(self, view: StateView) -> Iterator[Need]:
        return self.among.needs(view)

    def phrase(self, narrator: Narrator) -> str:
        return f"the {self.among.phrase(narrator)}"

    @property
    def shape(self) -> str:
        return f"only({self.among.shape})"


@dataclass(frozen=True, eq=False)
class Ranked(_OneAmong):
    """`the issue that has the second most comments`. A tie at or before that place leaves it no row."""

    measure: Measure
    is_highest: bool
    place: int = 0

    ORDINALS: ClassVar = ("", "second ", "third ")

    def rows(self, view: StateView) -> list[RowView]:
        measured = {row: size for row in self.among.rows(view) if (size := self.measure.of(row)) is not None}
        leading = sorted(measured, key=measured.__getitem__, reverse=self.is_highest)[: self.place + 2]
        return [leading[self.place]] if len({measured[row] for row in leading}) == self.place + 2 else []

    def needs(self, view: StateView) -> Iterator[Need]:
        yield from self.among.needs(view)
        yield from self.measure.needs(view, self.among.rows(view))

    def phrase(self, narrator: Narrator) -> str:
        rank = self.measure.superlative(self.is_highest, self.ORDINALS[self.place])
        if self.among.conditions:
            return f"the {noun(self.table)} that {rank} among the {self.among.phrase(narrator, plural=True)}"
        head = self.among.phrase(narrator)
        return f"the {head} {'which' if ' that ' in head else 'that'} {rank}"

    @property
    def shape(self) -> str:
        return f"{self.measure.shape}({self.among.shape})"


@dataclass(frozen=True, eq=False)
class Through(One):
    """`the milestone of the issue "Typo"`."""

    source: One
    column: str
    target: Table

    @property
    def table(self) -> Table:
        return self.target

    def rows(self, view: StateView) -> list[RowView]:
        return self.source.row(view).follow(self.column)

    def needs(self, view: StateView) -> Iterator[Need]:
        yield from self.source.needs(view)
        yield Cell(self.source.row(view).id, self.column)
        yield from (Cell(row.id) for row in self.rows(view))

    def phrase(self, narrator: Narrator) -> str:
        what, role, source = noun(self.target), attribute(self.column), narrator.refer(self.source)
        if is_belonging(self.source.table, self.column, self.target):
            return f"the {what} to {'whom' if is_person(what) else 'which'} {source} belongs"
        if what.split()[-1] == role.split()[-1]:
            return f"the {role} of {source}"
        return f"the {what} {'who' if is_person(what) else 'that'} is the {role} of {source}"

    @property
    def shape(self) -> str:
        return f"through({self.source.shape})"

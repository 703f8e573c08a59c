"""What the capture shows that tasks are made from: the rows that an agent can find, and what can be said of each."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, cached_property

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Split
from reapipe.model import lexicon
from reapipe.model.values import is_blank, is_scalar, same
from reapipe.tasks.expectations import Expectations, RowId
from reapipe.tasks.generator.columns import is_link, is_spoken_of, is_title, is_wordy, moment_of
from reapipe.tasks.generator.english import attribute, is_category, is_sayable, is_topic
from reapipe.tasks.generator.examples import examples
from reapipe.tasks.generator.lookups import Lookups
from reapipe.tasks.generator.measures import Referrers
from reapipe.tasks.generator.reading import Cell, Need
from reapipe.tasks.generator.recorded_writes import RecordedWrites
from reapipe.tasks.generator.views import RowView, StateView, parent_column
from reapipe.tasks.splits import split_of

_SAMPLE = 50


class Facts:
    """Collected once for an environment and a start state, and read by every draft."""

    def __init__(self, served: Served, start: State) -> None:
        environment = served.environment
        self.served, self.view = served, StateView(environment, start)
        self.expectations = Expectations(environment)
        self.moving = self.expectations.moving
        replayed = list(examples(served))
        self.lookups = Lookups(served, self.view, (one for one in replayed if not served.coverage(one.tool).writes))
        writes = [one for one in replayed if served.coverage(one.tool).writes]
        self.recorded = RecordedWrites(served, self.view, self.moving, writes)
        self.templates = self.recorded.stated_templates()
        """The calls to imitate."""
        self._ids = environment.documents.ids(start, self.view.tables)
        self.candidates = cache(self._candidates)
        self.topics, self.naming_column = cache(self._topics), cache(self._naming_column)
        self._is_identifier = cache(self._identifies)
        self.differs, self._can_show = cache(self._differs), cache(self.lookups.can_show)
        self.referrers, self._split = cache(self._referrers), cache(self._split_of)

    def can_show(self, needs: Iterable[Need]) -> bool:
        return all(map(self._can_show, needs))

    def target(self, row: RowId) -> RowId:
        """A row of the start state as a state document names it."""
        return row[0], self._ids[row[0]][row[1]]

    def split(self, row: RowView) -> Split:
        return self._split(row.id)

    def _split_of(self, row: RowId) -> Split:
        return split_of(*self.target(row))

    def _candidates(self, table: str, soft_deleted: bool = False) -> list[RowView]:
        """The rows that an agent can find, and that are or are not marked as deleted."""
        found = (row for row in self.view.rows(table) if self.lookups.can_show(Cell(row.id)))
        return [row for row in found if self.recorded.is_soft_deleted(row) == soft_deleted]

    def _topics(self, row: RowView) -> list[str]:
        """The columns of a row that a person could speak of. Of the generated ones, only the dates that stay put."""
        steady = (
            name for name in row.columns if self.moving.is_steady(row.table.name, name) or self._is_dated(row, name)
        )
        return [name for name in steady if is_spoken_of(row, name)]

    def _differs(self, table: str, column: str) -> bool:
        """Whether the rows of a table are not all alike in a column."""
        first, *others = self.view.rows(table)
        return any(not same(first[column], other[column]) for other in others)

    def _is_dated(self, row: RowView, column: str) -> bool:
        table = row.table.name
        is_moment = moment_of(row, column) or (is_blank(row[column]) and column in self.moving.guarded.get(table, ()))
        return bool(is_moment) and column not in self.moving.read.get(table, ())

    def _naming_column(self, row: RowView) -> str | None:
        """The first column that an agent can see, and whose value sets a row apart from its siblings."""
        table = row.table
        inherited = [row.parent[name] for name in row.parent.table.key] if row.parent else []
        titles = [name for name in row.columns if is_title(table, name, row[name])]
        titles.sort(
            key=lambda name: (attribute(name) not in lexicon.TITLES[:3], name != table.label, name in table.key)
        )
        others = [name for name in row.columns if is_topic(name) and name not in table.references]
        others = [name for name in others if self._is_identifier(table.name, name)]
        others.sort(
            key=lambda name: (name not in table.key, name != table.label, name.lower() not in lexicon.PATH_KEYS)
        )
        for column in (*titles, *others):
            value = row[column]
            is_number = column in table.key and column not in titles and is_scalar(value)
            if not is_sayable(value) or not (is_number or (isinstance(value, str) and is_wordy(value))):
                continue
            is_own = not (column in table.computed and value in inherited) and not is_category(column)
            if (
                is_own
                and len(row.siblings.spelling(column, value)) == 1
                and self.lookups.can_show(Cell(row.id, column))
            ):
                return column
        return None

    def _identifies(self, table: str, column: str) -> bool:
        """Whether a column is meant to name a row, or has another value in each."""
        rows, own = self.view.rows(table), self.view.tables[table]
        is_meant = column in (*own.key, own.label) or column.lower() in lexicon.PATH_KEYS
        return is_meant or all(len(rows.spelling(column, row[column])) == 1 for row in rows)

    def _referrers(self, table: str) -> list[Referrers]:
        """The ways in which the rows of other tables refer to those of this one."""
        return [
            self._with_counter(Referrers(source, column, self.view.tables[table]))
            for source in self.view.tables.values()
            if source.key and source.name != table and self.candidates(source.name)
            for column, reference in source.references.items()
            if reference.table == table and (is_link(source, column) or column == parent_column(source))
        ]

    def _with_counter(self, referrers: Referrers) -> Referrers:
        rows = self.candidates(referrers.target.name)[:_SAMPLE]
        for column in referrers.target.computed if len({referrers.of(row) for row in rows}) > 1 else ():
            if all(same(row[column], referrers.of(row)) and self.can_show([Cell(row.id, column)]) for row in rows):
                return replace(referrers, counter=column)
        return referrers

    @cached_property
    def view_without_deleted(self) -> StateView:
        """The start state as it is to someone who takes a row that is marked as deleted to be gone."""
        start, tables = self.view.state, {}
        for table in self.view.tables if self.recorded.deletion_marks else ():
            if gone := [row.id[1] for row in self.view.rows(table) if self.recorded.is_soft_deleted(row)]:
                tables[table] = start.tables[table].changed(dict.fromkeys(gone))
        return StateView(self.view.environment, start._replace(tables=start.tables | tables)) if tables else self.view

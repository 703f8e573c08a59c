"""What the capture shows that tasks are made from: findable rows, the values of each column, and calls to imitate."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property

from reapipe import jsontext
from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Split
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.values import ABSENT, REST, as_list, is_blank, is_scalar, pick, same
from reapipe.model.words import stems, words
from reapipe.tasks.expectations import Expectations, RowId, differences
from reapipe.tasks.generator.call_templates import CallTemplate, Field, template_of_write
from reapipe.tasks.generator.columns import is_link, is_spoken_of, is_title, is_wordy, moment_of
from reapipe.tasks.generator.english import attribute, is_category, is_sayable, is_topic
from reapipe.tasks.generator.examples import Example, examples
from reapipe.tasks.generator.lookups import Lookups
from reapipe.tasks.generator.measures import DAY, Referrers
from reapipe.tasks.generator.reading import Cell, Need
from reapipe.tasks.generator.unstated import without_unstated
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
        self._writes = [example for example in replayed if served.coverage(example.tool).writes]
        self.lookups = Lookups(served, self.view, (e for e in replayed if not served.coverage(e.tool).writes))
        made = [(example, template_of_write(served, example)) for example in self._writes]
        made = list(_first_of_each_form(made)) if served.is_locked else made
        self._imitated = [example for example, _ in made]
        stated = (
            without_unstated(served, one.before, template, self._calls(one.tool)) for one, template in made if template
        )
        self._recorded_templates = [template for _, template in made if template]
        self.templates = [template for template in stated if template]
        """The calls to imitate."""
        self._ids = environment.documents.ids(start, self.view.tables)
        self.candidates, self.sayable_values = cache(self._candidates), cache(self._sayable_values)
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
        return [row for row in found if self.is_soft_deleted(row) == soft_deleted]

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

    def _sayable_values(self, table: str, column: str) -> list[Json]:
        """Less the times of the capture's own calls, which nobody would ask for."""
        now = self.view.scope.now
        sayable = filter(is_sayable, self.values(table, column))
        return [value for value in sayable if not (clock := read_clock(value)) or abs(clock.seconds - now) > DAY]

    def values(self, table: str, column: str) -> list[Json]:
        """What the column held at any time in the capture, once for each row that held it."""
        return self._values.get((table, column), [])

    def is_sorted(self, table: str, column: str) -> bool:
        """Whether a column has only held sorted lists of texts. To send one so leaves no doubt of its order."""
        lists = map(as_list, self.values(table, column))
        return all(all(isinstance(item, str) for item in one) and one == sorted(one) for one in lists)

    def recorded_rows(self, table: str) -> list[RowView]:
        """Every row that the table held during the capture, with the values that it had at first."""
        return list(self._recorded_rows.get(table, {}).values())

    def sent(self, table: str, column: str) -> list[Json]:
        """What recorded calls wrote to the column."""
        fields = (
            (r, field)
            for r in self._recorded_templates
            if r.table == table
            for field in r.fields
            if field.column == column
        )
        return [pick(template.arguments, field.pointer) for template, field in fields]

    def is_optional(self, template: CallTemplate, field: Field) -> bool:
        """Whether some recorded call of this tool succeeded without the field."""
        return any(pick(arguments, field.pointer) is ABSENT for arguments in self._calls(template.tool))

    def _calls(self, tool: str) -> list[Json]:
        return [example.arguments for example in self._writes if example.tool == tool]

    def verb(self, template: CallTemplate) -> str | None:
        """The verb in a tool's route or operation, such as `archive` in `/projects/{id}/archive`, or its method's."""
        tool = next(tool for tool in self.served.catalog.api.tools if tool.name == template.tool)
        last = tool.operation or next((part for part in reversed(tool.segments) if isinstance(part, str) and part), "")
        verbs = lexicon.ACTION_VERBS | lexicon.COPYING_VERBS | lexicon.MAKING_VERBS
        named = [word for word in words(last) if word in verbs]
        is_removal = tool.method == "DELETE" and stems(last)[-1:] == stems(template.table)[-1:] and not template.fields
        return named[0] if named else "delete" if is_removal else None

    def is_soft_deleted(self, row: RowView) -> bool:
        """Whether this row or an ancestor is marked as deleted, for example by `status = "trash"`."""
        return any(one.table.name == t and same(one[c], v) for t, c, v in self._deletion_marks for one in row.lineage())

    @cached_property
    def view_without_deleted(self) -> StateView:
        """The start state as it is to someone who takes a row that is marked as deleted to be gone."""
        start, tables = self.view.state, {}
        for table in self.view.tables if self._deletion_marks else ():
            if gone := [row.id[1] for row in self.view.rows(table) if self.is_soft_deleted(row)]:
                tables[table] = start.tables[table].changed(dict.fromkeys(gone))
        return StateView(self.view.environment, start._replace(tables=start.tables | tables)) if tables else self.view

    @cached_property
    def _deletion_marks(self) -> list[tuple[str, str, Json]]:
        """The table, column and value that each soft delete sets."""
        removals = (template for template in self._recorded_templates if self.verb(template) in lexicon.REMOVING_VERBS)
        return [
            (template.table, *cell)
            for template in removals
            for cell in template.sets
            if self.moving.is_steady(template.table, cell[0])
        ]

    @cached_property
    def _recorded_rows(self) -> dict[str, dict[str, RowView]]:
        found: dict[str, dict[str, RowView]] = {}
        for row in self._every_row():
            found.setdefault(row.table.name, {}).setdefault(row.id[1], row)
        return found

    @cached_property
    def _values(self) -> dict[tuple[str, str], list[Json]]:
        found: dict[tuple[str, str], dict[tuple[str, bytes], Json]] = {}
        for row in self._every_row():
            for column in row.columns:
                if column not in row.table.computed and column != REST and (value := row[column]) is not ABSENT:
                    found.setdefault((row.table.name, column), {})[row.id[1], jsontext.dumps(value)] = value
        return {column: list(values.values()) for column, values in found.items()}

    def _every_row(self) -> Iterator[RowView]:
        for table in self.view.tables:
            yield from self.view.rows(table)
        for example in self._imitated:
            after = StateView(self.served.environment, example.after)
            yield from (after.row(table, new) for table, _, new in differences(example.before, example.after) if new)


def _first_of_each_form(
    writes: Iterable[tuple[Example, CallTemplate | None]],
) -> Iterator[tuple[Example, CallTemplate | None]]:
    """Pass over a write that an earlier capture showed with the same fields: its values would change the draw."""
    first: dict[tuple[str, str | None], int] = {}
    for example, template in writes:
        if first.setdefault((example.tool, template and template.form), example.session) == example.session:
            yield example, template

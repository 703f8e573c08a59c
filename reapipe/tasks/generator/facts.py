"""What the capture shows that tasks are made from: findable rows, the values of each column, and calls to imitate."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from reapipe import jsontext
from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Step
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import ABSENT, REST, pick, same
from reapipe.model.words import words
from reapipe.tasks.expectations import Expectations, differences
from reapipe.tasks.generator.call_templates import CallTemplate, Field, template_of_write
from reapipe.tasks.generator.english import is_sayable
from reapipe.tasks.generator.examples import Example, examples
from reapipe.tasks.generator.lookups import Lookups, Reads
from reapipe.tasks.generator.views import Group, RowView, StateView


class Facts:
    """Collected once for an environment and a start state, and read by every draft."""

    def __init__(self, served: Served, start: State) -> None:
        environment = served.environment
        self.served, self.view = served, StateView(environment, start)
        self.expectations = Expectations(environment)
        replayed = list(examples(served))
        self._writes = [example for example in replayed if served.coverage(example.tool).writes]
        self.lookups = Lookups(served, self.view, (e for e in replayed if not served.coverage(e.tool).writes))
        made = [(example, template_of_write(served, example)) for example in self._writes]
        made = list(_first_of_each_form(made)) if served.is_locked else made
        self._imitated = [example for example, _ in made]
        self.templates = [template for _, template in made if template]
        self.candidates, self.reads_for_all = cache(self._candidates), cache(self._reads_for_all)
        self.sayable_values = cache(self._sayable_values)

    def _candidates(self, table: str, soft_deleted: bool | None = None) -> list[RowView]:
        """The rows that an agent can find: all, or those that are or are not marked as deleted."""
        if soft_deleted is None:
            return [row for row in self.view.rows(table) if self.lookups.reads_for(row)]
        return [row for row in self.candidates(table) if self.is_soft_deleted(row) == soft_deleted]

    def _reads_for_all(self, rows: Group, column: str) -> Reads | None:
        """The reads that show a cell of each row that is not marked as deleted. None if one cannot be shown."""
        found: dict[int, Step] = {}
        for row in (row for row in rows if not self.is_soft_deleted(row)):
            if not row.knows(column) or (reads := self.lookups.reads_for(row, column)) is None:
                return None
            found |= {id(step): step for step in reads}
        return tuple(found.values())

    def _sayable_values(self, table: str, column: str) -> list[Json]:
        return list(filter(is_sayable, self.values(table, column)))

    def values(self, table: str, column: str) -> list[Json]:
        """What the column held at any time in the capture, once for each row that held it."""
        return self._values.get((table, column), [])

    def recorded_rows(self, table: str) -> list[RowView]:
        """Every row that the table held during the capture, with the values that it had at first."""
        return list(self._recorded_rows.get(table, {}).values())

    def sent(self, table: str, column: str) -> list[Json]:
        """What recorded calls wrote to the column."""
        fields = (
            (r, field) for r in self.templates if r.table == table for field in r.fields if field.column == column
        )
        return [pick(template.arguments, field.pointer) for template, field in fields]

    def is_optional(self, template: CallTemplate, field: Field) -> bool:
        """Whether some recorded call of this tool succeeded without the field."""
        return any(pick(e.arguments, field.pointer) is ABSENT for e in self._writes if e.tool == template.tool)

    def is_steady(self, table: str, column: str) -> bool:
        """Whether a column changes only when asked to: it is no clock or generated id, and no read sets it."""
        return self.expectations.moving.is_steady(table, column)

    def verb(self, template: CallTemplate) -> str | None:
        """The verb in a tool's route or operation, such as `archive` in `/projects/{id}/archive`."""
        tool = next(tool for tool in self.served.catalog.api.tools if tool.name == template.tool)
        last = tool.operation or next((part for part in reversed(tool.segments) if isinstance(part, str) and part), "")
        verbs = lexicon.ACTION_VERBS | lexicon.COPYING_VERBS | lexicon.MAKING_VERBS
        named = [word for word in words(last) if word in verbs]
        return named[0] if named else None

    def is_soft_deleted(self, row: RowView) -> bool:
        """Whether this row or an ancestor is marked as deleted, for example by `status = "trash"`."""
        return any(one.table.name == t and same(one[c], v) for t, c, v in self._deletion_marks for one in row.lineage())

    @cached_property
    def _deletion_marks(self) -> list[tuple[str, str, Json]]:
        """The table, column and value that each soft delete sets."""
        removals = (template for template in self.templates if self.verb(template) in lexicon.REMOVING_VERBS)
        return [
            (template.table, *cell)
            for template in removals
            for cell in template.sets
            if self.is_steady(template.table, cell[0])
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

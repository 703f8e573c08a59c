"""What the capture's writes show: calls to imitate, the values of each column, and which rows a client may change."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from reapipe import jsontext
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.values import ABSENT, REST, as_list, pick, same
from reapipe.model.words import normal, stems, words
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.call_templates import CallTemplate, Field, template_of_write
from reapipe.tasks.generator.english import is_sayable, last_word
from reapipe.tasks.generator.examples import Example
from reapipe.tasks.generator.measures import DAY
from reapipe.tasks.generator.unstated import without_unstated
from reapipe.tasks.generator.views import RowView, StateView
from reapipe.tasks.moving_columns import MovingColumns


class RecordedWrites:
    def __init__(self, served: Served, view: StateView, moving: MovingColumns, writes: list[Example]) -> None:
        self._served, self._view, self._moving, self._writes = served, view, moving, writes
        made = [(example, template_of_write(served, example)) for example in writes]
        self._imitated = list(_first_of_each_form(made)) if served.is_locked else made
        self._templates = [template for _, template in self._imitated if template]
        self.sayable_values, self.is_built_in = cache(self._sayable_values), cache(self._is_built_in)

    def stated_templates(self) -> list[CallTemplate]:
        """Those of which an instruction can state all that matters."""
        made = ((example.before, template) for example, template in self._imitated if template)
        stated = (without_unstated(self._served, before, one, self._calls(one.tool)) for before, one in made)
        return list(filter(None, stated))

    def deletes_both_ways(self, table: str) -> bool:
        """Whether its rows can be marked as deleted, and also removed."""
        is_removed = any((one.kind, one.table) == ("delete", table) for one in self._templates)
        return is_removed and any(marked == table for marked, _, _ in self.deletion_marks)

    def _is_built_in(self, row: RowView) -> bool:
        """Whether a row is the application's own, by a flag or by being under every parent.

        The application may guard such a row in a way that no recorded call ran into, and so no doubt tells of.
        """
        table, label = row.table.name, row.table.label
        if any(row[name] is True and normal(name).removeprefix("is") in lexicon.BUILT_IN for name in row.columns):
            return True
        if not (row.parent and label and len(parents := self._view.rows(row.parent.table.name)) > 2):
            return False
        return len({one.parent for one in self._view.rows(table).spelling(label, row[label])}) == len(parents)

    def has_met(self, tool: str, row: RowView) -> bool:
        """Whether a tool was seen to change a row in each state of this one that no client sets, such as "expired"."""
        table, written = row.table, self._written_rows.get(tool, [])
        states = (
            name for name in row.columns if last_word(name) in ("state", "status") and name not in table.references
        )
        unset = (name for name in states if not self.sent(table.name, name))
        return all(any(same(row[name], one[name]) for one in written) for name in unset)

    @cached_property
    def _written_rows(self) -> dict[str, list[RowView]]:
        """The rows of its own table that each tool changed or deleted, as they were before."""
        found: dict[str, list[RowView]] = {}
        for tool, _, _, before, after, _ in self._writes:
            view, own = StateView(self._served.environment, before), self._served.coverage(tool).table
            rows = (view.row(table, old) for table, old, _ in differences(before, after) if old and table == own)
            found.setdefault(tool, []).extend(rows)
        return found

    def _sayable_values(self, table: str, column: str) -> list[Json]:
        """Less the times of the capture's own calls, which nobody would ask for."""
        now = self._view.scope.now
        sayable = filter(is_sayable, self.values(table, column))
        return [value for value in sayable if not (clock := read_clock(value)) or abs(clock.seconds - now) > DAY]

    def values(self, table: str, column: str) -> list[Json]:
        """What the column held at any time in the capture, once for each row that held it."""
        return self._values.get((table, column), [])

    def is_sorted(self, table: str, column: str) -> bool:
        """Whether a column has only held sorted lists of texts. To send one so leaves no doubt of its order."""
        lists = map(as_list, self.values(table, column))
        return all(all(isinstance(item, str) for item in one) and one == sorted(one) for one in lists)

    def rows(self, table: str) -> list[RowView]:
        """Every row that the table held during the capture, with the values that it had at first."""
        return list(self._recorded_rows.get(table, {}).values())

    def sent(self, table: str, column: str) -> list[Json]:
        """What recorded calls wrote to the column."""
        fields = (
            (r, field) for r in self._templates if r.table == table for field in r.fields if field.column == column
        )
        return [pick(template.arguments, field.pointer) for template, field in fields]

    def is_optional(self, template: CallTemplate, field: Field) -> bool:
        """Whether some recorded call of this tool succeeded without the field."""
        return any(pick(arguments, field.pointer) is ABSENT for arguments in self._calls(template.tool))

    def _calls(self, tool: str) -> list[Json]:
        return [example.arguments for example in self._writes if example.tool == tool]

    def verb(self, template: CallTemplate) -> str | None:
        """The verb in a tool's route or operation, such as `archive` in `/projects/{id}/archive`, or its method's."""
        tool = next(tool for tool in self._served.catalog.api.tools if tool.name == template.tool)
        last = tool.operation or next((part for part in reversed(tool.segments) if isinstance(part, str) and part), "")
        verbs = lexicon.ACTION_VERBS | lexicon.COPYING_VERBS | lexicon.MAKING_VERBS
        named = [word for word in words(last) if word in verbs]
        is_removal = tool.method == "DELETE" and stems(last)[-1:] == stems(template.table)[-1:] and not template.fields
        return named[0] if named else "delete" if is_removal else None

    def is_soft_deleted(self, row: RowView) -> bool:
        """Whether this row or an ancestor is marked as deleted, for example by `status = "trash"`."""
        return any(one.table.name == t and same(one[c], v) for t, c, v in self.deletion_marks for one in row.lineage())

    @cached_property
    def deletion_marks(self) -> list[tuple[str, str, Json]]:
        """The table, column and value that each soft delete sets."""
        removals = (template for template in self._templates if self.verb(template) in lexicon.REMOVING_VERBS)
        return [
            (template.table, *cell)
            for template in removals
            for cell in template.sets
            if self._moving.is_steady(template.table, cell[0])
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
        for table in self._view.tables:
            yield from self._view.rows(table)
        for example, _ in self._imitated:
            after = StateView(self._served.environment, example.after)
            yield from (after.row(table, new) for table, _, new in differences(example.before, example.after) if new)


def _first_of_each_form(
    writes: Iterable[tuple[Example, CallTemplate | None]],
) -> Iterator[tuple[Example, CallTemplate | None]]:
    """Pass over a write that an earlier capture showed with the same fields: its values would change the draw."""
    first: dict[tuple[str, str | None], int] = {}
    for example, template in writes:
        if first.setdefault((example.tool, template and template.form), example.session) == example.session:
            yield example, template

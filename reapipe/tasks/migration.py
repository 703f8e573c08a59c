"""Carry tasks over from another build of their capture.

A task's instruction, solution and answer are in the application's terms, and hold in any build. What it expects is in
the terms of a model, so the solution is run again, and each required change is looked for in what it leaves behind.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import UNSET
from msgspec.structs import replace

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.rewards import reward
from reapipe.episodes.starts import saved_start, start_of, start_to_save
from reapipe.episodes.task import Change, Task
from reapipe.jsontext import Json
from reapipe.migration import MigrationError
from reapipe.migration.cells import cells_of, is_hidden, overlap, value_at
from reapipe.migration.recorded import Names
from reapipe.migration.saved import shown_rows
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Column, walk
from reapipe.model.values import IDENTITY, as_list, is_blank, text
from reapipe.tasks.allowances import Allowances
from reapipe.tasks.authoring import changed_columns
from reapipe.tasks.expectations import Difference, Expectations, RowId, differences
from reapipe.tasks.provenance import check_capture, start_in_build
from reapipe.tasks.repairs import repaired
from reapipe.tasks.solving import Unsolved, run


def migrate_tasks(
    served: Served, tasks: Sequence[Task], starts: Mapping[int, Json], build: str, *, is_same_capture: bool
) -> Iterator[Task]:
    """The tasks of a file that `build` wrote. `starts` has the start state of each seed, if the file does."""
    recorded, migrations = served.recorded(), dict[tuple[int | None, str], TaskMigration]()

    def start_for(task: Task) -> State:
        if task.seed is None or task.start is not UNSET:
            return start_of(served, task.seed, task.start)
        if task.seed in starts:
            return start_of(served, task.seed, starts[task.seed])
        if (old := served.find_build and served.find_build(build)) and old.capture_sha256 == served.capture_sha256:
            return start_of(served, task.seed, saved_start(old, start_of(old, task.seed)))
        return start_in_build(served, recorded, build, task.seed, [one for one in tasks if one.seed == task.seed])

    if not is_same_capture:
        check_capture(recorded, tasks)
    for task in tasks:
        if (key := (task.seed, repr(task.start))) not in migrations:
            migrations[key] = TaskMigration(served, task.seed, start_for(task))
        yield migrations[key].of(task)


class TaskMigration:
    """Migrates the tasks that begin in one state."""

    def __init__(self, served: Served, seed: int | None, start: State) -> None:
        self._served, self._start, self._saved = served, start, start_to_save(served, seed, start)
        environment = served.environment
        self._tables, self._expectations = environment.compiler.tables, Expectations(environment)
        shown, self._ids = shown_rows(environment, start), environment.documents.ids(start, self._tables)
        self._names = {table: Names(shown[table], self._ids[table]) for table in self._tables}

    def of(self, task: Task) -> Task:
        """The same task, with its id and its split, as this build marks it. Raises MigrationError if it cannot."""
        try:
            played = list(run(self._served, self._start, repaired(self._served, self._start, task.solution)))
        except Unsolved as error:
            raise MigrationError(f"the solution of {task.id} fails: {error}") from error
        final = played[-1][1] if played else self._start
        found, asked = differences(self._start, final), dict[RowId, list[str]]()
        targets = {target: target for target in task.targets}
        for change in (change for change in task.expected.changes if change.required):
            if not (match := self._match(change, [one for one in found if one.row not in asked], final)):
                raise MigrationError(f"the solution of {task.id} no longer does its {change.kind} in {change.table}")
            (table, identity), columns = match
            asked[table, identity] = columns
            if (change.table, change.row) in targets:
                targets[change.table, change.row] = table, self._ids[table][identity]
        old, changed = task.expected, final if asked else self._start
        expected = self._expectations.of(self._start, changed, asked, old.answer, exact=old.exact)
        expected = replace(expected, stamps=expected.stamps | old.stamps, declined=old.declined)
        expected = Allowances.of(old).applied(expected, self._expectations.moving)
        solution = tuple(step for step, _ in played)
        task = replace(task, solution=solution, expected=expected, targets=tuple(targets.values()), start=self._saved)
        if task.tools:
            task = replace(task, tools=tuple(dict.fromkeys([*task.tools, *(step.tool for step in solution)])))
        if reward(self._served.environment, task, self._start, final, expected.answer).value < 1:
            raise MigrationError(f"the solution of {task.id} leaves nothing that can be checked")
        return task

    def _match(self, change: Change, found: Sequence[Difference], final: State) -> tuple[RowId, list[str]] | None:
        """The row that a change means, and the columns in which this build stores what it asks for."""
        for difference in sorted(found, key=lambda one: one.table != change.table):
            table, old, new = difference
            if change.kind != ("delete" if not new else "update" if old else "create"):
                continue
            if old and self._tables[table].key and self._names[table].get(change.row) != old[IDENTITY]:
                continue
            columns = [self._columns(difference, *cell, final) for cell in change.values.items()]
            if all(columns):
                return difference.row, [column for some in columns for column in some]
        return None

    def _columns(self, difference: Difference, path: str, value: Json, final: State) -> list[str]:
        """The stored columns that hold one required cell. There are none if the solution did not write it."""
        table, cells = self._tables[difference.table], cells_of(difference.new)
        generated = self._expectations.moving.generated.get(table.name, ())
        changed = changed_columns(difference.old, difference.new)
        if own := [column for column in changed if overlap(column, path)]:
            is_any = path in table.references or (path in generated and read_clock(value))
            return own if is_any or _holds(value_at(cells, path), value) else []
        if path in table.computed:
            environment = self._served.environment
            shown = environment.compiler.reader(table.name, path)(environment.scope(final, {}), difference.new)
            inputs = {node.name for node in walk(table.computed[path]) if isinstance(node, Column)}
            is_shown = path in table.references or _holds(shown, value)
            return [column for column in changed if column in inputs and is_shown]
        if is_hidden(path):
            return [column for column in changed if is_hidden(column)]
        return [column for column in changed if column not in generated and _holds(cells.get(column), value)]


def _holds(held: Json, value: Json) -> bool:
    """Whether a cell has a value, in any order, or embeds the rows whose ids it gives."""
    items, wanted = as_list(held), sorted(map(text, as_list(value)))
    if items and all(isinstance(item, dict) for item in items) and not isinstance(next(iter(as_list(value)), {}), dict):
        return len(items) == len(wanted) and set(wanted) <= {text(part) for item in items for part in item.values()}
    return held == value or (is_blank(held) and is_blank(value)) or sorted(map(text, items)) == wanted

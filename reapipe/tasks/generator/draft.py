"""A task in the making: what its solution must read, its writes so far, and the state that they lead to."""

import copy
from collections.abc import Iterable
from typing import NamedTuple, Self, TypeVar

from reapipe.episodes.task import Reason, Split, Step, Take
from reapipe.jsontext import Json
from reapipe.model.values import Pointer, leaves, pick, same
from reapipe.model.words import normal
from reapipe.tasks.expectations import RowId, differences
from reapipe.tasks.generator.bulk import Write, merged
from reapipe.tasks.generator.draws import Draws
from reapipe.tasks.generator.facts import Facts
from reapipe.tasks.generator.narration import Narrator
from reapipe.tasks.generator.reading import MOST_ROWS, Cell, Need, Read, fewest_reads, steps_of
from reapipe.tasks.generator.selections import Selection
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.generator.views import Path, RowView, StateView
from reapipe.tasks.solving import call, put
from reapipe.wire.locales import Locales

_T = TypeVar("_T")


class GeneratedValue(NamedTuple):
    """A value that the application makes while the solution runs, such as a new id, and where an answer shows it."""

    value: Json
    step: int
    at: Pointer


class Draft:
    """A maker calls `rely_on` and `write` to build the solution, and `ask` to say what the reward checks.

    All reads come before all writes, since they are only known to be sure in the start state.
    """

    def __init__(self, facts: Facts, draws: Draws, split: Split | None) -> None:
        """Its targets are all in `split`, if there is one."""
        self.facts, self.draws, self.split, self.view = facts, draws, split, facts.view
        self.narrator = Narrator()
        self.answer: Json = None
        self.asked: dict[RowId, frozenset[str]] = {}
        self.targets: list[RowId] = []
        self.writes: list[Write] = []
        self.tables: set[str] = set()
        """Those that any clause has spoken of changing. Forks share them, since a clause may be only tried out."""
        self._needs: dict[Need, None] = {}
        self._bodies: list[Json] = []
        self._earlier: tuple[StateView, dict[RowId, frozenset[str]]] = (facts.view, {})
        """The state that the parts before this one leave, and what they ask for."""

    def fork(self) -> Self:
        """A copy in which to try something out."""
        other = copy.copy(self)
        for name in ("asked", "targets", "writes", "_needs", "_bodies"):
            setattr(other, name, copy.copy(getattr(self, name)))
        other.narrator = self.narrator.fork()
        return other

    def next_part(self, draws: Draws) -> Self:
        """A copy that goes on to a further part, with words and draws of its own."""
        other = self.fork()
        other.draws, other.narrator, other._earlier = draws, Narrator(), (self.view, self.asked)
        other.tables = set(self.tables)
        return other

    def choose(self, options: Iterable[_T]) -> _T:
        require(listed := list(options))
        return self.draws.one(listed)

    def pick_row(self, table: str) -> RowView:
        return self.choose(self.facts.candidates(table)[:MOST_ROWS])

    def pick_target(self, table: str, *, soft_deleted: bool = False) -> RowView:
        """A row to change or to ask about."""
        return self.choose(filter(self.may_target, self.facts.candidates(table, soft_deleted)[:MOST_ROWS]))

    def may_target(self, row: RowView) -> bool:
        is_free = row.id not in self._earlier[1] and not self.facts.recorded.is_built_in(
            self.facts.view.find(*row.id) or row
        )
        return is_free and self.split in (None, self.facts.split(row))

    def is_new(self, row: RowView) -> bool:
        return self.facts.view.find(*row.id) is None

    def rely_on(self, selection: Selection, column: str | None = None) -> list[RowView]:
        """Its rows, which the solution then finds by reading, with their cells in any `column`.

        They must be the same whether one looks before or after the earlier parts, and whether or not one counts the
        rows that are marked as deleted.
        """
        facts, rows = self.facts, selection.rows(self.facts.view)
        is_about_deleted = selection.shape == "name" and any(map(facts.recorded.is_soft_deleted, rows))
        seen = facts.view if is_about_deleted else facts.view_without_deleted
        for other in {seen, self.view} - {facts.view}:
            require([row.id for row in selection.rows(other)] == [row.id for row in rows])
        require(all(self._is_as_at_start(row, column) for row in rows if column))
        self._need([*selection.needs(seen), *(Cell(row.id, column) for row in rows if column)])
        return rows

    def look_up(self, row: RowView, column: str | None = None) -> None:
        """Have the solution read a row of the start state, or one of its cells, which no earlier part may change."""
        if known := self.facts.view.find(*row.id):
            require(column is None or self._is_as_at_start(known, column))
            self._need([Cell(row.id, column)])

    def _is_as_at_start(self, row: RowView, column: str) -> bool:
        now = self._earlier[0].find(*row.id)
        return now is not None and same(now[column], row[column])

    def _need(self, needs: Iterable[Need]) -> None:
        fresh = dict.fromkeys(needs)
        require(self.facts.can_show(fresh))
        self._needs |= fresh

    def value(self, row: RowView, path: Path) -> Json:
        """A value of a row, to send as an argument. The solution reads it, or takes it from the answer that made it."""
        if not self.is_new(row):
            self.look_up(row, path[0] if len(path) == 1 else None)
        elif len(path) == 1 and not self.facts.moving.is_steady(row.table.name, path[0]):
            name, value = normal(path[0].rpartition(".")[2]), row[path[0]]
            for step, body in reversed(list(enumerate(self._bodies))):
                for at in sorted((at for at, _ in leaves(body)), key=len):
                    if normal(str(at[-1:])) == name and same(pick(body, at), value):
                        return GeneratedValue(value, step, at)
            raise UnfairTask
        return row.at(path)

    def write(self, tool: str, arguments: dict[str, Json], rows_at: Pointer | None = None) -> None:
        """Add a sure write to the solution, and move on to the state after it. It may not undo an earlier part."""
        takes = []
        for pointer, leaf in leaves(arguments):
            if isinstance(leaf, GeneratedValue):
                arguments = put(arguments, pointer, leaf.value)
                takes.append(Take(pointer, leaf.step, leaf.at))
        answer, state = call(self.facts.served, self.view.state, tool, arguments, sure=True)
        for changed in differences(self.view.state, state):
            if (columns := self._earlier[1].get(changed.row)) is not None:
                require(changed.new and all(same(changed.old.get(one), changed.new.get(one)) for one in columns))
        self.view = StateView(self.view.environment, state)
        self.writes.append(Write(Step(tool, arguments, tuple(takes)), rows_at))
        self._bodies.append(answer.response.body.value)

    def ask(self, row: RowView, columns: Iterable[str] = ()) -> None:
        """Note that the instruction is about this row, and asks for these cells."""
        self.asked[row.id] = self.asked.get(row.id, frozenset()).union(columns)
        if not self.is_new(row):
            self.aim_at(row)

    def aim_at(self, row: RowView) -> None:
        require(self.may_target(row))
        self.targets += [row.id] * (row.id not in self.targets)

    def decline(self, reason: Reason) -> None:
        """Make it a task to decline, whose solution only reads."""
        self.answer, self.view, self.asked, self.writes = reason, self.facts.view, {}, []

    def reads(self) -> list[Read]:
        return fewest_reads(self._needs, self.facts.lookups.showing)

    def solution(self) -> list[Step]:
        reads = steps_of(self.reads())
        return reads + merged(self.writes, first=len(reads))

    def language(self) -> str | None:
        """That of the texts which the task uses, if a call that names none would show others."""
        if not isinstance(locales := self.facts.served.wire.dialects.get("locales"), Locales):
            return None
        columns = (need.column.rpartition(".")[2] for need in self._needs if isinstance(need, Cell) and need.column)
        return next(filter(None, map(locales.language_to_ask_for, columns)), None)

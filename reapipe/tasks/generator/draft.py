"""A task in the making: the calls so far, the state that they lead to, and the names of the rows that it speaks of."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from reapipe.engine.state import State
from reapipe.episodes.task import Step, Take
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import VARIANT, Pointer, is_scalar, leaves, number, pick, same, text
from reapipe.model.words import normal
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.draws import Draws
from reapipe.tasks.generator.english import attribute, is_sayable, is_topic, noun, preposition, quoted
from reapipe.tasks.generator.facts import Facts
from reapipe.tasks.generator.lookups import Reads
from reapipe.tasks.generator.views import Group, Path, RowView, StateView
from reapipe.tasks.solving import call, put, solve
from reapipe.wire.locales import Locales

_T = TypeVar("_T")


class UnfairTask(Exception):
    """Drop this draft: its instruction would be ambiguous, or would not match what its calls do."""


class GeneratedValue(NamedTuple):
    """A value that the application makes while the solution runs, such as a new id, and where an answer shows it."""

    value: Json
    step: int
    at: Pointer


class Draft:
    """A maker calls `look_up` and `write` to build the solution, and `ask` to say what the reward checks."""

    def __init__(self, facts: Facts, draws: Draws) -> None:
        self.facts, self.draws, self.view = facts, draws, facts.view
        self.asked: dict[RowId, set[str]] = {}
        self.targets: list[RowId] = []
        self.answer: Json = None
        self.language: str | None = None
        """The language of the texts that the task uses, if a call that names none would show others."""
        self._reads: list[Step] = []
        self._writes: list[Step] = []
        self._bodies: list[Json] = []

    @property
    def solution(self) -> list[Step]:
        """All reads and then all writes, since the reads are only known to work in the start state."""
        shift = len(self._reads)
        takes = (tuple(Take(take.into, take.step + shift, take.at) for take in step.takes) for step in self._writes)
        return self._reads + [Step(step.tool, step.arguments, t) for step, t in zip(self._writes, takes, strict=True)]

    def solved(self) -> State:
        """The state that the solution leads to. Reads that are known to leave the start as it is are not made again."""
        only_writes = all(map(self.facts.lookups.changes_nothing, self._reads))
        return solve(self.facts.served, self.facts.view.state, self._writes if only_writes else self.solution)

    def choose(self, options: Iterable[_T]) -> _T:
        if not (listed := list(options)):
            raise UnfairTask
        return self.draws.one(listed)

    def pick_row(self, table: str, *, soft_deleted: bool = False) -> RowView:
        return self.choose(self.facts.candidates(table, soft_deleted))

    def is_new(self, row: RowView) -> bool:
        return self.facts.view.find(*row.id) is None

    def look_up(self, row: RowView, column: str | None = None) -> None:
        """Add to the solution the reads that show a row, or one of its cells."""
        if known := self.facts.view.find(*row.id):
            self._read(
                None if column and not row.knows(column) else self.facts.lookups.reads_for(known, column), column
            )

    def look_up_all(self, rows: Group, column: str) -> None:
        """The same for a cell of each of some rows of the start state, except those that are marked as deleted."""
        self._read(self.facts.reads_for_all(rows, column), column)

    def _read(self, reads: Reads | None, column: str | None) -> None:
        if reads is None:
            raise UnfairTask
        self._reads += [step for step in reads if step not in self._reads]
        if column and isinstance(locales := self.facts.served.wire.dialects.get("locales"), Locales):
            self.language = self.language or locales.language_to_ask_for(column.rpartition(".")[2])

    def value(self, row: RowView, path: Path) -> Json:
        """A value of a row, to send as an argument. The solution reads it, or takes it from the answer that made it."""
        if not self.is_new(row):
            self.look_up(row, path[0] if len(path) == 1 else None)
        elif len(path) == 1 and not self.facts.is_steady(row.table.name, path[0]):
            for step, body in enumerate(self._bodies):
                for at in sorted((at for at, _ in leaves(body)), key=len):
                    if normal(str(at[-1:])) == normal(path[0].rpartition(".")[2]) and same(
                        pick(body, at), row[path[0]]
                    ):
                        return GeneratedValue(row[path[0]], step, at)
            raise UnfairTask
        return row.at(path)

    def write(self, tool: str, arguments: dict[str, Json]) -> None:
        """Add a write to the solution, and move on to the state after it."""
        takes = []
        for pointer, leaf in leaves(arguments):
            if isinstance(leaf, GeneratedValue):
                arguments = put(arguments, pointer, leaf.value)
                takes.append(Take(pointer, leaf.step, leaf.at))
        answer, state = call(self.facts.served, self.view.state, tool, arguments)
        self.view = StateView(self.view.environment, state)
        self._writes.append(Step(tool, arguments, tuple(takes)))
        self._bodies.append(answer.response.body.value)

    def ask(self, row: RowView, columns: Iterable[str] = ()) -> None:
        """Note that the instruction is about this row, and asks for these cells."""
        self.asked.setdefault(row.id, set()).update(columns)
        if not self.is_new(row) and row.id not in self.targets:
            self.targets.append(row.id)

    def name(self, row: RowView, within: Sequence[RowView] = ()) -> str:
        """A phrase for this row alone, such as `the label "bug" in the repo "shop"`. Parents `within` are omitted."""
        what = noun(row.table.name)
        if self.is_new(row):
            return f"the new {what}"
        if row.is_given:
            return f"the {what} {quoted(row.id[1])}"
        if not row.table.key:
            self.look_up(row)
            return f"the {attribute(row.table.name)}"
        column = self.naming_column(row)
        value = row[column]
        if is_title(row, column):
            phrase = f"the {what} {quoted(value)}"
        elif number(value) is not None:
            phrase = f"{attribute(column) if what.endswith(attribute(column)) else what} {value}"
        else:
            phrase = f"the {what} with the {attribute(column)} {quoted(value)}"
        if row.parent is None or row.parent.id in [one.id for one in within]:
            return phrase
        return f"{phrase} {preposition(row.table.name)} {self.name(row.parent, within)}"

    def naming_column(self, row: RowView) -> str:
        """The first column whose value sets a row apart from its siblings. The solution then reads that cell."""
        table = row.table
        inherited = [row.parent[name] for name in row.parent.table.key] if row.parent else []
        titles = [name for name in row.columns if is_title(row, name)]
        others = [name for name in row.columns if is_topic(name) and name not in table.references]
        others.sort(key=lambda name: name not in table.key)
        for column in (
            *sorted(titles, key=lambda name: (_rank(name), name != table.label, name in table.key)),
            *others,
        ):
            value = row[column]
            counts = column in table.key and column not in titles and is_scalar(value)
            if column in table.computed and value in inherited:
                continue
            if not is_sayable(value) or not (counts or (isinstance(value, str) and _is_wordy(value))):
                continue
            if row.siblings.spellings(column)[text(value).casefold()] == 1:
                self.look_up(row, column)
                return column
        raise UnfairTask


def is_title(row: RowView, column: str) -> bool:
    """Whether a row can be called by this cell alone, as in `the label "bug"`."""
    if column in row.table.references or VARIANT in column or not isinstance(value := row[column], str):
        return False
    named = column == row.table.label or attribute(column) in lexicon.TITLES
    return named or (column in row.table.key and not is_topic(column) and _is_wordy(value))


def _rank(column: str) -> int:
    """Prefer a title, name or subject to any other column."""
    return 0 if attribute(column) in lexicon.TITLES[:3] else 1


def _is_wordy(value: str) -> bool:
    """Whether a text is neither a number, a date nor a long code."""
    return number(value) is None and not re.search(r"^\d{4}|\d{6}", value)

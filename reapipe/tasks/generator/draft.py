"""A task in the making: the calls so far, the state that they lead to, and the names of the rows that it speaks of."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from reapipe.episodes.task import Step, Take
from reapipe.jsontext import Json
from reapipe.model.values import Pointer, is_scalar, number, pick, same, text
from reapipe.model.words import normal
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.english import attribute, is_sayable, is_topic, noun, preposition, quoted
from reapipe.tasks.generator.facts import Knowledge
from reapipe.tasks.generator.views import Path, Thing, World
from reapipe.tasks.solving import call, put

_T = TypeVar("_T")
_TITLES = ("title", "name", "subject", "label", "login", "username", "path")


class Unfit(Exception):
    """This draft would not make a fair task."""


class Fresh(NamedTuple):
    """A value that the application makes up while the solution runs."""

    value: Json
    step: int
    at: Pointer


class Draft:
    def __init__(self, knowledge: Knowledge, chance: random.Random) -> None:
        self.knowledge, self.chance, self.world = knowledge, chance, knowledge.world
        self.asked: dict[RowId, set[str]] = {}
        self.targets: list[RowId] = []
        self.answer: Json = None
        self._reads: list[Step] = []
        self._writes: list[Step] = []
        self._bodies: list[Json] = []

    @property
    def solution(self) -> list[Step]:
        """Every lookup comes first, since it is known to work in the start state."""
        shift = len(self._reads)
        takes = (tuple(Take(take.into, take.step + shift, take.at) for take in step.takes) for step in self._writes)
        return self._reads + [Step(step.tool, step.arguments, t) for step, t in zip(self._writes, takes, strict=True)]

    def choose(self, options: Iterable[_T]) -> _T:
        if not (listed := list(options)):
            raise Unfit
        return self.chance.choice(listed)

    def pick_thing(self, table: str) -> Thing:
        return self.choose(one for one in self.knowledge.candidates(table) if not self.knowledge.is_discarded(one))

    def is_new(self, thing: Thing) -> bool:
        return self.knowledge.world.find(*thing.id) is None

    def look(self, thing: Thing, column: str | None = None) -> None:
        """Add the reads that show a row or its cell."""
        if (known := self.knowledge.world.find(*thing.id)) is None:
            return
        if (column and not thing.knows(column)) or (trail := self.knowledge.sightings.trail(known, column)) is None:
            raise Unfit
        self._reads += [step for step in trail if step not in self._reads]

    def value(self, thing: Thing, path: Path) -> Json:
        """A value to send. It was looked up, or else it comes from the answer that made its row."""
        if not self.is_new(thing):
            self.look(thing, path[0] if len(path) == 1 else None)
        elif len(path) == 1 and not self.knowledge.is_steady(thing.table.name, path[0]):
            for step, body in enumerate(self._bodies):
                for at in sorted((at for at, _ in _leaves(body)), key=len):
                    if normal(str(at[-1:])) == normal(path[0].rpartition(".")[2]) and same(
                        pick(body, at), thing[path[0]]
                    ):
                        return Fresh(thing[path[0]], step, at)
            raise Unfit
        return thing.at(path)

    def write(self, tool: str, arguments: dict[str, Json]) -> None:
        takes = []
        for pointer, leaf in _leaves(arguments):
            if isinstance(leaf, Fresh):
                arguments = put(arguments, pointer, leaf.value)
                takes.append(Take(pointer, leaf.step, leaf.at))
        answer, state = call(self.knowledge.served, self.world.state, tool, arguments)
        self.world = World(self.world.environment, state)
        self._writes.append(Step(tool, arguments, tuple(takes)))
        self._bodies.append(answer.response.body.value)

    def ask(self, thing: Thing, columns: Iterable[str] = ()) -> None:
        """Note that the instruction is about this row, and asks for these cells."""
        self.asked.setdefault(thing.id, set()).update(columns)
        if not self.is_new(thing) and thing.id not in self.targets:
            self.targets.append(thing.id)

    def name(self, thing: Thing, within: Sequence[Thing] = ()) -> str:
        """A phrase that fits this row alone. The rows `within` go without saying."""
        what = noun(thing.table.name)
        if self.is_new(thing):
            return f"the new {what}"
        if not thing.table.key:
            self.look(thing)
            return f"the {attribute(thing.table.name)}"
        column = self.naming_column(thing)
        value = thing[column]
        if is_title(thing, column):
            phrase = f"the {what} {quoted(value)}"
        elif number(value) is not None:
            phrase = f"{attribute(column) if what.endswith(attribute(column)) else what} {value}"
        else:
            phrase = f"the {what} with the {attribute(column)} {quoted(value)}"
        if thing.parent is None or thing.parent.id in [one.id for one in within]:
            return phrase
        return f"{phrase} {preposition(thing.table.name)} {self.name(thing.parent, within)}"

    def naming_column(self, thing: Thing) -> str:
        """The first column that tells a row from its siblings in words. The lookup that shows it is added."""
        table = thing.table
        inherited = [thing.parent[name] for name in thing.parent.table.key] if thing.parent else []
        titles = [name for name in thing.columns if is_title(thing, name)]
        others = [name for name in thing.columns if is_topic(name) and name not in table.references]
        others.sort(key=lambda name: name not in table.key)
        for column in (
            *sorted(titles, key=lambda name: (_rank(name), name != table.label, name in table.key)),
            *others,
        ):
            value = thing[column]
            counts = column in table.key and column not in titles and is_scalar(value)
            if column in table.computed and value in inherited:
                continue
            if not is_sayable(value) or not (counts or (isinstance(value, str) and _is_wordy(value))):
                continue
            if sum(text(other[column]).casefold() == text(value).casefold() for other in thing.siblings) == 1:
                self.look(thing, column)
                return column
        raise Unfit


def is_title(thing: Thing, column: str) -> bool:
    """Whether a person would give this cell as the row's name, with no more said."""
    if column in thing.table.references or "~" in column or not isinstance(value := thing[column], str):
        return False
    named = column == thing.table.label or attribute(column) in _TITLES
    return named or (column in thing.table.key and not is_topic(column) and _is_wordy(value))


def _rank(column: str) -> int:
    """A title or a name says more than a slug, or than the name of something within the row."""
    return 0 if attribute(column) in _TITLES[:3] else 1


def _is_wordy(value: str) -> bool:
    return number(value) is None and not re.search(r"^\d{4}|\d{6}", value)


def _leaves(value: Json, pointer: Pointer = ()) -> Iterator[tuple[Pointer, Json]]:
    if isinstance(value, dict | list):
        for step, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(part, (*pointer, step))
    else:
        yield pointer, value

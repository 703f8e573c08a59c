"""Everything that generation knows about one environment in one start state."""

from collections.abc import Iterator
from functools import cached_property

from reapipe import jsontext
from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, REST, pick, same
from reapipe.model.words import words
from reapipe.tasks.expectations import Expectations, differences
from reapipe.tasks.generator.english import ACTIONS, COPIES, MAKINGS, REMOVALS
from reapipe.tasks.generator.examples import examples
from reapipe.tasks.generator.call_templates import Field, Recipe, write_recipe
from reapipe.tasks.generator.lookups import Sightings
from reapipe.tasks.generator.views import Thing, World


class Knowledge:
    def __init__(self, served: Served, start: State) -> None:
        environment = served.environment
        self.served, self.world = served, World(environment, start)
        self.expectations = Expectations(environment)
        history = list(examples(served))
        self._writes = [example for example in history if environment.coverage[example.tool].writes]
        self.sightings = Sightings(served, self.world, (e for e in history if not environment.coverage[e.tool].writes))
        self.recipes = [recipe for example in self._writes if (recipe := write_recipe(served, example))]
        self._candidates: dict[str, list[Thing]] = {}

    def candidates(self, table: str) -> list[Thing]:
        """The rows that an agent can find."""
        if table not in self._candidates:
            self._candidates[table] = [thing for thing in self.world.things(table) if self.sightings.trail(thing)]
        return self._candidates[table]

    def values(self, table: str, column: str) -> list[Json]:
        """What the column held at any time in the capture, once for each row that held it."""
        return self._values.get((table, column), [])

    def specimens(self, table: str) -> list[Thing]:
        """Every row that the capture had, as it first was."""
        return list(self._specimens.get(table, {}).values())

    def sent(self, table: str, column: str) -> list[Json]:
        """What recorded calls wrote to the column."""
        fields = ((r, field) for r in self.recipes if r.table == table for field in r.fields if field.column == column)
        return [pick(recipe.arguments, field.pointer) for recipe, field in fields]

    def is_optional(self, recipe: Recipe, field: Field) -> bool:
        """Only a recorded call that went without it shows that the application does not need it."""
        return any(pick(e.arguments, field.pointer) is ABSENT for e in self._writes if e.tool == recipe.tool)

    def is_steady(self, table: str, column: str) -> bool:
        """Whether neither a clock, a generator nor a mere read changes the column."""
        return all(
            column not in moving.get(table, ()) for moving in (self.expectations.generated, self.expectations.read)
        )

    def verb(self, recipe: Recipe) -> str | None:
        """The action that a tool's route names."""
        tool = next(tool for tool in self.served.environment.tools if tool.name == recipe.tool)
        last = tool.operation or next((part for part in reversed(tool.segments) if isinstance(part, str) and part), "")
        named = [word for word in words(last) if word in ACTIONS | COPIES | MAKINGS]
        return named[0] if named else None

    def is_discarded(self, thing: Thing) -> bool:
        """Whether a delete that only marks rows has marked this one, or a row above it."""
        return any(one.table.name == t and same(one[c], v) for t, c, v in self._marks for one in thing.lineage())

    @cached_property
    def _marks(self) -> list[tuple[str, str, Json]]:
        removals = (recipe for recipe in self.recipes if self.verb(recipe) in REMOVALS)
        return [
            (recipe.table, *cell)
            for recipe in removals
            for cell in recipe.sets
            if self.is_steady(recipe.table, cell[0])
        ]

    @cached_property
    def _specimens(self) -> dict[str, dict[str, Thing]]:
        found: dict[str, dict[str, Thing]] = {}
        for thing in self._every_thing():
            found.setdefault(thing.table.name, {}).setdefault(thing.id[1], thing)
        return found

    @cached_property
    def _values(self) -> dict[tuple[str, str], list[Json]]:
        found: dict[tuple[str, str], dict[tuple[str, bytes], Json]] = {}
        for thing in self._every_thing():
            for column in thing.columns:
                if column not in thing.table.computed and column != REST and (value := thing[column]) is not ABSENT:
                    found.setdefault((thing.table.name, column), {})[thing.id[1], jsontext.dumps(value)] = value
        return {column: list(values.values()) for column, values in found.items()}

    def _every_thing(self) -> Iterator[Thing]:
        for table in self.world.tables:
            yield from self.world.things(table)
        for example in self._writes:
            after = World(self.served.environment, example.after)
            yield from (after.thing(table, new) for table, _, new in differences(example.before, example.after) if new)

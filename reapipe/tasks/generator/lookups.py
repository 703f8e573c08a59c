"""What an agent can find: the reads that lead, from nothing, to each row and each of its cells."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from reapipe import jsontext
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Step
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, as_list, is_blank, is_scalar, text
from reapipe.model.words import normal
from reapipe.tasks.authoring import scalars
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.examples import Example
from reapipe.tasks.generator.call_templates import Recipe, read_recipe
from reapipe.tasks.generator.views import Thing, World
from reapipe.tasks.solving import Unsolved, call, put

Trail: TypeAlias = tuple[Step, ...]
Cell: TypeAlias = tuple[str, str]
"""A member's normal name and the text of its value."""

_LARGEST = 3
"""Beside a tool's simplest recorded call, this many with the largest answers are tried."""
_ANCHORS = 200
"""The most rows about which one read is made."""


class Sightings:
    def __init__(self, served: Served, world: World, reads: Iterable[Example]) -> None:
        self._served, self._world = served, world
        self._seen: dict[RowId, list[tuple[Trail, set[Cell], Json]]] = {}
        self._trails: dict[tuple[RowId, str | None], Trail | None] = {}
        self._by_key: dict[Cell, list[Thing]] = {}
        for table in world.tables:
            for thing in world.things(table):
                for cell in _marks(thing)[:1]:
                    self._by_key.setdefault(cell, []).append(thing)
        self._crawl([recipe for calls in _by_tool(reads) for recipe in _recipes(served, calls)])

    def trail(self, thing: Thing, column: str | None = None) -> Trail | None:
        """The fewest reads that show a row, or a cell of it. None if no read does."""
        if (key := (thing.id, column)) not in self._trails:
            self._trails[key] = self._shortest(thing, column)
        return self._trails[key]

    def _shortest(self, thing: Thing, column: str | None = None) -> Trail | None:
        sightings = sorted(self._seen.get(thing.id, ()), key=lambda sighting: len(sighting[0]))
        return next((one[0] for one in sightings if column is None or _shows(thing, column, *one)), None)

    def _crawl(self, recipes: Sequence[Recipe]) -> None:
        for recipe in recipes:
            if recipe.anchor is None:
                self._read(recipe, (), recipe.arguments)
        visited: dict[str, set[str]] = {table: set() for table in self._world.tables}
        self._follow(recipes, visited)
        found = {table for table, _ in self._seen}
        for recipe in {r.tool: r for r in reversed(recipes) if r.anchor and r.anchor not in found}.values():
            self._read(recipe, (), recipe.arguments)  # Nothing lists these rows, but the tool's description names one.
        self._follow(recipes, visited)

    def _follow(self, recipes: Sequence[Recipe], visited: dict[str, set[str]]) -> None:
        while fresh := [(t, row) for t, row in self._seen if row not in visited[t] and len(visited[t]) < _ANCHORS]:
            for table, identity in fresh:
                if len(visited[table]) < _ANCHORS and (thing := self._world.find(table, identity)):
                    visited[table].add(identity)
                    for recipe in (recipe for recipe in recipes if recipe.anchor == table):
                        self._read_about(recipe, thing)

    def _read_about(self, recipe: Recipe, thing: Thing) -> None:
        arguments = recipe.arguments
        for echo in recipe.echoes:
            arguments = put(arguments, echo.pointer, thing.at(echo.path))
        self._read(recipe, self._shortest(thing) or (), arguments)

    def _read(self, recipe: Recipe, trail: Trail, arguments: dict[str, Json]) -> None:
        try:
            answer, _ = call(self._served, self._world.state, recipe.tool, arguments)
        except Unsolved:
            return
        trail, body = (*trail, Step(recipe.tool, arguments)), answer.response.body.value
        for shown in _objects(body):
            cells = set(_cells(shown))
            for thing in (thing for cell in sorted(cells & self._by_key.keys()) for thing in self._by_key[cell]):
                if cells.issuperset(_marks(thing)) and (thing.table.label or thing.table.name == recipe.table):
                    self._seen.setdefault(thing.id, []).append((trail, cells, shown))
        if recipe.table in self._world.tables and not self._world.tables[recipe.table].key:
            for document in self._world.things(recipe.table):
                self._seen.setdefault(document.id, []).append((trail, set(_cells(body)), body))


def _by_tool(reads: Iterable[Example]) -> Iterator[list[Example]]:
    """Each tool's distinct calls, the simplest first."""
    by_tool: dict[str, dict[bytes, Example]] = {}
    for example in reads:
        by_tool.setdefault(example.tool, {}).setdefault(jsontext.dumps(example.arguments), example)
    for calls in by_tool.values():
        yield sorted(calls.values(), key=lambda example: len(scalars(example.arguments)))


def _recipes(served: Served, calls: Sequence[Example]) -> list[Recipe]:
    """A read that names no row is made in every recorded form. One that does is made for many rows, so in few forms."""
    simplest = read_recipe(served, calls[0])
    if simplest.anchor is None:
        return [simplest._replace(arguments=example.arguments) for example in calls]
    forms: dict[tuple[str, ...], Example] = {}
    for example in sorted(calls[1:], key=lambda example: -sum(1 for _ in _objects(example.body))):
        forms.setdefault(tuple(name for name, _ in _cells(example.arguments)), example)
    return [simplest, *(read_recipe(served, example) for example in list(forms.values())[:_LARGEST])]


def _marks(thing: Thing) -> list[Cell]:
    """What an answer must hold to be showing this row."""
    columns = [name for name in (*thing.table.key, thing.table.label) if name and not name.startswith("@")]
    return [_cell(name, thing[name]) for name in columns if is_scalar(thing[name]) and thing[name] != ""]


def _shows(thing: Thing, column: str, trail: Trail, cells: set[Cell], shown: Json) -> bool:
    if column in thing.table.references:
        held = {text(one) for one in scalars([shown, trail[-1].arguments])}
        return all(any(value in held for _, value in _marks(other)) for other in thing.follow(column))
    return thing[column] is ABSENT or is_blank(thing[column]) or _cell(column, thing[column]) in cells


def _cell(name: str, value: Json) -> Cell:
    return normal(name.rpartition(".")[2].partition("~")[0]), text(value)


def _cells(value: Json, depth: int = 3) -> Iterator[Cell]:
    for name, member in value.items() if isinstance(value, dict) and depth else ():
        yield _cell(name, member)
        yield from _cells(member, depth - 1)


def _objects(value: Json) -> Iterator[dict[str, Json]]:
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else as_list(value):
        if isinstance(part, dict | list):
            yield from _objects(part)

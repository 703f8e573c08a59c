"""Which reads show each row and each cell, so that a task only names what an agent can find.

The recorded reads that need no row are made first, and then, for each row found, the reads about that row.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from reapipe import jsontext
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Step
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, HIDDEN, VARIANT, as_list, is_blank, is_scalar, scalars, text
from reapipe.model.words import normal
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.call_templates import CallTemplate, template_of_read
from reapipe.tasks.generator.examples import Example
from reapipe.tasks.generator.views import RowView, StateView
from reapipe.tasks.solving import Unsolved, call, put

Reads: TypeAlias = tuple[Step, ...]
"""Calls in order, each using only what those before it showed."""
Cell: TypeAlias = tuple[str, str]
"""A member's normal name and the text of its value."""

_LARGEST = 3
"""Beside a tool's simplest recorded call, this many with the largest answers are tried."""
_ANCHORS = 200
"""The most rows about which one read is made."""


class Lookups:
    """Crawls one state when it is made."""

    def __init__(self, served: Served, view: StateView, reads: Iterable[Example]) -> None:
        self._served, self._view = served, view
        self._seen: dict[RowId, list[tuple[Reads, set[Cell], Json]]] = {}
        self._shortest_reads: dict[tuple[RowId, str | None], Reads | None] = {}
        self._changing: list[Step] = []
        self._by_key: dict[Cell, list[RowView]] = {}
        for table in view.tables:
            for row in view.rows(table):
                if row.is_given:
                    self._seen[row.id] = [((), set(), None)]
                for cell in _identifying_cells(row)[:1]:
                    self._by_key.setdefault(cell, []).append(row)
        self._crawl([template for calls in _by_tool(reads) for template in _templates(served, calls)])

    def reads_for(self, row: RowView, column: str | None = None) -> Reads | None:
        """The fewest reads that show a row, or a cell of it. None if no read does."""
        if (key := (row.id, column)) not in self._shortest_reads:
            self._shortest_reads[key] = self._shortest(row, column)
        return self._shortest_reads[key]

    def changes_nothing(self, read: Step) -> bool:
        """Whether one of the reads that `reads_for` gives leaves the state as it is."""
        return read not in self._changing

    def _shortest(self, row: RowView, column: str | None = None) -> Reads | None:
        lookups = sorted(self._seen.get(row.id, ()), key=lambda lookup: len(lookup[0]))
        return next((one[0] for one in lookups if column is None or _shows(row, column, *one)), None)

    def _crawl(self, templates: Sequence[CallTemplate]) -> None:
        for template in templates:
            if template.anchor is None:
                self._read(template, (), template.arguments)
        visited: dict[str, set[str]] = {table: set() for table in self._view.tables}
        self._follow(templates, visited)
        found = {table for table, _ in self._seen}
        for template in {r.tool: r for r in reversed(templates) if r.anchor and r.anchor not in found}.values():
            self._read(
                template, (), template.arguments
            )  # Nothing lists these rows, but the tool's description names one.
        self._follow(templates, visited)

    def _follow(self, templates: Sequence[CallTemplate], visited: dict[str, set[str]]) -> None:
        while fresh := [(t, one) for t, one in self._seen if one not in visited[t] and len(visited[t]) < _ANCHORS]:
            for table, identity in fresh:
                if len(visited[table]) < _ANCHORS and (row := self._view.find(table, identity)):
                    visited[table].add(identity)
                    for template in (template for template in templates if template.anchor == table):
                        self._read_about(template, row)

    def _read_about(self, template: CallTemplate, row: RowView) -> None:
        arguments = template.arguments
        for anchored in template.anchor_arguments:
            arguments = put(arguments, anchored.pointer, row.at(anchored.path))
        self._read(template, self._shortest(row) or (), arguments)

    def _read(self, template: CallTemplate, reads: Reads, arguments: dict[str, Json]) -> None:
        try:
            answer, after = call(self._served, self._view.state, template.tool, arguments)
        except Unsolved:
            return
        reads, body = (*reads, Step(template.tool, arguments)), answer.response.body.value
        if after is not self._view.state:
            self._changing.append(reads[-1])
        for shown in _objects(body):
            cells = set(_cells(shown))
            for row in (row for cell in sorted(cells & self._by_key.keys()) for row in self._by_key[cell]):
                if cells.issuperset(_identifying_cells(row)) and (row.table.label or row.table.name == template.table):
                    self._seen.setdefault(row.id, []).append((reads, cells, shown))
        if template.table in self._view.tables and not self._view.tables[template.table].key:
            for document in self._view.rows(template.table):
                self._seen.setdefault(document.id, []).append((reads, set(_cells(body)), body))


def _by_tool(reads: Iterable[Example]) -> Iterator[list[Example]]:
    """Each tool's distinct calls, the simplest first."""
    by_tool: dict[str, dict[bytes, Example]] = {}
    for example in reads:
        by_tool.setdefault(example.tool, {}).setdefault(jsontext.dumps(example.arguments), example)
    for calls in by_tool.values():
        yield sorted(calls.values(), key=lambda example: len(scalars(example.arguments)))


def _templates(served: Served, calls: Sequence[Example]) -> list[CallTemplate]:
    """One tool's reads to try: all of them if they name no row, and else a few, since those are made for many rows."""
    simplest = template_of_read(served, calls[0])
    if simplest.anchor is None:
        return [simplest._replace(arguments=example.arguments) for example in calls]
    forms: dict[tuple[str, ...], Example] = {}
    for example in sorted(calls[1:], key=lambda example: -sum(1 for _ in _objects(example.body))):
        forms.setdefault(tuple(name for name, _ in _cells(example.arguments)), example)
    return [simplest, *(template_of_read(served, example) for example in list(forms.values())[:_LARGEST])]


def _identifying_cells(row: RowView) -> list[Cell]:
    """The key and label cells that an object in an answer must hold to count as this row."""
    columns = [name for name in (*row.table.key, row.table.label) if name and not name.startswith(HIDDEN)]
    return [_cell(name, row[name]) for name in columns if is_scalar(row[name]) and row[name] != ""]


def _shows(row: RowView, column: str, reads: Reads, cells: set[Cell], shown: Json) -> bool:
    """Whether the object that these reads found shows the row's value in a column."""
    if row.is_given:
        return column in row.table.key
    if column in row.table.references:
        held = {text(one) for one in scalars([shown, reads[-1].arguments])}
        others = (other for other in row.follow(column) if not other.is_given)
        return all(any(value in held for _, value in _identifying_cells(other)) for other in others)
    return row[column] is ABSENT or is_blank(row[column]) or _cell(column, row[column]) in cells


def _cell(name: str, value: Json) -> Cell:
    return normal(name.rpartition(".")[2].partition(VARIANT)[0]), text(value)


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

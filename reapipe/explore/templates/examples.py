"""A recorded call in the state that it met: what it sent, which rows it named, and what it changed."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from reapipe.explore.calls import parts_of
from reapipe.explore.columns import values_at
from reapipe.explore.mirror import Mirror
from reapipe.explore.templates.uses import Cell, Uses
from reapipe.jsontext import Json
from reapipe.learn.conventions import looks_random, names_key
from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Record, Request
from reapipe.model.inputs import inputs_of, name_of
from reapipe.model.program import Operation
from reapipe.model.tools import Tool
from reapipe.model.values import Pointer, as_list, is_blank, leaves, text
from reapipe.model.words import normal, stems
from reapipe.tasks.expectations import Difference, RowId
from reapipe.tasks.generator.views import Path, RowView, parent_column

_COMPARISON = re.compile(r"eq[.:]([\w-]+)")
_OF_A_FILE = ("media_type", "size", "content")
_DEEPEST = 4


class Named(NamedTuple):
    """The row that a value names, and the column that holds the value."""

    row: RowView
    column: str


class Example:
    """It reads the mirror when first asked, so ask before the mirror moves on."""

    def __init__(self, mirror: Mirror, tool: Tool, request: Request, plain: Sequence[Record]) -> None:
        self.mirror, self.tool, self.request, self._environment = mirror, tool, request, mirror.environment
        matches = ((one.request, self._environment.router.match(one.request)) for one in plain)
        self._calls = [(call, self._environment.coverage[match.tool.name]) for call, match in matches if match]
        self._calls = self._calls or [(request, Coverage(tool.name, True, "withheld"))]
        self.entries = [entry for _, entry in self._calls]
        self.writes = any(entry.writes for entry in self.entries)

    @property
    def entry(self) -> Coverage:
        return self._main[1]

    @cached_property
    def table(self) -> str | None:
        """A write of unknown effect is likely to be about what a read of the same path shows."""
        tools = (tool for tool in self._environment.router.tools if not tool.procedure)
        same_path = (self._environment.coverage[tool.name] for tool in tools if tool.template == self.tool.template)
        return self.entry.table or next((entry.table for entry in same_path if not entry.writes), None)

    @cached_property
    def sent(self) -> dict[Pointer, Json]:
        """The values that a caller chooses. A list of plain values is one."""
        found = leaves(parts_of(self.tool, self.request), keep_whole=_is_one_value)
        return {
            at: value for at, value in found if (len(at) > 1 or (at == ("body",) and value)) and not self._is_fixed(at)
        }

    @cached_property
    def named(self) -> dict[Pointer, Named]:
        return {pointer: found for pointer in self.sent if (found := self._named_by(pointer))}

    @cached_property
    def changes(self) -> dict[RowId, Difference]:
        return {change.row: change for change in self.mirror.changes(self.request)}

    @cached_property
    def created(self) -> list[Difference]:
        return [change for change in self.changes.values() if not change.old and change.table == self.table]

    @cached_property
    def anchor(self) -> RowView | None:
        """The innermost row of its path, or else the row of its own table that it names elsewhere."""
        innermost = self._innermost()
        elsewhere = [one.row for pointer, one in self.named.items() if pointer[0] != "path"]
        own = [row for row in elsewhere if row.table.name == self.table and self.entry.kind != "list"]
        if self.created or (innermost and (innermost.table.name == self.table or not own)):
            return innermost
        parents = [row for row in elsewhere if row in self._bound and not self.writes]
        return max(own, key=lambda row: row.id in self.changes, default=None) or next(reversed(parents), None)

    def stores(self, pointer: Pointer) -> tuple[Cell, bool] | None:
        return self._uses.stores(self._plain_pointer(pointer))

    def operand(self, pointer: Pointer) -> str:
        """The `7` of `id=eq.7`, where a convention reads the rest."""
        found = _COMPARISON.fullmatch(text(self.sent[pointer])) if pointer[0] == "query" else None
        return found[1] if found and self._main[0] != self.request else ""

    @cached_property
    def _main(self) -> tuple[Request, Coverage]:
        """Of its plain calls, the one that writes, or else one that names a row."""
        return max(self._calls, key=lambda call: (call[1].writes, bool(self.mirror.named_by(call[0]))))

    @cached_property
    def _bound(self) -> list[RowView]:
        return self.mirror.named_by(self._main[0])

    @cached_property
    def _uses(self) -> Uses:
        operation = self._environment.operations.get(self.entry.tool) or Operation(self.entry.tool, ())
        return Uses(operation, self._environment.compiler.tables)

    def _innermost(self) -> RowView | None:
        """A write to `/issues/3/labels/5` is about the issue, since the label is not under it."""
        takes_last = not self.writes or (self.entry.kind == "delete" and len(self.changes) == 1)
        innermost = None
        for row in (one.row for pointer, one in self.named.items() if pointer[0] == "path"):
            if takes_last or innermost is None or way_between(row, innermost) is not None:
                innermost = row
        return innermost

    def _is_fixed(self, pointer: Pointer) -> bool:
        """Whether it spells the operation, busts a cache or follows from a file."""
        place, name, *inner = (*pointer, "")[:3]
        if place == "query":
            return name in self.tool.ignored
        is_of_file = self.request.body.kind == "multipart" and any(inner) and pointer[-1] in _OF_A_FILE
        is_framing = name in self.tool.envelope or (name == "id" and "method" in self.tool.envelope)
        return place == "body" and (is_of_file or is_framing)

    def _named_by(self, pointer: Pointer) -> Named | None:
        if is_blank(self.sent[pointer]):
            return None
        said = self._first_value(pointer)
        for table, column in self._uses.looks_up(self._plain_pointer(pointer)) or self._likely_keys(pointer):
            for row in (row for row in (*self._bound, *self.mirror.rows(table)) if row.table.name == table):
                if any(text(one).casefold() == said.casefold() for one in values_at(row, (column,))):
                    return Named(row, column)
        return None

    def _likely_keys(self, pointer: Pointer) -> list[Cell]:
        """Where the program makes no use of `tag_id`, it is still likely to be a tag's key."""
        if self.writes and pointer[0] == "path":
            return self._likely_addresses(name_of(pointer))
        if not (self.writes and names_key(name_of(pointer))):
            return []
        nouns = {stem for step in pointer[1:] if isinstance(step, str) for stem in stems(step)}
        tables = (table for table in self._environment.compiler.tables.values() if table.stable)
        is_token = looks_random(self._first_value(pointer))
        return [(table.name, table.key[0]) for table in tables if is_token or normal(table.name) in nouns]

    def _likely_addresses(self, parameter: str) -> list[Cell]:
        """A write that was not learned has no program, and `/groups/{name}/users` is still likely to name a group."""
        segments = self.tool.template.split("/")
        nouns = {normal(noun) for noun, part in pairwise(segments) if part == f"{{{parameter}}}"}
        tables = (table for table in self._environment.compiler.tables.values() if normal(table.name) in nouns)
        return [(table.name, column) for table in tables for column in (*table.key[-1:], table.label) if column]

    def _first_value(self, pointer: Pointer) -> str:
        return self.operand(pointer) or text(next(iter(as_list(self.sent[pointer])), ""))

    def _plain_pointer(self, pointer: Pointer) -> Pointer:
        """Where the conventions have put a value: in the place that holds it, and whose name is most alike."""
        plain = self._main[0]
        if plain == self.request or not (match := self._environment.router.match(plain)):
            return pointer
        places = [at for at, value in leaves(inputs_of(plain, match)) if text(value) == self._first_value(pointer)]
        return max(places, key=lambda at: (name_of(at) == name_of(pointer), len({*at} & {*pointer})), default=pointer)


def way_between(row: RowView, above: RowView, depth: int = _DEEPEST) -> Path | None:
    """The references that lead from a row to another, by way of its parent if possible."""
    if row is above:
        return ()
    single = (name for name, reference in row.table.references.items() if depth and not reference.many)
    ways = ((name, way_between(other, above, depth - 1)) for name in single for other in row.follow(name))
    found = [(name, *way) for name, way in ways if way is not None]
    return min(found, key=lambda way: (way[0] != parent_column(row.table), len(way)), default=None)


def _is_one_value(_: Pointer, part: Json) -> bool:
    return isinstance(part, list) and not any(isinstance(item, dict | list) for item in part)

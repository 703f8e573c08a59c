"""Make templates of a capture's calls, by finding the role of each value that they sent."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.explore.calls import Kind, Slot, Template, parts_of
from reapipe.explore.columns import filtered_by, values_at
from reapipe.explore.inventing import ANY_MARK
from reapipe.explore.mirror import Mirror
from reapipe.explore.uses import Uses
from reapipe.explore.watching import Watch
from reapipe.jsontext import Json, dumps
from reapipe.judge.background import said_in
from reapipe.judge.differences import is_refusal
from reapipe.learn.conventions import looks_random, names_key, verb_in
from reapipe.model import lexicon
from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Record, Request
from reapipe.model.inputs import inputs_of, name_of
from reapipe.model.routing import Router
from reapipe.model.tools import Tool
from reapipe.model.values import Pointer, as_list, is_blank, leaves, text
from reapipe.model.words import likeness, normal, stems, words
from reapipe.tasks.generator.views import Path, RowView, parent_column

_MOST_TRIED = 12
"""Of the calls of one tool that send the same parts."""
_COMPARISON = re.compile(r"eq[.:]([\w-]+)")
_OF_A_FILE = ("media_type", "size", "content")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class _Form(NamedTuple):
    places: tuple[str, frozenset[Pointer]]
    words: frozenset[str]
    """Reads differ by these too, since `sort=name` is not `sort=price`."""


def templates_of(mirror: Mirror, watch: Watch, most_records: float = float("inf")) -> list[Template]:
    """Follow the capture in a new mirror, and take a template of each call that has a form of its own.

    Calls that an earlier exploration made up are followed, and not imitated.
    """
    api = mirror.served.catalog.api
    router = Router(tool for tool in api.tools if not tool.is_replaced)
    calls = [call for call in api.calls if call.ordinal < most_records]
    plain, ordinals = defaultdict(list), [call.ordinal for call in api.calls]
    for record in api.plain:
        plain[ordinals[bisect_right(ordinals, record.ordinal) - 1]].append(record)
    explored = {call.session for call in calls if ANY_MARK.search(dumps(said_in(call.request)).decode())}
    starts = {records[0].ordinal: start.initial for start, records in mirror.environment.captures() if records}
    found: dict[_Form, Template] = {}
    tried: dict[object, list[Template]] = defaultdict(list)
    for call in calls:
        own, match = plain[call.ordinal], router.match(call.request)
        mirror.state = starts.get(call.ordinal, mirror.state)
        if match and own and _is_example(call, own) and (call.session not in explored or call.session == 0):
            form = _form(match.tool, call.request, is_write=_writes(mirror, own))
            if form not in found and len(tried[form.places]) < _MOST_TRIED:
                template = _Reading(mirror, match.tool, call.request, own).template()
                tried[form.places].append(template)
                if template.anchor or not (template.writes or match.tool.parameters) or template.kind == "create":
                    found[form] = template
        kinds = {entry.kind for _, entry in _covered(mirror, own)}
        news = mirror.note(own)
        watch.note(match.tool.name if match else "", news, writes=_writes(mirror, own), lists=kinds == {"list"})
    traced = {template.tool.name for template in found.values()}
    return [*found.values(), *(first for first, *_ in tried.values() if first.tool.name not in traced)]


def _is_example(call: Record, plain: Sequence[Record]) -> bool:
    return call.request.body.kind != "unknown" and not any(is_refusal(one.response) for one in plain)


def _writes(mirror: Mirror, plain: Sequence[Record]) -> bool:
    return any(entry.writes for _, entry in _covered(mirror, plain))


def _covered(mirror: Mirror, plain: Sequence[Record]) -> Iterator[tuple[Request, Coverage]]:
    for record in plain:
        if match := mirror.environment.router.match(record.request):
            yield record.request, mirror.environment.coverage[match.tool.name]


def _form(tool: Tool, request: Request, *, is_write: bool) -> _Form:
    sent = {at: text(value) for at, value in _leaves(tool, request) if at[0] in ("query", "body")}
    said = (value for value in sent.values() if not (is_write or re.search(r"\d", value)))
    return _Form((tool.name, frozenset(sent)), frozenset(said))


def _leaves(tool: Tool, request: Request) -> Iterator[tuple[Pointer, Json]]:
    """The values that a caller chooses. A list of plain values is one."""
    fixed = [("query", name) for name in tool.ignored]
    fixed += [("body", name) for name in (*tool.envelope, *["id"] * ("method" in tool.envelope))]
    for pointer, value in leaves(parts_of(tool, request), keep_whole=_is_one_value):
        if request.body.kind == "multipart" and pointer[-1] in _OF_A_FILE and len(pointer) > 2:
            continue
        if pointer[:2] not in fixed and (len(pointer) > 1 or (pointer == ("body",) and value)):
            yield pointer, value


def _is_one_value(pointer: Pointer, part: Json) -> bool:
    return isinstance(part, list) and not any(isinstance(item, dict | list) for item in part)


class _Reading:
    """One recorded call, in the state that it met."""

    def __init__(self, mirror: Mirror, tool: Tool, request: Request, plain: Sequence[Record]) -> None:
        self._mirror, self._tool, self._request = mirror, tool, request
        covered = list(_covered(mirror, plain)) or [(request, Coverage(tool.name, True, "withheld"))]
        self._entries = [entry for _, entry in covered]
        self._plain, self._entry = max(covered, key=lambda one: (one[1].writes, bool(mirror.named_by(one[0]))))
        if self._entry.table is None:
            self._entry = replace(self._entry, table=_table_read_at(mirror, self._entry.tool))
        self._named = mirror.named_by(self._plain)
        operation = mirror.environment.operations.get(self._entry.tool)
        self._uses = Uses(operation, mirror.environment.compiler.tables) if operation else None
        self._changes = mirror.changes(request)
        self._sent = dict(_leaves(tool, request))
        self._rows = {at: found for at, value in self._sent.items() if (found := self._row_named(at, value))}

    def template(self) -> Template:
        slots = tuple(self._slot(pointer, value) for pointer, value in self._sent.items())
        anchor, entry = self._anchor.table.name if self._anchor else None, self._entry
        table = anchor if anchor and self._kind in ("update", "delete") else entry.table
        return Template(self._tool, self._request, self._kind, table, anchor, slots, entry.kind == "list", entry.writes)

    @cached_property
    def _kind(self) -> Kind:
        entry = self._entry
        if not entry.writes:
            operations = [self._mirror.environment.operations.get(one.tool) for one in self._entries]
            has_effects = any(case.effects for operation in operations if operation for case in operation.cases)
            return "update" if has_effects else "read" if self._only_reads() else "unknown"
        if entry.source in ("withheld", "rule") or sum(one.writes for one in self._entries) > 1:
            return "unknown"
        if self._creates:
            return "create"
        return "delete" if self._removes() else "update" if self._changes or entry.kind != "unknown" else "unknown"

    @cached_property
    def _creates(self) -> bool:
        return any(not one.old and one.table == self._entry.table for one in self._changes)

    def _removes(self) -> bool:
        """Whether its row goes, or is marked as gone by a call that is named after it, unlike `/starred/{repo}`."""
        if self._anchor is None or self._anchor.id not in (changes := {one.row: one for one in self._changes}):
            return False
        if not changes[self._anchor.id].new:
            return True
        is_named = any(likeness(word, self._anchor.table.name) for word in self._tool.literals[-1:])
        is_whole = all(not isinstance(row[column], list) for row, column in self._rows.values())
        says_so = self._verb in lexicon.DELETE_VERBS or (self._tool.method == "DELETE" and is_named)
        return says_so and is_whole and all(_way(self._anchor, row) is not None for row, _ in self._rows.values())

    @cached_property
    def _verb(self) -> str | None:
        return verb_in(self._tool.literals[-1]) if self._tool.literals else None

    def _only_reads(self) -> bool:
        """A guess is not enough: a POST must say so or list rows, and a GET must not be named as an action."""
        if self._tool.procedure and self._tool.procedure.reads is not None:
            return self._tool.procedure.reads
        if self._verb in lexicon.READ_VERBS:
            return True
        last, lists = "".join(self._tool.literals[-1:]), self._entry.kind == "list"
        acts = not lexicon.DEEDS.isdisjoint(words(last)) or last.lower().startswith(("delete", "remove"))
        return (lists or not acts) if self._tool.method in _SAFE_METHODS else (lists and not acts)

    @cached_property
    def _anchor(self) -> RowView | None:
        """The innermost row of its path, or else the row of its own table that it names.

        In `/issues/3/labels/5` that is the issue, since the label is not under it.
        """
        innermost = None
        for row in (row for pointer, (row, _) in self._rows.items() if pointer[0] == "path"):
            is_deeper = innermost is None or _way(row, innermost) is not None or not self._entry.writes
            innermost = row if is_deeper or (self._entry.kind == "delete" and len(self._changes) == 1) else innermost
        if self._creates:
            return innermost
        named = [row for pointer, (row, _) in self._rows.items() if pointer[0] != "path"]
        changed = {one.row for one in self._changes}
        own = [row for row in named if row.table.name == self._entry.table and self._entry.kind != "list"]
        if innermost and (innermost.table.name == self._entry.table or not own):
            return innermost
        bound = [row for row in named if row in self._named and not self._entry.writes]
        return max(own, key=lambda row: row.id in changed, default=None) or next(reversed(bound), None)

    def _slot(self, pointer: Pointer, value: Json) -> Slot:
        slot, anchor = Slot(pointer, value), self._anchor
        if named := self._rows.get(pointer):
            (row, column), slot = named, slot._replace(part=self._operand(pointer))
            way = _way(anchor, row) if anchor else None
            is_above = anchor is not None and row in anchor.lineage() and self._kind != "create"
            is_addressing = pointer[0] != "body" or not self._entry.writes or is_above
            if anchor and way is not None and is_addressing:
                return slot._replace(role="address", table=anchor.table.name, path=(*way, column))
            if self._entry.writes:
                is_linked = anchor is not None and any(row in anchor.follow(name) for name in anchor.table.references)
                return slot._replace(role="reference", table=row.table.name, path=(column,), is_linked=is_linked)
        if anchor and self._kind != "create" and (echo := self._echo(slot, anchor)):
            return echo
        if pointer[0] == "header" or not self._entry.table:
            return slot
        return self._field(slot, self._entry.table) if self._entry.writes else self._term(slot, self._entry.table)

    def _field(self, slot: Slot, own: str) -> Slot:
        """The column is the one that the program stores it in, else the new row's that holds it, else its namesake."""
        tables = self._mirror.environment.compiler.tables
        stored = self._uses.stores(self._plain_pointer(slot.pointer)) if self._uses else None
        made = (one.new for one in self._changes if one.table == own and not one.old)
        keys = [name for row in made for name in tables[own].key if text(row.get(name)) == text(slot.value)]
        namesakes = [name for name in tables[own].stored if normal(name) == normal(slot.name)]
        if keys and isinstance(slot.value, str):
            table, path = own, tuple(keys[:1])
        elif stored:
            table, path = stored[0][0], stored[0][1:] * stored[1]
        elif slot.pointer[0] == "body" and (namesakes or not names_key(slot.name)):
            table, path = own, tuple(namesakes[:1])
        else:
            return slot
        return slot._replace(role="field", table=table, path=path, is_key=bool(path) and path == tables[table].key)

    def _term(self, slot: Slot, table: str) -> Slot:
        name = " ".join(step for step in slot.pointer[1:] if isinstance(step, str))
        found = filtered_by(self._mirror.rows(table), name, slot.value) if name and self._entry.kind != "item" else None
        return slot._replace(role="term", table=table, path=found[0], part=found[1]) if found else slot

    def _echo(self, slot: Slot, anchor: RowView) -> Slot | None:
        """A header or a member that repeats what the row holds. If that is its key, it is a part of the address."""
        bare = text(slot.value).removeprefix("W/").strip('"')
        addresses = {*anchor.table.key, *(column for row, column in self._rows.values() if row is anchor)}
        for column in anchor.columns if self._entry.writes and not is_blank(slot.value) else ():
            if text(anchor[column]).strip('"') != bare:
                continue
            is_namesake, part = normal(column) == normal(slot.name), bare * (text(anchor[column]) != text(slot.value))
            echo = slot._replace(role="echo", table=anchor.table.name, path=(column,), part=part)
            if is_namesake and (column in addresses or names_key(column)):
                return echo._replace(role="address")
            is_version = likeness(column, lexicon.LOCK_WORDS) or not lexicon.MODIFIED.isdisjoint(stems(column))
            if is_version and (slot.pointer[0] == "header" or likeness(column, slot.name)):
                return echo
        return slot._replace(role="echo", table=anchor.table.name) if slot.pointer == ("header", "if-match") else None

    def _row_named(self, pointer: Pointer, value: Json) -> tuple[RowView, str] | None:
        """The row that a value names, and the column that holds the value."""
        if not (items := as_list(value)) or is_blank(value):
            return None
        items = [self._operand(pointer) or items[0]]
        cells = self._uses.looks_up(self._plain_pointer(pointer)) if self._uses else []
        if not cells and self._entry.writes and names_key(name_of(pointer)):
            nouns = {stem for step in pointer[1:] if isinstance(step, str) for stem in stems(step)}
            tables = (table for table in self._mirror.environment.compiler.tables.values() if table.stable)
            cells = [(t.name, t.key[0]) for t in tables if normal(t.name) in nouns or looks_random(items[0])]
        for table, column in cells:
            for row in (*self._named, *self._mirror.rows(table)):
                if row.table.name == table and text(items[0]).casefold() in _spellings(row, column):
                    return row, column
        return None

    def _operand(self, pointer: Pointer) -> str:
        """The `7` of `id=eq.7`, where a convention reads the rest."""
        found = _COMPARISON.fullmatch(text(self._sent[pointer])) if pointer[0] == "query" else None
        return found[1] if found and self._plain != self._request else ""

    def _plain_pointer(self, pointer: Pointer) -> Pointer:
        """Where the conventions have put a value: in the place that holds it, and whose name ends most alike."""
        if self._plain == self._request or not (match := self._mirror.environment.router.match(self._plain)):
            return pointer
        wanted = [self._operand(pointer) or text(one) for one in as_list(self._sent[pointer])[:1]]
        places = [at for at, value in leaves(inputs_of(self._plain, match)) if [text(value)] == wanted]
        return max(
            places, key=lambda at: (name_of(at) == name_of(pointer), len(set(at) & set(pointer))), default=pointer
        )


def _table_read_at(mirror: Mirror, operation: str) -> str | None:
    """A write of unknown effect is likely to be about what a read of the same path shows."""
    tools = {tool.name: tool for tool in mirror.environment.router.tools if not tool.procedure}
    path = tools[operation].template if operation in tools else None
    same = (mirror.environment.coverage[name] for name, tool in tools.items() if tool.template == path)
    return next((entry.table for entry in same if not entry.writes), None)


def _spellings(row: RowView, column: str) -> list[str]:
    return [text(value).casefold() for value in values_at(row, (column,))]


def _way(start: RowView, end: RowView, depth: int = 4) -> Path | None:
    """The references that lead from a row to one above it."""
    if start is end:
        return ()
    single = (name for name, reference in start.table.references.items() if depth and not reference.many)
    ways = ((name, _way(row, end, depth - 1)) for name in single for row in start.follow(name))
    found = [(name, *way) for name, way in ways if way is not None]
    parent = parent_column(start.table)
    return min(found, key=lambda way: (way[0] != parent, len(way)), default=None)

"""Which sure reads show each row and each cell, so that a task only names what an agent can find.

The recorded reads that need no row are made first, and then, for each row found, the reads about that row. A list is
followed through its pages.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from reapipe import jsontext
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Step
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, HIDDEN, VARIANT, as_list, is_blank, is_scalar, leaves, pick, scalars, text
from reapipe.model.words import normal, stems
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.call_templates import CallTemplate, spelt_like, template_of_read
from reapipe.tasks.generator.examples import Example
from reapipe.tasks.generator.paging import pagers_in
from reapipe.tasks.generator.reading import MOST_ROWS, Listing, Need, Read
from reapipe.tasks.generator.views import RowView, StateView
from reapipe.tasks.solving import Unsolved, call, put

Member: TypeAlias = tuple[str, str]
"""A member's normal name and the text of its value. The end of a `self` link, which may be a key, has no name."""

_LARGEST = 4
"""Beside a tool's simplest recorded call, this many with the largest answers are tried."""
_ANCHORS = 200
"""The most rows about which one read is made."""
_PAGES = 12


class _Sighting(NamedTuple):
    """A row as one answer shows it."""

    row: RowView
    members: set[Member]
    shown: Json


class _Page(NamedTuple):
    read: Read
    body: Json
    sightings: list[_Sighting]

    def rows_of(self, table: str) -> set[RowView]:
        return {one.row for one in self.sightings if one.row.table.name == table}


class Lookups:
    """Crawls one state when it is made."""

    def __init__(self, served: Served, view: StateView, reads: Iterable[Example]) -> None:
        self._served, self._view, by_tool = served, view, list(_by_tool(reads))
        self._seen: dict[RowView, list[tuple[Read, _Sighting]]] = {}
        self._lists: dict[str, list[tuple[Read, RowView | None, set[RowView]]]] = {}
        """Each table's lists: the last page, the row that it was asked of, and the rows on all its pages."""
        self._by_key: dict[Member, list[RowView]] = {}
        for row in (row for table in view.tables for row in view.rows(table)):
            if row.is_given:
                self._seen[row] = []
            for member in _identifying(row)[:1]:
                for spelt in (member, ("", member[1])):
                    self._by_key.setdefault(spelt, []).append(row)
        self._pagers = {calls[0].tool: pagers_in(one.arguments for one in calls) for calls in by_tool}
        self._crawl([template for calls in by_tool for template in _templates(served, calls)])
        self.showing = cache(self._showing)

    def can_show(self, need: Need) -> bool:
        if isinstance(need, Listing) or not (row := self._view.find(*need.row)) or not row.is_given:
            return bool(self.showing(need))
        return need.column in (None, *row.table.key)

    def _showing(self, need: Need) -> list[Read]:
        if isinstance(need, Listing):
            return list(self._listing(need.table, need.parent))
        row, column = self._view.find(*need.row), need.column
        if row is None or (column and not row.knows(column)):
            return []
        seen = self._seen.get(row, ())
        return list(dict.fromkeys(read for read, one in seen if column is None or _shows(one, column, read)))

    def _listing(self, table: str, parent_id: RowId | None) -> Iterator[Read]:
        """Any list that has one of the parent's rows. That it has none shows only in its own list or a whole one."""
        parent = self._view.find(*parent_id) if parent_id else None
        rows = self._view.children(table, parent) if parent else self._view.rows(table)
        for read, anchor, shown in self._lists.get(table, ()):
            if rows:
                yield from [read] * any(parent in (None, row.parent) for row in shown)
            elif anchor is parent or (anchor is None and len(shown) == len(self._view.rows(table))):
                yield read

    def _crawl(self, templates: Sequence[CallTemplate]) -> None:
        free = [(template, self._mentioned(template.arguments)) for template in templates if template.anchor is None]
        for template, mentioned in sorted(free, key=lambda pair: bool(pair[1])):
            if not mentioned:
                self._read(template, None, template.arguments)
            elif after := self._read_showing(mentioned):
                self._read(template, None, template.arguments, after)
        visited: dict[str, set[RowView]] = {table: set() for table in self._view.tables}
        self._follow(templates, visited)
        found = {row.table.name for row in self._seen}
        # Where nothing lists a table's rows, the example in a tool's description names one.
        for template in {r.tool: r for r in reversed(templates) if r.anchor and r.anchor not in found}.values():
            self._read(template, None, template.arguments)
        self._follow(templates, visited)

    def _follow(self, templates: Sequence[CallTemplate], visited: dict[str, set[RowView]]) -> None:
        def is_fresh(row: RowView) -> bool:
            return row not in visited[row.table.name] and len(visited[row.table.name]) < _ANCHORS

        while fresh := list(filter(is_fresh, self._seen)):
            for row in filter(is_fresh, fresh):
                visited[row.table.name].add(row)
                for template in (template for template in templates if template.anchor == row.table.name):
                    self._read(template, row, _aimed(template, row), self._read_showing([row]))

    def _mentioned(self, arguments: dict[str, Json]) -> list[RowView]:
        """The rows whose ids are among some arguments, under a name such as `project_ids`."""
        found = []
        for pointer, value in leaves(arguments):
            *about, last = stems(next(step for step in reversed(pointer) if isinstance(step, str))) or [""]
            tables = (
                name
                for name in self._view.tables
                if last == "id" and about and list(stems(name)[-len(about) :]) == about
            )
            found += [row for table in tables if (row := self._view.find(table, value))]
        return found

    def _read_showing(self, rows: Sequence[RowView]) -> Read | None:
        """The shortest and then the widest that shows them all."""
        first, *others = ([read for read, _ in self._seen.get(row, ())] for row in rows)
        common = (read for read in first if all(read in reads for reads in others))
        return min(common, key=lambda read: (len(read.chain), -read.rows), default=None)

    def _read(
        self, template: CallTemplate, anchor: RowView | None, arguments: dict[str, Json], after: Read | None = None
    ) -> None:
        page, listed = self._page(template, Step(template.tool, arguments), after), set[RowView]()
        is_list = template.table in self._view.tables and self._served.coverage(template.tool).kind != "item"
        for _ in range(_PAGES):
            if page is None:
                break
            for sighting in page.sightings:
                self._seen.setdefault(sighting.row, []).append((page.read, sighting))
            listed |= page.rows_of(template.table)
            last, page = page.read, self._next_page(template, page, listed) if is_list else None
            if is_list and page is None:
                self._lists.setdefault(template.table, []).append((last, anchor, listed))

    def _next_page(self, template: CallTemplate, page: _Page, listed: set[RowView]) -> _Page | None:
        shown = page.rows_of(template.table)
        if not shown or len(listed) >= min(len(self._view.rows(template.table)), MOST_ROWS):
            return None
        for pager in self._pagers[template.tool]:
            for step in pager.next_steps(page.read.step, page.body, len(shown)):
                following = self._page(template, step, page.read)
                if following and 2 * len((rows := following.rows_of(template.table)) - listed) > len(rows):
                    return following
        return None

    def _page(self, template: CallTemplate, step: Step, after: Read | None) -> _Page | None:
        try:
            answer, state = call(self._served, self._view.state, step.tool, step.arguments, sure=True)
        except Unsolved:
            return None
        body = answer.response.body.value
        sightings = list(self._sightings(template.table, body))
        return _Page(Read(step, after, len(sightings), state is not self._view.state), body, sightings)

    def _sightings(self, table: str, body: Json) -> Iterator[_Sighting]:
        for shown in _objects(body):
            members = set(_members(shown))
            for row in dict.fromkeys(
                row for member in sorted(members & self._by_key.keys()) for row in self._by_key[member]
            ):
                if all(_is_among(one, members) for one in _identifying(row)) and (
                    row.table.label or row.table.name == table
                ):
                    yield _Sighting(row, members, shown)
        if table in self._view.tables and not self._view.tables[table].key:
            yield from (_Sighting(document, set(_members(body)), body) for document in self._view.rows(table))


def _aimed(template: CallTemplate, row: RowView) -> dict[str, Json]:
    arguments = template.arguments
    for pointer, path in template.anchor_arguments:
        arguments = put(arguments, pointer, spelt_like(pick(arguments, pointer), row.at(path)))
    return arguments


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
        forms.setdefault(tuple(name for name, _ in _members(example.arguments)), example)
    return [simplest, *(template_of_read(served, example) for example in list(forms.values())[:_LARGEST])]


def _identifying(row: RowView) -> list[Member]:
    """The key and label members that an object in an answer must hold to count as this row."""
    columns = [name for name in (*row.table.key, row.table.label) if name and not name.startswith(HIDDEN)]
    return [_member(name, row[name]) for name in columns if is_scalar(row[name]) and row[name] != ""]


def _shows(sighting: _Sighting, column: str, read: Read) -> bool:
    """Whether the object that a read found shows the row's value in a column."""
    row = sighting.row
    if column in row.table.references:
        held = {text(one) for one in scalars([sighting.shown, read.step.arguments])}
        others = (other for other in row.follow(column) if not other.is_given)
        return all(any(value in held for _, value in _identifying(other)) for other in others)
    return row[column] is ABSENT or is_blank(row[column]) or _is_among(_member(column, row[column]), sighting.members)


def _is_among(member: Member, members: set[Member]) -> bool:
    return member in members or ("", member[1]) in members


def _member(name: str, value: Json) -> Member:
    return normal(name.rpartition(".")[2].partition(VARIANT)[0]), text(value)


def _members(value: Json, depth: int = 3) -> Iterator[Member]:
    for name, member in value.items() if isinstance(value, dict) and depth else ():
        yield _member(name, member)
        if name == "self" and isinstance(link := member.get("href") if isinstance(member, dict) else member, str):
            yield "", link.rstrip("/").rpartition("/")[2]
        yield from _members(member, depth - 1)


def _objects(value: Json) -> Iterator[dict[str, Json]]:
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else as_list(value):
        if isinstance(part, dict | list):
            yield from _objects(part)

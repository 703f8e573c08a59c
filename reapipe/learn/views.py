"""Learn a case's status, headers and body from the calls that it answered."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.conventions import is_word
from reapipe.learn.operands import binding_operands, request_operands, row_operands
from reapipe.learn.pages import ROWS
from reapipe.learn.reads.envelopes import Envelope, Precedents, page_operands, summary_operands
from reapipe.learn.reads.queries import Draft, rows_of
from reapipe.learn.reads.shared_links import SharedLinks
from reapipe.learn.reads.shared_summaries import SharedSummaries
from reapipe.learn.rows.drafts import Endpoint, ResponseLocation, TableDraft
from reapipe.learn.search import search
from reapipe.learn.search.branches import telling_apart
from reapipe.learn.search.copies import literal
from reapipe.learn.search.problems import Context, Example, Operand
from reapipe.learn.shapes import Shaper
from reapipe.learn.shapes.orders import in_shown_order
from reapipe.model import lexicon
from reapipe.model.expressions import (
    Absent,
    Before,
    Column,
    Const,
    Expr,
    Follow,
    If,
    Mint,
    Object,
    Rows,
    Sorted,
    SortKey,
    Var,
    apply,
    rewrite,
)
from reapipe.model.inputs import dotted, name_of
from reapipe.model.program import View
from reapipe.model.values import ABSENT, IDENTITY, POSITION, Pointer, as_list, is_blank, number, text
from reapipe.model.words import likeness

_HASH = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9+/]{20,}")
_DEEPEST_ENVELOPE = 3
_LEAST_AGREEMENT = 0.5
_MADE_ROW, _MADE_COUNT, _CHANGED_ROW, _NAMED_COUNT, _NAMED_KEYS = 1.2, 1.5, 1.4, 0.9, 0.95
"""What it costs to build a part of an answer on each of these."""


class Viewer:
    def __init__(self, learning: LearningContext, pages: Sequence[Example]) -> None:
        self.learning, self.shaper, self.links = learning, Shaper(learning), SharedLinks(learning, pages)
        self.summaries = SharedSummaries(learning, pages)
        self.precedents: Precedents = {}

    def view(
        self,
        endpoint: Endpoint,
        examples: Sequence[Example],
        made: Mapping[str, TableDraft],
        draft: Draft | None = None,
    ) -> View:
        return _ViewLearner(self, endpoint, examples, made, draft).view()


def row_choices(
    learning: LearningContext, location: ResponseLocation, made: Mapping[str, TableDraft]
) -> Iterator[Expr]:
    """The rows that a location could show without a query, the likeliest first."""
    reads = location.endpoint.reads
    held = [(Var(name), table) for name, table in made.items()]
    held += [(binding.variable, binding.table) for binding in reversed(location.endpoint.bindings)]
    current = [(row if reads else _as_changed(table, row), table) for row, table in held]
    if location.listed and not reads and location.endpoint.tool.method == "POST":
        yield from _edited_lists(location)
    yield from (row for row, table in current if table is location.table)
    for row, table in current:
        for column, link in table.links.items():
            if link.target is location.table and not (link.many and reads):
                yield table.follow(column, row)
    if not location.table.key:
        yield apply("first", Rows(location.table.name))
        return
    if not reads:
        yield rows_of(learning, location)
    if not location.listed:
        yield from _lone_rows(location)


def agreement(learning: LearningContext, location: ResponseLocation, rows: Expr, examples: Sequence[Example]) -> float:
    """The share of calls in which an expression gives the rows that the location showed, in any order."""
    pairs = _shown_and_given(learning, location, rows, examples)
    return sum(sorted(shown) == sorted(given) for shown, given in pairs) / len(examples)


def _shown_and_given(
    learning: LearningContext, location: ResponseLocation, rows: Expr, examples: Sequence[Example]
) -> Iterator[tuple[list[str], list[str]]]:
    evaluate = learning.compile(rows)
    for scope, call in examples:
        shown = [observation.entity.identity for observation in call.observed_at(location)]
        yield shown, [row[IDENTITY] for row in as_list(evaluate(scope))]


def _as_changed(table: TableDraft, row: Expr) -> Expr:
    """A row as it is after the call's effects."""
    return Follow(table.name, Column(table.name, IDENTITY, row))


def _edited_lists(location: ResponseLocation) -> Iterator[Expr]:
    """`POST /issues/7/labels` answers with all the labels of that issue, and not only with those that it was sent."""
    for binding in location.endpoint.addressed[-1:]:
        for column, link in binding.table.links.items():
            if link.many and link.target is location.table and likeness(location.endpoint.noun, column) == 1:
                yield binding.table.follow(column, _as_changed(binding.table, binding.variable))


def _lone_rows(location: ResponseLocation) -> Iterator[Expr]:
    """The last or the first row under a bound one, or the one row that a read with no parameters always shows."""
    endpoint, table = location.endpoint, location.table
    for parent in (binding for binding in endpoint.bindings if not binding.many):
        for column in (column for column, link in table.links.items() if link.target is parent.table):
            rows = Rows(table.name, ((column, parent.table.handle(parent.variable)),))
            yield from (apply(end, rows) for end in ("last", "first"))
    if not endpoint.bindings and not any(call.options for call in endpoint.successes):
        yield Follow(table.name, Const(location.observations[-1].entity.identity))


def _rows_beside(learning: LearningContext, location: ResponseLocation, page: TableDraft) -> Iterator[Expr]:
    """The rows that an answer could show beside its page: those that the page refers to, or a whole second list."""
    for column in (column for column, link in page.links.items() if link.target is location.table):
        rows = Follow(location.table.name, apply("distinct", apply("flatten", Column(page.name, column, ROWS))))
        yield Sorted(rows, (SortKey(Column(location.table.name, POSITION)),))
        yield rows
    yield rows_of(learning, location)


class _ViewLearner:
    def __init__(
        self,
        viewer: Viewer,
        endpoint: Endpoint,
        examples: Sequence[Example],
        made: Mapping[str, TableDraft],
        draft: Draft | None,
    ) -> None:
        self._shaper, self._learning = viewer.shaper, viewer.learning
        self._endpoint, self._examples, self._made, self._draft = endpoint, examples, made, draft
        self._listed = draft.location if draft else None
        self._totals = draft.totals if draft else {}
        self._envelope = (
            Envelope(self._learning, draft, examples, viewer.precedents, viewer.links, viewer.summaries)
            if draft and draft.location
            else None
        )

    def view(self) -> View:
        responses = [call.record.response for _, call in self._examples]
        status = Counter(response.status for response in responses).most_common(1)[0][0]
        bodies = [response.body for response in responses]
        usual = next((body for body in bodies if body.kind not in ("empty", "unknown")), bodies[0])
        answers = {i: call.answer for i, (_, call) in enumerate(self._examples) if bodies[i].kind != "unknown"}
        body = self._part((), answers or {0: ABSENT})
        return View(status, body, tuple(self._headers()), usual.kind, usual.media_type, usual.prefix)

    def _headers(self) -> Iterator[tuple[str, Expr]]:
        headers = [dict(call.record.response.headers) for _, call in self._examples]
        names = [name for found in headers for name in found if name != "content-type"]
        for name in dict.fromkeys((*names, *self._totals_in(("header",)))):
            wanted = {index: found.get(name, ABSENT) for index, found in enumerate(headers)}
            if not self._is_digest(name, wanted) and (value := self._value(("header", name), wanted)) != Absent():
                yield name, value

    def _is_digest(self, name: str, wanted: dict[int, Json]) -> bool:
        """Whether a header is a hash of the answer, which only the application can work out."""
        tokens = {index: _HASH.search(value) for index, value in wanted.items() if value is not ABSENT}
        return name in lexicon.DIGEST_HEADERS and all(
            token and token[0] not in text(self._examples[index].call.answer) for index, token in tokens.items()
        )

    def _totals_in(self, pointer: Pointer) -> list[str]:
        """The members of an object that state a total when asked, which these calls may never have done."""
        return [name_of(place) for place in self._totals if place[:-1] == pointer]

    @cached_property
    def _locations(self) -> list[ResponseLocation]:
        """Where these answers show rows. A summary shows none."""
        if self._draft and not self._listed:
            return []
        seen = {observation.location for _, call in self._examples for observation in call.observations}
        return [location for location in self._endpoint.locations if location in seen or location is self._listed]

    @cached_property
    def _context(self) -> Context:
        context = self._learning.context(self._examples, self._operands())
        sent = Counter(value for _, call in self._examples for value in call.options.values() if is_word(value))
        context.enumerated |= {word for word, count in sent.items() if count > 2}
        return context

    def _operands(self) -> Iterator[Operand]:
        endpoint = self._endpoint
        yield from request_operands(endpoint)
        if self._draft:
            yield from page_operands(self._draft) if self._listed else ()
            yield from summary_operands(self._draft.table, [call for _, call in self._examples], self._listed)
        for name, table in self._made.items():
            yield from row_operands(table, Var(name), _MADE_ROW, hops=1)
            yield Operand(apply("count", apply("list", Var(name))), "count", _MADE_COUNT, plain=True)
        for binding in (binding for binding in endpoint.bindings if binding.many):
            yield Operand(apply("count", binding.variable), "count", _NAMED_COUNT, sent=True, plain=True)
            yield Operand(binding.table.handle(binding.variable), binding.member, _NAMED_KEYS, sent=True)
        if not endpoint.reads and endpoint.bindings and not (target := endpoint.bindings[-1]).many:
            yield from row_operands(target.table, _as_changed(target.table, target.variable), _CHANGED_ROW, hops=0)
        yield from binding_operands(endpoint.bindings)

    def _part(self, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        for location in self._locations:
            if location.pointer in (pointer, (*pointer, "*")) and (rows := self._rows(location)):
                return self._shown(location, rows, pointer, wanted)
        objects = {index: value for index, value in wanted.items() if isinstance(value, dict)}
        if not objects or self._is_tally(objects) or not self._is_opened(pointer, always=len(objects) == len(wanted)):
            return self._value(pointer, wanted)
        names = dict.fromkeys([name for value in objects.values() for name in value] + self._totals_in(pointer))
        members = {name: self._member(objects, pointer, name) for name in names}
        parts = [(name, self._part((*pointer, name), values)) for name, values in members.items()]
        parts += self._envelope.unshown_links(pointer, names) if self._envelope else ()
        whole = Object(tuple(parts))
        having = [self._examples[index].call for index in objects]
        if len(objects) < len(wanted) == len(self._examples) and (when := telling_apart(self._context, having)):
            return If(when, whole, literal(next(value for index, value in wanted.items() if index not in objects)))
        return whole

    def _member(self, objects: dict[int, Json], pointer: Pointer, name: str) -> dict[int, Json]:
        """A member of these objects, in the calls that asked for it."""
        return {
            index: value.get(name, ABSENT)
            for index, value in objects.items()
            if name in value or self._examples[index].call.asks_for((*pointer, name))
        }

    def _is_tally(self, wanted: dict[int, Json]) -> bool:
        """Whether an object beside a page holds a count under each value that some column takes."""
        objects = [value for value in wanted.values() if isinstance(value, dict) and value]
        if not objects or not self._listed or any(type(n) is not int for value in objects for n in value.values()):
            return False
        table, names = self._listed.table, {name for value in objects for name in value}
        return any(names <= {text(one) for v in table.values(c) for one in as_list(v)} for c in table.stored)

    def _is_opened(self, pointer: Pointer, *, always: bool) -> bool:
        """Whether an object is learned member by member: above any rows, and in an envelope that is `always` there."""
        if any(location.pointer[: len(pointer)] == pointer for location in self._locations):
            return True
        if self._listed:
            return always and len(pointer) < max(_DEEPEST_ENVELOPE, len(self._listed.pointer))
        return always and not (pointer or self._draft or any(binding.newest for binding in self._endpoint.bindings))

    def _rows(self, location: ResponseLocation) -> Expr | None:
        if location is self._listed:
            return ROWS
        choices = list(row_choices(self._learning, location, self._made))
        if not self._endpoint.reads:
            choices += [Before(choice) for choice in choices]
        elif self._listed and location.listed:
            choices += _rows_beside(self._learning, location, self._listed.table)
        merits = [self._merit(location, choice) for choice in choices]
        return choices[merits.index(max(merits))] if merits and max(merits)[0] >= _LEAST_AGREEMENT else None

    def _merit(self, location: ResponseLocation, rows: Expr) -> tuple[float, int]:
        """How often some rows are the right ones and, beside a page, how often in the right order."""
        pairs = _shown_and_given(self._learning, location, rows, self._examples) if self._listed else ()
        return agreement(self._learning, location, rows, self._examples), sum(shown == given for shown, given in pairs)

    def _shown(self, location: ResponseLocation, rows: Expr, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        if isinstance(rows, Before):
            return Before(self._shown(location, rows.of, pointer, wanted))
        if not location.listed:
            return self._shaper.show(location, rows)
        if rows != ROWS:
            rows = in_shown_order(self._learning, location, apply("list", rows), self._examples)
        keys = Column(location.table.name, location.table.key[-1], rows)
        shown = keys if location.form == "keys" else self._shaper.show(location, rows)
        if location.form == "map":
            return apply("keyed", keys, shown)
        unseen = self._learning.empty_list if pointer and self._draft else []
        empty = next(filter(is_blank, wanted.values()), unseen)
        return shown if empty == [] else apply("filled", shown, literal(empty))

    def _are_its_keys(self, location: ResponseLocation, wanted: dict[int, Json]) -> bool:
        """Whether a list beside a page repeats the keys of its rows."""
        calls = (self._examples[index].call for index in wanted)
        keys = [[observation.key[-1] for observation in call.observed_at(location)] for call in calls]
        return any(keys) and keys == list(wanted.values())

    def _value(self, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        if pointer in self._totals:
            return self._totals[pointer]
        if (location := self._listed) and self._are_its_keys(location, wanted):
            return Column(location.table.name, location.table.key[-1], ROWS)
        if self._envelope and not self._is_tally(wanted) and (expr := self._envelope.explain(pointer, wanted)):
            return expr
        fit = search(self._context, wanted, name_of(pointer), generates=True, partly=True)
        if fit.wrong:
            self._learning.unexplained[self._endpoint].append(f"answer {dotted(pointer) or 'body'}")
        if fit.wrong and pointer[:1] == ("header",) and _is_opaque(wanted):
            return Absent()
        return rewrite(fit.expr, lambda node: replace(node, per_request=True) if isinstance(node, Mint) else node)


def _is_opaque(wanted: dict[int, Json]) -> bool:
    """Whether a header holds tokens rather than counts or links, so that a wrong one is worse than none."""
    return all(value is ABSENT or (number(value) is None and "://" not in value) for value in wanted.values())

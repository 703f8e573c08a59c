"""Learn a case's status, headers and body from the calls that it answered."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn.conventions import is_word
from reapipe.learn.offers import binding_offers, request_offers, row_offers
from reapipe.learn.pages import ROWS
from reapipe.learn.reads.envelopes import Envelope, Precedents, page_offers, summary_offers
from reapipe.learn.reads.queries import Draft, rows_of
from reapipe.learn.rows.drafts import Endpoint, Kind, Site
from reapipe.learn.search import search
from reapipe.learn.search.branches import telling_apart
from reapipe.learn.search.copies import literal
from reapipe.learn.search.goals import Context, Example, Offer
from reapipe.learn.shapes import Shaper
from reapipe.learn.workshop import Workshop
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

_HASH = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9+/]{20,}")
_DEEPEST_ENVELOPE = 3
_LEAST_AGREEMENT = 0.5
_MADE_ROW, _MADE_COUNT, _CHANGED_ROW, _NAMED_COUNT, _NAMED_KEYS = 1.2, 1.5, 1.4, 0.9, 0.95
"""What it costs to build a part of an answer on each of these."""


class Viewer:
    def __init__(self, workshop: Workshop) -> None:
        self.workshop, self.shaper = workshop, Shaper(workshop)
        self.precedents: Precedents = {}

    def view(
        self, endpoint: Endpoint, examples: Sequence[Example], made: Mapping[str, Kind], draft: Draft | None = None
    ) -> View:
        return _ViewLearner(self, endpoint, examples, made, draft).view()


def row_choices(workshop: Workshop, site: Site, made: Mapping[str, Kind]) -> Iterator[Expr]:
    """The rows that a site could show without a query, the likeliest first."""
    reads = site.endpoint.reads
    held = [(Var(name), kind) for name, kind in made.items()]
    held += [(binding.variable, binding.kind) for binding in reversed(site.endpoint.bindings)]
    current = [(row if reads else _as_changed(kind, row), kind) for row, kind in held]
    yield from (row for row, kind in current if kind is site.kind)
    for row, kind in current:
        for column, link in kind.links.items():
            if link.target is site.kind and not (link.many and reads):
                yield kind.follow(column, row)
    if not site.kind.key:
        yield apply("first", Rows(site.kind.name))
        return
    if not reads:
        yield rows_of(workshop, site)
    if not site.listed:
        yield from _lone_rows(site)


def agreement(workshop: Workshop, site: Site, rows: Expr, examples: Sequence[Example]) -> float:
    """The share of calls in which an expression gives the rows that the site showed, in any order."""
    pairs = _shown_and_given(workshop, site, rows, examples)
    return sum(sorted(shown) == sorted(given) for shown, given in pairs) / len(examples)


def _shown_and_given(
    workshop: Workshop, site: Site, rows: Expr, examples: Sequence[Example]
) -> Iterator[tuple[list[str], list[str]]]:
    evaluate = workshop.compile(rows)
    for scope, call in examples:
        shown = [sighting.entity.identity for sighting in call.sightings if sighting.site is site]
        yield shown, [row[IDENTITY] for row in as_list(evaluate(scope))]


def _as_changed(kind: Kind, row: Expr) -> Expr:
    """A row as it is after the call's effects."""
    return Follow(kind.name, Column(kind.name, IDENTITY, row))


def _lone_rows(site: Site) -> Iterator[Expr]:
    """The last or the first row under a bound one, or the one row that a read with no parameters always shows."""
    endpoint, kind = site.endpoint, site.kind
    for parent in (binding for binding in endpoint.bindings if not binding.many):
        for column in (column for column, link in kind.links.items() if link.target is parent.kind):
            rows = Rows(kind.name, ((column, parent.kind.handle(parent.variable)),))
            yield from (apply(end, rows) for end in ("last", "first"))
    if not endpoint.bindings and not any(call.options for call in endpoint.successes):
        yield Follow(kind.name, Const(site.sightings[-1].entity.identity))


def _rows_beside(workshop: Workshop, site: Site, page: Kind) -> Iterator[Expr]:
    """The rows that an answer could show beside its page: those that the page refers to, or a whole second list."""
    for column in (column for column, link in page.links.items() if link.target is site.kind):
        rows = Follow(site.kind.name, apply("distinct", apply("flatten", Column(page.name, column, ROWS))))
        yield Sorted(rows, (SortKey(Column(site.kind.name, POSITION)),))
        yield rows
    yield rows_of(workshop, site)


class _ViewLearner:
    def __init__(
        self,
        viewer: Viewer,
        endpoint: Endpoint,
        examples: Sequence[Example],
        made: Mapping[str, Kind],
        draft: Draft | None,
    ) -> None:
        self._shaper, self._workshop = viewer.shaper, viewer.workshop
        self._endpoint, self._examples, self._made, self._draft = endpoint, examples, made, draft
        self._listed = draft.site if draft else None
        self._totals = draft.totals if draft else {}
        self._envelope = Envelope(self._workshop, draft, examples, viewer.precedents) if draft and draft.site else None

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
    def _sites(self) -> list[Site]:
        """Where these answers show rows. A summary shows none."""
        if self._draft and not self._listed:
            return []
        seen = {sighting.site for _, call in self._examples for sighting in call.sightings}
        return [site for site in self._endpoint.sites if site in seen or site is self._listed]

    @cached_property
    def _context(self) -> Context:
        context = self._workshop.context(self._examples, self._offers())
        sent = Counter(value for _, call in self._examples for value in call.options.values() if is_word(value))
        context.enumerated |= {word for word, count in sent.items() if count > 2}
        return context

    def _offers(self) -> Iterator[Offer]:
        endpoint = self._endpoint
        yield from request_offers(endpoint)
        if self._draft:
            yield from page_offers(self._draft) if self._listed else ()
            yield from summary_offers(self._draft.kind)
        for name, kind in self._made.items():
            yield from row_offers(kind, Var(name), _MADE_ROW, hops=1)
            yield Offer(apply("count", apply("list", Var(name))), "count", _MADE_COUNT, plain=True)
        for binding in (binding for binding in endpoint.bindings if binding.many):
            yield Offer(apply("count", binding.variable), "count", _NAMED_COUNT, sent=True, plain=True)
            yield Offer(binding.kind.handle(binding.variable), binding.member, _NAMED_KEYS, sent=True)
        if not endpoint.reads and endpoint.bindings and not (target := endpoint.bindings[-1]).many:
            yield from row_offers(target.kind, _as_changed(target.kind, target.variable), _CHANGED_ROW, hops=0)
        yield from binding_offers(endpoint.bindings)

    def _part(self, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        for site in self._sites:
            if site.pointer in (pointer, (*pointer, "*")) and (rows := self._rows(site)):
                return self._shown(site, rows, pointer, wanted)
        objects = {index: value for index, value in wanted.items() if isinstance(value, dict)}
        if not objects or self._is_tally(objects) or not self._is_opened(pointer, always=len(objects) == len(wanted)):
            return self._value(pointer, wanted)
        names = dict.fromkeys([name for value in objects.values() for name in value] + self._totals_in(pointer))
        members = {name: self._member(objects, pointer, name) for name in names}
        whole = Object(tuple((name, self._part((*pointer, name), values)) for name, values in members.items()))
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
        kind, names = self._listed.kind, {name for value in objects for name in value}
        return any(names <= {text(one) for v in kind.values(c) for one in as_list(v)} for c in kind.stored)

    def _is_opened(self, pointer: Pointer, *, always: bool) -> bool:
        """Whether an object is learned member by member: above any rows, and in an envelope that is `always` there."""
        if any(site.pointer[: len(pointer)] == pointer for site in self._sites):
            return True
        if self._listed:
            return always and len(pointer) < max(_DEEPEST_ENVELOPE, len(self._listed.pointer))
        return always and not (pointer or self._draft or any(binding.newest for binding in self._endpoint.bindings))

    def _rows(self, site: Site) -> Expr | None:
        if site is self._listed:
            return ROWS
        choices = list(row_choices(self._workshop, site, self._made))
        if not self._endpoint.reads:
            choices += [Before(choice) for choice in choices]
        elif self._listed and site.listed:
            choices += _rows_beside(self._workshop, site, self._listed.kind)
        merits = [self._merit(site, choice) for choice in choices]
        return choices[merits.index(max(merits))] if merits and max(merits)[0] >= _LEAST_AGREEMENT else None

    def _merit(self, site: Site, rows: Expr) -> tuple[float, int]:
        """How often some rows are the right ones and, beside a page, how often in the right order."""
        pairs = _shown_and_given(self._workshop, site, rows, self._examples) if self._listed else ()
        return agreement(self._workshop, site, rows, self._examples), sum(shown == given for shown, given in pairs)

    def _shown(self, site: Site, rows: Expr, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        if isinstance(rows, Before):
            return Before(self._shown(site, rows.of, pointer, wanted))
        if not site.listed:
            return self._shaper.show(site, rows)
        rows = rows if rows == ROWS else apply("list", rows)
        keys = Column(site.kind.name, site.kind.key[-1], rows)
        shown = keys if site.form == "keys" else self._shaper.show(site, rows)
        if site.form == "map":
            return apply("keyed", keys, shown)
        unseen = self._workshop.empty_list if pointer and self._draft else []
        empty = next(filter(is_blank, wanted.values()), unseen)
        return shown if empty == [] else apply("filled", shown, literal(empty))

    def _are_its_keys(self, site: Site, wanted: dict[int, Json]) -> bool:
        """Whether a list beside a page repeats the keys of its rows."""
        calls = (self._examples[index].call for index in wanted)
        keys = [[sighting.key[-1] for sighting in call.sightings if sighting.site is site] for call in calls]
        return any(keys) and keys == list(wanted.values())

    def _value(self, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        if pointer in self._totals:
            return self._totals[pointer]
        if (site := self._listed) and self._are_its_keys(site, wanted):
            return Column(site.kind.name, site.kind.key[-1], ROWS)
        if self._envelope and not self._is_tally(wanted) and (expr := self._envelope.explain(pointer, wanted)):
            return expr
        fit = search(self._context, wanted, name_of(pointer), generates=True)
        if fit.wrong:
            self._workshop.unexplained[self._endpoint].append(f"answer {dotted(pointer) or 'body'}")
        if fit.wrong and pointer[:1] == ("header",) and _is_opaque(wanted):
            return Absent()
        return rewrite(fit.expr, lambda node: replace(node, per_request=True) if isinstance(node, Mint) else node)


def _is_opaque(wanted: dict[int, Json]) -> bool:
    """Whether a header holds tokens rather than counts or links, so that a wrong one is worse than none."""
    return all(value is ABSENT or (number(value) is None and "://" not in value) for value in wanted.values())

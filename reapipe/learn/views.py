"""Learn a case's status, headers and body from the calls that it answered."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.learn.calls import Endpoint, name_of
from reapipe.learn.offers import aggregates, binding_offers, request_offers, row_offers
from reapipe.learn.reads.paging import MORE, PAGE, own_cursor, page_offers
from reapipe.learn.reads.queries import Draft, rows_of
from reapipe.learn.rows.drafts import Kind, Site
from reapipe.learn.search import search
from reapipe.learn.search.copies import literal
from reapipe.learn.search.goals import Example, Offer
from reapipe.learn.shapes import Shaper
from reapipe.learn.workshop import Workshop
from reapipe.model.expressions import (
    Before,
    Column,
    Const,
    Expr,
    Follow,
    Get,
    If,
    Object,
    Rows,
    Var,
    apply,
    walk,
)
from reapipe.model.inputs import dotted
from reapipe.model.program import View
from reapipe.model.values import ABSENT, IDENTITY, Pointer, as_list, is_blank, text


class Viewer:
    def __init__(self, workshop: Workshop) -> None:
        self.workshop, self.shaper = workshop, Shaper(workshop)
        self.precedents: dict[Pointer, list[Expr]] = {}
        """What explained each part of the other lists' envelopes."""

    def view(
        self, endpoint: Endpoint, examples: Sequence[Example], made: Mapping[str, Kind], draft: Draft | None = None
    ) -> View:
        return _ViewLearner(self, endpoint, examples, made, draft).view()


def row_choices(workshop: Workshop, site: Site, made: Mapping[str, Kind]) -> Iterator[Expr]:
    """The rows that a site could show without a query, the likeliest first."""
    held = [(Var(name), kind) for name, kind in made.items()] + [
        (b.variable, b.kind) for b in reversed(site.endpoint.bindings)
    ]
    fresh = [
        (Follow(kind.name, Column(kind.name, IDENTITY, row)) if not site.endpoint.reads else row, kind)
        for row, kind in held
    ]
    yield from (row for row, kind in fresh if kind is site.kind)
    for row, kind in fresh:
        yield from (
            kind.follow(c, row)
            for c, link in kind.links.items()
            if link.target is site.kind and not (link.many and site.endpoint.reads)
        )
    if not site.kind.key:
        yield apply("first", Rows(site.kind.name))
    elif not site.endpoint.reads:
        yield rows_of(workshop, site)
    if site.kind.key and not site.listed:
        for other in (binding for binding in site.endpoint.bindings if not binding.many):
            for column in (c for c, link in site.kind.links.items() if link.target is other.kind):
                rows = Rows(site.kind.name, ((column, other.kind.handle(other.variable)),))
                yield from (apply(end, rows) for end in ("last", "first"))
        if not site.endpoint.bindings and not any(call.options for call in site.endpoint.successes):
            yield Follow(site.kind.name, Const(site.sightings[-1].entity.identity))


def agreement(workshop: Workshop, site: Site, rows: Expr, examples: Sequence[Example]) -> float:
    """The share of calls in which an expression gives the rows that the site showed."""
    evaluate = workshop.compile(rows)
    shown = [sorted(s.entity.identity for s in call.sightings if s.site is site) for _, call in examples]
    given = [sorted(row[IDENTITY] for row in as_list(evaluate(scope))) for scope, _ in examples]
    return sum(a == b for a, b in zip(shown, given, strict=True)) / len(examples)


class _ViewLearner:
    def __init__(
        self,
        viewer: Viewer,
        endpoint: Endpoint,
        examples: Sequence[Example],
        made: Mapping[str, Kind],
        draft: Draft | None,
    ) -> None:
        self._viewer, self._workshop = viewer, viewer.workshop
        self._endpoint, self._examples, self._made, self._draft = endpoint, examples, made, draft
        self._sites = [
            site
            for site in endpoint.sites
            if any(s.site is site for _, call in examples for s in call.sightings) or (draft and draft.site is site)
        ]
        self._context = self._workshop.context(examples, self._offers())

    def view(self) -> View:
        calls = [call for _, call in self._examples]
        status = Counter(call.status for call in calls).most_common(1)[0][0]
        bodies = [call.record.response.body for call in calls]
        body = next((body for body in bodies if body.kind not in ("empty", "unknown")), bodies[0])
        answers = {index: call.answer for index, call in enumerate(calls) if bodies[index].kind != "unknown"}
        headers = [dict(call.record.response.headers) for call in calls]
        names = [name for name in dict.fromkeys(name for found in headers for name in found) if name != "content-type"]
        values = [
            (name, self._value(("header", name), {i: found.get(name, ABSENT) for i, found in enumerate(headers)}))
            for name in names
        ]
        return View(
            status, self._part((), answers or {0: ABSENT}), tuple(values), body.kind, body.media_type, body.prefix
        )

    def _offers(self) -> Iterator[Offer]:
        endpoint, draft = self._endpoint, self._draft
        yield from request_offers(endpoint)
        if draft:
            yield from page_offers(draft.site.kind, draft.query.paging)
            yield from aggregates(draft.site.kind, Rows(draft.site.kind.name), 1.6)
            yield from aggregates(draft.site.kind, Get(PAGE, ("matched",)), 1.55)
        for name, kind in self._made.items():
            yield from row_offers(kind, Var(name), 1.2, hops=1)
            yield Offer(apply("count", apply("list", Var(name))), "count", 1.5, plain=True)
        for binding in endpoint.bindings:
            if binding.many:
                yield Offer(apply("count", binding.variable), "count", 0.9, sent=True, plain=True)
                yield Offer(binding.kind.handle(binding.variable), binding.member, 0.95, sent=True)
        if not endpoint.reads and endpoint.bindings and not (target := endpoint.bindings[-1]).many:
            yield from row_offers(
                target.kind, Follow(target.kind.name, Column(target.kind.name, IDENTITY, target.variable)), 1.4, hops=0
            )
        yield from binding_offers(endpoint.bindings)

    def _part(self, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        for site in self._sites:
            if site.pointer in (pointer, (*pointer, "*")) and (rows := self._rows(site)):
                return self._shown(site, rows, pointer, wanted)
        objects = {index: value for index, value in wanted.items() if isinstance(value, dict)}
        above_rows = any(site.pointer[: len(pointer)] == pointer for site in self._sites)
        if objects and (
            above_rows or (len(objects) == len(wanted) and len(pointer) < 3 and (self._draft or not pointer))
        ):
            names = dict.fromkeys(name for value in objects.values() for name in value)
            return Object(
                tuple(
                    (name, self._part((*pointer, name), {i: v.get(name, ABSENT) for i, v in objects.items()}))
                    for name in names
                )
            )
        return self._value(pointer, wanted)

    def _rows(self, site: Site) -> Expr | None:
        if self._draft and self._draft.site is site:
            return Get(PAGE, ("rows",))
        choices = list(row_choices(self._workshop, site, self._made))
        choices += [Before(choice) for choice in choices if not self._endpoint.reads]
        shares = [agreement(self._workshop, site, choice, self._examples) for choice in choices]
        return choices[shares.index(max(shares))] if shares and max(shares) >= 0.5 else None

    def _shown(self, site: Site, rows: Expr, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        inner = rows.of if isinstance(rows, Before) else rows
        shown = self._viewer.shaper.show(
            site, apply("list", inner) if site.listed and not isinstance(inner, Get) else inner
        )
        shown = Before(shown) if isinstance(rows, Before) else shown
        empty = next(
            (value for value in wanted.values() if is_blank(value)),
            self._workshop.empty_list if pointer and self._draft else [],
        )
        return apply("filled", shown, literal(empty)) if site.listed and empty != [] else shown

    def _value(self, pointer: Pointer, wanted: dict[int, Json]) -> Expr:
        fit = search(self._context, wanted, name_of(pointer), generates=True)
        if self._draft:
            goal_met = [expr for expr in self._viewer.precedents.get(pointer, []) if self._gives(expr, wanted)]
            if goal_met:
                return goal_met[0]
            if (
                not fit.wrong
                and not isinstance(fit.expr, Const)
                and not any(isinstance(node, Rows | Column) for node in walk(fit.expr))
            ):
                self._viewer.precedents.setdefault(pointer, []).append(fit.expr)
            elif self._is_cursor(wanted) and (fit.wrong or not any(node == PAGE for node in walk(fit.expr))):
                return If(
                    MORE, own_cursor(), literal(next((value for value in wanted.values() if is_blank(value)), None))
                )
        if fit.wrong:
            self._workshop.unexplained[self._endpoint].append(f"answer {dotted(pointer) or 'body'}")
        return fit.expr

    def _gives(self, expr: Expr, wanted: dict[int, Json]) -> bool:
        values = self._context.evaluate(expr, wanted)
        return all(values[index] == value for index, value in wanted.items())

    def _is_cursor(self, wanted: dict[int, Json]) -> bool:
        position = self._draft.controls.position if self._draft else None
        sent = {text(call.sent(position)) for _, call in self._examples if position} - {""}
        return any(isinstance(value, str) and len(value) > 3 and value in sent for value in wanted.values())

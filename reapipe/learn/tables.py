"""Write out the tables, with their first rows and a guess for each cell that the capture never showed."""

from collections.abc import Iterator

from msgspec.structs import replace

from reapipe.engine.scope import Scope
from reapipe.learn import conventions
from reapipe.learn.computed import columns_read
from reapipe.learn.offers import row_offers
from reapipe.learn.rows.drafts import HIDDEN, VARIANT, Kind, Site
from reapipe.learn.rows.relations import owner, route_to
from reapipe.learn.search import search
from reapipe.learn.search.goals import Example
from reapipe.learn.workshop import Workshop, spread
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import ROW, Column, Const, Expr, Template, apply
from reapipe.model.program import Table
from reapipe.model.tools import Parameter
from reapipe.model.values import ABSENT, GUESSED, IDENTITY, POSITION, Row, frozen
from reapipe.model.words import normal

_MOST_CITED = 8


def finish_tables(workshop: Workshop) -> Iterator[Table]:
    routes: set[str] = set()
    for kind in workshop.kinds:
        route, collection = next(((r, c) for r, c in _routes(kind) if r not in routes), (None, None))
        routes.add(route or "")
        first = [entity for entity in kind.entities if not entity.born]
        cited = {
            e.identity: tuple(dict.fromkeys(s.call.record.ordinal for s in e.sightings))[:_MOST_CITED] for e in first
        }
        defaults = {
            column: value
            for column in kind.stored
            if (value := workshop.timeline.usual[kind][column]) is not ABSENT
            and column not in kind.key
            and not (column in kind.links and column.startswith(HIDDEN) and not kind.links[column].many)
        }
        yield replace(
            workshop.table(kind),
            route=route,
            collection=collection,
            defaults=defaults,
            label=_label(kind),
            rows=_rows(workshop, kind),
            records=cited,
        )


def _label(kind: Kind) -> str | None:
    columns = {
        normal(column.rpartition(".")[2]): column
        for column in kind.columns
        if all(isinstance(v, str) for v in kind.values(column))
    }
    names = (
        *conventions.LABELS,
        *(normal(kind.noun) + label for label in conventions.LABELS),
        *conventions.NATURAL_KEYS,
    )
    named = [columns[name] for name in names if name in columns and columns[name] not in kind.links]
    prose = [c for c in kind.identifying if c in kind.stored and any(" " in str(value) for value in kind.values(c))]
    return next(iter([column for column in named if column in kind.identifying] + named + prose), None)


def _routes(kind: Kind) -> Iterator[tuple[str, Expr | None]]:
    """The templates that list a table, each with the path of one row's list."""
    sites = [
        site for site in kind.sites if site.endpoint.reads and not site.parent and not site.endpoint.tool.operation
    ]
    for site in sorted(sites, key=lambda site: (not site.listed, -len({s.entity for s in site.sightings}))):
        segments = site.endpoint.tool.segments
        if site.listed or not kind.key:
            parts = [_segment(site, part) for part in segments if part]
            if all(parts):
                path = Template(tuple(piece for part in parts if part for piece in (Const("/"), part)))
                yield site.endpoint.tool.template, path if site.endpoint.tool.parameters else None


def _segment(site: Site, part: str | Parameter) -> Expr | None:
    if isinstance(part, str):
        return Const(part)
    binding = owner(site)
    route = route_to(site, binding) if binding else None
    while binding and route and not part.spans and not part.suffix:
        if binding.pointer == ("path", part.name):
            return Column(binding.kind.name, binding.column, site.kind.along(route, ROW))
        binding, route = (binding.under[0], route + binding.under[1]) if binding.under else (None, None)
    return None


def _like_clock(kind: Kind, column: str) -> Expr | None:
    """The clock that another view shows under the same name, in this column's spelling."""
    clock = next(filter(None, map(read_clock, kind.values(column))), None)
    twins = [c for c in kind.stored if c != column and c.partition(VARIANT)[0] == column.partition(VARIANT)[0]]
    return apply("clock", Column(kind.name, twins[0]), Const(clock.format)) if clock and twins else None


def _rows(workshop: Workshop, kind: Kind) -> tuple[Row, ...]:
    kept = {IDENTITY, POSITION, *kind.stored}
    state = workshop.timeline.states[0]
    whole = state.tables[kind.name].where()
    rows = [{column: value for column, value in row.items() if column in kept} for row in whole]
    entities = [kind.by_identity[row[IDENTITY]] for row in rows]
    call = workshop.timeline.calls[0]
    context = workshop.context(
        [Example(Scope(state, {}, 0, row=row), call) for row in whole], row_offers(kind, ROW, hops=1)
    )
    for column in kind.stored:
        seen = [place for place, entity in enumerate(entities) if column in entity.cells]
        unseen = [place for place, entity in enumerate(entities) if column not in entity.cells]
        guesses = None
        if unseen and column not in kind.links and len({frozen(whole[place].get(column)) for place in seen}) > 1:
            wanted = {place: whole[place].get(column, ABSENT) for place in spread(seen, 20)}
            known = {(kind.name, c) for c in kind.columns if all(c in entities[place].cells for place in unseen)}
            fit = search(
                context,
                wanted,
                column,
                allows=lambda offer, known=known: {c for c in columns_read(offer.expr) if c[0] == kind.name} <= known,
                splits=1,
            )
            guesses = context.evaluate(fit.expr, unseen) if not isinstance(fit.expr, Const) else None
        if unseen and not guesses and (twin := _like_clock(kind, column)):
            guesses = context.evaluate(twin, unseen)
        for place in unseen:
            if guesses and guesses[place] is not ABSENT:
                rows[place][column] = guesses[place]
            rows[place].setdefault(GUESSED, []).append(column)
    return tuple(rows)

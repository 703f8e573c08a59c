"""Write out the tables, with their first rows and a guess for each cell that the capture never showed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.engine.scope import Scope
from reapipe.jsontext import NUMBERS, Json
from reapipe.learn.offers import columns_read, row_offers
from reapipe.learn.rows.drafts import Entity, Kind, Site
from reapipe.learn.rows.overwritten import overwritten_cells
from reapipe.learn.rows.relations import owner, route_to
from reapipe.learn.sampling import spread
from reapipe.learn.search import search
from reapipe.learn.search.goals import Context, Example, Offer
from reapipe.learn.support.guesses import with_doubted_misses
from reapipe.learn.support.values import varies
from reapipe.learn.workshop import Workshop
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.exchange import Ordinal
from reapipe.model.expressions import ROW, Absent, Column, Const, Expr, Template, apply
from reapipe.model.program import Table
from reapipe.model.tools import Parameter
from reapipe.model.values import ABSENT, GUESSED, HIDDEN, IDENTITY, POSITION, VARIANT, Row
from reapipe.model.words import normal

_MOST_CITED, _MOST_EXAMPLES, _FEWEST_FOR_A_BRANCH = 8, 20, 6


def finish_tables(workshop: Workshop) -> Iterator[Table]:
    routes: set[str] = set()
    for kind in workshop.kinds:
        route, collection = next(((r, c) for r, c in _routes(kind) if r not in routes), (None, None))
        routes.add(route or "")
        yield replace(
            workshop.table(kind),
            computed=with_doubted_misses(dict(kind.computed)),
            route=route,
            collection=collection,
            defaults=_defaults(workshop, kind),
            label=_label(kind),
            rows=_rows(workshop, kind),
            records={entity.identity: _citations(entity) for entity in kind.entities if not entity.born},
        )


def _citations(entity: Entity) -> tuple[Ordinal, ...]:
    return tuple(dict.fromkeys(sighting.call.record.ordinal for sighting in entity.sightings))[:_MOST_CITED]


def _defaults(workshop: Workshop, kind: Kind) -> dict[str, Json]:
    """The usual value of each stored column, but for those that say which row it is and whose."""
    own = {*kind.key, *(column for column, _ in kind.parents() if column.startswith(HIDDEN))}
    usual = workshop.timeline.usual[kind]
    return {column: usual[column] for column in kind.stored if column not in own and usual[column] is not ABSENT}


def _label(kind: Kind) -> str | None:
    """A column named as a label, best one that tells rows apart, or else one that does so in words."""
    texts = (column for column in kind.columns if all(isinstance(value, str) for value in kind.values(column)))
    columns = {normal(column.rpartition(".")[2]): column for column in texts}
    labels = lexicon.LABELS
    names = (*labels, *(normal(kind.noun) + label for label in labels), *lexicon.NATURAL_KEYS)
    named = [columns[name] for name in names if name in columns and columns[name] not in kind.links]
    prose = [c for c in kind.identifying if c in kind.stored and any(" " in str(value) for value in kind.values(c))]
    return next(iter([column for column in named if column in kind.identifying] + named + prose), None)


def _routes(kind: Kind) -> Iterator[tuple[str, Expr | None]]:
    """The templates that list a table, each with the path of one row's list."""
    sites = [site for site in kind.sites if site.endpoint.reads and not site.parent and (site.listed or not kind.key)]
    for site in sorted(sites, key=lambda site: (not site.listed, -len({s.entity for s in site.sightings}))):
        tool = site.endpoint.tool
        parts = [_segment(site, part) for part in tool.segments if part]
        if all(parts) and not tool.operation:
            path = Template(tuple(piece for part in parts if part for piece in (Const("/"), part)))
            yield tool.template, path if tool.parameters else None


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


def _like_twin(kind: Kind, column: str) -> Expr | None:
    """The number or the clock that another view shows under the same name, in this column's spelling."""
    clock = next(filter(None, map(read_clock, kind.values(column))), None)
    twins = [c for c in kind.stored if c != column and c.partition(VARIANT)[0] == column.partition(VARIANT)[0]]
    if twins and clock:
        return apply("clock", Column(kind.name, twins[0]), Const(clock.format))
    are_numbers = all(type(value) in NUMBERS for name in (column, *twins[:1]) for value in kind.values(name))
    return Column(kind.name, twins[0]) if twins and are_numbers else None


def _rows(workshop: Workshop, kind: Kind) -> tuple[Row, ...]:
    kept = {IDENTITY, POSITION, *kind.stored}
    state, call = workshop.timeline.states[0], workshop.timeline.calls[0]
    whole = state.tables[kind.name].where()
    rows = [{column: value for column, value in row.items() if column in kept} for row in whole]
    entities = [kind.by_identity[row[IDENTITY]] for row in rows]
    examples = [Example(Scope(state, {}, 0, row=row), call) for row in whole]
    later = [(entity, workshop.timeline.after(entity.born)) for entity in kind.entities if entity.born][:_MOST_EXAMPLES]
    for entity, then in later:
        if row := then.tables[kind.name].get(entity.identity):
            whole, entities = [*whole, row], [*entities, entity]
            examples.append(Example(Scope(then, {}, 0, row=row), call))
    context = workshop.context(examples, row_offers(kind, ROW, hops=1))
    for column in kind.stored:
        seen = {place: whole[place].get(column, ABSENT) for place, e in enumerate(entities) if column in e.cells}
        if unseen := [place for place in range(len(rows)) if place not in seen]:
            lacking, old = [entities[place] for place in unseen], {at: seen[at] for at in seen if at < len(rows)}
            rule = _rule(context, kind, column, seen, lacking) or _rule(context, kind, column, old, lacking)
            guesses = context.evaluate(rule or _like_twin(kind, column) or Absent(), unseen)
            for place in unseen:
                if guesses[place] is not ABSENT:
                    rows[place][column] = guesses[place]
                rows[place].setdefault(GUESSED, []).append(column)
    by_entity = dict(zip(entities, rows, strict=False))
    for entity, column in overwritten_cells(workshop.timeline, kind):
        by_entity[entity].setdefault(GUESSED, []).append(column)
    return tuple(rows)


def _rule(context: Context, kind: Kind, column: str, seen: dict[int, Json], unseen: Sequence[Entity]) -> Expr | None:
    """How the cells that were seen follow from the columns that are known of the other rows too."""
    if column in kind.links or not seen or not varies(kind.values(column)):
        return None
    known = {name for name in kind.columns if all(name in entity.cells for entity in unseen)}

    def allows(offer: Offer) -> bool:
        return all(name in known for table, name in columns_read(offer.expr) if table == kind.name)

    wanted = dict(spread(list(seen.items()), _MOST_EXAMPLES))
    fit = search(context, wanted, column, kind=kind, allows=allows, splits=int(len(wanted) >= _FEWEST_FOR_A_BRANCH))
    return None if isinstance(fit.expr, Const) or fit.wrong > len(wanted) / 4 else fit.expr

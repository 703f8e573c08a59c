"""Write out the tables, with their first rows and a guess for each cell that the capture never showed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.engine.scope import Scope
from reapipe.jsontext import NUMBERS, Json
from reapipe.learn.context import LearningContext
from reapipe.learn.later_starts import stored_rows
from reapipe.learn.operands import columns_read, row_operands
from reapipe.learn.rows.drafts import Entity, ResponseLocation, TableDraft
from reapipe.learn.rows.inverses import ruled_out_parents
from reapipe.learn.rows.overwritten import overwritten_cells
from reapipe.learn.rows.relations import owner, route_to
from reapipe.learn.sampling import spread
from reapipe.learn.search import search
from reapipe.learn.search.problems import Context, Example, Operand
from reapipe.learn.support.guesses import with_doubted_children, with_doubted_misses
from reapipe.learn.support.values import varies
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.exchange import Ordinal
from reapipe.model.expressions import ROW, Absent, Column, Const, Expr, Template, apply
from reapipe.model.program import Table
from reapipe.model.tools import Parameter
from reapipe.model.values import ABSENT, GUESSED, HIDDEN, IDENTITY, VARIANT, Row
from reapipe.model.words import normal

_MOST_CITED, _MOST_EXAMPLES, _FEWEST_FOR_A_BRANCH = 8, 20, 6


def finish_tables(learning: LearningContext) -> Iterator[Table]:
    routes: set[str] = set()
    guessed = {(table.name, column) for table in learning.tables for column in ruled_out_parents(table)}
    for table in learning.tables:
        route, collection = next(((r, c) for r, c in _routes(table) if r not in routes), (None, None))
        routes.add(route or "")
        yield replace(
            learning.as_table(table),
            computed=with_doubted_children(with_doubted_misses(dict(table.computed)), guessed),
            route=route,
            collection=collection,
            defaults=_defaults(learning, table),
            label=_label(table),
            rows=_rows(learning, table),
            records={entity.identity: _citations(entity) for entity in table.entities if entity.is_first},
        )


def _citations(entity: Entity) -> tuple[Ordinal, ...]:
    return tuple(dict.fromkeys(observation.call.record.ordinal for observation in entity.observations))[:_MOST_CITED]


def _defaults(learning: LearningContext, table: TableDraft) -> dict[str, Json]:
    """The usual value of each stored column, but for those that say which row it is and whose."""
    own = {*table.key, *(column for column, _ in table.parents() if column.startswith(HIDDEN))}
    usual = learning.timeline.usual[table]
    return {column: usual[column] for column in table.stored if column not in own and usual[column] is not ABSENT}


def _label(table: TableDraft) -> str | None:
    """A column named as a label, best one that tells rows apart, or else one that does so in words."""
    texts = (column for column in table.columns if all(isinstance(value, str) for value in table.values(column)))
    columns = {normal(column.rpartition(".")[2]): column for column in texts}
    labels = lexicon.LABELS
    names = (*labels, *(normal(table.noun) + label for label in labels), *lexicon.NATURAL_KEYS)
    named = [columns[name] for name in names if name in columns and columns[name] not in table.links]
    prose = [c for c in table.identifying if c in table.stored and any(" " in str(value) for value in table.values(c))]
    return next(iter([column for column in named if column in table.identifying] + named + prose), None)


def _routes(table: TableDraft) -> Iterator[tuple[str, Expr | None]]:
    """The templates that list a table, each with the path of one row's list."""
    locations = [
        location
        for location in table.locations
        if location.endpoint.reads and not location.parent and (location.listed or not table.key)
    ]
    for location in sorted(
        locations, key=lambda location: (not location.listed, -len({s.entity for s in location.observations}))
    ):
        tool = location.endpoint.tool
        parts = [_segment(location, part) for part in tool.segments if part]
        if all(parts) and not tool.operation:
            path = Template(tuple(piece for part in parts if part for piece in (Const("/"), part)))
            yield tool.template, path if tool.parameters else None


def _segment(location: ResponseLocation, part: str | Parameter) -> Expr | None:
    if isinstance(part, str):
        return Const(part)
    binding = owner(location)
    route = route_to(location, binding) if binding else None
    while binding and route and not part.spans and not part.suffix:
        if binding.pointer == ("path", part.name):
            return Column(binding.table.name, binding.column, location.table.along(route, ROW))
        binding, route = (binding.under[0], route + binding.under[1]) if binding.under else (None, None)
    return None


def _like_twin(table: TableDraft, column: str) -> Expr | None:
    """The number or the clock that another view shows under the same name, in this column's spelling."""
    clock = next(filter(None, map(read_clock, table.values(column))), None)
    twins = [c for c in table.stored if c != column and c.partition(VARIANT)[0] == column.partition(VARIANT)[0]]
    if twins and clock:
        return apply("clock", Column(table.name, twins[0]), Const(clock.format))
    are_numbers = all(type(value) in NUMBERS for name in (column, *twins[:1]) for value in table.values(name))
    return Column(table.name, twins[0]) if twins and are_numbers else None


def _rows(learning: LearningContext, table: TableDraft) -> tuple[Row, ...]:
    state, call = learning.timeline.start, learning.timeline.calls[0]
    whole = state.tables[table.name].where()
    rows = list(stored_rows(table, state))
    entities = [table.by_identity[row[IDENTITY]] for row in rows]
    examples = [Example(Scope(state, {}, 0, row=row), call) for row in whole]
    later = [(entity, learning.timeline.after(entity.born)) for entity in table.entities if entity.born][
        :_MOST_EXAMPLES
    ]
    for entity, then in later:
        if row := then.tables[table.name].get(entity.identity):
            whole, entities = [*whole, row], [*entities, entity]
            examples.append(Example(Scope(then, {}, 0, row=row), call))
    context = learning.context(examples, row_operands(table, ROW, hops=1))
    for column in table.stored:
        seen = {
            place: whole[place].get(column, ABSENT)
            for place, e in enumerate(entities)
            if column in e.cells or column in e.inherited
        }
        if unseen := [place for place in range(len(rows)) if place not in seen]:
            lacking, old = [entities[place] for place in unseen], {at: seen[at] for at in seen if at < len(rows)}
            rule = _rule(context, table, column, seen, lacking) or _rule(context, table, column, old, lacking)
            guesses = context.evaluate(rule or _like_twin(table, column) or Absent(), unseen)
            for place in unseen:
                if guesses[place] is not ABSENT:
                    rows[place][column] = guesses[place]
                rows[place].setdefault(GUESSED, []).append(column)
    by_entity = dict(zip(entities, rows, strict=False))
    for entity, column in overwritten_cells(learning.timeline, table):
        by_entity[entity].setdefault(GUESSED, []).append(column)
    return tuple(rows)


def _rule(
    context: Context, table: TableDraft, column: str, seen: dict[int, Json], unseen: Sequence[Entity]
) -> Expr | None:
    """How the cells that were seen follow from the columns that are known of the other rows too."""
    if column in table.links or not seen or not varies(table.values(column)):
        return None
    known = {name for name in table.columns if all(name in entity.cells for entity in unseen)}

    def allows(operand: Operand) -> bool:
        return all(name in known for table_name, name in columns_read(operand.expr) if table_name == table.name)

    wanted = dict(spread(list(seen.items()), _MOST_EXAMPLES))
    fit = search(context, wanted, column, table=table, allows=allows, splits=int(len(wanted) >= _FEWEST_FOR_A_BRANCH))
    return None if isinstance(fit.expr, Const) or fit.wrong > len(wanted) / 4 else fit.expr

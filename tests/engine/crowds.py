"""Seeded states with many rows, some of them doubted, and calls that filter and sort by what those rows hold."""

from msgspec.structs import replace

from reapipe.engine import marks
from reapipe.model.expressions import Query, walk
from reapipe.model.values import DOUBTED, GUESSED, IDENTITY, POSITION, REST, as_list, text
from tests.engine.mutation import ODD_VALUES, calls


def crowded(random, environment, rows):
    """The start state, with more rows in each table. Each takes its cells from several recorded ones."""
    state = environment.initial
    for table in (table for table in environment.model.tables if table.key and table.rows and table.stored):
        scope, made = environment.scope(state, {}), {}
        for position in range(state.inserted, state.inserted + rows):
            row = dict(random.choice(table.rows))
            for column in random.choices(table.stored, k=3):
                row[column] = random.choice(table.rows).get(column, {} if column == REST else None)
            if random.random() < 0.2 and table.label:
                row[table.label] = random.choice([*ODD_VALUES[:30], f"{row.get(table.label)} {position}"])
            key = 5000 + position if type(row.get(table.key[-1])) is int else f"row-{position}"
            row |= {table.key[-1]: key, IDENTITY: str(key), POSITION: position, GUESSED: []}
            if random.random() < 0.1:
                row[DOUBTED] = {random.choice([IDENTITY, *table.stored]): "inherited"}
            elif random.random() < 0.1:
                row[GUESSED] = [random.choice(table.stored)]
            made[row[IDENTITY]] = row
        marks.store(scope, table.name, made)
        state = scope.state._replace(inserted=state.inserted + rows)
    return state


def disturbed(random, environment, state):
    """The state with one row gone, or one cell changed or doubted, as some write might leave it."""
    table = random.choice([table for table in environment.model.tables if table.stored])
    scope = environment.scope(state, {})
    if rows := state.tables[table.name].where():
        row, other = random.choice(rows[: random.choice([len(table.rows) or None, None])]), random.choice(rows)
        column = random.choice([table.label, *table.references, random.choice(table.stored)])
        move = random.random()
        if move < 0.15 and table.key:
            marks.store(scope, table.name, {row[IDENTITY]: None})
        elif move < 0.4:
            marks.store(scope, table.name, {row[IDENTITY]: row | {DOUBTED: {column or IDENTITY: "inherited"}}})
        elif column in table.stored and column not in table.key:
            marks.store(scope, table.name, {row[IDENTITY]: row | {column: other.get(column, row.get(column, {}))}})
    return scope.state


def list_calls(random, environment, count):
    """Recorded calls of lists and variations on them. Some also filter or sort by another column."""
    queries = {
        tool: query
        for tool, operation in environment.operations.items()
        for query in walk(operation.bindings)
        if isinstance(query, Query)
    }
    for request in calls(random, environment, count * 100):
        match = environment.router.match(request)
        if not (query := match and queries.get(match.tool.name)):
            continue
        table, more = environment.compiler.tables[query.table], ()
        if table.rows and random.random() < 0.5:
            column = random.choice(table.stored)
            held = random.choice(as_list(random.choice(table.rows).get(column)) or [None])
            ordering = getattr(query.sorting.by, "pointer", ("query", "sort"))[-1]
            more = random.choice([((column, text(held)),), ((ordering, random.choice("+-") + column),)])
        yield replace(request, query=(*request.query, *more))
        if not (count := count - 1):
            return

"""Vary the start state by a seed: replay some recorded writes, on random rows and with a random word in their texts.

Every change goes through a learned write, so counters, slugs and references stay as the application keeps them.
"""

import random
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from reapipe.engine.environment import Environment
from reapipe.engine.scope import Evaluate, Unanswerable
from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.variations import WORDS, owners_of, with_word
from reapipe.jsontext import Json
from reapipe.model.exchange import Request
from reapipe.model.expressions import Input, Rows, walk
from reapipe.model.inputs import inputs_of
from reapipe.model.program import Insert, Table, Update
from reapipe.model.routing import Match, match_of, path_for
from reapipe.model.tools import Tool
from reapipe.model.values import ABSENT, Pointer, Row, as_list, is_blank, is_scalar, leaves, pick, put, text

_WRITE_COUNTS = range(16, 33)
_TRIES_PER_WRITE = 6
_ROWS_TRIED = 12


class _Target(NamedTuple):
    """A variable of a write, and the parts of the request that name its row."""

    variable: str
    evaluate: Evaluate
    table: str
    named_by: tuple[tuple[str, Pointer], ...]


class _Write(NamedTuple):
    """A tool that a variation can use, with what is needed to aim its recorded requests elsewhere."""

    tool: Tool
    recorded: list[Request]
    targets: list[_Target]
    feeds: dict[Pointer, list[tuple[Table, str]]]
    """The columns that each part of the request goes to."""
    checked: set[Pointer]
    """The parts of the request that decide whether it fails."""


_WRITES_OF: WeakKeyDictionary[Environment, list[_Write]] = WeakKeyDictionary()


def varied(served: Served, seed: int) -> State:
    """One seed always gives the same state. With no write to make, that is the start state."""
    environment, rng = served.environment, random.Random(f"variation/{seed}")
    if (writes := _WRITES_OF.get(environment)) is None:
        writes = _WRITES_OF[environment] = list(_writes(environment))
    state, wanted = served.start, rng.choice(_WRITE_COUNTS)
    for write in rng.choices(writes, k=wanted) if writes else ():
        attempts = (_attempt(environment, state, write, rng) for _ in range(_TRIES_PER_WRITE))
        state = next((after for after in attempts if after.writes > state.writes), state)
    return state


def _writes(environment: Environment) -> Iterator[_Write]:
    """The creates and updates that a later read confirmed. Creates are listed twice, so that the tables grow."""
    compile = environment.compiler
    for tool in environment.tools:
        entry, operation = environment.coverage.get(tool.name), environment.operations.get(tool.name)
        recorded = [record.request for record in environment.recordings.of[tool.name] if record.response.status < 400]
        if not (entry and operation and recorded) or not entry.from_state or tool.method == "DELETE":
            continue
        if entry.kind not in ("create", "update"):
            continue
        targets = []
        for variable, value in operation.bindings:
            lookups = ((rows.table, tuple(_naming(rows))) for rows in walk(value) if isinstance(rows, Rows))
            table, named_by = next((pair for pair in lookups if pair[1]), ("", ()))
            is_fixed = entry.kind == "create" and table == entry.table  # the model cannot tell a folder from a file
            targets.append(_Target(variable, compile(value), table, () if is_fixed else named_by))
        feeds: dict[Pointer, list[tuple[Table, str]]] = {}
        for effect in (node for node in walk(operation.cases) if isinstance(node, Insert | Update)):
            for column, value in effect.values:
                for node in walk(value):
                    if isinstance(node, Input):
                        feeds.setdefault(node.pointer, []).append((compile.tables[effect.table], column))
        checked = {node.pointer for case in operation.cases for node in walk(case.when) if isinstance(node, Input)}
        yield from [_Write(tool, recorded, targets, feeds, checked)] * (2 if entry.kind == "create" else 1)


def _naming(rows: Rows) -> Iterator[tuple[str, Pointer]]:
    return ((column, value.pointer) for column, value in rows.where if isinstance(value, Input))


def _attempt(environment: Environment, state: State, write: _Write, rng: random.Random) -> State:
    """The state after one random call of a tool, or the same state if it fails or its result is implausible."""
    recorded = rng.choice(write.recorded)
    inputs = inputs_of(recorded, match_of(write.tool, recorded.path))
    try:
        inputs, row = _with_random_rows(environment, state, write, inputs, rng)
    except Unanswerable:
        return state
    naming = {pointer for target in write.targets for _, pointer in target.named_by}
    for pointer, value in leaves(inputs.get("body"), ("body",)):
        if value is not None and pointer not in naming:
            inputs = put(inputs, pointer, _varied_value(value, pointer, write, row, rng))
    path = {name: text(value) for name, value in inputs["path"].items()}
    query = tuple((name, text(one)) for name, values in inputs["query"].items() for one in as_list(values))
    body = replace(recorded.body, value=inputs.get("body"))
    request = replace(recorded, path=path_for(write.tool, path), query=query, body=body)
    answer, after = environment.answer(state, request, Match(write.tool, path))
    return after if answer.response.status < 400 and _is_plausible(environment, state, after) else state


def _with_random_rows(
    environment: Environment, state: State, write: _Write, inputs: Json, rng: random.Random
) -> tuple[Json, Row]:
    """The inputs, changed to name random rows that belong to one another, and the last of those rows."""
    scope, last = environment.scope(state, inputs), {}
    for variable, evaluate, table, named_by in write.targets:
        sent = [(column, pointer) for column, pointer in named_by if is_scalar(pick(inputs, pointer))]
        rows = state.tables[table].where() if sent else []
        for row in rng.sample(rows, min(len(rows), _ROWS_TRIED)):
            for column, pointer in sent:
                value = environment.compiler.reader(table, column)(scope, row)
                scope.inputs = put(scope.inputs, pointer, text(value) if type(pick(inputs, pointer)) is str else value)
            if evaluate(scope):
                last = row
                break
        scope.variables[variable] = evaluate(scope)
    return scope.inputs, last


def _varied_value(value: Json, pointer: Pointer, write: _Write, row: Row, rng: random.Random) -> Json:
    """Another value for a member of the body. References, numbers and formatted texts stay as recorded."""
    if not (columns := write.feeds.get(pointer)):
        held = row.get(str(pointer[-1]))  # checked and not stored: a revision, or the clock last read
        return held if pointer in write.checked and type(held) is type(value) else value
    if any(column in table.references for table, column in columns):
        return value
    if isinstance(value, bool):
        return value if rng.random() < 0.7 else not value
    if not isinstance(value, str):
        return value
    texts = [value]
    for table, column in columns:
        if column == table.label and column not in table.key:
            texts += (known[column] for known in table.rows if isinstance(known.get(column), str))
    is_name = any(column in (table.label, *table.key) for table, column in columns)
    return with_word(rng.choice(texts), rng.choice(WORDS), is_name=is_name)


def _is_plausible(environment: Environment, before: State, after: State) -> bool:
    """Whether no row was deleted, repeats a label, or refers to a missing row or to another parent's."""
    tables = environment.compiler.tables
    for name, rows in after.tables.items():
        table = tables[name]
        for old, new in rows.differences(before.tables[name]) if rows is not before.tables[name] else ():
            if new is None:
                return False
            changed = [column for column in new if new[column] != (old or {}).get(column, ABSENT)]
            if table.label in changed and rows.count((table.label,), (text(new[table.label]),)) > 1:
                return False
            owners = owners_of(table, new)
            for column in (column for column in changed if column in table.references):
                reference = table.references[column]
                for identity in (one for one in as_list(new[column]) if not is_blank(one) and one != reference.blank):
                    if (other := after.tables[reference.table].get(text(identity))) is None:
                        return False
                    if any(owners.get(at, own) != own for at, own in owners_of(tables[reference.table], other).items()):
                        return False
    return True

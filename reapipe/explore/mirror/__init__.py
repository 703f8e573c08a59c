"""The application's rows, under its own ids, in the copy's tables.

Each call that the application accepts is made in the engine too, and its answer then corrects the result.
"""

import copy
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, NamedTuple, Self

from msgspec.structs import replace

from reapipe.engine.environment import Environment, Episode
from reapipe.engine.scope import FAULTS, Scope, Unanswerable
from reapipe.engine.state import RowSet, State, cells
from reapipe.episodes.loading import Served
from reapipe.explore.mirror.absorbing import Absorption
from reapipe.explore.mirror.new_rows import NewRow, new_row
from reapipe.explore.mirror.sightings import sightings_in
from reapipe.judge.differences import is_refusal
from reapipe.model.answer import Answer
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.expressions import Next, Var, walk
from reapipe.model.inputs import inputs_of
from reapipe.model.program import Insert, Model, Operation, Table
from reapipe.model.values import IDENTITY, POSITION, Row, as_list
from reapipe.tasks.expectations import Difference, RowId, differences
from reapipe.tasks.generator.views import RowView, StateView, parent_column


class Outcome(NamedTuple):
    """What a call has told of the rows."""

    accepted: bool = True
    is_missing: bool = False
    """Whether the answer says that there is no such row."""
    shown: tuple[RowId, ...] = ()
    """The outermost rows of its answer."""
    seen: tuple[RowId, ...] = ()
    created: tuple[RowId, ...] = ()
    found: tuple[RowId, ...] = ()
    """Rows that were not known, and that it did not make."""
    overwritten: tuple[RowId, ...] = ()
    """Rows that were known, and that it answered with in place of a new one."""
    corrected: tuple[RowId, ...] = ()
    untraced: tuple[str, ...] = ()
    """The table of each row that it should have made, and whose key it did not tell."""
    columns: tuple[str, ...] = ()
    """Those that it shows of its first row."""

    def then(self, other: "Outcome") -> "Outcome":
        rows: list[Any] = [(*mine, *theirs) for mine, theirs in zip(self[2:], other[2:], strict=True)]
        return Outcome(self.accepted and other.accepted, self.is_missing or other.is_missing, *rows)


class Mirror:
    def __init__(self, served: Served) -> None:
        self.served, self._wire = served, served.wire
        model = served.environment.model
        assert model, "a copy that only replays has no rows"
        self._model, self._lenient = model, _with_every_write(served, _without_checks(model))
        self.environment = _with_every_write(served, model)
        self._view = StateView(self.environment, self.environment.initial)
        sequences = {cell for node in walk(model.operations) if isinstance(node, Next) for cell in node.columns}
        self.counted_tables = {
            table.name for table in model.tables if table.stable and (table.name, *table.key) in sequences
        }

    @property
    def state(self) -> State:
        return self._view.state

    @state.setter
    def state(self, state: State) -> None:
        self._view = self._view if state is self.state else StateView(self.environment, state)

    def rows(self, table: str) -> list[RowView]:
        return list(self._view.rows(table))

    def row(self, row: RowId) -> RowView | None:
        return self._view.find(*row)

    def fork(self) -> Self:
        return copy.copy(self)

    def predict(self, call: Request, state: State | None = None) -> Answer:
        """The copy's answer to a tool's call."""
        return self._answer(Episode(self.environment, state or self.state), call)

    def preview(self, call: Request) -> Outcome:
        """What the copy's answer to a tool's call would show."""
        return self.fork().note(self._wire.conventions.read([Record(0, "", call, self.predict(call).response)]))

    def changes(self, call: Request) -> list[Difference]:
        """What a tool's call would change if the application found no fault with it."""
        episode = Episode(self._lenient, self.state)
        self._answer(episode, call)
        return differences(self.state, episode.state)

    def named_by(self, request: Request) -> list[RowView]:
        """The rows that a plain call names, in the order in which the copy looks them up."""
        if (found := self._operation(request)) is None:
            return []
        named = (row for value in found[1].variables.values() for row in as_list(value) if isinstance(row, dict))
        return [
            self._view.row(table, row)
            for row in named
            for table, rows in self.state.tables.items()
            if rows.get(row.get(IDENTITY, "")) is row
        ]

    def follow(self, exchange: Record, *, deletes: bool = True) -> Outcome:
        """As `note`, for an exchange as it travelled."""
        return self.note(self._wire.plain([exchange]), deletes=deletes)

    def note(self, calls: Iterable[Record], *, deletes: bool = True) -> Outcome:
        """Follow the plain calls of one exchange. Without `deletes`, a row stays until it is seen to be gone."""
        outcome = Outcome()
        for call in calls:
            outcome = outcome.then(self._note(call.request, call.response, deletes))
        return outcome

    def at(self, moment: float | None) -> State:
        """Its state, with the copy's clock moved on to a time."""
        late = (moment or 0) - self.environment.scope(self.state, {}).now
        return self.state._replace(writes=self.state.writes + max(math.ceil(late), 0))

    def forget(self, rows: Iterable[RowId]) -> None:
        self._change((table, identity, None) for table, identity in rows)

    def reorder(self, order: Sequence[RowId]) -> None:
        """Make it as if some rows had been inserted in this order."""
        rows = [row for one in dict.fromkeys(order) if (row := self.row(one))]
        places = zip(rows, sorted(row.stored[POSITION] for row in rows), strict=True)
        self._change((*row.id, row.stored | {POSITION: place}) for row, place in places)
        tables = {name: self.state.tables[name].where() for name, _ in order}
        tables_in_order = {name: RowSet.of(sorted(held, key=itemgetter(POSITION))) for name, held in tables.items()}
        self.state = self.state._replace(tables=self.state.tables | tables_in_order)

    def _answer(self, episode: Episode, call: Request) -> Answer:
        return self._wire.conventions.answer(call, episode.call, episode)

    def _note(self, request: Request, response: Response, deletes: bool) -> Outcome:
        is_redirected = request.method == "GET" and response.status >= 300
        outcome = Outcome(not (is_refusal(response) or is_redirected), _is_missing(response))
        if (bound := self._operation(request)) is None:
            return outcome
        operation, scope = bound
        if outcome.is_missing:
            self._forget_subject(operation, request)
        if not outcome.accepted:
            return outcome
        has_effects = not operation.cases or any(case.effects for case in operation.cases)
        expected, deleted = self._carry_out(request, response) if has_effects else ([], [])
        sightings = sightings_in(self._model, operation, response.status, response.body.value)
        scope.state = self.state
        absorption = Absorption(self.environment, scope)
        inserted = [Var(node.name) for node in walk(operation.cases) if isinstance(node, Insert)]
        absorption.absorb_answer(sightings, expected, inserted)
        self.state = scope.state
        self.forget(deleted if deletes else ())
        return outcome._replace(
            shown=tuple(absorption.shown),
            seen=tuple(absorption.seen),
            created=tuple(row for row in absorption.made if row in absorption.added),
            found=tuple(row for row in absorption.added if row not in absorption.made),
            overwritten=tuple(row for row in absorption.made if row not in absorption.added),
            corrected=tuple(absorption.corrected),
            untraced=tuple(absorption.untraced),
            columns=tuple(name for sighting in sightings[:1] for name in sighting.cells),
        )

    def _operation(self, request: Request) -> tuple[Operation, Scope] | None:
        """The operation that answers a plain call, and a scope with its variables."""
        match = self.environment.router.match(request)
        if match is None or (operation := self.environment.operations.get(match.tool.name)) is None:
            return None
        scope = self.environment.scope(self.state, inputs_of(request, match))
        with suppress(Unanswerable, *FAULTS):
            for name, value in operation.bindings:
                scope.variables[name] = self.environment.compiler.formula(value)(scope, scope.variables.get("row"))
        return operation, scope

    def _carry_out(self, request: Request, response: Response) -> tuple[list[NewRow], list[RowId]]:
        """Make a call's updates, and give the rows that it would insert and those that it would delete."""
        answer, after = self._lenient.answer(self.state, request)
        found, tables = differences(self.state, after), self.environment.compiler.tables
        self._change((*one.row, cells(one.new)) for one in found if one.old and one.new)
        if found:
            self.state = self.state._replace(writes=self.state.writes + 1)
        inserted = [
            new_row(tables[one.table], one.new, request, answer.response, response) for one in found if not one.old
        ]
        return inserted, [one.row for one in found if not one.new]

    def _forget_subject(self, operation: Operation, request: Request) -> None:
        """A row that cannot be read or deleted by its address is not there."""
        entry = self.environment.coverage[operation.tool]
        if entry.kind in ("item", "delete"):
            self.forget(row.id for row in self.named_by(request)[-1:] if row.table.name == entry.table)

    def _change(self, changes: Iterable[tuple[str, str, Row | None]]) -> None:
        tables = dict(self.state.tables)
        for table, identity, row in changes:
            tables[table] = tables[table].changed({identity: row})
        if tables != self.state.tables:
            self.state = self.state._replace(tables=tables)


def _with_every_write(served: Served, model: Model) -> Environment:
    built = served.environment
    return Environment(
        built.router.tools, built.records, model, state_id=built.state_id, writes="inferred", ruled=built.ruled
    )


def _without_checks(model: Model) -> Model:
    """A model that refuses nothing."""
    operations = tuple(
        replace(operation, usage=None, cases=tuple(case for case in operation.cases if not case.fails))
        for operation in model.operations
    )
    return replace(model, operations=operations, tables=tuple(map(_with_sure_cascades, model.tables)))


def _with_sure_cascades(table: Table) -> Table:
    """Rows go with the parent that they are listed under. Any other cascade must have been seen."""
    references = {
        name: replace(one, on_delete="keep") if one.assumed else one for name, one in table.references.items()
    }
    if parent := parent_column(table):
        references[parent] = replace(references[parent], on_delete="cascade")
    return replace(table, references=references)


def _is_missing(response: Response) -> bool:
    return response.status in (404, 410) or response.body.value == {"result": None}

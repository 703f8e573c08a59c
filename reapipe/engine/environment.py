"""A loaded model with its recordings, and the episodes that run on it."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, Protocol

from msgspec.structs import replace

from reapipe.engine.compiler import Compiler
from reapipe.engine.documents import MAX_DEPTH, Documents, InvalidState, depth
from reapipe.engine.marks import doubt_differences
from reapipe.engine.operations import CompiledOperation, Outcome
from reapipe.engine.replay import Recordings
from reapipe.engine.scope import FAULTS, Scope, Unanswerable
from reapipe.engine.state import RowSet, State
from reapipe.engine.subjects import subjects_of
from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt, refusal
from reapipe.model.exchange import USER, Record, Request
from reapipe.model.inputs import dotted, inputs_of, parameters
from reapipe.model.program import AS_RECORDED, Case, LaterStart, Model
from reapipe.model.routing import Match, Router
from reapipe.model.tools import Tool
from reapipe.model.values import POSITION

__all__ = ["Environment", "Episode", "InvalidState", "Writes"]

Writes = Literal["confirmed", "inferred"]

_MOST_NOTES = 5
DEEPEST_WRITE = MAX_DEPTH - 10
"""Whatever a write stores must load again from a document."""


class Ruled(Protocol):
    """The user's rules for one tool."""

    names: tuple[str, ...]

    def answer(
        self, environment: "Environment", state: State, request: Request, match: Match
    ) -> tuple[Answer, State]: ...


Checker = Callable[["Environment", State, State, Json], bool]
"""The user's own test of a task, given the start, the final state and the answer."""


class Environment:
    """Everything that never changes while serving. Without a model, every tool replays."""

    def __init__(
        self,
        tools: Sequence[Tool],
        records: Sequence[Record],
        model: Model | None = None,
        *,
        state_id: str = "",
        writes: Writes = "confirmed",
        strict: bool = False,
        ruled: Mapping[str, Ruled] | None = None,
        checkers: Mapping[str, Checker] | None = None,
    ) -> None:
        """With `strict`, a call that would be doubted is refused. `ruled` answers for some tools."""
        self.ruled, self.checkers = ruled or {}, checkers or {}
        self.model, self.state_id, self.strict = model, state_id, strict
        self.coverage = {entry.tool: entry for entry in model.coverage} if model else {}
        left_out = {"withheld"} if writes == "inferred" else {"withheld", "inferred"}
        self._withheld = {entry.tool for entry in self.coverage.values() if entry.source in left_out}
        self.tools = tuple(tool for tool in tools if tool.name not in self._withheld)
        self.router, self.records = Router(tools), tuple(records)
        self.recordings = Recordings(tools, records)

        model = model or Model(())
        self.compiler = Compiler(model.tables, model.shapes, remember=True)
        self.operations = {operation.tool: operation for operation in model.operations}
        self.initial = State(
            {table.name: RowSet.of(table.rows) for table in model.tables},
            inserted=sum(len(table.rows) for table in model.tables),
        )
        self._clock, self.seed = model.clock, model.seed or self.state_id
        self._session, self._later_starts = 0, {start.session: start for start in model.later_starts}
        self._compiled: dict[str, CompiledOperation] = {}

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.compiler, self.initial, self.state_id, self.coverage.values())

    @cached_property
    def first_write(self) -> float:
        """The ordinal of the first record that may have changed anything or begins from other data, or infinity."""
        writes = (record for e in self.coverage.values() if e.writes for record in self.recordings.of[e.tool])
        changing = [record for record in writes if record.response.status < 400 and record.session >= self._session]
        later = (record for record in self.records if self._session < record.session in self._later_starts)
        return min((record.ordinal for record in (*changing, *later)), default=math.inf)

    def captures(self) -> list[tuple["Environment", Sequence[Record]]]:
        """Each stretch of records that was made without a break, after an environment that starts as it did."""
        found: list[tuple[Environment, list[Record]]] = [(self, [])]
        for record in self.records:
            if record.session != found[-1][0]._session and (start := self._later_starts.get(record.session)):
                found.append((self._resumed(start), []))
            found[-1][1].append(record)
        return list(found)

    def _resumed(self, start: LaterStart) -> "Environment":
        later, tables = (
            copy.copy(self),
            self.initial.tables | {name: RowSet.of(rows) for name, rows in start.rows.items()},
        )
        last = max((row[POSITION] for rows in tables.values() for row in rows.where()), default=-1)
        later.initial = State(tables, inserted=last + 1, sequences=start.sequences)
        later._session, later._clock, later.recordings = (
            start.session,
            start.clock,
            self.recordings.preferring(start.session),
        )
        for cached in ("documents", "first_write"):
            vars(later).pop(cached, None)
        return later

    def members(self, tool: str) -> dict[str, Json]:
        """An example of each body member that a write takes beyond the recorded ones, by JSON pointer."""
        return self.operations[tool].members if tool in self.operations else {}

    def start(self) -> "Episode":
        return Episode(self)

    def scope(self, state: State, inputs: dict[str, Json]) -> Scope:
        """Where to evaluate the model's expressions in a state."""
        scope = Scope(state, inputs, self._clock + state.writes + 1, self.seed)
        scope.start = self.initial
        return scope

    def answer(self, state: State, request: Request, match: Match | None = None) -> tuple[Answer, State]:
        """The answer to a request, and the state that follows it."""
        answer, after = self._answer(state, request, match)
        return (_refusal_of(answer), state) if self.strict and answer.doubts else (answer, after)

    def replay(self, state: State, recording: Answer) -> Answer:
        """A recording that belongs to no tool, doubted or refused as a tool's would be."""
        answer = self._replayed(recording, state, recording.reason)
        return _refusal_of(answer) if self.strict and answer.doubts else answer

    def rerun(self, state: State, request: Request) -> tuple[Case, Scope]:
        """The case that gave an answer from the state, and the scope in which its view was rendered."""
        match = self.router.match(request)
        assert match, "the request was answered before"
        scope = self.scope(state, inputs_of(request, match))
        return self._compile(match.tool.name).run(scope).case, scope

    def _answer(self, state: State, request: Request, match: Match | None) -> tuple[Answer, State]:
        if (match := match or self.router.match(request)) is None:
            nearest = self.router.nearest(request)
            advice = f" The nearest is {nearest.method} {nearest.template} ({nearest.name})." if nearest else ""
            what = f"call of {request.procedure.name[:100]}" if request.procedure else "such route"
            return refusal(None, "unknown-route", f"The capture has no {what}.{advice}"), state
        name = match.tool.name
        if self.model is None:
            return self._replayed(self.recordings.replay(match, request), state, None), state
        try:
            if name in self.ruled and name not in self._withheld:
                return self.ruled[name].answer(self, state, request, match)
            return self.learned(state, request, match)
        except Unanswerable as error:
            return refusal(name, error.reason, error.message), state
        except RecursionError:
            return refusal(name, "too-deep", "The call or its answer is nested too deeply."), state
        except FAULTS as error:
            return refusal(name, "fault", f"The learned program failed on this call ({type(error).__name__})."), state

    def learned(self, state: State, request: Request, match: Match, *, verbatim: bool = True) -> tuple[Answer, State]:
        """The model's own answer, before any tool's rule. It may raise what `answer` would refuse.

        Without `verbatim`, a program also answers the recorded calls that it is known to get wrong.
        """
        name = match.tool.name
        if name in self._withheld or name not in self.operations or self.coverage[name].source == "recorded":
            return self._error(state, request, match) or self._unmodelled(state, match, request), state
        return self._from_state(state, request, match, verbatim)

    def _from_state(self, state: State, request: Request, match: Match, verbatim: bool) -> tuple[Answer, State]:
        name, inputs = match.tool.name, inputs_of(request, match)
        compiled = self._compile(name)
        operation = compiled.operation
        if operation.verbatim and verbatim and state is self.initial:
            recorded = self.recordings.find(match, request, same_path=True)
            if recorded and recorded.exact and recorded.record in operation.verbatim:
                return self._recorded(state, match, request, "fields-differ"), state
        if operation.unexplained:
            for pointer, _ in parameters(inputs, operation.unexplained):
                if dotted(pointer) in operation.unexplained:
                    error = self._error(state, request, match)
                    return error or self._recorded(state, match, request, "query-varies"), state

        scope = self.scope(state, inputs)
        scope.tool = name
        outcome = compiled.run(scope)
        rows = () if outcome.case.fails else subjects_of(scope, self.coverage[name])
        answer = self._modelled(outcome, state, match, request, rows)
        if scope.rules:
            answer = replace(answer, rules=scope.rules)
        if scope.write.changed and depth(request.body.value) > DEEPEST_WRITE:
            raise Unanswerable("too-deep", f"A write's body may nest {DEEPEST_WRITE} deep.")
        if scope.state.tables is not state.tables:
            state = scope.state._replace(writes=state.writes + scope.write.changed)
        return answer, state

    def _compile(self, name: str) -> CompiledOperation:
        if name not in self._compiled:
            self._compiled[name] = CompiledOperation(self.compiler, self.operations[name])
        return self._compiled[name]

    def _error(self, state: State, request: Request, match: Match) -> Answer | None:
        """The application's own refusal, which the state may know of even where it cannot give a success."""
        if (name := match.tool.name) not in self.operations:
            return None
        compiled = self._compile(name)
        outcome = compiled.refuse(self.scope(state, inputs_of(request, match)))
        if outcome is None or (outcome.case.name == AS_RECORDED and self.coverage[name].source == "recorded"):
            return None
        return self._modelled(outcome, state, match, request)

    def _modelled(
        self, outcome: Outcome, state: State, match: Match, request: Request, rows: tuple[str, ...] = ()
    ) -> Answer:
        case, response, name = outcome.case, outcome.response, match.tool.name
        doubts, guessed = outcome.doubts, outcome.guessed
        record = case.records[0] if case.records else None
        exact = record is not None and self.recordings.by_ordinal[record].request == request
        if case.name == AS_RECORDED:
            answer = Answer(response, "recording", name, record=record, exact=True)
            return replace(self._replayed(answer, state, "unexplained-error"), exact=exact)
        if doubts and state is self.initial and not case.effects and self._was_seen(match, request, outcome):
            doubts, guessed = (), ()
        return Answer(response, "state", name, self.coverage[name].kind, None, record, exact, guessed, doubts, rows)

    def _was_seen(self, match: Match, request: Request, outcome: Outcome) -> bool:
        """Whether the application gave this very answer to this very call, before anything was written.

        That settles nothing if the copy was wrong at such a time too.
        """
        if any(record < self.first_write for doubt in outcome.doubts for record in doubt.records):
            return False
        found = self.recordings.find(match, request, same_path=True)
        if not (found and found.exact and found.record is not None and found.record < self.first_write):
            return False
        theirs, ours = found.response, outcome.response
        return (theirs.status, theirs.body.value) == (ours.status, ours.body.value)

    def _unmodelled(self, state: State, match: Match, request: Request) -> Answer:
        entry = self.coverage[match.tool.name]
        if entry.tool in self._withheld:
            return refusal(entry.tool, "withheld", f"This write is not served ({entry.reason}). {entry.hint}")
        return self._recorded(state, match, request, entry.reason or "no-view")

    def _recorded(self, state: State, match: Match, request: Request, reason: str) -> Answer:
        if answer := self.recordings.find(match, request, same_path=True):
            return self._replayed(answer, state, reason)
        paths = sorted({record.request.path for record in self.recordings.of[match.tool.name]})
        message = f"Only recordings answer this call ({reason}), and they are of: {', '.join(paths[:10])}."
        return refusal(match.tool.name, "no-recording", message)

    def _replayed(self, answer: Answer, state: State, reason: str | None) -> Answer:
        """A recording is sure only as the answer to its own request, in the state that it was made in."""
        doubts = [] if answer.exact else [Doubt("novel", "this is the recording of another request", ("",))]
        if state is not self.initial or (answer.record or 0) > self.first_write:
            doubts.append(Doubt("assumed", "this is a recording, which follows no write", ("",)))
        return replace(answer, reason=reason, doubts=tuple(doubts))


def _refusal_of(doubted: Answer) -> Answer:
    notes = "; ".join(doubt.note for doubt in doubted.doubts[:_MOST_NOTES])
    refused = refusal(doubted.tool, "doubted", f"The copy is not sure of this call: {notes}.")
    return replace(refused, doubts=tuple(replace(doubt, pointers=()) for doubt in doubted.doubts))


class Episode:
    """One line of calls against its own state. A state never changes, so keeping one is a snapshot."""

    __slots__ = ("environment", "state", "user")

    def __init__(self, environment: Environment, state: State | None = None) -> None:
        self.environment, self.state = environment, state or environment.initial
        self.user: str | None = None
        """Who makes the calls that do not say, where the recording has several users."""

    def call(self, request: Request, match: Match | None = None) -> Answer:
        """Answer a request. Pass `match` when the tool is already known."""
        answer, self.state = self.environment.answer(self.state, request, match)
        return answer

    def atomically(self, request: Request, make_calls: Callable[[Request], Answer]) -> Answer:
        """Answer a request by any number of calls. If it is refused, none of them leaves a trace."""
        if self.user and USER not in dict(request.headers):
            request = replace(request, headers=(*request.headers, (USER, self.user)))
        before, answer = self.state, make_calls(request)
        if self.environment.strict and answer.doubts and answer.source != "refused":
            answer = _refusal_of(answer)
        if answer.source == "refused":
            self.state = before
        self.user = answer.signed_in or self.user
        return answer

    def doubt_changes(self, before: State, alternatives: Iterable[Callable[[], object]] = ()) -> None:
        """Mark what has changed since `before`, and what each alternative would have changed had it run instead."""
        state = doubt_differences(self.state, before)
        for make_calls in alternatives:
            self.state = before
            make_calls()
            state = doubt_differences(state, self.state)
        self.state = state

    def reset(self, start: State | None = None) -> None:
        """Return to a start, or else to the state that the capture began with."""
        self.state, self.user = start or self.environment.initial, None

    def dump(self) -> Json:
        """The state as a `rea-state/v1` document."""
        return self.environment.documents.dump(self.state)

    def load(self, document: Json) -> None:
        """Replace the whole state, or raise InvalidState."""
        self.state = self.environment.documents.load(document)

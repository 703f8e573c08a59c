"""A loaded model with its recordings, and the episodes that run on it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from reapipe.engine.answer import Answer
from reapipe.engine.compiler import Compiler
from reapipe.engine.documents import MAX_DEPTH, Documents, InvalidState, depth
from reapipe.engine.operations import CompiledOperation
from reapipe.engine.replay import Recordings
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.engine.state import RowSet, State
from reapipe.jsontext import Json, dumps
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.inputs import dotted, inputs_of, parameters
from reapipe.model.program import Model
from reapipe.model.routing import Match, Router
from reapipe.model.tools import Tool

__all__ = ["Environment", "Episode", "InvalidState", "Writes"]

Writes = Literal["confirmed", "inferred"]

_STATUSES = {
    "unknown-route": 501,
    "withheld": 501,
    "no-recording": 501,
    "no-such-row": 404,
    "duplicate-key": 409,
    "fault": 500,
}
_DEEPEST_BODY = MAX_DEPTH - 10
"""Whatever a write stores must load again from a document."""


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
    ) -> None:
        self.model, self.state_id = model, state_id
        self.coverage = {entry.tool: entry for entry in model.coverage} if model else {}
        left_out = {"withheld"} if writes == "inferred" else {"withheld", "inferred"}
        self._withheld = {entry.tool for entry in self.coverage.values() if entry.source in left_out}
        self.tools = tuple(tool for tool in tools if tool.name not in self._withheld)
        self.router = Router(tools)
        self.recordings = Recordings(tools, records)

        model = model or Model(())
        self.compiler = Compiler(model.tables, model.shapes, remember=True)
        self.operations = {operation.tool: operation for operation in model.operations}
        self.initial = State(
            {table.name: RowSet.of(table.rows) for table in model.tables},
            inserted=sum(len(table.rows) for table in model.tables),
        )
        self._clock = model.clock
        self._compiled: dict[str, CompiledOperation] = {}

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.compiler, self.initial, self.state_id)

    def members(self, tool: str) -> dict[str, Json]:
        """An example of each body member that a write takes beyond the recorded ones, by JSON pointer."""
        return self.operations[tool].members if tool in self.operations else {}

    def start(self) -> "Episode":
        return Episode(self)

    def scope(self, state: State, inputs: dict[str, Json]) -> Scope:
        """Where to evaluate the model's expressions in a state."""
        return Scope(state, inputs, self._clock + state.writes + 1, self.state_id)

    def answer(self, state: State, request: Request, match: Match | None = None) -> tuple[Answer, State]:
        """The answer to a request, and the state that follows it."""
        if (match := match or self.router.match(request)) is None:
            nearest = self.router.nearest(request)
            advice = f" The nearest is {nearest.method} {nearest.template} ({nearest.name})." if nearest else ""
            return _refusal(None, "unknown-route", f"The capture has no such route.{advice}"), state
        name = match.tool.name
        if self.model is None:
            return self.recordings.replay(match, request), state
        try:
            if name in self._withheld or name not in self.operations or self.coverage[name].source == "recorded":
                return self._error(state, request, match) or self._unmodelled(match, request), state
            return self._from_state(state, request, match)
        except Unanswerable as error:
            return _refusal(name, error.reason, error.message), state
        except RecursionError:
            return _refusal(name, "too-deep", "The call or its answer is nested too deeply."), state
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            return _refusal(name, "fault", f"The learned program failed on this call ({type(error).__name__})."), state

    def _from_state(self, state: State, request: Request, match: Match) -> tuple[Answer, State]:
        name, inputs = match.tool.name, inputs_of(request, match)
        compiled = self._compiled.get(name) or self._compile(name)
        operation = compiled.operation
        if operation.verbatim and state is self.initial:
            recorded = self.recordings.find(match, request, same_path=True)
            if recorded and recorded.exact and recorded.record in operation.verbatim:
                return self._recorded(match, request, "fields-differ"), state
        if operation.unexplained:
            for pointer, _ in parameters(inputs, operation.unexplained):
                if dotted(pointer) in operation.unexplained:
                    return self._error(state, request, match) or self._recorded(match, request, "query-varies"), state

        scope = self.scope(state, inputs)
        case, response = compiled.run(scope)
        if scope.state.tables is not state.tables:
            if depth(request.body.value) > _DEEPEST_BODY:
                raise Unanswerable("too-deep", f"A write's body may nest {_DEEPEST_BODY} deep.")
            state = scope.state._replace(writes=state.writes + 1)
        record = case.records[0] if case.records else None
        exact = record is not None and self.recordings.by_ordinal[record].request == request
        if case.name == "as-recorded":
            return Answer(response, "recording", name, None, "unexplained-error", record, exact), state
        guessed = tuple(sorted(scope.guessed)) if scope.guessed else ()
        return Answer(response, "state", name, self.coverage[name].kind, None, record, exact, guessed), state

    def _compile(self, name: str) -> CompiledOperation:
        return self._compiled.setdefault(name, CompiledOperation(self.compiler, self.operations[name]))

    def _error(self, state: State, request: Request, match: Match) -> Answer | None:
        """The application's own refusal, which the state may know of even where it cannot give a success."""
        if (name := match.tool.name) not in self.operations:
            return None
        compiled = self._compiled.get(name) or self._compile(name)
        if not (found := compiled.refuse(self.scope(state, inputs_of(request, match)))):
            return None
        case, response = found
        if case.name == "as-recorded" and self.coverage[name].source == "recorded":
            return None  # The state has no part in it, so let the recording answer under its own name.
        return Answer(response, "state", name, self.coverage[name].kind, record=next(iter(case.records), None))

    def _unmodelled(self, match: Match, request: Request) -> Answer:
        entry = self.coverage[match.tool.name]
        if entry.tool in self._withheld:
            return _refusal(entry.tool, "withheld", f"This write is not served ({entry.reason}). {entry.hint}")
        return self._recorded(match, request, entry.reason or "no-view")

    def _recorded(self, match: Match, request: Request, reason: str) -> Answer:
        if answer := self.recordings.find(match, request, same_path=True):
            return Answer(answer.response, "recording", answer.tool, None, reason, answer.record, answer.exact)
        paths = sorted({record.request.path for record in self.recordings.of[match.tool.name]})
        message = f"Only recordings answer this call ({reason}), and they are of: {', '.join(paths[:10])}."
        return _refusal(match.tool.name, "no-recording", message)


class Episode:
    """One line of calls against its own state. A state never changes, so keeping one is a snapshot."""

    __slots__ = ("environment", "state")

    def __init__(self, environment: Environment, state: State | None = None) -> None:
        self.environment, self.state = environment, state or environment.initial

    def call(self, request: Request, match: Match | None = None) -> Answer:
        """Answer a request. Pass `match` when the tool is already known."""
        answer, self.state = self.environment.answer(self.state, request, match)
        return answer

    def reset(self) -> None:
        """Return to the state that the capture began with."""
        self.state = self.environment.initial

    def dump(self) -> Json:
        """The state as a `rea-state/v1` document."""
        return self.environment.documents.dump(self.state)

    def load(self, document: Json, max_bytes: int | None = None) -> None:
        """Replace the whole state, or raise InvalidState. `max_bytes` bounds the JSON that `dump` would then give."""
        documents = self.environment.documents
        state = documents.load(document)
        if max_bytes is not None and len(dumps(documents.dump(state))) > max_bytes:
            raise InvalidState("/rea_state", f"would take more than {max_bytes} bytes when written back")
        self.state = state


def _refusal(tool: str | None, reason: str, message: str) -> Answer:
    body = Body("json", {"error": reason, "message": message}, "application/json")
    return Answer(Response(_STATUSES.get(reason, 400), body=body), "refused", tool, reason=reason)

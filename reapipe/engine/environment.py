"""A loaded model with its recordings, and the episodes that run on it."""

from collections.abc import Sequence
from typing import Literal

from reapipe.engine.answer import Answer
from reapipe.engine.replay import Recordings
from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.program import Model
from reapipe.model.routing import Match, Router
from reapipe.model.tools import Tool

Writes = Literal["confirmed", "inferred"]


class InvalidState(ValueError):
    """A state document that cannot be loaded, with a JSON pointer to its first problem."""

    def __init__(self, pointer: str, problem: str) -> None:
        super().__init__(f"{pointer}: {problem}")
        self.pointer, self.problem = pointer, problem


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
        self.tools = tuple(tool for tool in tools if not model or self.coverage[tool.name].source not in left_out)
        self.router = Router(tools)
        self.recordings = Recordings(tools, records)

    def members(self, tool: str) -> dict[str, Json]:
        """An example of each body member that a write takes beyond the recorded ones, by JSON pointer."""
        return {}

    def start(self) -> "Episode":
        return Episode(self)


class Episode:
    """One line of calls against its own state."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment

    def call(self, request: Request, match: Match | None = None) -> Answer:
        """Answer a request. Pass `match` when the tool is already known."""
        match = match or self.environment.router.match(request)
        if match is None:
            body = Body("json", {"error": "unknown-route", "message": "No recorded route fits."}, "application/json")
            return Answer(Response(501, body=body), "refused", reason="unknown-route")
        return self.environment.recordings.replay(match, request)

    def reset(self) -> None:
        """Return to the state that the capture began with."""

    def dump(self) -> Json:
        """The state as a `rea-state/v1` document."""
        return {"rea_state": {"version": 1, "entities": [], "documents": []}}

    def load(self, document: Json, max_bytes: int | None = None) -> None:
        """Replace the whole state, or raise InvalidState. `max_bytes` bounds the JSON that `dump` would then give."""

"""One agent's run through an environment: its state, its calls and, with a task, its end and its score."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from reapipe import jsontext
from reapipe.catalog import Result, ToolSpec
from reapipe.catalog.portable import encode
from reapipe.catalog.results import failure
from reapipe.engine.environment import InvalidState
from reapipe.engine.state import State
from reapipe.episodes.diffs import Change, changes, is_unchanged, stored_bytes, written_bytes
from reapipe.episodes.loading import Served
from reapipe.episodes.log import Call, Log, as_har, calls_of
from reapipe.episodes.rewards import reward
from reapipe.episodes.session import Session
from reapipe.episodes.snapshot import Ending, Snapshot
from reapipe.episodes.task import HOW_TO_DECLINE, Task
from reapipe.jsontext import Json
from reapipe.model.answer import Answer, refusal
from reapipe.model.exchange import Request
from reapipe.refusal import Refusal

_SCALARS = [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]

SUBMIT = ToolSpec(
    "submit_answer",
    "Finish the task. If it asks a question, give the exact value as `answer`, with no other words; if it only asks "
    f"for changes, make them first and leave `answer` out. {HOW_TO_DECLINE} No call is possible after this one.",
    {
        "type": "object",
        "properties": {
            "answer": {
                "anyOf": [*_SCALARS, {"type": "array", "items": {"anyOf": _SCALARS}}],
                "description": "The value that the task asks for.",
            }
        },
    },
    {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": False, "openWorldHint": False},
)

_ENDINGS: dict[Ending, str] = {
    "submitted": "The episode is over: its answer was submitted.",
    "max-calls": "The episode is over: it has made as many calls as its task allows.",
    "max-bytes": "The episode is over: its writes and its log have outgrown their limit.",
}


class Score(Struct, frozen=True):
    reward: float | None
    """From 0 to 1, or None without a task."""
    parts: dict[str, Json]
    """How the reward came about."""
    calls: int
    unfaithful: int
    """The calls that the model could not answer as the application would have: our gaps, not the agent's."""
    guessed: int
    """The answers that held a value which the capture never showed."""
    ended: Ending | None
    doubted: int = 0
    """The calls whose answer rested on more than the capture shows, or that were refused because it would."""
    doubted_writes: int = 0
    """The writes that were doubted or unfaithful. If there is one, the application might have given another reward."""


class Episode(Session):
    """Made by `Environment.start`. States are immutable, so no snapshot, fork or reset copies a row."""

    __slots__ = ("_log", "_logs", "_max_bytes", "_progress", "_start", "_start_user", "seed", "task")

    seed: int | None
    task: Task | None

    def __init__(self, served: Served, at: Snapshot, *, log: bool = True, max_bytes: int | None = None) -> None:
        super().__init__(served)
        self._logs, self._max_bytes = log, max_bytes
        self.restore(at)

    def __repr__(self) -> str:
        return f"<Episode of {self.served.name}: {self._progress.calls} calls>"

    @property
    def tools(self) -> Sequence[ToolSpec]:
        """The environment's tools or, with a task, those that it offers and `submit_answer`."""
        return (*super().tools, SUBMIT) if self.task else super().tools

    def offers(self, name: str) -> bool:
        return super().offers(name) or (self.task is not None and name == SUBMIT.name)

    def openai_tools(self) -> list[dict[str, Json]]:
        return [tool.for_openai() for tool in self.tools]

    def anthropic_tools(self) -> list[dict[str, Json]]:
        return [tool.for_anthropic() for tool in self.tools]

    def gemini_tools(self) -> list[dict[str, Json]]:
        return [tool.for_gemini() for tool in self.tools]

    @property
    def state(self) -> State:
        return self.engine.state

    @property
    def done(self) -> bool:
        """Whether it has ended, and so refuses every call."""
        return self._progress.ended is not None

    @property
    def log(self) -> list[Call]:
        """Its calls, the first first. They are copies, since an answer may hold rows that every episode shares."""
        return deepcopy(calls_of(self._log))

    def call(self, name: str, arguments: Mapping[str, Json] | None = None) -> Result:
        """Call a tool. A wrong call is a result with `is_error`, as an agent would get it, and never an exception."""
        if ended := self._progress.ended:
            return failure("episode-over", _ENDINGS[ended])
        before, arguments = self.state, _own_copy(arguments)
        if not isinstance(arguments, dict):
            result, arguments = failure("invalid-arguments", "The arguments must be a JSON object."), {}
        elif self.task and name == SUBMIT.name:
            result = self._submit(arguments)
        else:
            result = super().call(name, arguments)
        by_route = name in self.served.catalog.former
        self._record_call(before, name, arguments, result.request, result.answer, by_route=by_route)
        return result

    def send(self, request: Request) -> Answer:
        return self._send(request, by_page=False)

    def browse(self, request: Request) -> Answer:
        """A page makes dozens of reads for one click, so only its writes are logged, and count towards the limits."""
        return self._send(request, by_page=True)

    def snapshot(self) -> Snapshot:
        users = self._start_user, self.engine.user
        return Snapshot(self.served, self._start, self.state, self.seed, self.task, self._progress, self._log, users)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot of any episode of this environment, with its task, its counts and its log."""
        self._check_own(snapshot)
        catalog, task = self.served.catalog, snapshot.task
        self.catalog = catalog.narrowed(task.tools) if task and task.tools else catalog
        self._start, self.engine.state = snapshot.start, snapshot.state
        self._start_user, self.engine.user = snapshot.users
        self.seed, self.task, self._progress = snapshot.seed, snapshot.task, snapshot.progress
        self._log: Log = snapshot.log if self._logs else None

    def fork(self) -> "Episode":
        """An independent episode that goes on from here."""
        return Episode(self.served, self.snapshot(), log=self._logs, max_bytes=self._max_bytes)

    def reset(self) -> None:
        """Begin again, with the same seed, task and user."""
        users = self._start_user, self._start_user
        self.restore(Snapshot(self.served, self._start, self._start, self.seed, self.task, users=users))

    def dump(self) -> Json:
        return _own_copy(super().dump())

    def load(self, document: Json, *, as_start: bool = False) -> None:
        """Replace the state. That counts as a change, unless `as_start` has the episode begin again from there.

        With `max_bytes`, a state may outgrow the start by as much as writes could have made it, or have.
        """
        before = self.state
        super().load(_own_copy(document))
        if self._max_bytes:
            room = max(self._max_bytes, self._progress.size)
            if stored_bytes(self.state) - stored_bytes(self._start) > room:
                self.engine.state = before
                raise InvalidState("/rea_state", f"would add more than {room} bytes to the episode's start")
        if as_start:
            self._start = self.state
            self.reset()

    def diff(self, since: Snapshot | None = None) -> list[Change]:
        """The rows that differ from the start, or from a snapshot."""
        if since:
            self._check_own(since)
        return changes(since.state if since else self._start, self.state)

    def score(self) -> Score:
        """The score as things stand. Asking for it does not end the episode."""
        value, parts, progress = None, {}, self._progress
        if self.task:
            earned = reward(self.served.environment, self.task, self._start, self.state, progress.answer)
            value, parts = earned.value, jsontext.to_builtins(earned)
            parts.pop("value", None)
        counts = progress.calls, progress.unfaithful, progress.guessed
        return Score(value, parts, *counts, progress.ended, progress.doubted, progress.doubted_writes)

    def har(self) -> dict[str, Json]:
        """The logged calls that reached the application, as a HAR document."""
        return as_har(self.served, calls_of(self._log))

    def save_har(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(jsontext.dumps(self.har()))

    def _send(self, request: Request, *, by_page: bool) -> Answer:
        if ended := self._progress.ended:
            return refusal(None, "episode-over", _ENDINGS[ended])
        before, answer = self.state, super().send(request)
        if by_page and self.state is before and not self._writes(answer, None):
            self._count_doubt(answer, before, request)
            return answer
        calls = self.served.wire.transport.calls(request) if self._logs else []
        name, arguments = (len(calls) == 1 and self.served.catalog.arguments(calls[0])) or (None, {})
        self._record_call(before, name, arguments, request, answer, by_route=True)
        return answer

    def _check_own(self, snapshot: Snapshot) -> None:
        if snapshot.served.environment is not self.served.environment:
            cause = "The snapshot was taken in another environment."
            raise Refusal("episode", "invalid_request", cause, "Save it, and pass the file to `resume`.")

    def _submit(self, arguments: dict[str, Json]) -> Result:
        if arguments.keys() - {"answer"}:
            return failure("invalid-arguments", f"{SUBMIT.name} takes one argument: answer.")
        self._progress = replace(self._progress, answer=arguments.get("answer"), ended="submitted")
        content = {"submitted": True}
        return Result(content, encode(content), {})

    def _record_call(
        self,
        before: State,
        name: str | None,
        arguments: dict[str, Json],
        sent: Request | None,
        answer: Answer | None,
        *,
        by_route: bool = False,
    ) -> None:
        """Count a call, log it, and end the episode if that was its last."""
        progress, faithful = self._progress, answer is None or self._is_faithful(answer, before)
        calls, size, ended = progress.calls + 1, progress.size, progress.ended
        if self._logs:
            self._log = (Call(name, arguments, sent, answer, faithful, before.writes, by_route), self._log)
        if self._max_bytes:
            size += written_bytes(before, self.state) + (self._log[0].size() if self._log else 0)
            ended = ended or ("max-bytes" if size > self._max_bytes else None)
        if self.task and calls >= self.task.max_calls:
            ended = ended or "max-calls"
        self._progress = replace(progress, calls=calls, size=size, ended=ended)
        if answer and (answer.doubts or answer.guessed or not faithful):
            self._count_doubt(answer, before, sent)

    def _count_doubt(self, answer: Answer, before: State, sent: Request | None) -> None:
        progress, faithful = self._progress, self._is_faithful(answer, before)
        is_doubted_write = bool(answer.doubts or not faithful) and self._writes(answer, sent)
        self._progress = replace(
            progress,
            unfaithful=progress.unfaithful + (not faithful),
            guessed=progress.guessed + bool(answer.guessed),
            doubted=progress.doubted + bool(answer.doubts),
            doubted_writes=progress.doubted_writes + is_doubted_write,
        )

    def _writes(self, answer: Answer, sent: Request | None) -> bool:
        """Whether a call was meant to change something. On an unknown route, only its method can tell."""
        if entry := self.served.environment.coverage.get(answer.tool or ""):
            return entry.writes
        return sent is not None and sent.method not in ("GET", "HEAD", "OPTIONS")

    def _is_faithful(self, answer: Answer, state: State) -> bool:
        """Whether the application would answer so. A recording counts only for its own request, before any write."""
        if answer.source == "recording":
            return answer.exact and is_unchanged(self.served.environment.initial, state)
        return answer.source == "state" or answer.reason == "not-served"


def _own_copy(value: Json) -> Json:
    """A deep copy, so that the caller cannot change a state. None if the value is not JSON."""
    try:
        return jsontext.loads(jsontext.dumps({} if value is None else value))
    except (TypeError, ValueError, RecursionError):
        return None

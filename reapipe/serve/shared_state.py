"""The state that a server's clients share. No write takes it past the size that `data/add` would load."""

from collections.abc import Mapping

from reapipe.catalog import Result
from reapipe.catalog.results import failure
from reapipe.engine.state import State
from reapipe.episodes.diffs import written_bytes
from reapipe.episodes.loading import Served
from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.model.answer import Answer, refusal
from reapipe.model.exchange import Request

_SPELT_OUT = 8
"""A generous ratio of a row's size in a document, where it has a type, a collection and marks, to its own."""


class SharedState(Session):
    """Measuring a state means writing all of it. So writes add to an estimate, until that passes the limit."""

    __slots__ = ("_estimate",)

    def __init__(self, served: Served) -> None:
        super().__init__(served)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._estimate = self.served.state_bytes

    def size(self) -> int:
        self._estimate = super().size()
        return self._estimate

    def call(self, name: str, arguments: Mapping[str, Json] | None = None) -> Result:
        before, result = self.engine.state, super().call(name, arguments)
        return result if self.engine.state is before or self._keep(before) else failure("state-full", self._why())

    def send(self, request: Request) -> Answer:
        before, answer = self.engine.state, super().send(request)
        return answer if self.engine.state is before or self._keep(before) else refusal(None, "state-full", self._why())

    def _keep(self, before: State) -> bool:
        """Whether the call's changes fit. If not, they are undone."""
        earlier, limit = self._estimate, self.served.max_state_bytes
        self._estimate += _SPELT_OUT * written_bytes(before, self.engine.state)
        if self._estimate <= limit or self.size() <= limit:
            return True
        self.engine.state, self._estimate = before, earlier
        return False

    def _why(self) -> str:
        limit = self.served.max_state_bytes
        return f"The write was not made: the state would take more than {limit} bytes (--max-state-bytes)."

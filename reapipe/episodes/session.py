"""One state of an environment, which a client calls by tool or by the application's own routes."""

from collections.abc import Mapping, Sequence

from reapipe import jsontext
from reapipe.catalog import Result, ToolSpec
from reapipe.engine.environment import Episode
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.migration import is_of_another_build, migrate_document
from reapipe.model.answer import Answer
from reapipe.model.exchange import Request


class Session:
    """A state with its tools. `Episode` adds a log, a task and a score."""

    __slots__ = ("catalog", "engine", "served")

    def __init__(self, served: Served) -> None:
        self.served, self.engine = served, Episode(served.strict or served.environment, served.start)
        self.catalog = served.catalog

    @property
    def tools(self) -> Sequence[ToolSpec]:
        return self.catalog.tools

    def offers(self, name: str) -> bool:
        return name in self.catalog

    def call(self, name: str, arguments: Mapping[str, Json] | None = None) -> Result:
        """Call a tool."""
        return self.served.recent.call(self.catalog, self.engine, name, arguments)

    def send(self, request: Request) -> Answer:
        """Call the application's own route, in its own dialects."""
        return self.catalog.send(self.engine, request, self._send_plain)

    def browse(self, request: Request) -> Answer:
        """As `send`, for a call that the application's own page makes."""
        return self.send(request)

    def _send_plain(self, request: Request) -> Answer:
        environment = self.served.environment
        request = environment.router.as_routed(request)
        match = environment.router.match(request)
        answer = self.engine.call(request, match)
        if _finds_nothing(answer) and (redirect := self.served.redirects.find(request)):
            state = self.engine.state
            if answer.reason != "doubted" or _finds_nothing(environment.answer(state, request, match)[0]):
                return self.engine.environment.replay(state, redirect)
        return answer

    def reset(self) -> None:
        """Return to the start."""
        self.engine.reset(self.served.start)

    def dump(self) -> Json:
        """The state as a `rea-state/v1` document."""
        return self.engine.dump()

    def load(self, document: Json) -> None:
        """Replace the state by a `rea-state/v1` document, or raise InvalidState."""
        if is_of_another_build(self.served.environment, document):
            self.engine.state = migrate_document(self.served.recorded(), document)
        else:
            self.engine.load(document)

    def size(self) -> int:
        """The bytes of the state's document."""
        return len(jsontext.dumps(self.engine.dump()))


def _finds_nothing(answer: Answer) -> bool:
    return answer.source == "refused" or answer.response.status == 404

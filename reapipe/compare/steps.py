"""One of the capture's calls in full: what was asked, what each side answered, and the state that the copy was in."""

from collections.abc import Iterable

from msgspec import Struct

from reapipe.compare.probing import Served, sender
from reapipe.engine.environment import Episode
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.judge import Judge, Verdict
from reapipe.model.answer import Answer
from reapipe.model.exchange import Ordinal, Request, Response
from reapipe.model.inputs import inputs_of
from reapipe.refusal import Refusal


class Step(Struct, frozen=True):
    """The call and the replies are spelt as a rule sees them."""

    verdict: Verdict
    call: dict[str, Json]
    application: dict[str, Json]
    environment: dict[str, Json] | None
    """None if its tool is not served."""


class Playback:
    """The capture, played as `check` plays it."""

    def __init__(self, served: Served) -> None:
        send, made = sender(served.catalog), list[tuple[State, Answer | None]]()

        def note(episode: Episode, request: Request) -> Answer | None:
            made.append((episode.state, answer := send(episode, request)))
            return answer

        self._environment = served.catalog.environment
        routed = [one for one in Judge(self._environment, note)(self._environment.records).verdicts if one.tool]
        self._played = {verdict.ordinal: (verdict, *rest) for verdict, rest in zip(routed, made, strict=True)}

    def steps(self, ordinals: Iterable[Ordinal]) -> list[Step]:
        return list(map(self._step, ordinals))

    def state_before(self, ordinal: Ordinal) -> State:
        return self._at(ordinal)[1]

    def _step(self, ordinal: Ordinal) -> Step:
        (verdict, _, answer), record = self._at(ordinal), self._environment.recordings.by_ordinal[ordinal]
        match = self._environment.router.match(record.request)
        assert match, "its verdict names a tool"
        inputs = inputs_of(record.request, match)
        call = {"tool": verdict.tool, **{part: inputs.get(part) for part in ("path", "query", "body")}}
        ours = _reply(answer.response) | {"source": answer.source, "rules": answer.rules} if answer else None
        return Step(verdict, call | {"headers": inputs["header"]}, _reply(record.response), ours)

    def _at(self, ordinal: Ordinal) -> tuple[Verdict, State, Answer | None]:
        if ordinal not in self._played:
            nearest = min(self._played, key=lambda other: abs(other - ordinal), default=None)
            raise Refusal(
                "check", "invalid_request", f"Record {ordinal:g} is no judged call.", f"The nearest is {nearest}."
            )
        return self._played[ordinal]


def _reply(response: Response) -> dict[str, Json]:
    return {"status": response.status, "headers": dict(response.headers), "body": response.body.value}

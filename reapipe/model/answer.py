"""An answer, and where it came from."""

from typing import Literal

from msgspec import Struct

from reapipe.model.exchange import Body, Ordinal, Response
from reapipe.model.expressions import Reason

_STATUSES = {
    "unknown-route": 501,
    "withheld": 501,
    "no-recording": 501,
    "doubted": 501,
    "not-served": 501,
    "no-such-row": 404,
    "duplicate-key": 409,
    "episode-over": 409,
    "state-full": 409,
    "fault": 500,
    "rule-failed": 500,
}


class Doubt(Struct, frozen=True, omit_defaults=True):
    """One way in which an answer rests on more than the capture shows."""

    reason: Reason
    note: str
    """What is in doubt, in words."""
    pointers: tuple[str, ...]
    """JSON pointers to the parts of the body that it concerns. The empty one stands for the whole answer, with its
    status and headers. There are none if it concerns only what a write stored."""
    records: tuple[Ordinal, ...] = ()
    """The records that contradict the part of the model that was used."""


class Answer(Struct, frozen=True, omit_defaults=True):
    response: Response
    """Its body shares structure with the state: never change it in place."""
    source: Literal["state", "recording", "refused"]
    """`refused` is reapipe's own error for a call that it cannot answer, with a body of `error` and `message`."""
    tool: str | None = None
    view: str | None = None
    """The tool's kind, for an answer from the state."""
    reason: str | None = None
    """Why the answer is a recording or a refusal."""
    record: Ordinal | None = None
    """The record replayed, or the one on which a state answer is based."""
    exact: bool = False
    """Whether that record's request is this request."""
    guessed: tuple[str, ...] = ()
    """The cells behind the answer that the capture never showed."""
    doubts: tuple[Doubt, ...] = ()
    """An answer with none is sure."""
    rows: tuple[str, ...] = ()
    """The identities of the rows that a call of one row or a write was about, in its tool's table."""
    signed_in: str | None = None
    """The user who makes the episode's later calls, if this call chose one."""
    rules: tuple[str, ...] = ()
    """The names of the user's rules that made or changed it."""


def refusal(tool: str | None, reason: str, message: str) -> Answer:
    body = Body("json", {"error": reason, "message": message}, "application/json")
    return Answer(Response(_STATUSES.get(reason, 400), body=body), "refused", tool, reason=reason)

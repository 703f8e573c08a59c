"""An answer, and where it came from."""

from typing import Literal

from msgspec import Struct

from reapipe.model.exchange import Response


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
    record: int | None = None
    """The record replayed, or the one on which a state answer is based."""
    exact: bool = False
    """Whether that record's request is this request."""
    guessed: tuple[str, ...] = ()
    """The cells in the answer that the capture never showed."""

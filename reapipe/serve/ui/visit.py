"""A browser's request, with the recorded address that it stands for."""

from typing import NamedTuple

from reapipe.episodes.session import Session
from reapipe.model.exchange import Pairs
from reapipe.serve.wire import Incoming


class Visit(NamedTuple):
    session: Session
    incoming: Incoming
    here: str
    """The copy's origin that was asked."""
    origin: str
    path: str
    query: Pairs

    @property
    def method(self) -> str:
        return str(self.incoming.scope["method"])

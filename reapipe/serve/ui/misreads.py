"""Keep a page from a read that the copy is known to get wrong.

The engine replays such a read only until the first write. But a page writes as it starts, and one damaged document
of settings can then keep it from working at all. So a page gets the recording until a write touches that very read.
"""

from reapipe.engine.state import State
from reapipe.episodes.session import Session
from reapipe.model.answer import Answer
from reapipe.model.exchange import Request


def mended(session: Session, request: Request, given: Answer) -> Answer:
    """The answer that was given, or the recording of this very read if that is the better one."""
    environment = session.served.environment
    operation = environment.operations.get(given.tool or "")
    if given.source != "state" or not (operation and operation.verbatim) or environment.coverage[operation.tool].writes:
        return given
    recorded = _answer_in(environment.initial, session, request)
    learned = _answer_in(environment.initial._replace(), session, request)  # a copy is not taken for the start
    is_untouched = recorded.source == "recording" and learned.response == given.response
    return environment.replay(session.engine.state, recorded) if is_untouched else given


def _answer_in(state: State, session: Session, request: Request) -> Answer:
    aside = Session(session.served)
    aside.engine.state, aside.engine.user = state, session.engine.user
    return aside.send(request)

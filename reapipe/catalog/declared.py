"""What is declared of a tool's requests, and doubting a success that goes against it.

None of it makes the catalog refuse a call, since the application may have an error of its own for that.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from reapipe.engine.environment import Episode
from reapipe.model.answer import Answer, Doubt
from reapipe.model.breaches import breaches
from reapipe.model.exchange import Request
from reapipe.model.members import Member
from reapipe.model.program import Operation
from reapipe.model.routing import Match
from reapipe.model.tools import Tool
from reapipe.model.values import read_pointer
from reapipe.wire.dialect import Send

_UNDECLARED = Member()


def merged(tool: Tool, operation: Operation | None) -> dict[str, Member]:
    """What the application's document says, and over it what the user's schema says."""
    document, schema = tool.declared, operation.declared if operation else {}
    pairs = ((at, document.get(at, _UNDECLARED), schema.get(at, _UNDECLARED)) for at in {**document, **schema})
    return {at: replace(stated.under(corrected), lifted=corrected.lifted) for at, stated, corrected in pairs}


def names_within(declared: Mapping[str, Member], at: str) -> list[str]:
    """The members of the object at a pointer that are declared, or that hold something declared."""
    depth = at.count("/")
    return list(dict.fromkeys(read_pointer(pointer)[depth] for pointer in declared if pointer.startswith(f"{at}/")))


def doubting(declared: Mapping[str, Member], match: Match, episode: Episode, send: Send, call: Request) -> Answer:
    """Make a call. If it succeeds though it goes against the document, doubt the answer and what it wrote."""
    before, answer = episode.state, send(call)
    if answer.response.status >= 400 or not (notes := dict.fromkeys(b.note for b in breaches(declared, call, match))):
        return answer
    episode.doubt_changes(before)
    doubts = (Doubt("novel", f"by the OpenAPI document, this call {note}", ("",)) for note in notes)
    return replace(answer, doubts=(*doubts, *answer.doubts))

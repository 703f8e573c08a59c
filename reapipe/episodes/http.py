"""An answer as HTTP carries it, to a client or in a HAR: its media type and its Reapipe-Source header."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from reapipe.capture import bodies, multipart
from reapipe.catalog.doubts import pointers_by_reason
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body

JSON = "application/json"
_USUAL_TYPES = {"text": "text/plain", "form": bodies.FORM, "binary": "application/octet-stream"}
_GUESSES_SHOWN, _GUESSED_BYTES = 20, 1200
"""With its doubts, the header stays well within the 4 KiB that a proxy may allow."""


def provenance_of(given: Answer) -> str:
    """For example `recording; reason=query-body; record=12; exact=false`."""
    text: str = given.source
    if given.view:
        text += f"; view={given.view}"
    if given.reason:
        text += f"; reason={given.reason}"
    if given.source == "recording":
        text += f"; record={given.record}; exact={str(given.exact).lower()}"
    if given.rules:
        text += "; rules=" + ",".join(map(quote, given.rules))
    if given.guessed:
        text += "; guessed=" + ",".join(_guesses(given.guessed))
    if given.doubts:
        text += "; doubt=" + ",".join(_doubts(given.doubts))
    return text


def _guesses(cells: Sequence[str]) -> Iterator[str]:
    size = 0
    for cell in cells[:_GUESSES_SHOWN]:
        size += len(encoded := quote(cell[:100], errors="replace"))
        if size <= _GUESSED_BYTES:
            yield encoded


def _doubts(doubts: Sequence[Doubt]) -> Iterator[str]:
    """`assumed:/labels` for a part of the body, and the reason alone for the whole call. Every reason is kept."""
    for reason, pointers in pointers_by_reason(doubts).items():
        for pointer in pointers or [""]:
            yield reason + (pointer and ":" + quote(pointer, errors="replace"))


def media_type_of(body: Body) -> str:
    """That of `bodies.content_of(body)`."""
    if body.kind == "multipart":
        return f"{bodies.MULTIPART}; boundary={multipart.write(body.value)[1]}"
    return body.media_type or _USUAL_TYPES.get(body.kind, JSON)

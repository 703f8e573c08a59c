"""An answer's doubts as JSON, and shortened for a header or an agent. The short form may doubt more, never less."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from reapipe.jsontext import Json
from reapipe.model.answer import Doubt
from reapipe.model.expressions import Reason

_MOST_DOUBTS, _MOST_POINTERS = 5, 5
_NOTE_CHARACTERS, _POINTER_BYTES = 160, 80


def json_of(doubts: Iterable[Doubt]) -> list[Json]:
    return [{"reason": doubt.reason, "note": doubt.note, "pointers": list(doubt.pointers)} for doubt in doubts]


def shortened(doubts: Sequence[Doubt]) -> list[Doubt]:
    """The first few doubts, and then one for each reason among the rest."""
    first, rest = doubts[:_MOST_DOUBTS], doubts[_MOST_DOUBTS:]
    return [
        *(Doubt(doubt.reason, _cut(doubt.note), _covering(doubt.pointers)) for doubt in first),
        *(
            Doubt(reason, f"{sum(doubt.reason == reason for doubt in rest)} more for this reason", pointers)
            for reason, pointers in pointers_by_reason(rest).items()
        ),
    ]


def pointers_by_reason(doubts: Sequence[Doubt]) -> dict[Reason, tuple[str, ...]]:
    """A few pointers for each reason, which hold all that is doubted for it."""
    return {
        reason: _covering(pointer for doubt in doubts if doubt.reason == reason for pointer in doubt.pointers)
        for reason in dict.fromkeys(doubt.reason for doubt in doubts)
    }


def _covering(pointers: Iterable[str]) -> tuple[str, ...]:
    """Where pointers are too long or too many, the deepest give way to their parents: `/3/name` becomes `/3`."""
    kept = _outermost(map(_short, pointers))
    while len(kept) > _MOST_POINTERS:
        deepest = max(pointer.count("/") for pointer in kept)
        kept = _outermost(_parent(pointer) if pointer.count("/") == deepest else pointer for pointer in kept)
    return kept


def _outermost(pointers: Iterable[str]) -> tuple[str, ...]:
    """Each pointer once, unless it lies inside another."""
    distinct = dict.fromkeys(pointers)

    def is_inside_another(pointer: str) -> bool:
        return bool(pointer) and ((parent := _parent(pointer)) in distinct or is_inside_another(parent))

    return tuple(pointer for pointer in distinct if not is_inside_another(pointer))


def _short(pointer: str) -> str:
    while len(quote(pointer, errors="replace")) > _POINTER_BYTES:
        pointer = _parent(pointer)
    return pointer


def _parent(pointer: str) -> str:
    return pointer.rpartition("/")[0]


def _cut(note: str) -> str:
    return note if len(note) <= _NOTE_CHARACTERS else note[: _NOTE_CHARACTERS - 1] + "…"

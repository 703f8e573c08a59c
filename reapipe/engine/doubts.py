"""Collect what a call's answer rests on beyond the capture, and sum it up with pointers into the answer.

While a call runs, each caveat that applies and each doubted cell that is read goes on the scope's list of traces. An
object or a list that is being built wraps the traces of each part in that part's name. A sure call leaves the list
empty, and pays only for looking at its length.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.answer import Doubt
from reapipe.model.expressions import Caveat
from reapipe.model.values import IDENTITY, write_pointer
from reapipe.model.words import listed

_MOST_POINTERS, _MOST_NAMED = 20, 3
_NOTES = {
    "guessed": "guessed, since the capture never shows it for this row",
    "unexplained": "not explained by the capture, in a new or changed row",
    "inherited": "stored by a doubted write",
}


class Cell(NamedTuple):
    """A doubted cell that was read. The column IDENTITY stands for whether the row is there at all."""

    table: str
    identity: str
    column: str
    reason: Literal["guessed", "unexplained", "inherited"]


class Placed(NamedTuple):
    """The traces of one member or item of a value."""

    step: str | int
    traces: list["Trace"]


Trace: TypeAlias = Caveat | Cell | Placed
Cause: TypeAlias = Caveat | Cell


class Write(Struct):
    """What the effects of one call need to know of its doubts, and what they find out."""

    causes: Sequence[Cause] = ()
    """The doubts of the call itself, which reach everything that it stores."""
    members: Sequence[str] = ()
    """The names of the doubted parts of the request."""
    stored: dict[tuple[str, str, str], Sequence[Cause]] = {}
    """Why the call doubts each cell that it stored, by table, identity and column."""
    unshown: list[Cause] = []
    """The doubts of whether each effect happens, and to which rows."""
    changed: bool = False
    """Whether it has changed any value, rather than only doubted some."""


def place(traces: list[Trace], start: int, step: str | int) -> None:
    """Say that the traces from `start` on belong to one member or item."""
    traces[start:] = [Placed(step, traces[start:])]


def causes_in(traces: Iterable[Trace]) -> Iterator[Cause]:
    for trace in traces:
        yield from causes_in(trace.traces) if isinstance(trace, Placed) else [trace]


def sum_up(
    outcome: Sequence[Trace], view: Sequence[Trace], body: Json, write: Write
) -> tuple[tuple[Doubt, ...], tuple[str, ...]]:
    """An answer's doubts and its guessed cells, from the traces left by choosing its case and by rendering its view."""
    found: list[tuple[Cause, str | None]] = [(cause, "") for cause in causes_in(outcome)]
    for cause, pointer in _located(view, body, ""):
        found += ((origin, pointer) for origin in _origins(cause, write.stored))
    found += ((cause, None) for causes in (write.unshown, *write.stored.values()) for cause in causes)
    groups: dict[Hashable, list[tuple[Cause, str | None]]] = defaultdict(list)
    for pair in found:
        groups[_topic(pair[0])].append(pair)
    doubts = map(_doubt, groups.values())
    guessed = {"/".join(cause[:3]) for cause, _ in found if isinstance(cause, Cell) and cause.reason == "guessed"}
    return tuple(doubts), tuple(sorted(guessed))


def _located(traces: Iterable[Trace], value: Json, pointer: str) -> Iterator[tuple[Cause, str]]:
    """Each cause with its pointer. An object that only went into working out a value adds no step."""
    for trace in traces:
        if not isinstance(trace, Placed):
            yield trace, pointer
        elif isinstance(value, dict) and isinstance(trace.step, str):
            yield from _located(trace.traces, value.get(trace.step), pointer + write_pointer(trace.step))
        elif isinstance(value, list) and isinstance(trace.step, int) and trace.step < len(value):
            yield from _located(trace.traces, value[trace.step], f"{pointer}/{trace.step}")
        else:
            yield from ((cause, pointer) for cause in causes_in(trace.traces))


def _origins(cause: Cause, stored: Mapping[tuple[str, str, str], Sequence[Cause]]) -> Sequence[Cause]:
    """A write that shows what it has just stored gives its own reasons, where a later read says `inherited`."""
    return (isinstance(cause, Cell) and stored.get(cause[:3])) or [cause]


def _topic(cause: Cause) -> Hashable:
    """The cells of one table that are doubted for one reason make one doubt."""
    return (cause.reason, cause.note) if isinstance(cause, Caveat) else (cause.reason, cause.table, Cell)


def _doubt(found: Sequence[tuple[Cause, str | None]]) -> Doubt:
    first, pointers = found[0][0], _fewest({pointer: None for _, pointer in found if pointer is not None})
    if isinstance(first, Caveat):
        return Doubt(first.reason, first.note, pointers, first.records)
    columns = dict.fromkeys(cause.column for cause, _ in found if isinstance(cause, Cell))
    cells = [f"a row of {first.table}" if column == IDENTITY else f"{first.table}.{column}" for column in columns]
    named = listed(cells, _MOST_NAMED)
    return Doubt("assumed" if first.reason == "guessed" else first.reason, f"{named}: {_NOTES[first.reason]}", pointers)


def _fewest(pointers: Collection[str]) -> tuple[str, ...]:
    """Some pointers or, if they are too many to list, those of the parts that hold them."""
    while len(pointers) > _MOST_POINTERS:
        depth = max(pointer.count("/") for pointer in pointers)
        pointers = dict.fromkeys("/".join(pointer.split("/")[:depth]) for pointer in pointers)
    return tuple(pointers)

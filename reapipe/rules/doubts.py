"""Follow the doubts of a learned answer through the rule that wraps it."""

from collections.abc import Iterator

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Response
from reapipe.model.expressions import Caveat
from reapipe.model.values import ABSENT, Pointer, frozen, pick, primitives, steps_of, text, write_pointer


def doubted_values(answer: Answer) -> Iterator[tuple[Caveat, set[str] | None]]:
    """Each doubt with the values that it points to, or with None if it is of the whole answer."""
    for doubt in answer.doubts:
        parts = [pick(answer.response.body.value, steps_of(pointer)) for pointer in doubt.pointers]
        yield Caveat(doubt.reason, doubt.note), None if "" in doubt.pointers else set(map(text, primitives(parts)))


def still_doubted(answer: Answer, response: Response) -> Iterator[Doubt]:
    """Its doubts as they stand in the rule's response, less those of the values that the rule has corrected."""
    old, new = answer.response.body.value, response.body.value
    for doubt in answer.doubts:
        moved = (_moved(steps_of(pointer), old, new, ()) for pointer in doubt.pointers)
        pointers = tuple(dict.fromkeys(write_pointer(*steps) for steps in moved if steps is not None))
        if pointers or not doubt.pointers:
            yield replace(doubt, pointers=pointers)


def _moved(steps: Pointer, old: Json, new: Json, at: Pointer) -> Pointer | None:
    """Where a part of `old` is in `new`, or the nearest place that may hold it. None if it has another value there."""
    if not steps:
        is_corrected = bool(at) and not isinstance(old, dict | list) and frozen(old) != frozen(new)
        return None if is_corrected else at
    part, step = pick(old, steps[:1]), steps[0]
    if isinstance(old, list) and isinstance(new, list) and isinstance(step, int):
        if (place := _counterpart(step, old, new)) is None:
            return at
        step = place
    if (twin := pick(new, (step,))) is ABSENT:
        return at
    return _moved(steps[1:], part, twin, (*at, step))


def _counterpart(place: int, old: list[Json], new: list[Json]) -> int | None:
    """The item of the new list that is this one of the old, if each is more like the other than like any else."""
    found = _likest(old[place], new) if place < len(old) else None
    return found if found is not None and _likest(new[found], old) == place else None


def _likest(item: Json, others: list[Json]) -> int | None:
    def likeness(other: Json) -> int:
        if isinstance(item, dict) and isinstance(other, dict):
            return sum(other.get(name, ABSENT) == value for name, value in item.items())
        return bool(item == other)

    scores = list(map(likeness, others))
    return scores.index(best) if (best := max(scores, default=0)) and scores.count(best) == 1 else None

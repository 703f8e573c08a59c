"""Make one call of several where a tool takes a list of rows, so that no solution is longer than it need be."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.episodes.task import Step
from reapipe.model.values import Pointer, pick, put


class Write(NamedTuple):
    step: Step
    rows_at: Pointer | None
    """The argument that lists the rows which it is about, if it takes several."""


def merged(writes: Sequence[Write], first: int) -> list[Step]:
    """The steps of a solution from the place `first` on. Writes that differ only in their rows become one."""
    steps: dict[object, Step] = {}
    places: list[int] = []
    for step, at in writes:
        key = (step.tool, jsontext.dumps(put(step.arguments, at, []))) if at and not step.takes else len(places)
        if at and (known := steps.get(key)):
            steps[key] = replace(
                known, arguments=put(step.arguments, at, pick(known.arguments, at) + pick(step.arguments, at))
            )
        else:
            steps[key] = replace(step, takes=tuple(replace(take, step=places[take.step]) for take in step.takes))
        places.append(first + list(steps).index(key))
    return list(steps.values())

"""Whether the model's answer is the recorded one."""

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.model.clocks import read_clock
from reapipe.model.values import same

_CLOCK_SLACK = 5


def agree(ours: Json, theirs: Json, makes: bool) -> bool:
    """Whether two answers are equal but for clocks, and for tokens if the call `makes` any up."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(agree(ours[name], theirs[name], makes) for name in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(agree(a, b, makes) for a, b in zip(ours, theirs, strict=True))
    if same(ours, theirs):
        return True
    if (a := read_clock(ours)) and (b := read_clock(theirs)):
        return abs(a.seconds - b.seconds) < _CLOCK_SLACK
    return makes and isinstance(ours, str) and isinstance(theirs, str) and _masked(ours) == _masked(theirs)


def _masked(value: str) -> str:
    return conventions.MADE_UP.sub("", value)

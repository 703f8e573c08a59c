"""How wrong a value is. A list of the tags in use is still that, though it keeps a few that have fallen out of use."""

from reapipe.jsontext import Json
from reapipe.learn.conventions import is_text_list

_FARTHEST = 0.5
"""The share of their words in which two lists may differ and still be near."""


def distance(value: Json, wanted: Json) -> float:
    """For two values that differ: 1, or less if they are lists of mostly the same words."""
    if not (is_text_list(value) and is_text_list(wanted)):
        return 1
    share = len(set(value) ^ set(wanted)) / len({*value, *wanted})
    return share / 2 if 0 < share <= _FARTHEST else 1

"""An application may tidy a text before it stores it: drop its punctuation, change its case or cut it short."""

from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.learn.conventions import is_text_list

_FEWEST_LETTERS, _SHORTEST_CUT = 3, 64


@lru_cache(maxsize=8192)
def kept(words: str) -> str:
    """What tidying leaves alone: `Ur-gent!` gives `urgent`. A number or a very short word is kept whole."""
    is_worded = sum(map(str.isalpha, words)) >= _FEWEST_LETTERS
    return "".join(filter(str.isalnum, words.casefold()))[:_SHORTEST_CUT] if is_worded else words


def differ_by_tidying(one: Json, other: Json) -> bool:
    """For two values that differ. The texts in two lists may stand in any order."""
    if isinstance(one, str):
        return isinstance(other, str) and kept(one) == kept(other)
    return is_text_list(one) and is_text_list(other) and sorted(map(kept, one)) == sorted(map(kept, other))

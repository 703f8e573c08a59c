"""Where a draft's random choices come from."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from xxhash import xxh3_64_intdigest

_T = TypeVar("_T")


class Draws:
    """Each option gets a rank from the seed, the number of the draw and its own name, and the first wins.

    So a choice stays as it was when a capture is added, unless an option that came or went is the winner.
    """

    def __init__(self, seed: str) -> None:
        self._name, self._seed = seed, _hash(seed, 0)

    def one(self, options: Iterable[_T]) -> _T:
        return min(options, key=self._ranking())

    def some(self, options: Sequence[_T], most: int) -> list[_T]:
        """At least one, if there is any."""
        return self.shuffled(options)[: self.one(range(1, most + 1))]

    def shuffled(self, options: Iterable[_T]) -> list[_T]:
        return sorted(options, key=self._ranking())

    def happens(self, chance: float) -> bool:
        return self._ranking()("") < chance * 2**64

    def named(self, name: object) -> "Draws":
        """Others, which depend on nothing that these have drawn."""
        return Draws(f"{self._name}/{name}")

    def _ranking(self) -> Callable[[object], int]:
        seed = self._seed = _hash("next", self._seed)
        return lambda option: _hash(_name(option), seed)


def _name(option: object) -> str:
    """What an option is called in any build that has it."""
    if isinstance(name := getattr(option, "name", None) or getattr(option, "__name__", None), str):
        return name
    return " ".join(map(_name, option)) if isinstance(option, tuple) else repr(option)


def _hash(text: str, seed: int) -> int:
    return xxh3_64_intdigest(text.encode(errors="surrogatepass"), seed)

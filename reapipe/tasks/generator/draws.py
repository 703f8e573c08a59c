"""Where a draft's random choices come from."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from xxhash import xxh3_64_intdigest

from reapipe.model.program import Table
from reapipe.tasks.generator.call_templates import CallTemplate, Field
from reapipe.tasks.generator.views import RowView

_T = TypeVar("_T")


class Draws(Protocol):
    def one(self, options: Sequence[_T]) -> _T: ...

    def some(self, options: Sequence[_T], most: int) -> list[_T]:
        """At least one, if there is any."""

    def shuffled(self, options: Sequence[_T], name: Callable[[_T], object] = ...) -> list[_T]: ...

    def happens(self, chance: float, about: str) -> bool: ...

    def for_draft(self, maker: str) -> "Draws":
        """Those of a maker's next draft."""


class InTurn:
    """One stream of numbers for all drafts. One more option anywhere changes every choice after it."""

    def __init__(self, seed: str) -> None:
        self._rng = random.Random(seed)

    def one(self, options: Sequence[_T]) -> _T:
        return self._rng.choice(options)

    def some(self, options: Sequence[_T], most: int) -> list[_T]:
        return self._rng.sample(options, min(len(options), self._rng.randint(1, most)))

    def shuffled(self, options: Sequence[_T], name: Callable[[_T], object] = repr) -> list[_T]:
        self._rng.shuffle(ordered := list(options))
        return ordered

    def happens(self, chance: float, about: str) -> bool:
        return self._rng.random() < chance

    def for_draft(self, maker: str) -> Draws:
        return self


class ByName:
    """Each option gets a rank from the seed and its own name, and the first wins.

    So a choice stays as it was when options come, go or move, unless one of those is the winner.
    """

    def __init__(self, seed: str) -> None:
        self._name, self._seed, self._drafts = seed, xxh3_64_intdigest(_encoded(seed)), Counter[str]()

    def one(self, options: Sequence[_T]) -> _T:
        return min(options, key=self._rank)

    def some(self, options: Sequence[_T], most: int) -> list[_T]:
        return self.shuffled(options)[: self.one(range(1, most + 1))]

    def shuffled(self, options: Sequence[_T], name: Callable[[_T], object] = lambda option: option) -> list[_T]:
        return sorted(options, key=lambda option: self._rank(name(option)))

    def happens(self, chance: float, about: str) -> bool:
        return self._rank(f"{about}?") < chance * 2**64

    def for_draft(self, maker: str) -> Draws:
        """A draft depends on nothing but its maker and how many drafts that has made."""
        self._drafts[maker] += 1
        return ByName(f"{self._name}/{maker}/{self._drafts[maker]}")

    def _rank(self, option: object) -> int:
        return xxh3_64_intdigest(_encoded(_name(option)), self._seed)


def _name(option: object) -> str:
    """What an option is called in any build that has it."""
    match option:
        case RowView() | Table():
            return option.name
        case Field():
            return f"{option.column} {option.how}"
        case CallTemplate():
            return option.form
        case tuple():
            return " ".join(map(_name, option))
    return repr(option)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")

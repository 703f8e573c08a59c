"""Made-up words that sort, and start alike, as the real ones do.

Words form a tree by their prefixes. The branches of each node get new characters in their old order, so `ann`, `anna`
and `arno` might become `aki`, `akis` and `atel`. A choice depends on how many branches there are, not on what they say.
"""

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import chain, groupby
from string import ascii_lowercase, digits

_VOWELS, _CONSONANTS = "eiou", "dfgklmnprstv"
_BEYOND_ASCII = "àâäåçèéêëíîñóôöøúü" + "".join(map(chr, range(0x4E00, 0x5E00)))


class Pseudonyms:
    """For words in lower case, or for runs of digits. A word keeps its length, and an initial from a to z."""

    def __init__(self) -> None:
        self._branches: dict[str, dict[str, str]] = defaultdict(dict)
        self._branches[""] = {letter: letter for letter in ascii_lowercase}

    def fix(self, word: str, pseudonym: str, start: int = 0) -> None:
        """Take over these characters from `start` on, wherever no choice has been made."""
        for at in range(start, len(word)):
            branches = self._branches[word[:at]]
            if pseudonym[at] not in branches.values():
                branches.setdefault(word[at], pseudonym[at])

    def add(self, words: Iterable[str], avoided: Container[str] = ()) -> None:
        """Give each word a pseudonym, with none of the avoided texts in it if that can be helped.

        Earlier ones stay, and new ones go between them where there is room.
        """
        wanted: dict[str, set[str]] = defaultdict(set)
        for word in words:
            for at, character in enumerate(word):
                wanted[word[:at]].add(character)
        for prefix in sorted(wanted):
            branches = self._branches[prefix]
            ordered = sorted(wanted[prefix] | branches.keys())
            runs = [list(run) for is_old, run in groupby(ordered, branches.__contains__) if not is_old]
            for run in runs:
                low = max((new for old, new in branches.items() if old < run[0]), default="")
                high = min((new for old, new in branches.items() if old > run[-1]), default="\U0010ffff")
                chosen = _chosen(run, self.of(prefix), low, high, set(branches.values()), avoided)
                branches.update(zip(run, chosen, strict=True))

    def of(self, word: str) -> str:
        """The pseudonym of a word that was added, or of a prefix of one."""
        return "".join(self._branches[word[:at]][character] for at, character in enumerate(word))


def _chosen(run: list[str], before: str, low: str, high: str, taken: set[str], avoided: Container[str]) -> list[str]:
    """A character for each of the run, in order and between the bounds. It can be pronounced if there is room."""
    if run[0] in digits:
        pools = [digits[1:], digits]
    else:
        pools = [_CONSONANTS if before[-1:] in "aeiou" else _VOWELS, ascii_lowercase]
        pools += [] if run[-1].isascii() else [ascii_lowercase + _BEYOND_ASCII]
    endings = [before[at:] for at in range(len(before) + 1)]
    unwanted = taken | {c for c in ascii_lowercase if any(ending + c in avoided for ending in endings)}
    in_order = ([c for c in pool if low < c < high and c not in out] for out in (unwanted, taken) for pool in pools)
    in_any_order = ([c for c in pool if c not in taken] for pool in (pools[-1], _BEYOND_ASCII))
    free = next((free for free in chain(in_order, in_any_order) if len(free) >= len(run)), run)
    free = free[: max(len(run) * 4, 26)]
    noise = hashlib.shake_128(f"pseudonym {before}".encode()).digest(len(run))
    share = len(free) // len(run)
    slots = (free[number * share : (number + 1) * share] for number in range(len(run)))
    others = ([new for new in slot if new != old] or slot for old, slot in zip(run, slots, strict=True))
    return [slot[byte % len(slot)] for slot, byte in zip(others, noise, strict=True)]

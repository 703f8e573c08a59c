"""Made-up words that sort, and start alike, as the real ones do.

Words form a tree by their prefixes. The branches of each node get new characters in their old order, so `ann`, `anna`
and `arno` might become `aki`, `akis` and `atel`. A choice depends on how many branches there are, not on what they say.
"""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache
from itertools import chain, groupby
from string import ascii_lowercase, digits

_PAGE = 0x1000
_ACCENTED = "àâäåçèéêëíîñóôöøúü"
_VOWELS = frozenset("aeiouаеиоуыэюяαεηιουω")  # noqa: RUF001
_EASY = frozenset("eiou" "dfgklmnprstv" "аеиоу" "бвгдклмнпрст" "αεηιο" "δκλμνπρτ")  # fmt: skip
"""The letters of which words that can be pronounced are made."""


class Pseudonyms:
    """For words in lower case, or for runs of digits. A word keeps its length, its initial and its script."""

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
        self._branches[""] |= {initial: initial for initial in wanted[""] if initial.isalpha()}
        for prefix in sorted(wanted):
            branches = self._branches[prefix]
            ordered = sorted(wanted[prefix] | branches.keys())
            gaps = (gap for is_old, gap in groupby(ordered, branches.__contains__) if not is_old)
            runs = [list(run) for gap in gaps for _, run in groupby(gap, _alphabet_of)]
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
    alphabet = _alphabet_of(run[0])
    pools = _pools(alphabet, after_vowel=not before or before[-1] in _VOWELS)
    if alphabet == ascii_lowercase and not run[-1].isascii():
        pools += [ascii_lowercase + _ACCENTED, _letters("LATIN SMALL", 0)]
    endings = [before[at:] for at in range(len(before) + 1)]
    unwanted = taken | {c for c in alphabet[:64] if c.isalpha() and any(end + c in avoided for end in endings)}
    in_order = ([c for c in pool if low < c < high and c not in out] for out in (unwanted, taken) for pool in pools)
    in_any_order = ([c for c in pool if c not in taken] for pool in (pools[-1], _ACCENTED))
    free = next((free for free in chain(in_order, in_any_order) if len(free) >= len(run)), run)
    free = free[: max(len(run) * 4, 26)]
    noise = hashlib.shake_128(f"pseudonym {before}".encode()).digest(len(run))
    share = len(free) // len(run)
    slots = (free[number * share : (number + 1) * share] for number in range(len(run)))
    others = ([new for new in slot if new != old] or slot for old, slot in zip(run, slots, strict=True))
    return [slot[byte % len(slot)] for slot, byte in zip(others, noise, strict=True)]


def _pools(alphabet: str, *, after_vowel: bool) -> list[str]:
    """The characters to choose from, the best first."""
    if alphabet == digits:
        return [digits[1:], digits]
    return ["".join(c for c in sorted(_EASY) if c in alphabet and (c in _VOWELS) != after_vowel), alphabet]


@cache
def _alphabet_of(character: str) -> str:
    """What may stand for a character: `a` to `z` for `é`, and the Cyrillic letters for `ж`."""
    if character in digits:
        return digits
    if _script(character).startswith("LATIN"):
        return ascii_lowercase
    return _letters(_script(character), ord(character) // _PAGE) or character


@cache
def _letters(script: str, page: int) -> str:
    """A script's letters in one page of Unicode, but for those that a change of case would alter, as it does `ß`."""
    characters = map(chr, range(page * _PAGE, (page + 1) * _PAGE))
    return "".join(c for c in characters if c.isalpha() and c.upper().lower() == c and _script(c) == script)


def _script(character: str) -> str:
    """Such as `GREEK SMALL` or `HANGUL SYLLABLE`."""
    return " ".join(unicodedata.name(character, "").split()[:2])

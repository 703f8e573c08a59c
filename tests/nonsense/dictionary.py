"""A nonsense word for each word of an application's names, and the way back."""

import inspect
import re
from random import Random

from reapipe.model import lexicon

WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
CONSONANTS, VOWELS = "bdfgklmnprtvz", "aiou"
SYLLABLES = 3
"""The same for all, so that no nonsense word holds another."""


def plain(name):
    """One spelling for `createdAt`, `created_at` and `CreatedAt`."""
    return "_".join(WORD.findall(name)).lower()


class Dictionary:
    """It grows as it meets words. No nonsense occurs in `avoided`, so `restore` needs no context."""

    def __init__(self, seed, spellings=(), avoided=""):
        self.seed = seed
        self.spellings = dict(spellings)
        """From each word as it was spelt, such as `Id` or `ID`, to the nonsense in the same case."""
        self._words = {word.lower(): nonsense.lower() for word, nonsense in self.spellings.items()}
        self._originals = {nonsense: word for word, nonsense in self.spellings.items()}
        self._avoided = " ".join(set(re.findall(r"[a-z]+", (avoided + inspect.getsource(lexicon)).lower())))

    def rename(self, name):
        return WORD.sub(lambda word: self.spellings.get(word[0]) or self._spell(word[0]), name)

    def restore(self, text):
        """Put back the original of each nonsense word, wherever it stands."""

        def restore_run(run):
            parts, at, size = [], 0, 2 * SYLLABLES
            while at < len(run[0]):
                word = self._originals.get(run[0][at : at + size])
                parts.append(word or run[0][at])
                at += size if word else 1
            return "".join(parts)

        return re.sub(rf"[A-Za-z]{{{2 * SYLLABLES},}}", restore_run, text)

    def _spell(self, word):
        nonsense = self._words.get(word.lower()) or self._draw(word.lower())
        spelt = nonsense if word.islower() else nonsense.title() if word.istitle() else nonsense.upper()
        if spelt in self._originals:  # `IDs` beside `IDS`
            spelt = spelt[:-1] + nonsense[-1]
        self.spellings[word], self._originals[spelt] = spelt, word
        return spelt

    def _draw(self, word):
        rng, taken = Random(f"{self.seed} {word}"), set(self._words.values())
        while True:
            nonsense = "".join(rng.choice(CONSONANTS) + rng.choice(VOWELS) for _ in range(SYLLABLES))
            if nonsense not in taken and nonsense not in self._avoided:
                self._words[word] = nonsense
                return nonsense

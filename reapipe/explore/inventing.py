"""Make up values. Every name bears a mark, such as `reapipe-kxq-amber`, by which its row can be told as ours."""

import re
from itertools import product
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

from reapipe.jsontext import Json
from reapipe.model.usage import form_of
from reapipe.model.values import number, scalars, text

ANY_MARK = re.compile(r"reapipe[ _-][a-z]{3}[ _-]", re.IGNORECASE)
_WORDS = (
    "amber birch cedar delta ember fjord grove haven ivory jade kelp lotus maple nova opal pine reed sage tide wren"
)
_FAR_OFF = 900_000_000
"""Above any counted id, and within 32 bits."""


class Inventor:
    def __init__(self, random: Random) -> None:
        """The mark is drawn without a seed, so that no run takes another's rows for its own."""
        self._random, self._run = random, "".join(Random().choices("bcdfghjkmnpqrstvwxz", k=3))
        self.mark = f"reapipe-{self._run}"
        self._pattern = re.compile(rf"reapipe[ _-]?{self._run}", re.IGNORECASE)
        self._words = [word + ending for ending, word in product(["", *ascii_lowercase], _WORDS.split())]
        self._made, self._keys = 0, frozenset[str]()

    def is_marked(self, value: Json) -> bool:
        return any(self._pattern.search(text(one)) for one in scalars(value))

    def is_invented(self, value: Json) -> bool:
        """Whether no row but one of ours can have this value."""
        return self.is_marked(value) or text(value) in self._keys

    def word(self) -> str:
        turn, place = divmod(self._made, len(self._words))
        self._made += 1
        return f"{self.mark}-{self._words[place]}{'z' * turn}"

    def sentence(self) -> str:
        return self.word().replace("-", " ").capitalize()

    def text_like(self, example: str) -> str:
        """A new text of the same sort. Addresses lead to example.com, which is kept for such use."""
        match form_of(example):
            case "an e-mail address":
                return f"{self.word()}@example.com"
            case "a URL":
                return f"{example.partition(':')[0]}://example.com/{self.word()}"
        if " " in example:
            return self.sentence()
        folder, name, ending = re.fullmatch(r"(.*/|)([^./]*)(.*)", example, re.DOTALL).groups()  # type: ignore[union-attr]
        word = self.word().replace("-", "_") if "_" in name and "-" not in name else self.word()
        return folder + (word.upper() if name.isupper() else word.capitalize() if name[:1].isupper() else word) + ending

    def missing_key(self, example: Json) -> Json:
        """A key of the same format that no row has."""
        if number(example) is not None and len(text(example)) < len(str(_FAR_OFF)):
            key: Json = _FAR_OFF + self._random.randrange(10**8)
            key = key if number(example) == example else str(key)
        elif re.fullmatch(r"(?=.*\d)[\w=-]{9,}|[A-Za-z]{20,}", text(example)) and not ANY_MARK.match(text(example)):
            key = self.scrambled(text(example))
            key = key if isinstance(example, str) else int(key)
        else:
            key = self.text_like(text(example))
        self._keys |= {text(key)}
        return key

    def scrambled(self, token: str) -> str:
        """Its start stays, since that may say what sort of key it is."""
        letters = "abcdef" if re.fullmatch(r"#?[0-9a-fA-F-]+", token) else ascii_lowercase
        classes = (digits, letters, letters.upper() if letters != ascii_lowercase else ascii_uppercase)
        kept = max(len(token) - 12, 1)
        drawn = (self._random.choice(next((c for c in classes if one in c), one)) for one in token[kept:])
        return token[:kept] + "".join(drawn)

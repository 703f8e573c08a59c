"""Word nested descriptions as a run of sentences, since clauses within clauses can be read in several ways."""

import re
from typing import Protocol

from reapipe.model.program import Table
from reapipe.tasks.generator.english import noun, sentence
from reapipe.tasks.generator.unfair import require


class Spoken(Protocol):
    @property
    def table(self) -> Table: ...

    @property
    def is_name(self) -> bool: ...

    def phrase(self, narrator: "Narrator") -> str: ...


class Narrator:
    """Says a name in place. Any other description gets a sentence that finds its row, which is then `that issue`."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._found: dict[str, tuple[Spoken, str]] = {}
        """What `that issue` stands for, by the noun, until a later sentence has used it up."""

    def fork(self) -> "Narrator":
        other = Narrator()
        other._sentences, other._found = list(self._sentences), dict(self._found)
        return other

    def refer(self, one: Spoken) -> str:
        if one.is_name:
            return one.phrase(self)
        what = noun(one.table)
        if what in self._found:
            require(self._found[what][0] is one)
            return self._found[what][1]
        waiting = dict(self._found)
        phrase = one.phrase(self)
        self._sentences.append(sentence(f"find {phrase}"))
        has_rival = re.search(rf" (the|that) {re.escape(what)}\b", phrase)
        self._found = waiting | {what: (one, f"the {what} that you found" if has_rival else f"that {what}")}
        return self._found[what][1]

    def tell(self, *sentences: str) -> str:
        """These sentences, after those that find what they speak of."""
        return " ".join([*self._sentences, *sentences])

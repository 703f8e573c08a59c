"""Word nested descriptions as a run of sentences, since clauses within clauses can be read in several ways."""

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
        self._mentioned: list[tuple[str, bool]] = []
        """Each noun that has stood for a row, and whether that row was found."""
        self._found: dict[str, tuple[Spoken, str]] = {}
        """What `that issue` stands for, by the noun, until a later sentence has used it up."""

    def fork(self) -> "Narrator":
        other = Narrator()
        other._sentences, other._mentioned, other._found = [*self._sentences], [*self._mentioned], dict(self._found)
        return other

    def refer(self, one: Spoken) -> str:
        what = noun(one.table)
        if one.is_name:
            self._mentioned.append((what, False))
            return one.phrase(self)
        if what not in self._found:
            waiting, before = dict(self._found), len(self._mentioned)
            phrase = one.phrase(self)
            self._sentences.append(sentence(f"find {phrase}"))
            self._found = waiting | {what: (one, self._pointer(what, before))}
            self._mentioned.append((what, True))
        require(self._found[what][0] is one)
        return self._found[what][1]

    def _pointer(self, what: str, since: int) -> str:
        """The words for the row that has just been found, where `that issue` could mean another."""
        if (what, True) in self._mentioned:
            return f"the last {what} that you found"
        return f"the {what} that you found" if (what, False) in self._mentioned[since:] else f"that {what}"

    def tell(self, *sentences: str) -> str:
        """These sentences, after those that find what they speak of."""
        return " ".join([*self._sentences, *sentences])

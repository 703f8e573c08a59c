"""The structure of an application as a value: each decision about it, with the choices that came next."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

Aspect: TypeAlias = Literal[
    "reads", "keys", "tables", "references", "addresses", "formulas", "homes", "scopes", "deletes", "names"
]
Choice: TypeAlias = tuple[str, ...]
"""The names that were chosen. No names at all say that there is no such thing: no key, or no reference."""


class Decision(Struct, frozen=True):
    """One answer to a question about structure.

    | Aspect       | Subject                     | Choice                                          |
    | ------------ | --------------------------- | ----------------------------------------------- |
    | `reads`      | A tool                      | Its name, if it changes nothing                 |
    | `keys`       | A place in a tool's answers | The members that identify the objects there     |
    | `tables`     | Two such places             | The first, if both show rows of one table       |
    | `references` | A column                    | The table and the column that its values are    |
    | `addresses`  | A part of a request         | The table and the column that it names rows by  |
    | `formulas`   | A column                    | Its name, if it is computed and not stored      |
    | `names`      | Where a table comes from    | The table's name                                |
    | `homes`      | A place in a tool's answers | The table that its objects are rows of          |
    | `scopes`     | A table                     | Its name, if its key holds only within a parent |
    | `deletes`    | A column                    | What a delete of the row that it names does     |

    Only the user makes the last three.
    """

    aspect: Aspect
    subject: str
    choice: Choice
    runners_up: tuple[Choice, ...] = ()
    tools: tuple[str, ...] = ()
    """The tools whose programs rest on it."""


class Schema(Struct, frozen=True):
    decisions: tuple[Decision, ...] = ()

    def choosing(self, decision: Decision, choice: Choice) -> "Schema":
        """This schema, with one decision made otherwise."""
        others = (each for each in self.decisions if (each.aspect, each.subject) != (decision.aspect, decision.subject))
        return Schema((*others, Decision(decision.aspect, decision.subject, choice)))


class Decider:
    """Follows a schema wherever that has decided, and the data elsewhere. It notes every decision that it makes.

    A `given` decision holds if the data allows it. A `fixed` one is the user's: it always holds, and has no runners-up.
    """

    def __init__(self, given: Schema, fixed: Schema) -> None:
        self._fixed = {(each.aspect, each.subject): each.choice for each in fixed.decisions}
        self._given = {(each.aspect, each.subject): each.choice for each in given.decisions}
        self._made: dict[tuple[Aspect, str], Decision] = {}

    @property
    def schema(self) -> Schema:
        return Schema(tuple(self._made.values()))

    def fixed(self, aspect: Aspect, subject: str) -> Choice | None:
        return self._fixed.get((aspect, subject))

    def all_fixed(self, aspect: Aspect) -> set[str]:
        """Every name in the fixed choices of an aspect."""
        return {name for (own, _), choice in self._fixed.items() if own == aspect for name in choice}

    def note(self, aspect: Aspect, subject: str, choice: Choice) -> None:
        """Keep a decision that has no runners-up."""
        self._made[aspect, subject] = Decision(aspect, subject, choice)

    def choose(self, aspect: Aspect, subject: str, options: Sequence[Choice], tools: Iterable[str]) -> Choice:
        """One of the options that the data allows, which are given with the best first."""
        if self.fixed(aspect, subject) in options:
            options = [self._fixed[aspect, subject]]
        given = self._given.get((aspect, subject))
        choice = given if given is not None and given in options else options[0]
        others = tuple(option for option in dict.fromkeys(options) if option != choice)
        self._made[aspect, subject] = Decision(aspect, subject, choice, others, tuple(dict.fromkeys(tools)))
        return choice

    def affirms(self, aspect: Aspect, subject: str, yes: Choice, tools: Iterable[str], *, likely: bool) -> bool:
        """Decide a question that has only two answers."""
        return bool(self.choose(aspect, subject, [yes, ()] if likely else [(), yes], tools))

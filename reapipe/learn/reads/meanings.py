"""What a term of a filter may mean, and the uses of it by which a meaning is judged."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from reapipe.jsontext import Json
from reapipe.learn.reads.choices import EVERYTHING, Choice, Choices
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.model.expressions import Rule
from reapipe.model.fields import matcher
from reapipe.model.terms import keyword
from reapipe.model.values import Row

Passes: TypeAlias = Callable[[Listing, Row], bool]

WRONGLY_HIDDEN = 3
"""How much worse it is to rule out a row that was shown than to let one through."""


@dataclass(frozen=True)
class Meaning:
    """A rule by the names of its fields, so that it can carry over to another table."""

    fields: tuple[str, ...] = ()
    test: str = "eq"
    separator: str = ""
    every: bool = False
    special: Mapping[str, Choice] = field(default_factory=dict)

    @property
    def is_idle(self) -> bool:
        """Whether it rules no row out."""
        return not self.fields and all(choice == EVERYTHING for choice in self.special.values())

    @property
    def columns(self) -> set[str]:
        return {*self.fields, *(choice.column for choice in self.special.values())}


class Use(NamedTuple):
    """One use of a term: the rows that passed, and the rows that only this term can have ruled out."""

    listing: Listing
    value: Json
    passed: list[Row]
    failed: list[Row]

    def errors(self, passes: Passes, enough: float = math.inf) -> int:
        """How badly a test does here. Counting stops once there are enough errors."""
        errors = 0
        for rows, wanted, weight in ((self.passed, True, WRONGLY_HIDDEN), (self.failed, False, 1)):
            for row in rows:
                errors += weight * (passes(self.listing, row) != wanted)
                if errors > enough:
                    return errors
        return errors


def total_errors(uses: Iterable[Use], passes: Passes, enough: float) -> int:
    errors = 0
    for use in uses:
        if (errors := errors + use.errors(passes, enough - errors)) > enough:
            break
    return errors


class Sieve:
    """Applies meanings to one table's rows."""

    def __init__(self, fields: Fields) -> None:
        self.fields, self.choices = fields, Choices(fields)

    def choosing(self, choice: Choice) -> Passes:
        return lambda listing, row: self.choices.holds(choice, listing, row)

    def testing(self, meaning: Meaning, value: Json) -> Passes:
        if keyword(value) in meaning.special or not meaning.fields:
            return self.choosing(meaning.special.get(keyword(value), EVERYTHING))
        matches, read = matcher(Rule((), meaning.test, meaning.separator, meaning.every), value), self.fields.value
        return lambda listing, row: matches([read(name, listing.scope, row) for name in meaning.fields])

    def rule(self, meaning: Meaning) -> Rule:
        fields = tuple(self.fields.exprs[name] for name in meaning.fields)
        special = {value: choice.condition for value, choice in meaning.special.items()}
        return Rule(fields, meaning.test, meaning.separator, meaning.every, special)

    def adopted(self, theirs: Meaning) -> Meaning | None:
        """Another table's meaning in this one's terms, if it has the fields."""
        fields = tuple(name for name in theirs.fields if name in self.fields.exprs)
        special = {value: twin for value, choice in theirs.special.items() if (twin := self.choices.like(choice))}
        ours = Meaning(fields, theirs.test, theirs.separator, theirs.every, special)
        return ours if fields or not (theirs.fields or ours.is_idle) else None

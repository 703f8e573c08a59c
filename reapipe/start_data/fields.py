"""What sort of value a column holds, by its name and its examples."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from reapipe.episodes.variations import EMAIL, PROSE
from reapipe.jsontext import NUMBERS, Json
from reapipe.model import lexicon
from reapipe.model.expressions import Const
from reapipe.model.values import REST, Pointer
from reapipe.model.words import normal, stems
from reapipe.start_data.profiles import Profile

_PERSONAL = {
    "name": "name", "fullname": "name", "displayname": "name", "firstname": "first", "givenname": "first",
    "lastname": "last", "surname": "last", "familyname": "last",
    "login": "login", "username": "login", "handle": "login",
}  # fmt: skip
FAKED = {
    "city": "city", "town": "city", "street": "street_address", "address": "street_address", "company": "company",
    "zip": "postcode", "postcode": "postcode", "phone": "basic_phone_number", "isbn": "isbn13",
}  # fmt: skip
"""Faker's method for a member, by the last word of its name."""
_COLOUR = re.compile(r"#?[0-9a-fA-F]{6}")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


class Field:
    """A column, or a member within one, and the sort of value that it holds."""

    def __init__(self, profile: Profile, pointer: Pointer, held: Mapping[Pointer, Sequence[Json]]) -> None:
        self.pointer, self.values, self._profile, self._held = pointer, held[pointer], profile, held
        self.name = next(str(step) for step in reversed(pointer) if step != "*").rpartition(".")[2]
        self.is_column = len(pointer) == 1 + (pointer[0] == REST)
        column, distinct = str(pointer[0]), len(set(self.values))
        parents = [name for name in profile.owners if name in (*profile.layout.parents, *profile.table.key)]
        self.unique_within = () if profile.is_distinct(column) else tuple(parents or profile.owners)
        is_fixed = isinstance(profile.inserted.get(column), Const)
        self.is_name = (
            len(pointer) == 1
            and not is_fixed
            and (
                column in (profile.table.label, *profile.table.key)
                or (column in profile.looked_up and profile.is_distinct(column, self.unique_within) and distinct > 1)
            )
        )
        is_enum = not lexicon.ENUMERATIONS.isdisjoint(stems(self.name)[-1:])
        self.choices = profile.constraints.choices.get(column, [])
        within = profile.constraints.unique.get(column) if len(pointer) == 1 else None
        self.must_differ = within is not None
        """Whether the schema says that it is unique."""
        looks_chosen = not (self.is_name or self.must_differ) and (is_enum or 2 * distinct <= len(self.values))
        self.is_choice = looks_chosen or bool(self.choices)
        """Whether it takes one of a few values, which are then kept."""
        is_personal = self.kind in ("email", "login") and len(pointer) == 1 and distinct == len(self.values)
        self.is_unique = self.is_name or is_personal or (normal(self.name) == "slug" and len(pointer) == 1)
        if within is not None:
            self.unique_within = tuple(name for name in within if name in self.unique_within or not self.is_unique)
            self.is_unique = True

    @cached_property
    def kind(self) -> str | None:
        """A member of `Person`, `email`, `colour`, `label`, `prose` or a key of `FAKED`. None is never varied."""
        texts, last = [value for value in self.values if isinstance(value, str)], "".join(stems(self.name)[-1:])
        is_constant = len(set(texts)) == 1 and len(texts) > 1 and not (self.is_name or self.must_differ)
        if not texts or is_constant or self.choices:
            return None
        if _are_emails(texts) and last not in lexicon.IDS:
            return "email"
        if normal(self.name) in _PERSONAL and self._is_of_a_person:
            part = _PERSONAL[normal(self.name)]
            return "login" if part == "name" and all(one.islower() and " " not in one for one in texts) else part
        if self.is_name:
            return "label"
        if not self.is_column or self.is_choice:
            return None
        if last in ("color", "colour") and all(map(_COLOUR.fullmatch, texts)):
            return "colour"
        if last in FAKED and (last != "address" or all(" " in one for one in texts)):
            return last
        if normal(self.name) in lexicon.LABELS:
            return "label"
        return "prose" if any(PROSE.fullmatch(one) and len(one.split()) > 2 for one in texts) else None

    @property
    def _is_of_a_person(self) -> bool:
        """Whether it lies in a row of people, or beside an e-mail address in an object of its own."""
        holder = _holder(self.pointer)
        if holder == ("", ()):
            return self._profile.is_people
        return any(_holder(pointer) == holder and _are_emails(values) for pointer, values in self._held.items())

    @cached_property
    def numbers(self) -> list[float]:
        return sorted({value for value in self.values if type(value) in NUMBERS})

    @cached_property
    def sentences(self) -> list[str]:
        texts = (one for one in self.values if isinstance(one, str) and PROSE.fullmatch(one) and "\n" not in one)
        return list(
            dict.fromkeys(sentence for one in texts for sentence in _SENTENCE_END.split(one) if sentence[-1:] in ".!?")
        )


def _are_emails(values: Sequence[Json]) -> bool:
    return all(isinstance(value, str) and EMAIL.fullmatch(value) for value in values)


def _holder(pointer: Pointer) -> tuple[str, Pointer]:
    """The object that a member lies in. `From.Name` and `From.Address` are columns, and lie in one."""
    return str(pointer[0]).rpartition(".")[0], pointer[:-1]

"""Believable texts. People and places are Faker's; names, titles and prose are the examples' own, recombined."""

import posixpath
import random
import re
from collections.abc import Callable, Sequence
from string import Template
from typing import NamedTuple

from faker import Faker

from reapipe.episodes.variations import EMAIL, PROSE, WORDS, with_word
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import text
from reapipe.model.words import normal
from reapipe.start_data.fields import FAKED, Field

_ASIDES = ("({{first_name}})", "({{city}})", "({{company}})")
_QUALIFIERS = (
    *_ASIDES, "for {{company}}", "for {{first_name}} {{last_name}}", "in {{city}}", "in {{country}}",
    "in ${month}", "on ${day}s", "at {{last_name}} & {{last_name}}",
)  # fmt: skip
_REMARKS = (
    "{{first_name}} {{last_name}} has the details.", "Agreed with {{first_name}} on ${day}.",
    "{{company}} asked about this.", "See {{first_name}}'s notes from ${month}.", "This came up in {{city}}.",
    "Ask {{first_name}} first.", "{{first_name}} will follow up by ${day}.", "It matters to {{company}}.",
)  # fmt: skip
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = ("January", "March", "April", "June", "July", "September", "October", "December")
_STOPS = (".", "!", "?")
_CODE = re.compile(r"([^\d\s]{0,8}|[A-Z ]+)\d[\d.-]*")
_TOKEN = re.compile(r"(?=(\D*\d){3})[A-Za-z0-9+/=:]{20,}")
_PARAGRAPH = re.compile(r"(<\w+>)([^<]+)(</\w+>)")
_SHORT = 2
"""A name of up to so many words gets a word before it, and a longer one a phrase after it."""


class Person(NamedTuple):
    first: str
    last: str
    name: str
    login: str


class Texts:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self._faker = rng, Faker("en_US", use_weighting=False)
        self._faker.seed_instance(0)

    def person(self) -> Person:
        first, last = self._faker.first_name(), self._faker.last_name()
        login = self.rng.choice((f"{first}{last}", f"{first[0]}{last}", f"{first}{last[0]}", f"{first}-{last}"))
        return Person(first, last, f"{first} {last}", login.lower())

    def vary(self, field: Field, old: str, person: Callable[[], Person], *, is_first: bool = False) -> str:
        """Another text of the field's kind. On the first try, a name that recurs under each parent is kept."""
        if field.kind == "label" and (markup := _PARAGRAPH.fullmatch(old)):
            return markup[1] + self._label(field, markup[2]) + markup[3]
        match field.kind:
            case "email":
                return f"{person().login}@{self._faker.safe_domain_name()}"
            case "first" | "last" | "name" | "login" as part:
                return text(getattr(person(), part))
            case "colour":
                digits = f"{self.rng.getrandbits(24):06x}"
                return old[:-6] + (digits.upper() if old.isupper() else digits)
            case "label":
                return old if is_first and field.unique_within else self._label(field, old)
            case "prose":
                return self._prose(field, old)
            case None:
                return self._label(field, old) if field.is_unique else old
            case kind:
                return text(self._faker.format(FAKED[kind]))

    def _label(self, field: Field, old: str) -> str:
        """`Press` gives `Amber press`, `Fix the login` gives `Fix the login in Peru`, and `v1.2` gives `v3.10`."""
        parts = old.split()
        if _TOKEN.fullmatch(old):
            return re.sub(r"\w+", lambda run: "".join(self.rng.sample(run[0], len(run[0]))), old)
        if _CODE.fullmatch(old):
            return re.sub(r"\d+", lambda run: str(self.rng.randint(1, 2 * 10 ** len(run[0]))).zfill(len(run[0])), old)
        if len(parts) > _SHORT:
            return self._prose(field, old) if old.endswith(_STOPS) else self._qualified(old)
        if normal(field.name) in ("title", "subject") and not old.islower():
            return self._qualified(old)
        word = self.rng.choice(WORDS) if self.rng.random() < 0.7 else self._faker.last_name().lower()
        if len(parts) > 1 or old.istitle():
            return (
                f"{word.title() if old[0].isupper() else word} {old if old.istitle() and parts[1:] else _lowered(old)}"
            )
        word = word.upper() if old.isupper() else word
        return new if (new := with_word(old, word, is_name=True)) != old else f"{old}-{word}"

    def _qualified(self, old: str) -> str:
        """An English phrase would jar after a text in another language, so that gets an aside."""
        phrases = _QUALIFIERS if old.isascii() and len(old.split()) > _SHORT else _ASIDES
        return f"{old} {self._one_of(phrases)}"

    def _one_of(self, phrases: Sequence[str]) -> str:
        """Faker's own days and months follow the clock and the time zone."""
        phrase = Template(self.rng.choice(phrases))
        return str(self._faker.parse(phrase.substitute(day=self.rng.choice(_DAYS), month=self.rng.choice(_MONTHS))))

    def _prose(self, field: Field, old: str) -> str:
        if not PROSE.fullmatch(old):
            return old
        if not old.endswith(_STOPS):
            return old if "\n" in old else self._qualified(old)
        others = [one for one in self.rng.sample(field.sentences, min(len(field.sentences), 1)) if one not in old]
        remark = self._one_of(_REMARKS)
        return " ".join([old, *others[: self.rng.random() < 0.3], remark])


def slug(value: str) -> str:
    return text(FUNCTIONS["slug"](value))


def numbered(value: str, number: int) -> str:
    """`ann@example.com` gives `ann2@example.com`, and `Blue pen` gives `Blue pen 2`."""
    if parts := EMAIL.fullmatch(value):
        return f"{parts['stem']}{number}{parts['ending']}"
    stem, ending = posixpath.splitext(value)
    return f"{value} {number}" if " " in value else f"{stem}-{number}{ending}"


def _lowered(name: str) -> str:
    return name[0].lower() + name[1:] if name[1:2].islower() else name

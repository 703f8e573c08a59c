"""Read what a failed call's answer says."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, as_list, is_scalar, text
from reapipe.model.words import normal, stems

_MOST_REPEATS = 20
_NAME = r"""['"`]?[\w.-]*\w['"`]?"""
_LIST = re.compile(rf"{_NAME}(?:(?:,? (?:or|and) |\s?[,|]\s?){_NAME})+|(?<=[\[`])[\w-]+(?: [\w-]+)+(?=[\]`])")


@dataclass(eq=False)
class Failure:
    """A call that failed, or one of the several faults that its answer lists."""

    call: Call
    scope: Scope
    answer: Json
    """The answer as it would be with no other fault."""
    entry: Json = ABSENT
    """The part of the answer about this fault, where there are several."""

    @property
    def whole(self) -> bool:
        return self.entry is ABSENT

    @property
    def odd_members(self) -> tuple[str, ...]:
        return invented.members if (invented := self.call.record.invented) else ()

    @cached_property
    def said(self) -> str:
        echoes = [
            value for pointer in self.call.endpoint.arguments if isinstance(value := self.call.sent(pointer), dict)
        ]
        return "\n".join(_phrases(self.answer if self.whole else self.entry, echoes))

    @cached_property
    def _spoken(self) -> str:
        return f" {' '.join(stems(self.said))} "

    @cached_property
    def _own_words(self) -> str:
        """What it says, less the members that it repeats as they were sent, as in `Invalid data {"skip":-1}`."""
        said = self.said
        for pointer in self.call.endpoint.arguments:
            if is_scalar(value := self.call.sent(pointer)):
                said = re.sub(rf'"{re.escape(name_of(pointer))}": ?"?{re.escape(text(value))}"?(?=[,}}])', ";", said)
        return said

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.said, re.I))

    def mentions(self, name: str) -> bool:
        """Whether it holds a name, in any casing."""
        return bool(stems(name)) and any(
            f" {spelt} " in self._spoken for spelt in (" ".join(stems(name)), normal(name))
        )

    def quotes(self, value: Json) -> bool:
        spellings = (re.escape(text(v)) for v in as_list(value) if is_scalar(v) and v != "" and text(v) in self.said)
        return any(re.search(rf"(?<!\w){spelt}(?!\w)", self.said) for spelt in spellings)

    @cached_property
    def numbers(self) -> list[int]:
        """The numbers in it, any of which could be a bound."""
        found = {int(digits) for digits in re.findall(r"(?<![\w.])\d{1,9}(?!\w)", self._own_words)}
        return sorted(found - {self.call.status})

    @cached_property
    def lists(self) -> list[list[str]]:
        """The runs of names in it, as in `one of: draft, sent or paid`."""
        runs = (re.findall(r"[\w.-]*\w", found) for found in _LIST.findall(self._own_words))
        return [[name for name in run if name not in ("or", "and")] for run in runs]


def varied(failures: Sequence[Call], most: int) -> list[Call]:
    """At most so many failures, in order. One of each wording is taken before a second of any."""
    seen = Counter[tuple[int, str]]()
    repeats = {}
    for call in failures:
        wording = call.status, conventions.gist(call.answer)
        repeats[call] = seen[wording]
        seen[wording] += 1
    taken = sorted((call for call in failures if repeats[call] < _MOST_REPEATS), key=repeats.__getitem__)[:most]
    return sorted(taken, key=lambda call: call.time)


def is_envelope(name: str, value: Json) -> bool:
    """Whether a member of an error is part of every error, rather than named after what is at fault."""
    return name.lower() in lexicon.ERROR_MEMBERS and not isinstance(value, list | dict)


def _phrases(value: Json, echoes: list[Json]) -> Iterator[str]:
    """The texts in an answer, less the objects that it merely sends back."""
    if isinstance(value, dict) and value not in echoes:
        for name, member in value.items():
            if member and not is_envelope(name, member):
                yield name
            yield from _phrases(member, echoes)
    elif isinstance(value, list) and all(map(is_scalar, value)):
        yield ", ".join(map(text, value))
    elif isinstance(value, list):
        for item in value:
            yield from _phrases(item, echoes)
    elif is_scalar(value):
        yield text(value)

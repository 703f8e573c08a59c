"""Choose a value that the application should accept for a field: a new name, or one that other rows have."""

import re
from collections.abc import Sequence
from random import Random

from reapipe.explore.calls import Kind, Slot, Template
from reapipe.explore.columns import held, unique_values
from reapipe.explore.inventing import Inventor
from reapipe.explore.mirror import Mirror
from reapipe.jsontext import Json
from reapipe.learn.conventions import looks_random
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock, write_clock
from reapipe.model.usage import TEXT, form_of
from reapipe.model.values import ABSENT, as_list, is_blank, number, same, type_name
from reapipe.model.words import normal, stems
from reapipe.tasks.generator.views import Path

_DAY = 86400
_PROSE = re.compile(r"[^\W\d_][^{}<>=*]* [^{}<>=*]+")
_NAMES = frozenset(map(normal, (*lexicon.LABELS, *lexicon.NATURAL_KEYS)))


class Values:
    def __init__(
        self, mirror: Mirror, inventor: Inventor, random: Random, templates: Sequence[Template], *, cautious: bool
    ) -> None:
        """A `cautious` one keeps clear of values that could affect other rows."""
        self._cautious = cautious
        self._mirror, self._inventor, self._random = mirror, inventor, random
        self._addressed: dict[tuple[str, Path], set[Kind]] = {}
        for template in templates:
            for slot in template.slots_as("address"):
                self._addressed.setdefault((slot.table, slot.path), set()).add(template.kind)

    def new(self, slot: Slot, old: Json = ABSENT) -> Json:
        """Unlike `old`, where there is a choice."""
        if isinstance(slot.value, list):
            item = slot._replace(value=next(iter(slot.value or self.held(slot)), None))
            return [] if item.value is None else [self.new(item, next(iter(as_list(old)), ABSENT))]
        if is_far_reaching(slot) and self._cautious:
            return False if isinstance(slot.value, bool) else ABSENT
        if is_far_reaching(slot) or slot.value is None:
            return slot.value
        if isinstance(slot.value, bool):
            return not old if isinstance(old, bool) else slot.value
        if self.is_free_text(slot):
            return self._inventor.text_like(slot.value or "Some words")
        if self._names_row(slot) and (slot.is_key or looks_random(slot.value)):
            return self._inventor.missing_key(slot.value)
        if clock := read_clock(slot.value):
            return write_clock(clock.seconds + _DAY * self._random.randint(1, 300), clock.format)
        taken = unique_values(self._mirror.rows(slot.table), slot.path) if slot.path else []
        if taken and (unused := self._unused(slot, taken)) is not None:
            return unused
        return self._random.choice([one for one in self.choices(slot) if not same(one, old)] or [slot.value])

    def _unused(self, slot: Slot, taken: Sequence[Json]) -> Json:
        """For a column that may be unique. A word may also be one of a few choices, so only caution makes one up."""
        if all(type(one) is int for one in (slot.value, *taken)):
            lowest, highest = min(taken), max(taken)
            drawn = (self._random.randint(lowest, highest) for _ in range(20))
            return next((one for one in drawn if one not in taken), highest + 1)
        if not (self._cautious and isinstance(slot.value, str)):
            return None
        return self._inventor.word() if slot.value.isalpha() else self._inventor.scrambled(slot.value)

    def choices(self, slot: Slot) -> list[Json]:
        """The recorded value, and those of its type in its column."""
        example = next(iter(as_list(slot.value)), None)
        spelt = (slot._replace(value=example).spelling(one) for one in self.held(slot))
        alike = (one for one in spelt if type_name(one) == type_name(example) and not self._inventor.is_marked(one))
        return [one for one in dict.fromkeys([example, *alike]) if not is_blank(one)]

    def held(self, slot: Slot) -> list[Json]:
        return held(self._mirror.rows(slot.table), slot.path) if slot.table else []

    def is_free_text(self, slot: Slot) -> bool:
        """Whether it is a name or prose, and not one of a few words or a text with a syntax of its own."""
        value = next(iter(slot.value), None) if isinstance(slot.value, list) else slot.value
        if not isinstance(value, str):
            return False
        if self._names_row(slot):
            return not looks_random(value) and number(value) is None
        if (form := form_of(value)) != TEXT:
            return form in ("an e-mail address", "a URL") or (
                form == "empty" and normal(slot.name) in lexicon.OPTIONAL_TEXTS
            )
        if normal(slot.name) in _NAMES | lexicon.OPTIONAL_TEXTS | lexicon.TEXTS:
            return True
        is_words = bool(_PROSE.fullmatch(value)) or (value.isalpha() and len(self.held(slot)) > 3)
        return is_words and self._never_repeats(slot) and lexicon.VOCABULARIES.isdisjoint(stems(slot.name))

    def is_handle(self, slot: Slot) -> bool:
        """Whether a row is deleted by the column that it fills, and so must keep a value there."""
        return "delete" in self._addressed.get((slot.table, slot.path), ())

    def is_name(self, slot: Slot) -> bool:
        """Whether it is a plain text that a person chose."""
        values = as_list(slot.value)[:1]
        is_text = all(isinstance(one, str) and form_of(one) == TEXT and not looks_random(one) for one in values)
        return is_text and self.is_free_text(slot)

    def _names_row(self, slot: Slot) -> bool:
        return slot.pointer[0] == "path" or slot.is_key or (slot.table, slot.path) in self._addressed

    def _never_repeats(self, slot: Slot) -> bool:
        values = [one for one in self.held(slot) if not self._inventor.is_marked(one)]
        return len(set(values)) == len(values)


def is_far_reaching(slot: Slot) -> bool:
    return not lexicon.FAR_REACHING.isdisjoint(stems(slot.name)) and not isinstance(slot.value, str)

"""What recorded calls sent, summed up so that a later call can be told to be like them or not."""

from __future__ import annotations

import re

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.clocks import read_clock
from reapipe.model.uuids import UUID
from reapipe.model.values import is_blank, number, text

TEXT = "text"
_FORMATS = {
    "an e-mail address": re.compile(r"[^@\s]+@[^@\s]+\.\w+"),
    "a URL": re.compile(r"[a-z]+://\S+"),
    "a UUID": UUID,
    "a colour": re.compile(r"#[0-9a-fA-F]{6}"),
}
_SPELT_AS_TEXT = frozenset({*_FORMATS, "a number", "a fraction", "zero", "a negative number", "a time", "a boolean"})


class Usage(Struct, frozen=True, omit_defaults=True):
    """What was sent at one place of a request: a parameter, a member, or the items of a list."""

    forms: tuple[str, ...] | None = None
    """The forms of the values, as `form_of` names them. None allows any, and none at all says it was never sent."""
    words: tuple[str, ...] | None = None
    """The only values that are known to work, as `words_of` splits them."""
    special: tuple[str, ...] = ()
    """Values that stand for a condition and are known to work, whatever their form."""
    types: tuple[str, ...] = ()
    """The only JSON types that a write can store here."""
    members: dict[str, Usage] | None = None
    """For an object that is read member by member."""
    open: bool = False
    """Whether members that are not listed do no harm."""
    required: tuple[str, ...] = ()
    """The members that were never left out."""
    items: Usage | None = None
    ignored: bool = False
    """Whether the program makes no use of it."""

    def allows_form(self, value: Json) -> bool:
        """Free text may look like anything but nothing, and a whole number may stand where fractions did."""
        if self.forms is None or (form := form_of(value)) in self.forms:
            return True
        if TEXT in self.forms and isinstance(value, str):
            return form in _SPELT_AS_TEXT
        return form == "a number" and "a fraction" in self.forms


def form_of(value: Json) -> str:
    """What sort of value this is, finer than its JSON type: `"3"` is a number, and `"2024-05-01"` a time."""
    if value is None:
        return "null"
    if is_blank(value):
        return "empty"
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, bool) or value in ("true", "false"):
        return "a boolean"
    if read_clock(value):
        return "a time"
    if (amount := number(value)) is not None:
        if amount <= 0:
            return "a negative number" if amount else "zero"
        return "a fraction" if amount % 1 else "a number"
    return next((form for form, pattern in _FORMATS.items() if pattern.fullmatch(value)), TEXT)


def words_of(value: Json) -> list[str]:
    """The parts of a value such as `tags,authors`."""
    return [text(value)] if isinstance(value, dict | list) else [part.strip() for part in text(value).split(",")]

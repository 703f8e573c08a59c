"""Names and values as they are said in a sentence."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import VARIANT, text
from reapipe.model.words import plural, singular, words

_OPAQUE = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|(?=[A-Za-z]*\d)[A-Za-z0-9]{14}|^\w{16,}$|^[\[{<]|\"|://")
_ADJECTIVE = re.compile(r".*(ed|able|ible|ive)|read|private|public|done|complete|hidden|visible|open|urgent|[io]n .+")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]")
_LONGEST = 120
_EPOCH = 10**9
"""A number this large is a clock's or a machine's."""


def noun(table: str) -> str:
    *first, last = [word for word in words(table) if not word.isdigit()] or ["item"]
    return " ".join([*first, singular(last)])


def nouns(table: str) -> str:
    return plural(noun(table))


@lru_cache(maxsize=4096)
def attribute(column: str) -> str:
    """`due_on` is the due date, and `data.project_id` the project."""
    names = [name for name in column.split(".") if name not in lexicon.UNSPOKEN_HOLDERS] or [column]
    parts = [word for name in names for word in words(name)]
    if len(parts) > 1 and parts[-1] in ("id", "ids"):
        parts[-2:] = [parts[-2] if parts[-1] == "id" else plural(parts[-2])]
    elif len(parts) > 1 and parts[-1] in ("on", "at"):
        parts[-1] = "date"
    said = " ".join(parts)
    return lexicon.SPOKEN_AS.get(said) or re.sub(r"^from ", "sender ", said) or quoted(column)


def counted(column: str) -> str | None:
    """What a column of numbers counts, if its name says so: `stars_count` and `count.stars` count stars."""
    said = attribute(column)
    rest = re.sub(r"^(count|num|number of) | count(er)?$", "", said)
    is_plural = singular(rest) != rest
    return rest if is_plural else plural(rest) if rest != said else None


def is_person(table: str) -> bool:
    return noun(table).rpartition(" ")[2] in lexicon.PERSON_NOUNS


def is_category(column: str) -> bool:
    """Whether its name says that a column takes one of a few fixed values."""
    return not lexicon.ENUMERATIONS.isdisjoint(words(column)[-1:])


def is_moment(value: Json) -> bool:
    return isinstance(value, str) and bool(_MOMENT.match(value))


def adjective(column: str) -> str | None:
    """What a row is when this flag is true, if its name says so."""
    said = attribute(column)
    return said.removeprefix("is ") if said.startswith("is ") or _ADJECTIVE.fullmatch(said) else None


def preposition(table: str) -> str:
    """How a row stands to its parent."""
    last = noun(table).rpartition(" ")[2]
    return "on" if last in lexicon.REMARKS else "of" if last in lexicon.SNAPSHOTS else "in"


def a(phrase: str) -> str:
    return f"an {phrase}" if re.match(r"[aeio]|u(?!s[ea]|ni)", phrase) else f"a {phrase}"


def series(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def quoted(value: Json) -> str:
    return f'"{value}"' if isinstance(value, str) else text(value)


def sentence(clause: str) -> str:
    return clause[0].upper() + clause[1:] + "."


def is_sayable(value: Json) -> bool:
    """Whether a person would put this value in a sentence."""
    if isinstance(value, str):
        return (
            0 < len(value) <= _LONGEST and value.isprintable() and value == value.strip() and not _OPAQUE.search(value)
        )
    return isinstance(value, int | float) and abs(value) < _EPOCH


@lru_cache(maxsize=4096)
def is_topic(column: str) -> bool:
    """Whether a person would ask about this column, or choose rows by it."""
    short = attribute(column).count(" ") < 3
    return (
        short and column[:1] not in "@#" and VARIANT not in column and lexicon.UNSPOKEN.isdisjoint(words(column)[-1:])
    )

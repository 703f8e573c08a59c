"""Names and values as they are said in a sentence."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.program import Table
from reapipe.model.values import VARIANT, text
from reapipe.model.words import plural, singular, words

_OPAQUE = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|(?=[A-Za-z]*\d)[A-Za-z0-9]{14}|^\w{24,}$|^[\[{<]|\"|://|^[\w+/]+=+$")
_ADJECTIVE = re.compile(
    r"\w*(ed|able|ible|ive)|read|private|public|done|complete|hidden|open|urgent|empty|sticky|internal|[io]n \w+"
)
_NO_NOUN = re.compile(
    r"^(is|has|can|allow|use|show|enable|ignore|inherit|apply|auto|who)\b|\b(at|on|by|to|of|in|for|from|with|since|until"
    r"|only|who|\w*[^e]ed|read|write|configure|descr?|dttm|utc|gmt|ts|avg|num|ram|[^aeiouy ]+)$|\d| who "
)
"""A name that would read badly after `the`: it begins or ends as no noun does, or is cut short."""
_LONGEST, _MOST_PARTS = 120, 4
_EPOCH = 10**9
"""A number this large is a clock's or a machine's."""


def noun(table: Table) -> str:
    """What one of its rows is called. A name that is only a member's, such as `saveds`, gives way to the route's."""
    own = _one(table.name)
    literals = re.findall(r"/([A-Za-z_-]+)", table.route or "") if own.endswith("ed") or own in table.key else []
    return _one(literals[-1]) if literals else own


def nouns(table: Table) -> str:
    return plural(noun(table))


@lru_cache(maxsize=1024)
def _one(name: str) -> str:
    *first, last = [word for word in words(name) if not word.isdigit()] or ["item"]
    return " ".join([*first, singular(last)])


@lru_cache(maxsize=4096)
def attribute(column: str) -> str:
    """`due_on` is the due date, and `data.project_id` the project. `spent_on` is no noun, and so is quoted."""
    said = _plainly(column)
    is_nested = len(_spoken(column)) > 1 and said == " ".join(words(" ".join(_spoken(column))))
    return f"{quoted(column)} value" if not said or _NO_NOUN.search(said) or is_nested else said


def item_of(column: str) -> str:
    """What one item of a list is called."""
    said = attribute(column)
    return f"{quoted(column)} entry" if '"' in said else _one(said)


def items(column: str) -> str:
    """What the items of a list are called together."""
    said = attribute(column)
    return f"{quoted(column)} entries" if '"' in said else said if singular(said) != said else plural(said)


def _spoken(column: str) -> list[str]:
    return [name for name in column.split(".") if name not in lexicon.UNSPOKEN_HOLDERS] or [column]


@lru_cache(maxsize=4096)
def _plainly(column: str) -> str:
    *holders, own = _spoken(column)
    if len(holders) == 1 and holders[0] in lexicon.NAMED_ENTRIES:
        return " ".join([*words(own), singular(holders[0])])
    if holders == ["status"] and own in lexicon.ENUMERATIONS:
        return own
    parts = list(words(" ".join([*holders, own])))
    if len(parts) > 1 and parts[-1] in ("id", "ids"):
        parts[-2:] = [parts[-2] if parts[-1] == "id" else plural(parts[-2])]
    elif len(parts) == 2 and parts[0] in lexicon.EVENTS and parts[1] in ("on", "at", "dttm", "timestamp"):
        parts = [lexicon.EVENTS[parts[0]], "date" if parts[0] == "due" else "time"]
    said = " ".join(parts)
    return lexicon.SPOKEN_AS.get(said) or re.sub(r"^from ", "sender ", said)


def counted(column: str) -> str | None:
    """What a column of numbers counts, if its name says so: `stars_count` and `count.stars` count stars."""
    said = _plainly(column)
    rest = re.sub(r"^(count|num|number of) | count(er)?$", "", said)
    if _NO_NOUN.search(rest) or rest in lexicon.ENUMERATIONS:
        return None
    return rest if singular(rest) != rest else plural(rest) if rest != said else None


def last_word(name: str) -> str:
    return "".join(words(name)[-1:])


def is_person(name: str) -> bool:
    return _one(name).rpartition(" ")[2] in lexicon.PERSON_NOUNS


def is_category(column: str) -> bool:
    """Whether its name says that a column takes one of a few fixed values."""
    return last_word(column) in lexicon.ENUMERATIONS


def adjective(column: str) -> str | None:
    """What a row is when this flag is true, if its name says so."""
    said = _plainly(column).removeprefix("is ")
    return said if _ADJECTIVE.fullmatch(said) else None


def preposition(table: Table, parent: Table) -> str:
    """How a row stands to its parent."""
    last = noun(table).rpartition(" ")[2]
    return "on" if last in lexicon.REMARKS else "of" if last in lexicon.SNAPSHOTS or is_person(parent.name) else "in"


def a(phrase: str) -> str:
    """With its article, unless it is a plural."""
    if singular(last := phrase.rpartition(" ")[2]) != last:
        return phrase
    return f"an {phrase}" if re.match(r'"?([aeio]|u(?!s[ea]|ni))', phrase.lower()) else f"a {phrase}"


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


def can_say(value: Json) -> bool:
    """Whether it is a short value, a flat entry or a short list of those."""
    if isinstance(value, dict):
        parts = [part for part in value.values() if part != ""]
        return 0 < len(parts) <= _MOST_PARTS and all(is_sayable(part) or type(part) is int for part in parts)
    if isinstance(value, list):
        return 0 < len(value) <= _MOST_PARTS and all(not isinstance(item, list) and can_say(item) for item in value)
    return is_sayable(value)


@lru_cache(maxsize=4096)
def is_topic(column: str) -> bool:
    """Whether a person would ask about this column, or choose rows by it."""
    is_short = len(words(" ".join(_spoken(column)))) < 4
    is_ours = column[:1] in "@#_" or VARIANT in column
    return is_short and not is_ours and last_word(column) not in lexicon.UNSPOKEN

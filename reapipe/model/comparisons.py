"""The tests that a filter can make of a row's value, and the words that applications use for them."""

import fnmatch
import glob
import operator
import re
from collections.abc import Callable
from typing import Any

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.values import ABSENT, as_list, is_blank, number, text
from reapipe.model.words import words

Test = Callable[[Json, Json], bool]

_FLAGS = {"true": 1, "false": 0}


def _equal(value: Json, wanted: Json) -> bool:
    """Equality across types, since a query string spells everything as text."""
    if value is None or value is ABSENT:
        return wanted is None or wanted is ABSENT or wanted == "null"
    if isinstance(value, bool):
        return text(wanted).lower() in (lexicon.YES if value else lexicon.NO)
    if isinstance(value, int | float):
        return value == number(wanted) or (isinstance(wanted, bool | str) and _FLAGS.get(text(wanted)) == value)
    return text(value) == text(wanted)


def equality_keys(value: Json) -> set[int]:
    """What to index a value by. Whatever it passes `eq` for has one of these among its `wanted_keys`."""
    return {_key(item) for item in (value if type(value) is list else [value])}


def wanted_keys(wanted: Json) -> set[int]:
    flags = [flag for flag, words in ((True, lexicon.YES), (False, lexicon.NO)) if text(wanted).lower() in words]
    amounts = [] if (amount := number(wanted)) is None else [amount]
    return equality_keys([wanted, text(wanted), *amounts, *flags])


def _key(value: Json) -> int:
    return hash(value if isinstance(value, int | float) else text(None if value is ABSENT else value))


def _ordered(compare: Callable[[Any, Any], bool]) -> Test:
    def test(value: Json, wanted: Json) -> bool:
        if is_blank(value) or is_blank(wanted):
            return False
        if (ours := read_clock(value)) and (theirs := read_clock(wanted)):
            return compare(ours.seconds, theirs.seconds)
        numbers = number(value), number(wanted)
        return compare(text(value), text(wanted)) if None in numbers else compare(*numbers)

    return test


def _same_moment(value: Json, wanted: Json) -> bool:
    """Whether a clock falls on the day, or in the second, that another names."""
    ours, theirs = read_clock(value), read_clock(wanted)
    return bool(ours and theirs and 0 <= ours.seconds - theirs.seconds < theirs.resolution)


def _until(value: Json, wanted: Json) -> bool:
    """An upper bound that takes in the whole of its day."""
    return _same_moment(value, wanted) or _ordered(operator.le)(value, wanted)


def _textual(test: Callable[[str, str], bool]) -> Test:
    return lambda value, wanted: not is_blank(value) and test(text(value).casefold(), text(wanted).casefold())


def _like(value: str, pattern: str) -> bool:
    """SQL's `%` or a shell's `*`. With neither, a pattern matches anywhere."""
    escaped = re.sub(r"([\[?])", r"[\1]", pattern).replace("%", "*")
    return fnmatch.fnmatchcase(value, escaped) if "*" in escaped else pattern in value


def _matches(value: Json, pattern: Json) -> bool:
    """The plain part of regular expressions: anchors, `.`, `.*` and `|`. It needs no backtracking."""
    return isinstance(value, str) and any(fnmatch.fnmatchcase(value, _glob(one)) for one in text(pattern).split("|"))


def is_plain_pattern(pattern: Json) -> bool:
    """Whether a regular expression keeps to the part that `matches` understands."""
    return not re.search(r"[\\\[(){+?*]", re.sub(r"\\\W|\.\*", "", text(pattern)))


def _glob(pattern: str) -> str:
    parts = re.findall(r"\\.|\.\*|.", pattern.removeprefix("^").removesuffix("$"), re.S)
    inner = "".join({".*": "*", ".": "?"}.get(part) or glob.escape(part[-1]) for part in parts)
    return "*" * (not pattern.startswith("^")) + inner + "*" * (not pattern.endswith("$"))


def _any(test: Test) -> Test:
    """A list passes when one of its items does."""
    return lambda value, wanted: (
        any(test(item, wanted) for item in value) if type(value) is list else test(value, wanted)
    )


def _is_null(value: Json, wanted: Json) -> bool:
    return is_blank(value) != (text(wanted).lower() in lexicon.NO)


_eq, _contains, _alike = _any(_equal), _any(_textual(operator.contains)), _any(_textual(_like))

TESTS: dict[str, Test] = {
    "eq": _eq,
    "ne": lambda value, wanted: not _eq(value, wanted),
    "ieq": _any(_textual(operator.eq)),
    "in": lambda value, wanted: any(_eq(value, one) for one in as_list(wanted)),
    "contains": _contains,
    "lacks": lambda value, wanted: not _contains(value, wanted),
    "contains_exactly": _any(lambda value, wanted: isinstance(value, str) and text(wanted) in value),
    "word_starts": _any(_textual(lambda value, wanted: bool(re.search(rf"(?<!\w){re.escape(wanted)}", value)))),
    "word": _any(_textual(lambda value, wanted: bool(re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", value)))),
    "starts": _any(_textual(str.startswith)),
    "ends": _any(_textual(str.endswith)),
    "like": _alike,
    "unlike": lambda value, wanted: not _alike(value, wanted),
    "matches": _any(_matches),
    "during": _any(_same_moment),
    "until": _any(_until),
    "gte": _any(_ordered(operator.ge)),
    "gt": _any(_ordered(operator.gt)),
    "lte": _any(_ordered(operator.le)),
    "lt": _any(_ordered(operator.lt)),
    "named_in": lambda value, wanted: isinstance(value, str) and value.lower() in words(text(wanted)),
    "null": _is_null,
    "not_null": lambda value, wanted: not _is_null(value, wanted),
}

NEGATIVE_TESTS = ("ne", "lacks", "unlike")

_SPELLINGS = {
    "eq": ": = == := ?= eq equals equal exact is in any anyof all cs value",
    "ne": "! != <> :- :! :!= ?!= n ne neq not nin notin notany out except exclude isnot notequals",
    "ieq": "iexact ieq eqi ie",
    "contains": ":~ *= contains icontains containsi includes search match matches cont ct ic text",
    "lacks": ":-~ notcontains ncontains notcontainsi nct nic",
    "starts": ":~^ ^= startswith istartswith starts prefix sw isw",
    "ends": ":~$ $= endswith iendswith ends suffix ew iew",
    "like": "~ ?~ =~ ~= like ilike",
    "unlike": "!~ notlike notilike nlike",
    "matches": "regex regexp",
    "during": "date day on",
    "gte": ">= :>= ?>= gte ge gteq min from since greaterthanequal",
    "gt": "> :> gt after above greaterthan",
    "lte": "<= :<= ?<= lte le lteq max to until lessthanequal",
    "lt": "< :< lt before below lessthan",
    "null": "null isnull empty",
    "not_null": "nnull notnull isnotnull exists has",
}

OPERATORS = {spelling: test for test, spellings in _SPELLINGS.items() for spelling in spellings.split()}


def conventional_test(spelling: str) -> str | None:
    """The test that an operator usually stands for, be it spelt `$gte`, `_gte`, `GTE` or `gte_`."""
    return OPERATORS.get(spelling) or OPERATORS.get(re.sub(r"[\s_$]", "", spelling).lower())

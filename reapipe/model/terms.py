"""What every filter comes down to, however it is spelt: terms, joined into groups."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from reapipe.jsontext import Json
from reapipe.model.comparisons import conventional_test
from reapipe.model.values import text
from reapipe.model.words import normal, words

MAX_DEPTH = 32

Joiner: TypeAlias = Literal["and", "or", "not"]


class UnreadableFilter(ValueError):
    pass


class Term(NamedTuple):
    field: str
    """Empty for a bare word."""
    operator: str
    value: Json

    @property
    def name(self) -> str:
        return f"{self.field} {self.operator}".strip()

    @property
    def spelt(self) -> str:
        """The field with its value, as in `state=all`."""
        return f"{self.field}={keyword(self.value)}"


class Group(NamedTuple):
    joiner: Joiner
    """`not` holds when none of the parts does."""
    parts: tuple[Filter, ...]


Filter: TypeAlias = Term | Group


class Reading(NamedTuple):
    """One way to take a term."""

    field: str
    test: str
    operator: str = ""


def all_of(parts: Iterable[Filter]) -> Group:
    return Group("and", tuple(parts))


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise UnreadableFilter("the filter is nested too deeply")


def terms(part: Filter) -> Iterator[Term]:
    if isinstance(part, Term):
        yield part
    else:
        for child in part.parts:
            yield from terms(child)


def uses(part: Filter) -> Iterator[tuple[str, Json]]:
    """The name and value of each term, and of each `or` and `not` as if that were a term too."""
    if isinstance(part, Term):
        yield part.name, part.value
        if isinstance(part.value, list) and len(part.value) > 1:
            yield f"{part.name} with several values", True
        return
    if part.joiner == "not" or (part.joiner == "or" and len(part.parts) > 1):
        yield f"`{part.joiner}`", True
    for child in part.parts:
        yield from uses(child)


def conjuncts(part: Filter) -> list[Term]:
    """The terms that every row which passes a filter must pass."""
    if isinstance(part, Term):
        return [part]
    if part.joiner == "and" or (part.joiner == "or" and len(part.parts) == 1):
        return [term for child in part.parts for term in conjuncts(child)]
    return []


def mentioned(part: Filter) -> set[str]:
    """The fields that a filter names, alone and with their values."""
    return {name for term in terms(part) for name in (term.field, term.spelt)}


def keyword(value: Json) -> str:
    """One spelling for a value that stands for a condition, such as `ALL` or `True`."""
    return text(value).lower()


_RANGE_WORDS = ("between", "range", "><")
_RANGE = re.compile(r"(\*|-?\d[\d:.TZ-]*?)(?:\.\.| TO )(\*|-?\d[\d:.TZ-]*)")


def comparison(field: str, operator: str, value: Json) -> Filter:
    """A term, or two where it gives a range."""
    bounds = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(bounds, str) and (match := _RANGE.fullmatch(bounds)):
        return _between(field, *match.groups())
    if operator.strip("$_").lower() in _RANGE_WORDS:
        ends = value if isinstance(value, list) else re.split("[,|]", text(value))
        if len(ends) == 2:
            return _between(field, *ends)
    return Term(field, operator, value)


def _between(field: str, low: Json, high: Json) -> Group:
    return all_of(Term(field, operator, end) for operator, end in ((">=", low), ("<=", high)) if end != "*")


_OPERATED = re.compile(r"(n?eq|[gl]te?|i?like|n?in|cs|is(?=\.))[.:](.+)|(><|[<>!]=?|!?~)(.+)", re.S)
_LISTING_OPERATORS = ("in", "nin", "cs")


def plain_term(name: str, value: Json) -> Filter:
    """The term of an ordinary parameter, whose value may start with an operator, as in `gte.3` and `>3`."""
    if isinstance(value, list) and value and all(isinstance(one, str) and _OPERATED.fullmatch(one) for one in value):
        return all_of(plain_term(name, one) for one in value)
    if not isinstance(value, str):
        return Term(name, "", value)
    if value.startswith("not.") and _OPERATED.fullmatch(value[4:]):
        return Group("not", (plain_term(name, value[4:]),))
    if match := _OPERATED.fullmatch(value):
        operator, rest = match[1] or match[3], match[2] or match[4]
        listed = [one.strip('"') for one in rest.strip("(){}").split(",")]
        return comparison(name, operator, listed if operator in _LISTING_OPERATORS else rest)
    field, _, last = name.replace("__", "_").rpartition("_")
    if field and last in _RANGE_WORDS and isinstance(ranged := comparison(field, last, value), Group):
        return ranged
    return comparison(name, "", value[1:-1] if re.fullmatch('"[^"]+"', value) else value)


def readings(term: Term) -> Iterator[Reading]:
    """The conventional ways to take a term, the likeliest first: `year_gte` and `min_year` both compare `year`."""
    if term.operator:
        if test := conventional_test(term.operator):
            yield Reading(term.field, test, normal(term.operator))
        return
    yield Reading(term.field, "eq")
    parts = words(term.field)
    for size in (2, 1):
        for field, operator in ((parts[:-size], parts[-size:]), (parts[size:], parts[:size])):
            if field and (test := conventional_test("".join(operator))):
                yield Reading("_".join(field), test, "".join(operator))

"""One tolerant parser for the filter syntaxes that applications put inside a parameter.

`status:draft+tag:x`, `name LIKE '%a%' and n > 2`, `is:unread invoice` and `{"n": {"$gt": 2}}` all become terms.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from reapipe.jsontext import Json
from reapipe.model.comparisons import conventional_test
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import as_list, text
from reapipe.model.words import words

MAX_LENGTH = 8192
MAX_DEPTH = 32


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


class Group(NamedTuple):
    joiner: Literal["and", "or", "not"]
    parts: tuple[Term | Group, ...]


def terms(part: Term | Group) -> Iterator[Term]:
    if isinstance(part, Term):
        yield part
    else:
        for child in part.parts:
            yield from terms(child)


def parse_filter(source: Json) -> Group:
    if len(text(source)) > MAX_LENGTH:
        raise UnreadableFilter(f"a filter may be {MAX_LENGTH} characters long at most")
    if isinstance(source, str) and source.lstrip()[:1] in ("{", "[") and (parsed := FUNCTIONS["parse"](source)):
        source = parsed
    return Group("and", (_Parser(source).read() if isinstance(source, str) else _from_json(source, "", 0),))


def plain_term(name: str, value: Json) -> Term:
    """The term of an ordinary parameter, whose value may start with an operator, as in `gte.3` and `>3`."""
    if isinstance(value, str) and (match := re.fullmatch(r"(n?eq|[gl]te?|i?like|in|is)[.:](.+)|([<>]=?)(.+)", value)):
        rest = match[2] or match[4]
        return Term(name, match[1] or match[3], rest.strip("()").split(",") if match[1] == "in" else rest)
    return Term(name, "", value)


def readings(term: Term) -> Iterator[tuple[tuple[str, ...], str]]:
    """The conventional ways to take a term as the words of a field's name and a test, the likeliest first."""
    if term.operator:
        if test := conventional_test(term.operator):
            yield words(term.field), test
        return
    parts = words(term.field)
    if parts[:1] in (("filter",), ("filters",), ("where",)) and parts[1:]:
        parts = parts[1:]
    yield parts, "eq"
    for size in (2, 1):
        for field, spelling in ((parts[:-size], parts[-size:]), (parts[size:], parts[:size])):
            if field and (test := conventional_test("".join(spelling))):
                yield field, test


def _from_json(source: Json, field: str, depth: int) -> Term | Group:
    if depth > MAX_DEPTH:
        raise UnreadableFilter("the filter is nested too deeply")
    if isinstance(source, list) and not field:
        joiner: Literal["and", "or"] = "or" if depth and all(isinstance(item, str) for item in source) else "and"
        return Group(joiner, tuple(_from_json(item, "", depth + 1) for item in source))
    if not isinstance(source, dict):
        return Term(field, "", source) if field else _Parser(text(source)).read()
    if "value" in source and (named := _first_of(source, "field", "column", "key", "property", "name")):
        return Term(named, _first_of(source, "op", "operator", "comparator") or "=", source["value"])
    parts: list[Term | Group] = []
    for name, value in source.items():
        if (word := name.strip("$_").lower()) in ("and", "or", "not") and isinstance(value, list | dict):
            parts.append(Group(word, tuple(_from_json(item, field, depth + 1) for item in as_list(value))))
        elif field and conventional_test(name):
            parts.append(Term(field, name, value))
        else:
            parts.append(_from_json(value, f"{field}.{name}".lstrip("."), depth + 1))
    return Group("and", tuple(parts))


def _first_of(source: Mapping[str, Json], *names: str) -> str:
    return next((source[name] for name in names if isinstance(source.get(name), str)), "")


_QUOTED = r"""'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*\""""
_VALUE = rf"{_QUOTED}|\[[^\]]*\]|\([^()]*\)|[^\s()+,;&|]+"
_FIELD = r"""[^\W\d][\w.]*(?:`[^`]*`|(?<=\.)"[^"]*")?"""
_SYMBOL = r"=[a-z]{2,4}=|:-?~[\^$]?|:[<>]=?|:[-!](?!\d)|[?!=<>~^$*]?[=~]|<>|[<>]|:(?!//)"
_SPOKEN = r"(?:not\s+)?(?:i?like|in|contains)|is(?:\s+not)?(?=\s+null)|eq|neq?|[gl][te]|[gl]te|startswith|endswith"
_TERM = re.compile(rf"({_FIELD})(?:\s*({_SYMBOL})\s*|\s+({_SPOKEN})(?:\s+|(?=[(\[])))({_VALUE})", re.I)
_WORD = re.compile(rf"{_QUOTED}|[^\s()+,;&|]+")
_AND = re.compile(r"(?:and\b|&&?|[+;])", re.I)
_OR = re.compile(r"(?:or\b|\|\|?|,)", re.I)
_NOT = re.compile(r"not\b|[-!](?=[\w(\"])", re.I)
_OPEN, _CLOSE, _SPACE = re.compile(r"\("), re.compile(r"\)"), re.compile(r"\s*")


class _Parser:
    def __init__(self, source: str) -> None:
        self._source, self._at = source, 0

    def read(self) -> Group:
        group = self._alternatives(0)
        if self._at < len(self._source):
            raise UnreadableFilter(f"cannot read the filter from character {self._at + 1}")
        return group

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        for part in (_SPACE, pattern):
            if match := part.match(self._source, self._at):
                self._at = match.end()
        return match

    def _alternatives(self, depth: int) -> Group:
        options: list[list[Term | Group]] = [[]]
        while True:
            if self._take(_OR):
                options.append([])
            elif not self._take(_AND):
                if (part := self._operand(depth)) is None:
                    return Group(
                        "or", tuple(Group("and", tuple(parts)) for parts in options if parts or not options[1:])
                    )
                options[-1].append(part)

    def _operand(self, depth: int) -> Term | Group | None:
        if depth > MAX_DEPTH:
            raise UnreadableFilter("the filter is nested too deeply")
        if self._take(_NOT):
            if (part := self._operand(depth + 1)) is None:
                raise UnreadableFilter("nothing follows a negation")
            return Group("not", (part,))
        if self._take(_OPEN):
            group = self._alternatives(depth + 1)
            if not self._take(_CLOSE):
                raise UnreadableFilter("a bracket is not closed")
            return group
        if match := self._take(_TERM):
            field, symbol, spoken, value = match.groups()
            operator = symbol or " ".join(spoken.lower().split())
            return Term(
                re.sub('[`"]', "", field),
                operator[1:-1] if operator[1:2].isalpha() and symbol else operator,
                _value(value),
            )
        return Term("", "", _value(match[0])) if (match := self._take(_WORD)) else None


def _value(spelt: str) -> Json:
    if len(spelt) > 1 and spelt[0] + spelt[-1] in ("[]", "()"):
        return [_value(item[0]) for item in _WORD.finditer(spelt[1:-1])]
    if len(spelt) > 1 and spelt[0] == spelt[-1] and spelt[0] in "'\"":
        return re.sub(r"\\(.)|'(')", lambda match: match[1] or match[2], spelt[1:-1])
    return None if spelt.lower() == "null" else spelt

"""One tolerant parser for the filter languages that applications put inside a parameter.

It reads `status:draft+tag:x`, `name LIKE '%a%' and n > 2`, `is:unread #work invoice`, `contains(name,'a')`,
`n=gt=2;name==a*` and `(n,gt,2)~or(name.eq.a)` alike.
"""

import re

from reapipe.jsontext import Json
from reapipe.model.terms import Filter, Group, Term, UnreadableFilter, all_of, check_depth, comparison

_QUOTED = r"""'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""
_BARE = r"[^\s()+,;&|]+(?:\+\d\d:\d\d)?"
_VALUE = rf"{_QUOTED}|\[[^\[\]]*\]|\([^()]*\)|{_BARE}"
_FIELD = r"""(?<!\w)[^\W\d][\w.]{0,80}(?:(?<=\.)(?:`[^`]*`|"[^"]*"))?"""
_SYMBOL = r"=[a-z]{2,4}=|:-?~[\^$]?|:[<>!]?=|:[<>]|:[-!](?!\d)|\?[!<>]=|[?!=<>~^$*]?[=~]|<>|[<>]|:(?!//)"
_SHORT = r"eq|neq?|[gl]te?|[gl]e|i?like|in"
_SPOKEN = rf"(?:not\s+)?(?:i?like|in|contains)|is(?:\s+not)?(?=\s+null)|{_SHORT}|(?:starts|ends)\s?with"
_FUNCTION = rf"contains|startswith|endswith|{_SHORT}"

_COMPARISONS = (
    rf"(?P<field>{_FIELD})\.(?P<operator>{_FUNCTION})\(\s*(?P<value>{_QUOTED})\s*\)",
    rf"(?P<operator>{_FUNCTION})\(\s*(?P<field>{_FIELD})\s*,\s*(?P<value>{_VALUE})\s*\)",
    rf"\((?P<field>{_FIELD}),(?P<operator>{_SHORT}),(?P<value>[^()]*)\)",
    rf"(?P<value>{_QUOTED})\s+(?P<operator>in)\s+(?P<field>{_FIELD})",
    rf"(?P<field>{_FIELD})\s*(?P<operator>{_SYMBOL})\s*(?P<value>{_VALUE})",
    rf"(?P<field>{_FIELD})\s+(?P<operator>{_SPOKEN})(?:\s+|(?=[(\[]))(?P<value>{_VALUE})",
    rf"(?P<field>{_FIELD})\.(?P<operator>{_SHORT}|is)\.(?P<value>{_VALUE})",
    r"(?P<field>[#@!])(?P<operator>)(?P<value>\w[\w/-]*)(?![^\s()])",
)
_BETWEEN = rf"({_FIELD})\s+(?:between\s+({_VALUE})\s+and|(-?\d[\d.]*)\s+to)\s+({_VALUE})"
"""These are slow to compile, and most parameters hold one word, so they are compiled when first needed."""
_WORD = re.compile(rf"{_QUOTED}|{_BARE}")
_AND = re.compile(r"~?and\b|&&?|[+;]", re.I)
_OR = re.compile(r"~?or\b|\|\|?|,", re.I)
_NOT = re.compile(r"not\b|[-!](?=[\w(\"#])", re.I)
_OPEN, _CLOSE, _SPACE = re.compile(r"\("), re.compile(r"\)"), re.compile(r"\s*")


def parse_text(source: str) -> Group:
    return _Parser(source).read()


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
        options = [self._conjunction(depth)]
        while self._take(_OR):
            options.append(self._conjunction(depth))
        if len(options) > 1 and not all(option.parts for option in options):
            raise UnreadableFilter("an alternative is empty")
        return Group("or", tuple(options))

    def _conjunction(self, depth: int) -> Group:
        parts: list[Filter] = []
        while True:
            joined = self._take(_AND)
            if (part := self._operand(depth)) is None:
                if joined:
                    raise UnreadableFilter(f"nothing follows {joined[0]}")
                return all_of(parts)
            parts.append(part)

    def _operand(self, depth: int) -> Filter | None:
        check_depth(depth)
        if _OR.match(self._source, self._at):
            return None
        if part := self._comparison():
            return part
        if self._take(_NOT):
            if (negated := self._operand(depth + 1)) is None:
                raise UnreadableFilter("nothing follows a negation")
            return Group("not", (negated,))
        if self._take(_OPEN):
            group = self._alternatives(depth + 1)
            if not self._take(_CLOSE):
                raise UnreadableFilter("a bracket is not closed")
            return group
        return Term("", "", _unquoted(word[0])) if (word := self._take(_WORD)) else None

    def _comparison(self) -> Filter | None:
        if self._source.isalnum():
            return None
        if match := self._take(re.compile(_BETWEEN, re.I)):
            return comparison(match[1], "between", [_value(match[2] or match[3]), _value(match[4])])
        for pattern in _COMPARISONS:
            if match := self._take(re.compile(pattern, re.I)):
                return _compared(re.sub('[`"]', "", match["field"]), match["operator"], match["value"])
        return None


def _compared(field: str, operator: str, spelt: str) -> Filter:
    operator = " ".join(operator.lower().split())
    if re.fullmatch("=[a-z]+=", operator):
        operator = operator.strip("=")
    if re.fullmatch(_QUOTED, spelt):
        return Term(field, operator, _unquoted(spelt))
    if spelt[:1] in ("'", '"', "[") and not spelt.endswith("]"):
        raise UnreadableFilter(f"the value of {field} is not closed")
    return comparison(field, operator, _value(spelt))


def _value(spelt: str) -> Json:
    if spelt[:1] + spelt[-1:] in ("[]", "()"):
        items = re.findall(rf"""\s*({_QUOTED}|[^,\s][^,]*)""", spelt[1:-1])
        return [_scalar(item.strip()) for item in items]
    return _scalar(spelt)


def _scalar(spelt: str) -> Json:
    return None if spelt.lower() == "null" else _unquoted(spelt)


def _unquoted(spelt: str) -> str:
    if re.fullmatch(_QUOTED, spelt):
        return re.sub(r"\\(.)|'(')", lambda match: match[1] or match[2], spelt[1:-1])
    return spelt

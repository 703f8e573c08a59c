"""Read a request's query string and headers into a `Query` and its `Preferences`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias

from reapipe.model.exchange import Request
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.rows import split_outside

ONE_OBJECT = "application/vnd.pgrst.object+json"

_NAME = r'(?:"[^"]+"|[\w$][\w$ ]*)'
_ITEM = re.compile(
    rf"(?P<spread>\.\.\.)?(?:(?P<alias>{_NAME}):)?(?P<name>{_NAME}|\*)(?P<hints>(?:!\w+)*)(?:\((?P<inner>.*)\))?", re.S
)
_TEST = re.compile(r"(?P<not>not\.)?(?P<operator>[a-z]+)(?:\((?P<each>any|all)\))?\.(?P<value>.*)", re.S)
_LOGIC = re.compile(r"(?P<not>not\.)?(?P<joiner>and|or)\((?P<parts>.*)\)", re.S)
_ORDER = re.compile(rf"(?P<name>{_NAME})(?:\.(?P<way>asc|desc))?(?:\.nulls(?P<nulls>first|last))?")
_AGGREGATES = ("count", "sum", "avg", "min", "max")


class Test(NamedTuple):
    """`pages=not.gt.3`. An operator that takes a list has one as its value."""

    column: str
    operator: str
    value: str | tuple[str, ...]
    negated: bool = False


class Logic(NamedTuple):
    joiner: str
    parts: tuple["Condition", ...]
    negated: bool = False


Condition: TypeAlias = Test | Logic


class Order(NamedTuple):
    column: str
    descending: bool
    nulls_first: bool


@dataclass
class Item:
    """One part of `select`: a column, `*`, or embedded rows with a query of their own."""

    name: str
    alias: str
    query: "Query | None" = None
    hint: str = ""
    is_inner: bool = False
    is_spread: bool = False


@dataclass
class Query:
    items: list[Item]
    conditions: list[Condition] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    offset: int = 0
    limit: int | None = None
    parameters: list[tuple[str, str]] = field(default_factory=list)
    """What spelt its conditions and its order."""

    @classmethod
    def of(cls, request: Request) -> "Query":
        query = _selecting(dict(request.query).get("select") or "*")
        for name, value in request.query:
            if name not in ("select", "columns", "on_conflict"):
                query._take(name, value)
        if request.method in ("GET", "HEAD") and (span := dict(request.headers).get("range")):
            if not (found := re.fullmatch(r"(?:items=)?([0-9]{1,15})-([0-9]{0,15})", span)):
                raise Untranslatable(f"Cannot read the range {span[:100]}.")
            ends = [int(found[2]) + 1] if found[2] else []
            ends += [] if query.limit is None else [query.offset + query.limit]
            query.offset = max(query.offset, int(found[1]))
            query.limit = max(min(ends) - query.offset, 0) if ends else None
        return query

    @property
    def embeds(self) -> list[tuple[Item, "Query"]]:
        return [(item, item.query) for item in self.items if item.query]

    @property
    def tests(self) -> list[Test]:
        return [test for condition in self.conditions for test in _tests(condition)]

    @property
    def equalities(self) -> dict[str, str]:
        """What every row that it picks must hold."""
        tests = (one for one in self.conditions if isinstance(one, Test) and not one.negated)
        return {test.column: test.value for test in tests if test.operator == "eq" and isinstance(test.value, str)}

    def _take(self, name: str, value: str) -> None:
        first, _, rest = name.partition(".")
        if rest and name not in ("not.and", "not.or"):
            inner = next((query for item, query in self.embeds if first in (item.alias, item.name)), None)
            if inner is None:
                raise Untranslatable(f"select does not embed {first[:100]}.")
            inner._take(rest, value)
        elif name in ("limit", "offset"):
            if not re.fullmatch("[0-9]{1,15}", value):
                raise Untranslatable(f"{name} must be a whole number.")
            setattr(self, name, int(value))
        else:
            self.parameters.append((name, value))
            if name == "order":
                self.orders += map(_order, split_outside(value, ",", '"'))
            elif name.removeprefix("not.") in ("and", "or"):
                self.conditions.append(_condition(name + value))
            else:
                self.conditions.append(_test(name, value))


class Preferences(NamedTuple):
    """What `Prefer` and `Accept` ask for."""

    stated: dict[str, str]
    one_object: bool

    @classmethod
    def of(cls, request: Request) -> Self:
        parts = (part.strip() for name, value in request.headers if name == "prefer" for part in value.split(","))
        stated = {name: value for name, _, value in (part.partition("=") for part in parts if part)}
        if unread := [name for name in stated if name in ("tx", "timezone", "max-affected", "params")]:
            raise Untranslatable(f"The copy cannot read the preference {unread[0]}.")
        accept = dict(request.headers).get("accept", "")
        if re.search(r"csv|geo\+json|pgrst\.plan|nulls=stripped|octet-stream", accept):
            raise Untranslatable("The copy answers in plain JSON only.")
        return cls(stated, "vnd.pgrst.object" in accept)

    @property
    def returns_rows(self) -> bool:
        return self.stated.get("return") == "representation"


def items_of(source: str) -> tuple[str, ...]:
    """The values in `(a,"b,c")` or `{a,b}`."""
    if source[:1] + source[-1:] not in ("()", "{}"):
        raise Untranslatable(f"Cannot read {source[:100]} as a list.")
    return tuple(unquoted(item.strip()) for item in split_outside(source[1:-1], ",", '"'))


def unquoted(source: str) -> str:
    is_quoted = len(source) > 1 and source[0] == source[-1] == '"'
    return re.sub(r"\\(.)", r"\1", source[1:-1]) if is_quoted else source


def _selecting(source: str) -> Query:
    items = []
    for part in split_outside(source, ",", '"'):
        if not (found := _ITEM.fullmatch(part.strip())) or (found["name"] in _AGGREGATES and found["inner"] == ""):
            raise Untranslatable(f"The copy selects columns and embedded rows, and cannot select {part[:100]}.")
        name, hints = unquoted(found["name"]), found["hints"].split("!")[1:]
        inner = None if found["inner"] is None else _selecting(found["inner"])
        hint = next((hint for hint in hints if hint not in ("inner", "left")), "")
        items.append(Item(name, unquoted(found["alias"] or name), inner, hint, "inner" in hints, bool(found["spread"])))
    return Query(items)


def _condition(source: str) -> Condition:
    if found := _LOGIC.fullmatch(source := source.strip()):
        parts = tuple(map(_condition, split_outside(found["parts"], ",", '"')))
        return Logic(found["joiner"], parts, bool(found["not"]))
    column, _, rest = source.partition(".")
    test = _test(column, rest)
    return test._replace(value=unquoted(test.value)) if isinstance(test, Test) and type(test.value) is str else test


def _test(column: str, source: str) -> Condition:
    if not (re.fullmatch(_NAME, column) and (found := _TEST.fullmatch(source))):
        raise Untranslatable(f"Cannot read the filter {column[:100]}={source[:100]}.")
    column, operator, value, negated = unquoted(column), found["operator"], found["value"], bool(found["not"])
    if found["each"]:
        parts = tuple(Test(column, operator, one) for one in items_of(value))
        return Logic("or" if found["each"] == "any" else "and", parts, negated)
    return Test(column, operator, items_of(value) if operator == "in" else value, negated)


def _tests(condition: Condition) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    else:
        yield from (test for part in condition.parts for test in _tests(part))


def _order(source: str) -> Order:
    if not (found := _ORDER.fullmatch(source.strip())):
        raise Untranslatable(f"The copy sorts by a table's own columns, and cannot sort by {source[:100]}.")
    descending = found["way"] == "desc"
    return Order(unquoted(found["name"]), descending, found["nulls"] == "first" if found["nulls"] else descending)

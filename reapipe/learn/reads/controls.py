"""Tell apart the parameters that sort a list, those that page it, and those that filter it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.reads.listings import Listing
from reapipe.learn.rows.drafts import Call, Endpoint, ResponseLocation
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import (
    ROW,
    Absent,
    Column,
    Const,
    Expr,
    If,
    Input,
    Items,
    Object,
    Role,
    Template,
    apply,
    walk,
)
from reapipe.model.fields import conventional_rule, field_named
from reapipe.model.filters import parse_filter, read_filter
from reapipe.model.inputs import dotted, name_of, parameters
from reapipe.model.orders import read_directions, read_order
from reapipe.model.terms import Term, UnreadableFilter, keyword, terms
from reapipe.model.values import Pointer, is_list, is_scalar, leaves, number, text
from reapipe.model.words import normal, stems

_FLAGS = ("0", "1", "true", "false")
_SHORTEST_TOKEN, _LOOKS_BACK, _LARGEST_OFFSET = 4, 5, 1000
_UNNAMED = 0.5
"""The merit of a small number that nothing names. The pages then show whether it is a position."""


class Sending(NamedTuple):
    listing: Listing
    value: Json


Sent: TypeAlias = Mapping[Pointer, Sequence[Sending]]
"""Each free parameter, with the calls that sent it."""


class Controls(NamedTuple):
    """The parts of a request that page a list."""

    limit: Pointer | None = None
    position: Pointer | None = None
    end: Pointer | None = None
    start: Pointer | None = None
    """An offset that may be sent instead of a page number."""


class OrderControls(NamedTuple):
    by: Expr
    direction: Expr


def inputs_in(part: object) -> list[Pointer]:
    return [node.pointer for node in walk(part) if isinstance(node, Input)]


def term_of(parameter: str) -> Term:
    """The term that a plain parameter spells, by its dotted pointer."""
    place, _, name = parameter.partition(".")
    pointer = (place, name) if place == "query" else (place, *name.split("."))
    return next(terms(read_filter([(pointer, "")], {})), Term(name, "", ""))


def fixed_roles(endpoint: Endpoint) -> dict[str, Role]:
    """The parts of a request that are spoken for, and those that must be named to be read whole or at all."""
    bound = [pointer for binding in endpoint.bindings for pointer in binding.pointers]
    shaping = [
        p
        for location in endpoint.locations
        for each in _within(location)
        for p in inputs_in((each.conditions, each.expansions))
    ]
    shaping += [*total_switches(endpoint), *endpoint.context]
    roles: dict[str, Role] = {dotted(p): "other" for p in (*shaping, *bound) if p[0] != "path"}
    for pointer in endpoint.arguments:
        if not any(p[: len(pointer)] == pointer for p in bound) and (role := _role_of_whole(endpoint, pointer)):
            roles.setdefault(dotted(pointer), role)
    return roles


def total_switches(endpoint: Endpoint) -> list[Pointer]:
    """The flags that add something to the answer's envelope and are named for a count, as `count=1` is."""
    named = (pointer for pointer in endpoint.arguments if conventions.has(name_of(pointer), lexicon.COUNTS))
    return [pointer for pointer in named if _adds_to_envelope(endpoint.successes, pointer)]


def _adds_to_envelope(calls: Sequence[Call], pointer: Pointer) -> bool:
    sending = [call for call in calls if pointer in call.options]
    if not all(keyword(call.sent(pointer)) in _FLAGS for call in sending):
        return False
    usual = {place for call in calls if pointer not in call.options for place in around_rows(call)}
    added = (place for call in sending for place in around_rows(call) if place not in usual)
    return any(conventions.has(name_of(place), lexicon.COUNTS) for place in added)


def _within(location: ResponseLocation) -> list[ResponseLocation]:
    return [location, *(inner for child in location.children.values() for inner in _within(child))]


def _role_of_whole(endpoint: Endpoint, pointer: Pointer) -> Role | None:
    if pointer[0] == "path" or isinstance(pointer[-1], int):
        return "term"
    if "*" in pointer or not any(isinstance(call.sent(pointer), dict) for call in endpoint.calls):
        return None
    if normal(name_of(pointer)) in lexicon.FILTERS and not _holds_controls(endpoint, pointer):
        return "expression"
    return "term" if conventions.has(name_of(pointer), lexicon.ORDERS) else None


def _holds_controls(endpoint: Endpoint, pointer: Pointer) -> bool:
    """Whether an object called `query` or `filter` also says how to sort or page."""
    members = {normal(name_of(inner)) for inner in endpoint.arguments if inner[:-1] == pointer}
    return not members.isdisjoint(lexicon.QUERY_CLAUSES)


def free_parameters(listings: Sequence[Listing], roles: Mapping[str, Role]) -> Sent:
    sent: dict[Pointer, list[Sending]] = defaultdict(list)
    for listing in listings:
        for pointer, value in parameters(listing.call.inputs, roles):
            if roles.get(dotted(pointer)) != "other":
                sent[pointer].append(Sending(listing, value))
    return dict(sent)


def filter_role(pointer: Pointer, sendings: Sequence[Sending], vocabulary: Mapping[str, Expr]) -> Role:
    """Whether a parameter is one term, or holds an expression of several."""
    try:
        found = [term for _, value in sendings for term in terms(parse_filter(value))]
    except UnreadableFilter:
        return "term"
    named = conventions.has(name_of(pointer), lexicon.FILTERS | lexicon.SEARCHES)
    is_field = field_named(vocabulary, name_of(pointer)) is not None
    fielded = any(term.field and (named or field_named(vocabulary, term.field)) for term in found)
    return "expression" if fielded and not is_field else "term"


def order_controls(sent: Sent, vocabulary: Mapping[str, Expr]) -> OrderControls:
    keys: list[Expr] = []
    direction: Expr = Absent()
    for pointer, sendings in sent.items():
        name, values = name_of(pointer), [value for _, value in sendings]
        if _orders_by_brackets(name, values, vocabulary):
            keys += (key for key in _keys_in_brackets(pointer, vocabulary) if key not in keys)
        elif _is_direction(name, values):
            direction = _direction(pointer, values)
        elif _is_order(name, values, vocabulary):
            is_descending = stems(name)[-1] in ("desc", "descending")
            keys.append(
                If(Input(pointer), Template((Input(pointer), Const(" desc")))) if is_descending else Input(pointer)
            )
    return OrderControls(Items(tuple(keys)) if keys[1:] else keys[0] if keys else Absent(), direction)


def _is_direction(name: str, values: Sequence[Json]) -> bool:
    if any(None in read_directions(value) or isinstance(value, dict) for value in values):
        return False
    spoken = all("sc" in text(value).lower() for value in values)
    return spoken or conventions.has(name, lexicon.DIRECTIONS)


def _orders_by_brackets(name: str, values: Sequence[Json], vocabulary: Mapping[str, Expr]) -> bool:
    """Whether a parameter is like `order[title]=desc` or `$sort[title]=-1`."""
    head, _, field = name.rstrip("]").partition("[")
    is_field = field_named(vocabulary, field) is not None and not conventions.has(field, lexicon.DIRECTIONS)
    is_order = conventions.has(head, lexicon.ORDERS) and not any(None in read_directions(value) for value in values)
    return is_field and (is_order or _is_direction(name, values))


def _keys_in_brackets(pointer: Pointer, vocabulary: Mapping[str, Expr]) -> Iterator[Expr]:
    """One for the field that was sent, and one for each other column that could stand in its place."""
    head, _, sent = name_of(pointer).rstrip("]").partition("[")
    columns = (expr.name for expr in vocabulary.values() if isinstance(expr, Column) and expr.of == ROW)
    for field in dict.fromkeys((sent, *filter(str.isidentifier, columns))):
        value = Input((*pointer[:-1], f"{head}[{field}]"))
        yield If(apply("sent", value), Object(((field, value),)))


def _direction(pointer: Pointer, values: Sequence[Json]) -> Expr:
    """A flag usually asks for descending order, unless it is called `ascending`."""
    sent = Input(pointer)
    if stems(name_of(pointer))[-1:] in (("asc",), ("ascending",)) and "sc" not in text(values[0]).lower():
        return If(apply("sent", sent), apply("not", apply("boolean", sent)))
    return sent


def _is_order(name: str, values: Sequence[Json], vocabulary: Mapping[str, Expr]) -> bool:
    wishes = [wish for value in values for wish in read_order(value)]
    fields = bool(wishes) and all(field_named(vocabulary, wish.name) for wish in wishes)
    if conventions.has(name, lexicon.ORDERS):
        plain = set(stems(name)) <= lexicon.ORDERS | lexicon.ORDER_QUALIFIERS
        return (plain or fields) and not any(text(value).isdigit() for value in values)
    if normal(name) in lexicon.FILTERS:
        return False
    directed = any(wish.descending is not None for wish in wishes) and not isinstance(values[0], dict)
    is_other = conventions.has(name, lexicon.SELECTIONS | lexicon.EXCLUSIONS | lexicon.SEARCHES)
    several = len({wish.name for wish in wishes}) > 1 and len(wishes) == len(values) and not is_other
    return (
        fields and (directed or several or normal(name) in lexicon.SHORT_ORDERS) and not field_named(vocabulary, name)
    )


def paging_controls(listings: Sequence[Listing], sent: Sent, vocabulary: Mapping[str, Expr]) -> Iterator[Controls]:
    """The ways to read some parameters as paging, the likeliest first."""
    end = next((p for p in sent if normal(name_of(p)) == "end" and _is_count(sent[p])), None)
    sizes = {p: _limit_merit(p, sent[p], vocabulary) for p in sent if p != end}
    limit = max((p for p in sizes if sizes[p] > 0), key=sizes.__getitem__, default=None)
    places = {p: _position_merit(p, sent[p], listings, vocabulary) for p in sent if p not in (limit, end)}
    position = max((p for p in places if places[p] > 0), key=places.__getitem__, default=None)
    counted = [p for p in places if _is_count(sent[p])]
    page = next((p for p in counted if _last_name(p) in lexicon.PAGES), None)
    start = next((p for p in counted if _last_name(p) in lexicon.OFFSETS), None)
    if page and start and position in (page, start):
        yield Controls(limit, page, end, start)
    yield Controls(limit, position, end if position else None)
    if position and not conventions.has(name_of(position), lexicon.SURELY_PAGING):
        yield Controls(limit)


def _is_count(sendings: Sequence[Sending]) -> bool:
    return any(type(number(value)) is int and not read_clock(value) for _, value in sendings)


def _names_a_field(name: str, vocabulary: Mapping[str, Expr]) -> bool:
    return normal(name) not in lexicon.PAGING and conventional_rule(vocabulary, Term(name, "", "")) is not None


def _last_name(pointer: Pointer) -> str:
    """The `size` of `page[size]`."""
    return normal(name_of(pointer).rpartition("[")[2])


def _limit_merit(pointer: Pointer, sendings: Sequence[Sending], vocabulary: Mapping[str, Expr]) -> float:
    name = _last_name(pointer)
    sizes = [(len(listing.shown), limit) for listing, value in sendings if (limit := number(value)) and limit > 0]
    if name in lexicon.PAGES | lexicon.OFFSETS or _names_a_field(name_of(pointer), vocabulary):
        return 0
    if any(shown > limit for shown, limit in sizes) or any(read_clock(value) for _, value in sendings):
        return 0
    filled = 1 - 1 / (1 + sum(1 < shown == limit for shown, limit in sizes))
    if name in lexicon.LIMITS:
        return 2 + filled + len(sizes) / len(sendings) - 0.1 * (name == "first")
    return filled + bool(sizes) * conventions.has(name_of(pointer), lexicon.LIMITS)


def _position_merit(
    pointer: Pointer, sendings: Sequence[Sending], listings: Sequence[Listing], vocabulary: Mapping[str, Expr]
) -> float:
    name, counts = name_of(pointer), _is_count(sendings)
    if counts and _last_name(pointer) in lexicon.PAGES | lexicon.OFFSETS | {"first"}:
        return 3
    handed_out = all(_was_handed_out(sending, listings) for sending in sendings)
    clocks = any(read_clock(value) for _, value in sendings)
    if not clocks and (conventions.has(name, lexicon.CURSORS) or _last_name(pointer) in lexicon.OFFSETS):
        return 2 + handed_out
    if _names_a_field(name, vocabulary) or any(conventions.is_word(value) for _, value in sendings):
        return 0
    is_small = all(type(found := number(value)) is int and 0 <= found <= _LARGEST_OFFSET for _, value in sendings)
    return handed_out + counts * conventions.has(name, lexicon.PAGES | lexicon.OFFSETS) + _UNNAMED * is_small


def _was_handed_out(sending: Sending, listings: Sequence[Listing]) -> bool:
    """Whether an earlier answer gave this value outside its rows."""
    token = text(sending.value).rstrip("=")
    earlier = [other.call for other in listings if other.call.time < sending.listing.call.time][-_LOOKS_BACK:]
    said = (text(value) for call in earlier for value in around_rows(call).values())
    return len(token) >= _SHORTEST_TOKEN and any(token in value for value in said)


def around_rows(call: Call) -> dict[Pointer, Json]:
    """The plain values in an answer's headers, and in its body outside any list."""
    headers: dict[Pointer, Json] = {("header", name): value for name, value in call.record.response.headers}
    return {at: leaf for at, leaf in leaves(call.answer, keep_whole=is_list) if is_scalar(leaf)} | headers

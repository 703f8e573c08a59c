"""Learn how a list is cut into pages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import name_of
from reapipe.learn.offers import row_offers
from reapipe.learn.reads.listings import Listing
from reapipe.learn.rows.drafts import Kind
from reapipe.learn.search.goals import Offer
from reapipe.model.expressions import Absent, Column, Const, Expr, Get, If, Input, Paging, Template, Var, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, Pointer, is_blank, is_scalar, number, pick, text
from reapipe.model.words import normal

PAGE = Var("page")
"""The result of an operation's query."""


class Controls(NamedTuple):
    """The parts of a request that page a list."""

    limit: Pointer | None = None
    position: Pointer | None = None
    end: Pointer | None = None


def find_controls(
    listings: Sequence[Listing], sent: Mapping[Pointer, list[tuple[Listing, Json]]], is_field: Callable[[str], bool]
) -> Controls:
    counts = {
        p: uses
        for p, uses in sent.items()
        if any(type(number(value)) is int for _, value in uses) and not is_field(name_of(p))
    }

    def limits(pointer: Pointer) -> float:
        pairs = [
            (len(listing.shown), limit) for listing, value in counts[pointer] if (limit := number(value)) and limit > 0
        ]
        name = normal(name_of(pointer))
        if any(shown > limit for shown, limit in pairs) or name in conventions.PAGES | conventions.OFFSETS | {"end"}:
            return 0
        return (
            2 * (name in conventions.LIMITS)
            + conventions.has(name_of(pointer), conventions.LIMITS)
            + any(1 < shown == limit for shown, limit in pairs)
        )

    def positions(pointer: Pointer) -> float:
        name, uses = name_of(pointer), sent[pointer]
        handed_out = all(
            len(text(value)) > 3 and _was_handed_out(text(value), listing, listings) for listing, value in uses
        )
        if pointer not in counts:
            keyed = (
                conventions.has(name, conventions.CURSORS)
                and not is_field(name)
                and not any(FUNCTIONS["clock"](v, "date") != v for _, v in uses)
            )
            return 2 * keyed + handed_out * (keyed or not any(conventions.is_word(value) for _, value in uses))
        paged = limit is not None and all(listing.call.sent(limit) is not ABSENT for listing, _ in uses)
        return (
            2 * (normal(name) in conventions.PAGES | conventions.OFFSETS)
            + conventions.has(name, conventions.PAGES | conventions.OFFSETS | conventions.CURSORS)
            + paged
        )

    limit = max((p for p in counts if limits(p)), key=limits, default=None)
    end = next((p for p in counts if normal(name_of(p)) == "end"), None)
    candidates = (p for p in sent if p not in (limit, end) and not is_field(name_of(p)) and positions(p))
    return Controls(limit, max(candidates, key=positions, default=None), end)


def _was_handed_out(token: str, listing: Listing, listings: Sequence[Listing]) -> bool:
    """Whether an earlier answer gave this value outside its rows."""
    for earlier in [other for other in listings if other.call.time < listing.call.time][-5:]:
        texts = [value for _, value in _envelope(earlier.call.answer)] + [
            v for _, v in earlier.call.record.response.headers
        ]
        if any(token.rstrip("=") in text(value) for value in texts):
            return True
    return False


def _envelope(value: Json, pointer: Pointer = ()) -> Iterator[tuple[Pointer, Json]]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _envelope(member, (*pointer, name))
    elif is_scalar(value):
        yield pointer, value


def mark_whole(listings: Sequence[Listing], controls: Controls) -> None:
    unlimited = [
        len(listing.shown) for listing in listings if not controls.limit or listing.call.sent(controls.limit) is ABSENT
    ]
    longest = max(unlimited, default=0)
    for listing in listings:
        limit, position, end = (listing.call.sent(pointer) if pointer else ABSENT for pointer in controls)
        first = (
            is_blank(position)
            or number(position) == 0
            or (
                number(position) == 1
                and "page" in normal(name_of(controls.position or ()))
                and not _from_zero(listings, controls)
            )
        )
        full = (
            len(listing.shown) == (number(limit) or -1)
            if limit is not ABSENT
            else len(listing.shown) == longest >= 5 and longest % 5 == 0
        )
        listing.whole = (
            first and end is ABSENT and not (full and listing.shown and _could_be_cut(listing, listings, limit))
        )


def _could_be_cut(listing: Listing, listings: Sequence[Listing], limit: Json) -> bool:
    """A round number of rows is only a default limit if some other call shows more of the same list."""
    plain = {(id(other.call.endpoint), text(other.call.inputs["path"])) for other in (listing,)}
    alike = [
        other
        for other in listings
        if (id(other.call.endpoint), text(other.call.inputs["path"])) in plain and not other.asked.parts
    ]
    return limit is not ABSENT or len({row["#"] for other in alike for row in other.shown}) > len(listing.shown) + 2


def _from_zero(listings: Sequence[Listing], controls: Controls) -> bool:
    return any(controls.position and number(listing.call.sent(controls.position)) == 0 for listing in listings)


def pagings(kind: Kind, listings: Sequence[Listing], controls: Controls, usual_limit: int | None) -> Iterator[Paging]:
    """The ways in which these controls could page, the likeliest first."""
    for limit in _limits(listings, controls, usual_limit):
        if controls.position is None:
            yield Paging(limit)
            continue
        position = Input(controls.position)
        tokens = [value for listing in listings if not is_blank(value := listing.call.sent(controls.position))]
        by_page = [
            Paging(limit, apply("multiply", apply("subtract", position, Const(base)), Var("limit"))) for base in (1, 0)
        ]
        by_offset = [Paging(limit, position), Paging(limit, apply("subtract", position, Const(1)))]
        if all(number(token) is not None for token in tokens):
            yield from (
                by_page + by_offset
                if conventions.has(name_of(controls.position), frozenset({"page", "p"}))
                else by_offset + by_page
            )
        for inside in _insides(position, tokens):
            carried = [member for member in _members(tokens) if normal(member) in conventions.LIMITS]
            own = apply("filled", Get(_decoded(position), (carried[0],)), limit) if carried else limit
            yield Paging(own, inside)
            yield Paging(own, apply("add", inside, Const(1)))
            yield Paging(own, apply("multiply", apply("subtract", inside, Const(1)), Var("limit")))
            yield from (Paging(own, after=inside, anchor=Column(kind.name, column)) for column in kind.identifying[:6])
        yield _opaque(limit, position, listings, controls.position)


def _limits(listings: Sequence[Listing], controls: Controls, usual: int | None) -> Iterator[Expr]:
    if controls.end and controls.position:
        yield apply("subtract", Input(controls.end), apply("else", Input(controls.position), Const(0)))
        return
    asked: Expr = Input(controls.limit) if controls.limit else Absent()
    sent = [(listing, listing.call.sent(controls.limit) if controls.limit else ABSENT) for listing in listings]
    longest = max((len(listing.shown) for listing, limit in sent if limit is ABSENT), default=0)
    most = max(len(listing.shown) for listing in listings)
    for default in dict.fromkeys((_stated_limit(sent), usual, None, longest or None)):
        limit = asked if default is None else apply("else", asked, Const(default))
        yield limit
        if any((number(value) or 0) > most for _, value in sent):
            yield apply("at_most", limit, Const(most))


def _stated_limit(sent: Sequence[tuple[Listing, Json]]) -> int | None:
    """The limit that answers state when the request gives none."""
    unasked = [listing.call.answer for listing, limit in sent if limit is ABSENT]
    for pointer, value in _envelope(unasked[0]) if unasked else ():
        echoes = [pick(listing.call.answer, pointer) == number(limit) for listing, limit in sent if number(limit)]
        named = normal(name_of(pointer)) in conventions.LIMITS - {"count", "size"}
        if (
            type(value) is int
            and value > 0
            and all(pick(answer, pointer) == value for answer in unasked)
            and (any(echoes) or named)
        ):
            return value
    return None


def _decoded(token: Expr) -> Expr:
    return apply("parse", apply("unbase64", token))


def _members(tokens: Sequence[Json]) -> list[str]:
    parsed = FUNCTIONS["parse"](FUNCTIONS["unbase64"](tokens[0])) if tokens else None
    return list(parsed) if isinstance(parsed, dict) else []


def _insides(token: Expr, tokens: Sequence[Json]) -> Iterator[Expr]:
    """What a cursor could carry."""
    yield token
    yield from (
        Get(_decoded(token), (member,)) for member in _members(tokens) if normal(member) not in conventions.LIMITS
    )
    if tokens and isinstance(FUNCTIONS["unbase64"](tokens[0]), str) and not _members(tokens):
        plain = apply("unbase64", token)
        yield from (apply("digits", plain), plain, apply("tail", plain, Const(":")))


def _opaque(limit: Expr, token: Expr, listings: Sequence[Listing], pointer: Pointer) -> Paging:
    """Cursors that cannot be read: the recorded ones by heart, and ours in a form of our own."""
    offsets: dict[str, int] = {}
    for earlier, listing in zip(listings, listings[1:], strict=False):
        if not is_blank(value := listing.call.sent(pointer)):
            offsets[text(value)] = offsets.get(text(earlier.call.sent(pointer)), 0) + len(earlier.shown)
    return Paging(limit, apply("lookup", token, Const(offsets), apply("digits", apply("unbase64", token))))


def own_cursor() -> Expr:
    return apply("base64", Template((Const("offset:"), _END)), Const("bare"))


_ROWS, _TOTAL, _LIMIT, _OFFSET = (Get(PAGE, (name,)) for name in ("rows", "total", "limit", "offset"))
_END = apply("add", _OFFSET, apply("count", _ROWS))
MORE = apply("lt", _END, _TOTAL)


def page_offers(kind: Kind, paging: Paging) -> Iterator[Offer]:
    """What an envelope or a header may say about a page."""
    one, null = Const(1), Const(None)
    index = apply("else", apply("floor", apply("divide", _OFFSET, _LIMIT)), Const(0))
    pages = apply("else", apply("ceil", apply("divide", _TOTAL, _LIMIT)), one)
    earlier, number_ = apply("gt", _OFFSET, Const(0)), apply("add", index, one)
    back = apply("at_least", apply("subtract", _OFFSET, _LIMIT), Const(0))
    values: dict[str, Expr] = {
        "total": _TOTAL,
        "limit": apply("filled", _LIMIT, paging.limit),
        "page_size_per": _LIMIT,
        "offset": _OFFSET,
        "start": _OFFSET,
        "page": number_,
        "page_index": index,
        "pages": apply("at_least", pages, one),
        "total_pages": pages,
        "last_page": apply("at_least", pages, one),
        "size": apply("count", _ROWS),
        "has_more_next": MORE,
        "has_prev_previous": earlier,
        "is_last": apply("not", MORE),
        "is_first": apply("not", earlier),
        "next": If(MORE, apply("add", number_, one), null),
        "prev_previous": If(earlier, index, null),
        "next_page": apply("add", number_, one),
        "next_offset": _END,
        "to_end": _END,
        "prev_offset": back,
        "from": apply("add", _OFFSET, one),
        "last_offset": apply("multiply", apply("subtract", pages, one), _LIMIT),
        "remaining": apply("subtract", _TOTAL, _END),
        "is_full": apply("eq", apply("count", _ROWS), _LIMIT),
    }
    yield from (Offer(expr, name, 0.2 + place / 100) for place, (name, expr) in enumerate(values.items()))
    for end in ("last", "first"):
        yield from (
            o._replace(cost=o.cost + 0.1 * (end == "first"))
            for o in row_offers(kind, apply(end, _ROWS), 2, 0, f"{end}_")
            if o.naming or kind.is_clock(o.name[len(end) + 1 :])
        )

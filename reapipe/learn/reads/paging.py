"""Learn how a list is cut into pages."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.reads.controls import Controls, around_rows
from reapipe.learn.reads.listings import Listing, identities
from reapipe.learn.rows.drafts import TableDraft
from reapipe.model import lexicon
from reapipe.model.expressions import Absent, Apply, Column, Const, Expr, Get, If, Input, Paging, Var, apply, walk
from reapipe.model.functions import FUNCTIONS
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, IDENTITY, Pointer, is_blank, is_scalar, leaves, number, text
from reapipe.model.words import normal

_MOST_ANCHORS, _MOST_PAGES = 6, 100
_SMALLEST_DEFAULT = 5
"""No application cuts its lists shorter than this unasked."""
_ZERO, _ONE = Const(0), Const(1)


class Pages:
    """The listings of one list, under one reading of its controls."""

    def __init__(self, table: TableDraft, listings: Sequence[Listing], controls: Controls) -> None:
        self._table, self._listings, self._controls = table, listings, controls
        self._unlimited = [listing for listing in listings if _sent(listing, controls.limit) is ABSENT]
        self._tokens = _sound([one for listing in listings if not is_blank(one := _sent(listing, controls.position))])

    def is_whole(self, listing: Listing) -> bool:
        """Whether a listing is a first page that its limit did not cut."""
        limit = _sent(listing, self._controls.limit)
        if not self.is_first(listing) or _sent(listing, self._controls.end) is not ABSENT:
            return False
        if limit is ABSENT and self._is_paged(listing) and len(listing.shown) == self._implied_limit:
            return False
        return len(listing.shown) != (self._default_limit if limit is ABSENT else number(limit) or None)

    def pagings(self, usual_limit: int | None = None) -> Iterator[Paging]:
        """The ways in which the controls could page, the likeliest first."""
        for limit in self._limits(usual_limit):
            if self._controls.position is None:
                yield Paging(limit)
            else:
                yield from map(self._or_from_start, self._by_number(limit, self._controls.position))
                if not self._is_page_number:
                    yield from self._by_cursor(limit, Input(self._controls.position))

    def capped(self, paging: Paging) -> Paging:
        """A paging that keeps to the greatest limit that answers state."""
        is_capped = isinstance(paging.limit, Apply) and paging.limit.function == "at_most"
        if self._stated_cap is None or is_capped:
            return paging
        return replace(paging, limit=apply("at_most", paging.limit, Const(self._stated_cap)))

    def is_first(self, listing: Listing) -> bool:
        position = _sent(listing, self._controls.position)
        counts_from_one = _counts_pages(self._controls.position or ()) and 0 not in map(number, self._tokens)
        skips = number(_sent(listing, self._controls.start))
        return not skips and (is_blank(position) or number(position) == int(counts_from_one))

    def _or_from_start(self, paging: Paging) -> Paging:
        start = self._controls.start
        return replace(paging, offset=apply("else", Input(start), paging.offset)) if start else paging

    @property
    def _is_page_number(self) -> bool:
        """Whether the position is named as a page and sent small numbers, which no cursor is."""
        are_small = all(number(token) in range(_MOST_PAGES) for token in self._tokens)
        return are_small and _counts_pages(self._controls.position or ())

    @cached_property
    def _implied_limit(self) -> int | None:
        """The size of a page, going by where a later one starts that was asked for by its number alone."""
        for listing in self._unlimited if _counts_pages(self._controls.position or ()) else ():
            page, held = number(_sent(listing, self._controls.position)), identities(listing.pool)
            if isinstance(page, int) and page > 1 and listing.shown and listing.shown[0][IDENTITY] in held:
                return held.index(listing.shown[0][IDENTITY]) // (page - 1) or None
        return None

    @cached_property
    def _longest(self) -> int:
        return max((len(listing.shown) for listing in self._unlimited), default=0)

    @cached_property
    def _default_limit(self) -> int | None:
        """The limit that applies unasked, where the capture shows one."""
        cut = any(self._is_cut(listing) for listing in self._unlimited if len(listing.shown) == self._longest)
        return self._stated_limit() or (self._longest if cut and self._longest >= _SMALLEST_DEFAULT else None)

    def _is_cut(self, listing: Listing) -> bool:
        """Whether other pages of the same list show rows that this one did not."""
        unshown = set(identities(listing.unshown))
        others = (other for other in self._listings if other.asked == listing.asked and self._is_paged(other))
        return any(not unshown.isdisjoint(identities(other.shown)) for other in others)

    def _is_paged(self, listing: Listing) -> bool:
        return any(_sent(listing, pointer) is not ABSENT for pointer in self._controls)

    def _stated_limit(self) -> int | None:
        """The limit that answers state when the request gives none."""
        unasked = [around_rows(listing.call) for listing in self._unlimited]
        asked = [(around_rows(one.call), number(_sent(one, self._controls.limit))) for one in self._listings]
        for pointer, value in unasked[0].items() if unasked else ():
            limit = number(value)
            steady = isinstance(limit, int) and limit >= max(1, self._longest)
            steady = steady and all(said.get(pointer) == value for said in unasked)
            echoes = [number(said.get(pointer)) == sent for said, sent in asked if sent and sent > 0]
            named = _names_a_limit(pointer)
            if isinstance(limit, int) and steady and (named or (echoes and all(echoes) and limit > self._longest)):
                return limit
        return None

    @cached_property
    def _stated_cap(self) -> int | None:
        """The limit that answers state in place of a greater one that was asked for."""
        asked = [(one, number(_sent(one, self._controls.limit))) for one in self._listings]
        stated: dict[Pointer, list[tuple[float, Json]]] = {}
        for listing, sent in asked:
            for pointer, value in around_rows(listing.call).items() if sent and sent > 0 else ():
                stated.setdefault(pointer, []).append((sent or 0, number(value)))
        most = max(len(listing.shown) for listing in self._listings)
        for pairs in (pairs for pointer, pairs in stated.items() if _names_a_limit(pointer)):
            greatest, cap = max(pairs, key=lambda pair: pair[0])
            if isinstance(cap, int) and 0 < most <= cap < greatest and all(min(s, cap) == said for s, said in pairs):
                return cap
        return None

    def _limits(self, usual: int | None) -> Iterator[Expr]:
        _, position, end, start = self._controls
        if end is None or (first := start or position) is None:
            return self._sizes(usual)
        span = apply("subtract", Input(end), apply("else", Input(first), _ZERO))
        return (apply("else", span, size) for size in self._sizes(usual))

    def _sizes(self, usual: int | None) -> Iterator[Expr]:
        limit, position = self._controls.limit, self._controls.position
        most = max(len(listing.shown) for listing in self._listings)
        asked = [number(_sent(listing, limit)) for listing in self._listings]
        longest = self._longest if self._longest >= _SMALLEST_DEFAULT else None
        for default in dict.fromkeys((self._default_limit or usual, None, longest, self._implied_limit)):
            size = _with_default(limit, default)
            if limit and default and any(_is_no_size(_sent(listing, limit)) for listing in self._listings):
                yield If(apply("gt", apply("number", Input(limit)), _ZERO), size, Const(default))
            yield size
            if any(value is not None and value > most for value in asked):
                yield apply("at_most", size, Const(most))
            if limit and 0 in asked:
                yield If(apply("ne", Input(limit), _ZERO), size)
            if default and position:
                yield apply("else", _with_default(limit, None), If(apply("sent", Input(position)), Const(default)))

    def _by_number(self, limit: Expr, pointer: Pointer) -> Iterator[Paging]:
        if all(number(token) is not None for token in self._tokens):
            position = Input(pointer)
            pages = [Paging(limit, _page_start(position, first)) for first in (1, 0)]
            offsets = [Paging(limit, position), Paging(limit, apply("subtract", position, _ONE))]
            if self._is_page_number and len(set(map(number, self._tokens)) - {0, 1}) < 2:
                offsets = []  # Where the pages before it were not read, one later page fits an offset too.
            if conventions.names_key(name_of(pointer)) or conventions.has(name_of(pointer), lexicon.CURSORS):
                yield from self._by_anchor(limit, position)
            yield from pages + offsets if _counts_pages(pointer) else offsets + pages

    def _by_anchor(self, limit: Expr, value: Expr) -> Iterator[Paging]:
        """Pages that go on from a row."""
        clocks = filter(self._table.is_clock, self._table.columns)
        for column in dict.fromkeys((*self._table.identifying[:_MOST_ANCHORS], *clocks)):
            for inclusive in (False, True):
                yield Paging(limit, after=value, anchor=Column(self._table.name, column), inclusive=inclusive)

    def _by_cursor(self, limit: Expr, token: Expr) -> Iterator[Paging]:
        carried = dict(self._contents(token))
        for name in [name for name in carried if normal(name) in lexicon.LIMITS]:
            limit = apply("filled", carried.pop(name), limit)
        for value in carried.values():
            yield from (Paging(limit, start) for start in (value, apply("add", value, _ONE), _page_start(value, 1)))
            yield from self._by_anchor(limit, value)
        yield self._by_heart(limit, token)

    def _contents(self, token: Expr) -> Iterator[tuple[str, Expr]]:
        """What a cursor could carry, by name."""
        decoded = FUNCTIONS["unbase64"](self._tokens[0]) if self._tokens else None
        plain = apply("unbase64", token)
        if isinstance(parsed := FUNCTIONS["parse"](decoded), dict | list):
            pointers = (at for at, leaf in leaves(parsed) if is_scalar(leaf))
            yield from ((name_of(at) or text(at[-1]), Get(apply("parse", plain), at)) for at in pointers)
            return
        yield "whole", token
        if isinstance(decoded, str):
            yield from (("digits", apply("digits", plain)), ("text", plain), ("tail", apply("tail", plain, Const(":"))))

    def _by_heart(self, limit: Expr, token: Expr) -> Paging:
        """Cursors that cannot be read: the recorded ones as they were used, and ours in a form of our own."""
        offsets: dict[str, int] = {}
        for earlier, listing in pairwise(self._listings):
            if not is_blank(value := _sent(listing, self._controls.position)):
                before = offsets.get(text(_sent(earlier, self._controls.position)), 0)
                offsets.setdefault(text(value), before + len(earlier.shown))
        return Paging(limit, apply("lookup", token, Const(offsets), apply("digits", apply("unbase64", token))))


def default_limit(paging: Paging) -> int | None:
    """The limit that a learned paging applies unasked."""
    for node in walk(paging.limit):
        match node:
            case Apply("else", (Input() | Absent(), Const(int(limit)))) if limit:
                return limit
    return None


def paged_limit(paging: Paging) -> Expr | None:
    """The limit that a learned paging applies only once a page is asked for."""
    for node in walk(paging.limit):
        match node:
            case If(Apply("sent"), Const()):
                return node
    return None


def _sent(listing: Listing, pointer: Pointer | None) -> Json:
    return listing.call.sent(pointer) if pointer else ABSENT


def _sound(positions: list[Json]) -> list[Json]:
    """Where positions are counts, a word or a negative number is a mistake, and says nothing of how they count."""
    counts = [one for one in positions if (count := number(one)) is not None and count >= 0]
    return counts if len(counts) >= len(positions) / 2 else positions


def _is_no_size(limit: Json) -> bool:
    return limit is not ABSENT and (number(limit) or 0) <= 0


def _names_a_limit(pointer: Pointer) -> bool:
    return normal(name_of(pointer).removeprefix("x-")) in lexicon.LIMITS - {"count", "size", "first"}


def _with_default(limit: Pointer | None, default: int | None) -> Expr:
    asked = Input(limit) if limit else Absent()
    return asked if default is None else apply("else", asked, Const(default))


def _counts_pages(pointer: Pointer) -> bool:
    name = name_of(pointer)
    return conventions.has(name, lexicon.PAGES) and not conventions.has(name, lexicon.OFFSETS)


def _page_start(page: Expr, first: int) -> Expr:
    return apply("multiply", apply("subtract", page, Const(first)), Var("limit"))

"""Learn the order of a list: by default, and for each way that a request asks for one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reapipe.engine.scope import Scope
from reapipe.learn import conventions
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.learn.workshop import spread
from reapipe.model.expressions import Absent, Column, Expr, Input, Sorting, SortKey
from reapipe.model.fields import field_named
from reapipe.model.orders import ranking, read_direction, read_order
from reapipe.model.values import ABSENT, POSITION, Pointer, Row, text
from reapipe.model.words import likeness, normal

_MOST_PAIRS, _MOST_KEYS = 240, 4


class Pair(NamedTuple):
    """Two neighbours in a list."""

    scope: Scope
    first: Row
    second: Row


class Order(NamedTuple):
    keys: tuple[SortKey, ...]
    unexplained: int
    """How many pairs the keys put the wrong way round, or cannot tell apart."""


def pairs_of(listings: Iterable[Listing]) -> list[Pair]:
    pairs = {(id(a), id(b)): Pair(listing.scope, a, b) for listing in listings for a, b in pairwise(listing.shown)}
    return spread(list(pairs.values()), _MOST_PAIRS)


def learn_order(fields: Fields, pairs: Sequence[Pair], most: int = _MOST_KEYS) -> Order:
    """Take the key that settles most pairs and upsets none, then go on with the pairs that it leaves tied."""
    keys: list[SortKey] = []
    left = list(pairs)
    while left and len(keys) < most and (best := _best_key(fields, left, _usual_merit, tolerance=0)):
        keys.append(best[0])
        left = best[1]
    if left and (best := _best_key(fields, pairs, _usual_merit, tolerance=len(pairs) // 8)) and not best[1]:
        return Order((best[0],), best[2])
    return Order(tuple(keys), len(left))


def learn_sorting(
    fields: Fields,
    vocabulary: dict[str, Expr],
    listings: Sequence[Listing],
    by: Pointer | None,
    direction: Pointer | None,
) -> tuple[Sorting, int]:
    """The sorting of a query, and how many pairs it leaves unexplained."""
    groups: dict[str, list[tuple[Listing, bool | None]]] = defaultdict(list)
    for listing in listings:
        wishes = read_order(listing.call.sent(by)) if by else []
        turned = read_direction(listing.call.sent(direction)) if direction else None
        if len(wishes) < 2:
            groups[wishes[0].name if wishes else ""].append(
                (listing, turned if not wishes or wishes[0].descending is None else wishes[0].descending)
            )
    default = learn_order(fields, pairs_of(listing for listing, turned in groups.pop("", []) if turned is None))
    named, tied, styles, unexplained = {}, [], [], default.unexplained
    for name, group in groups.items():
        plain = _plain_direction(fields, vocabulary, name, group)
        pairs = [
            Pair(p.scope, p.second, p.first) if turned not in (None, plain) else p
            for listing, turned in group
            for p in pairs_of([listing])
        ]
        best = _best_key(fields, pairs, _merit_for(name, fields, vocabulary, plain), tolerance=len(pairs) // 10)
        if best is None:
            unexplained += len(pairs)
            continue
        named[name] = (best[0],)
        styles.append(best[0])
        ties = {(id(pair.first), id(pair.second)) for pair in best[1]}
        tied += [(p, best[0].descending if turned is None else turned) for listing, turned in group for p in pairs_of([listing])
                 if (id(p.first), id(p.second)) in ties or (id(p.second), id(p.first)) in ties]  # fmt: skip
    style = SortKey(
        Absent(),
        collation=_first((key.collation for key in styles), "binary"),
        nulls=_first((key.nulls for key in styles), "low"),
    )
    named = {
        name: (
            replace(key, collation=style.collation)
            if key.collation == "binary" and _also_fits(fields, key, style, groups[name])
            else key,
        )
        for name, (key,) in named.items()
    }
    ties, follow = _ties(fields, tied, default.keys)
    sorting = Sorting(
        default.keys,
        Input(by) if by else Absent(),
        Input(direction) if direction else Absent(),
        named,
        style,
        ties,
        follow,
    )
    return sorting, unexplained


def _first(values: Iterable[str], plain: str) -> Literal["binary", "low"]:
    return next((value for value in values if value != plain), plain)  # type: ignore[return-value]


def _also_fits(fields: Fields, key: SortKey, style: SortKey, group: Sequence[tuple[Listing, bool | None]]) -> bool:
    name = next((name for name, expr in fields.exprs.items() if expr == key.value), None)
    rank = ranking(replace(key, collation=style.collation))
    ranks = [[rank(fields.value(name, listing.scope, row)) for row in listing.shown] for listing, _ in group if name]
    return all(ranked in (sorted(ranked), sorted(ranked, reverse=True)) for ranked in ranks)


def _plain_direction(
    fields: Fields, vocabulary: dict[str, Expr], name: str, group: Sequence[tuple[Listing, bool | None]]
) -> bool | None:
    """Which way a sort name goes when the request does not say. None where that is still to be found."""
    undirected = [listing for listing, turned in group if turned is None]
    if len(undirected) == len(group):
        return None
    best = (
        _best_key(fields, pairs_of(undirected), _merit_for(name, fields, vocabulary, None), 0) if undirected else None
    )
    return best[0].descending if best else False


def _ties(
    fields: Fields, tied: Sequence[tuple[Pair, bool]], default: tuple[SortKey, ...]
) -> tuple[tuple[SortKey, ...], bool]:
    if not tied:
        return (), False
    steady = learn_order(fields, [pair for pair, _ in tied], 2)
    following = learn_order(fields, [Pair(p.scope, p.second, p.first) if down else p for p, down in tied], 2)

    def cost(order: Order) -> tuple[int, bool]:
        return order.unexplained, not all(
            getattr(key.value, "name", "") == POSITION or key in default for key in order.keys
        )

    return (following.keys, True) if cost(following) < cost(steady) else (steady.keys, False)


def _usual_merit(name: str, descending: bool) -> float:
    if name == POSITION:
        return 0.5
    if "." in name and not conventions.has(name, conventions.CREATED):
        return -0.3
    ordinal = conventions.has(name, conventions.POSITIONS)
    return 0.6 * ordinal + 0.3 * (
        conventions.has(name, conventions.CREATED | conventions.MODIFIED) or normal(name) in (*conventions.LABELS, "id")
    )


def _merit_for(
    wish: str, fields: Fields, vocabulary: dict[str, Expr], direction: bool | None
) -> Callable[[str, bool], float]:
    if (expected := field_named(vocabulary, wish)) and expected not in fields.exprs.values():
        fields.add(wish, expected)

    def merit(name: str, descending: bool) -> float:
        wrong_way = direction is not None and descending != direction
        return (
            3 * (fields.exprs.get(name) == expected and name != POSITION)
            + likeness(wish, name)
            + _usual_merit(name, descending) / 2
            - 9 * wrong_way
            - 0.01 * descending
        )

    return merit


def _best_key(
    fields: Fields, pairs: Sequence[Pair], merit: Callable[[str, bool], float], tolerance: int
) -> tuple[SortKey, list[Pair], int] | None:
    """The best single key, the pairs that it leaves tied, and how many it upsets."""
    best, best_score = None, -5.0
    for name in (POSITION, *fields.exprs):
        values = [
            (fields.value(name, pair.scope, pair.first), fields.value(name, pair.scope, pair.second)) for pair in pairs
        ]
        differing = [pair for pair in values if pair[0] != pair[1]]
        if any(isinstance(value, list) for pair in differing for value in pair) or (
            not differing and merit(name, False) < 2
        ):
            continue
        for key, doubt in _keys(fields.exprs.get(name) or Column(fields.kind.name, POSITION), differing):
            rank = ranking(key)
            upset = 0
            for one, other in differing:
                upset += rank(one) < rank(other) if key.descending else rank(one) > rank(other)
                if upset > tolerance:
                    break
            score = (len(differing) - 4 * upset) / max(1, len(pairs)) + merit(name, key.descending) - doubt
            if upset <= tolerance and score > best_score:
                best, best_score = (key, [p for p, (a, b) in zip(pairs, values, strict=True) if a == b], upset), score
    return best


def _keys(value: Expr, pairs: Sequence[tuple[object, object]]) -> Iterator[tuple[SortKey, float]]:
    values = [one for pair in pairs for one in pair]
    texts = [one for one in values if isinstance(one, str)]
    collations: tuple[Literal["binary", "caseless", "natural", "numeric"], ...] = ("binary",)
    if texts:
        collations = ("numeric", "binary") if all(one.isdigit() for one in texts) else ("binary", "caseless", "natural")
    nulls: tuple[Literal["low", "high", "first", "last"], ...] = (
        ("low", "last", "high") if None in values or ABSENT in values else ("low",)
    )
    for descending in (False, True):
        for place, collation in enumerate(collations):
            yield from ((SortKey(value, descending, collation, null), place / 100) for null in nulls)
    words = list(dict.fromkeys(texts))
    if (
        len(texts) == len(values)
        and 2 < len(words) <= 6
        and all(map(conventions.is_word, words))
        and len(pairs) >= len(words) - 1
    ):
        ranks = _ranked(words, {(text(a), text(b)) for a, b in pairs})
        yield from (
            (SortKey(value, descending, ranks=tuple(ranks[::-1] if descending else ranks)), 0.6)
            for descending in (False, True)
        )


def _ranked(words: list[str], before: set[tuple[str, str]]) -> list[str]:
    """An enumeration in the order in which lists show it."""
    ranked: list[str] = []
    while left := [word for word in words if word not in ranked]:
        ranked.append(min(left, key=lambda word: sum((other, word) in before for other in left)))
    return ranked

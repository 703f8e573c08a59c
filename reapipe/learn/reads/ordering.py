"""Find the keys that put the neighbours in some lists in their order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.learn.sampling import spread
from reapipe.model import lexicon
from reapipe.model.expressions import Collation, Column, Expr, Nulls, SortKey
from reapipe.model.orders import ranking
from reapipe.model.values import ABSENT, POSITION, Row, text
from reapipe.model.words import normal

Merit: TypeAlias = Callable[[str, bool], float]
"""How likely a field is to be a key, ascending or descending, before any list is looked at."""

NAMED = 2.0
"""The merit from which a field is a key even if no two rows differ in it."""

_MOST_PAIRS, _MOST_KEYS, _MOST_RANKS = 240, 4, 6
_UPSET = 4
"""How many settled pairs one pair in the wrong order outweighs."""
_OUTLIERS = 1 / 8
_HOPELESS = -5.0
_ORDINAL, _INSERTION, _USUAL, _RELATED = 0.6, 0.5, 0.3, -0.3
_ODD_COLLATION, _RANKED = 0.01, 0.4


class Pair(NamedTuple):
    """Two neighbours in a list."""

    scope: Scope
    first: Row
    second: Row

    @property
    def swapped(self) -> "Pair":
        return Pair(self.scope, self.second, self.first)


class Order(NamedTuple):
    keys: tuple[SortKey, ...]
    unexplained: int
    """How many pairs the keys put the wrong way round, or cannot tell apart."""


class Found(NamedTuple):
    key: SortKey
    field: str
    tied: list[Pair]
    upset: int


def pairs_of(listings: Iterable[Listing]) -> list[Pair]:
    pairs = {(id(a), id(b)): Pair(listing.scope, a, b) for listing in listings for a, b in pairwise(listing.shown)}
    return spread(list(pairs.values()), _MOST_PAIRS)


def learn_order(fields: Fields, pairs: Sequence[Pair], most: int = _MOST_KEYS) -> Order:
    """Take the key that settles most pairs and upsets none, then go on with the pairs that it leaves tied."""
    keys: list[SortKey] = []
    left = list(pairs)
    while left and len(keys) < most and (best := best_key(fields, left, usual_merit)):
        keys.append(best.key)
        left = best.tied
    if left and (best := best_key(fields, pairs, usual_merit, _OUTLIERS)) and best.upset + len(best.tied) < len(left):
        ties = learn_order(fields, best.tied, most - 1) if most > 1 else Order((), len(best.tied))
        return Order((best.key, *ties.keys), best.upset + ties.unexplained)
    return Order(tuple(keys), len(left))


def usual_merit(name: str, descending: bool) -> float:
    if name == POSITION:
        return _INSERTION
    if conventions.has(name, lexicon.POSITIONS) and "." not in name:
        return _ORDINAL
    if conventions.has(name, lexicon.CREATED | lexicon.MODIFIED) or normal(name) in (*lexicon.LABELS, "id", "date"):
        return _USUAL + _RELATED * ("." in name) - _ODD_COLLATION * conventions.has(name, lexicon.MODIFIED)
    return _RELATED * ("." in name)


def best_key(fields: Fields, pairs: Sequence[Pair], merit: Merit, outliers: float = 0) -> Found | None:
    """The best single key, among those that upset no more than a share of the pairs that they tell apart."""
    best, highest = None, _HOPELESS
    for name in sorted((POSITION, *fields.exprs), key=lambda name: -_most(merit, name)):
        if 1 + _most(merit, name) <= highest:
            break
        values = [(fields.value(name, scope, a), fields.value(name, scope, b)) for scope, a, b in pairs]
        differing = [pair for pair in values if pair[0] != pair[1]]
        if not _can_order(differing, named=_most(merit, name) >= NAMED):
            continue
        tolerated = int(outliers * len(differing))
        for key, doubt in _keys(fields.exprs.get(name) or Column(fields.table.name, POSITION), differing):
            upset = _upsets(key, differing, tolerated)
            score = (len(differing) - _UPSET * upset) / max(1, len(pairs)) + merit(name, key.descending) - doubt
            if upset <= tolerated and score > highest:
                tied = [pair for pair, (one, other) in zip(pairs, values, strict=True) if one == other]
                best, highest = Found(key, name, tied, upset), score
    return best


def upsets(fields: Fields, found: Found, pairs: Sequence[Pair]) -> int:
    """How many pairs a key puts the wrong way round."""
    values = [(fields.value(found.field, scope, a), fields.value(found.field, scope, b)) for scope, a, b in pairs]
    return _upsets(found.key, values, len(values))


def _most(merit: Merit, name: str) -> float:
    return max(merit(name, False), merit(name, True))


def _can_order(differing: Sequence[tuple[Json, Json]], *, named: bool) -> bool:
    return (named or bool(differing)) and not any(isinstance(one, list | dict) for pair in differing for one in pair)


def _upsets(key: SortKey, values: Iterable[tuple[Json, Json]], enough: int) -> int:
    rank, count = ranking(key), 0
    for one, other in values:
        count += rank(one) < rank(other) if key.descending else rank(one) > rank(other)
        if count > enough:
            break
    return count


def _keys(value: Expr, pairs: Sequence[tuple[Json, Json]]) -> Iterator[tuple[SortKey, float]]:
    """Each way to sort by a field, with the doubt that it raises."""
    values = [one for pair in pairs for one in pair]
    nulls: Sequence[Nulls] = ("low", "high", "last", "first") if None in values or ABSENT in values else ("low",)
    for descending, (place, collation), null in product((False, True), enumerate(_collations(values)), nulls):
        yield SortKey(value, descending, collation, null), _ODD_COLLATION * place
    if ranks := ranks_of(pairs):
        yield SortKey(value, ranks=ranks), _RANKED
        yield SortKey(value, descending=True, ranks=ranks[::-1]), _RANKED


def _collations(values: Sequence[Json]) -> Sequence[Collation]:
    texts = [one for one in values if isinstance(one, str)]
    if texts and all(one.isdigit() for one in texts):
        return "numeric", "binary"
    return ("binary", "caseless", "natural") if any(one[:1].isalpha() for one in texts) else ("binary",)


def ranks_of(pairs: Sequence[tuple[Json, Json]], fewest: int = 3) -> tuple[str, ...]:
    """An enumeration in the order in which lists show it."""
    if not all(isinstance(one, str) for pair in pairs for one in pair):
        return ()
    left = list(dict.fromkeys(one for pair in pairs for one in pair))
    if not (fewest <= len(left) <= _MOST_RANKS and all(map(conventions.is_word, left))):
        return ()
    before, ranked = {(text(one), text(other)) for one, other in pairs}, []
    while left:
        ranked.append(min(left, key=lambda word: sum((other, word) in before for other in left)))
        left.remove(ranked[-1])
    return tuple(ranked)

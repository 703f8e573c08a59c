"""Learn the order of a list: by default, and for each way that a request asks for one."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.learn.reads.compound_orders import compound_order
from reapipe.learn.reads.listings import Fields, Listing, identities
from reapipe.learn.reads.ordering import NAMED, Found, Merit, Pair, best_key, learn_order, pairs_of, upsets, usual_merit
from reapipe.learn.rows.drafts import TableDraft
from reapipe.model import lexicon
from reapipe.model.expressions import Absent, Column, Expr, Input, Sorting, SortKey, apply
from reapipe.model.fields import field_named
from reapipe.model.functions import FUNCTIONS
from reapipe.model.orders import facing, read_wishes
from reapipe.model.values import HIDDEN, PLACE, POSITION, text
from reapipe.model.words import likeness, normal

_OUTLIERS = 0.1
_MOST_TIE_KEYS, _FEWEST_IN_ORDER = 2, 3
_THE_FIELD_NAMED, _WRONG_WAY, _DESCENDING = NAMED + 1, -9, -0.01


class _Asked(NamedTuple):
    """A listing, and which way it asked its one key to go."""

    listing: Listing
    descending: bool | None


class _Named(NamedTuple):
    """The key behind one sort name."""

    found: Found
    pairs: list[Pair]
    """All the evidence, turned to face the way of the key."""
    tied: list[tuple[Pair, bool]]
    """The neighbours that it cannot tell apart, as shown, and whether their list was descending."""
    shows_plain_way: bool


def learn_sorting(fields: Fields, listings: Sequence[Listing], by: Expr, direction: Expr) -> Sorting:
    groups = _by_name(fields, listings, by, direction)
    default = _default_order(fields, groups.pop("", []))
    learned = {name: _learn_name(fields, name, group) for name, group in groups.items()}
    known = [named for named in learned.values() if named]
    style = _style(known, default)
    keys = {name: _styled(fields, named, style) if named else () for name, named in learned.items()}
    ties, follow = _ties(fields, [pair for named in known for pair in named.tied], default)
    return Sorting(default, by, direction, keys, style, ties, follow)


def _by_name(fields: Fields, listings: Sequence[Listing], by: Expr, direction: Expr) -> dict[str, list[_Asked]]:
    """The listings that asked for each single key. Those that asked for none are under the empty name."""
    order, way = fields.learning.compile(by), fields.learning.compile(direction)
    groups: dict[str, list[_Asked]] = defaultdict(list)
    for listing in listings:
        match read_wishes(order(listing.scope), way(listing.scope)):
            case []:
                groups[""].append(_Asked(listing, None))
            case [(name, descending)]:
                groups[name].append(_Asked(listing, descending))
    return groups


def _default_order(fields: Fields, group: Sequence[_Asked]) -> tuple[SortKey, ...]:
    """A search may rank what it finds, so filtered lists count only as long as they agree with the rest."""
    plain = [listing for listing, descending in group if descending is None]
    if not (pairs := pairs_of(plain)):
        return learn_order(fields, _facing(group, descending=False)).keys
    order = learn_order(fields, pairs)
    if key := _as_named(fields, plain):
        return (key,)
    if keys := _by_names(fields.table, pairs):
        return keys
    is_arranged = any(key.value == Column(fields.table.name, PLACE) for key in order.keys)
    if (order.unexplained or is_arranged) and (keys := compound_order(fields, pairs)):
        return keys
    if (order.unexplained or order.keys[1:]) and all(map(_keeps_its_own_order, plain)):
        return ()
    unfiltered = pairs_of(listing for listing in plain if not listing.asked.parts) if order.unexplained else []
    if unfiltered and not (alone := learn_order(fields, unfiltered)).unexplained:
        return alone.keys
    return order.keys


def _by_names(table: TableDraft, pairs: Sequence[Pair]) -> tuple[SortKey, ...]:
    """Where nothing shows how old rows are, a list in the order of their keys or labels is hardly so by chance."""
    labels = [(column,) for column in table.identifying if normal(column) in lexicon.LABELS]
    for columns in (table.key, *labels) if not table.dated and len(pairs) >= _FEWEST_IN_ORDER else ():
        ranks = ([[text(row.get(column)) for column in columns] for row in pair[1:]] for pair in pairs)
        if all(first < second for first, second in ranks) and not any(c.startswith(HIDDEN) for c in columns):
            return tuple(SortKey(Column(table.name, column)) for column in columns)
    return ()


def _as_named(fields: Fields, listings: Sequence[Listing]) -> SortKey | None:
    """The order in which a request names its rows, if it always does, and not just in the order of their keys."""
    table, longer = fields.table, [listing for listing in listings if listing.shown[1:]]
    keys = [[text(row.get(column)) for column in table.key[-1:] for row in listing.shown] for listing in longer]
    if all(names == sorted(names, key=lambda name: (len(name), name)) for names in keys):
        return None
    for pointer in longer[0].call.options:
        places = (
            [FUNCTIONS["place"](one.call.sent(pointer), name) for name in names]
            for one, names in zip(longer, keys, strict=True)
        )
        if all(a < b for found in places for a, b in pairwise(found)):
            return SortKey(apply("place", Input(pointer), Column(table.name, table.key[-1])))
    return None


def _keeps_its_own_order(listing: Listing) -> bool:
    """Whether rows are shown in the order in which they are held, as a list of references may be."""
    held = iter(identities(listing.pool))
    return all(identity in held for identity in identities(listing.shown))


def _facing(group: Sequence[_Asked], descending: bool | None) -> list[Pair]:
    """Neighbours as they would stand had every request asked for this direction."""
    along = pairs_of(listing for listing, asked in group if asked in (None, descending))
    against = pairs_of(listing for listing, asked in group if asked not in (None, descending))
    return along + [pair.swapped for pair in against]


def _learn_name(fields: Fields, name: str, group: Sequence[_Asked]) -> _Named | None:
    undirected = [listing for listing, descending in group if descending is None]
    plain = _key_for(fields, pairs_of(undirected), _merit_for(fields, name)) if undirected else None
    descending = plain.key.descending if plain else False
    pairs = _facing(group, descending)
    found = _key_for(fields, pairs, _merit_for(fields, name, descending))
    if found is None:
        return None
    tied = [
        (pair, descending if asked is None else asked)
        for listing, asked in group
        for pair in pairs_of([listing])
        if fields.value(found.field, pair.scope, pair.first) == fields.value(found.field, pair.scope, pair.second)
    ]
    return _Named(found, pairs, tied, bool(undirected) and field_named(fields.vocabulary, name) is not None)


def _key_for(fields: Fields, pairs: Sequence[Pair], merit: Merit) -> Found | None:
    """A key may have outliers if it is the field that was named, or if no other puts every pair in its place."""
    found = best_key(fields, pairs, merit, _OUTLIERS)
    if found is None or not found.upset or merit(found.field, found.key.descending) >= NAMED:
        return found
    exact = best_key(fields, pairs, merit)
    return exact if exact and not learn_order(fields, exact.tied, most=1).unexplained else found


def _merit_for(fields: Fields, wish: str, way: bool | None = None) -> Merit:
    expr = field_named(fields.vocabulary, wish)
    expected = fields.name_for(expr, wish) if expr else None

    def merit(name: str, descending: bool) -> float:
        return (
            _THE_FIELD_NAMED * (name == expected)
            + likeness(wish, name)
            + usual_merit(name, descending) / 2
            + _WRONG_WAY * (way not in (None, descending))
            + _DESCENDING * descending
        )

    return merit


def _style(known: Sequence[_Named], default: Sequence[SortKey]) -> SortKey:
    """How the application compares texts and places nulls, wherever that shows, and which way it sorts unasked."""
    keys = [*(named.found.key for named in known), *default]
    plain_ways = [named.found.key.descending for named in known if named.shows_plain_way]
    style = SortKey(Absent(), descending=bool(plain_ways) and all(plain_ways))
    for key in reversed(keys):
        if key.collation not in ("binary", "numeric"):
            style = replace(style, collation=key.collation)
        if key.nulls != "low":
            style = replace(style, nulls=key.nulls)
    return style


def _styled(fields: Fields, named: _Named, style: SortKey) -> tuple[SortKey, ...]:
    """A key in the application's style, where its own lists allow."""
    key = named.found.key
    collated = replace(key, collation=style.collation) if key.collation == "binary" else key
    options = (replace(collated, nulls=style.nulls), collated, replace(key, nulls=style.nulls), key)
    return (min(options, key=lambda option: upsets(fields, named.found._replace(key=option), named.pairs)),)


def _ties(
    fields: Fields, tied: Sequence[tuple[Pair, bool]], default: tuple[SortKey, ...]
) -> tuple[tuple[SortKey, ...], bool]:
    """The keys that settle ties, and whether they turn round with the direction."""
    steady = learn_order(fields, [pair for pair, _ in tied], _MOST_TIE_KEYS)
    following = learn_order(fields, [pair.swapped if down else pair for pair, down in tied], _MOST_TIE_KEYS)
    insertion = SortKey(Column(fields.table.name, POSITION))

    def oddity(keys: tuple[SortKey, ...]) -> int:
        return sum(key not in default and facing([key], False) != (insertion,) for key in keys)

    if (following.unexplained, oddity(following.keys)) < (steady.unexplained, oddity(steady.keys)):
        return following.keys, True
    return steady.keys, False

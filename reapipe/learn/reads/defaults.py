"""Learn what a list leaves out unless asked, and which terms bring it back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reapipe.learn import conventions
from reapipe.learn.reads.choices import Choice
from reapipe.learn.reads.listings import Listing
from reapipe.learn.reads.meanings import Meaning, Sieve
from reapipe.model import lexicon
from reapipe.model.expressions import Column, Const, Default, apply
from reapipe.model.terms import Term, keyword, mentioned, terms
from reapipe.model.values import IDENTITY, Row

_MOST_DEFAULTS = 3
_MOST_STRAYS = 0.5
"""How many rows may be left out by name, for each row that is shown."""
_LEAST_SHARE = 1 / 3
"""How many of the missing rows a default must account for."""

_A_STATE, _EACH_LIFTER, _COMPUTED, _NEGATED, _UNNAMED = 0.5, -0.1, -0.2, -0.05, -0.7
"""What tips the balance between defaults that hide the same rows."""


class Hidden(NamedTuple):
    """A row that a listing left out."""

    listing: Listing
    row: Row


class Screen(NamedTuple):
    """A default filter."""

    choice: Choice
    lifted_by: frozenset[str]

    @property
    def default(self) -> Default:
        return Default(self.choice.condition, tuple(sorted(self.lifted_by)))

    def is_lifted(self, listing: Listing) -> bool:
        return not self.lifted_by.isdisjoint(mentioned(listing.asked))


def learn_screens(
    sieve: Sieve, listings: Sequence[Listing], meanings: Mapping[str, Meaning], missing: Sequence[Hidden]
) -> list[Screen]:
    """Account for the rows that are missing for no reason that the request gives."""
    if not missing:
        return []
    choices = [*sieve.choices.all, *_shared_values(sieve, listings)]
    possible = [screen for choice in choices if (screen := _screen(sieve, choice, listings, meanings))]
    hides = [(screen, _hidden_by(sieve, screen, missing)) for screen in possible]
    screens: list[Screen] = []
    left = set(range(len(missing)))
    while hides and left and len(screens) < _MOST_DEFAULTS:
        screen, hidden = max(hides, key=lambda pair: len(pair[1] & left) + _merit(sieve, pair[0]))
        if len(hidden & left) < max(1, _LEAST_SHARE * len(left)):
            break
        screens.append(screen)
        left -= hidden
    return screens


def strays(sieve: Sieve, listings: Sequence[Listing], screens: Sequence[Screen]) -> list[Screen]:
    """A last resort: leave out by name a few first rows that the list never shows, as it may a built-in user."""
    table = sieve.fields.table
    shown = {row[IDENTITY] for listing in listings for row in listing.shown}
    plain = [listing for listing in listings if listing.whole and not listing.asked.parts]
    missing = {
        row[IDENTITY]
        for listing in plain
        for row in listing.unshown
        if all(sieve.choices.holds(screen.choice, listing, row) for screen in screens)
    }
    accountable = missing.isdisjoint(shown) and not any(table.by_identity[identity].born for identity in missing)
    if not accountable or not 0 < len(missing) <= _MOST_STRAYS * len(shown):
        return []
    names = sorted(missing)
    condition = apply("not", apply("in", Column(table.name, IDENTITY), Const(names)))
    return [Screen(Choice(IDENTITY, ", ".join(names), condition), frozenset())]


def _shared_values(sieve: Sieve, listings: Sequence[Listing]) -> list[Choice]:
    rows = [row for listing in listings if not listing.asked.parts for row in listing.shown]
    return list(sieve.choices.shared_by(rows)) if len({row[IDENTITY] for row in rows}) > 1 else []


def _hidden_by(sieve: Sieve, screen: Screen, missing: Sequence[Hidden]) -> set[int]:
    applies = {listing: not screen.is_lifted(listing) for listing in {hidden.listing for hidden in missing}}
    return {
        place
        for place, (listing, row) in enumerate(missing)
        if applies[listing] and not sieve.choices.holds(screen.choice, listing, row)
    }


def _merit(sieve: Sieve, screen: Screen) -> float:
    column, words, _ = screen.choice
    return (
        _A_STATE * conventions.has(column, lexicon.STATES)
        + _EACH_LIFTER * sum("=" in lifter for lifter in screen.lifted_by)
        + _COMPUTED * (column in sieve.fields.table.computed)
        + _NEGATED * words.startswith("not_")
        + _UNNAMED * (screen.choice not in sieve.choices.all)
    )


def _screen(
    sieve: Sieve, choice: Choice, listings: Sequence[Listing], meanings: Mapping[str, Meaning]
) -> Screen | None:
    """A choice as a default, with the terms that must lift it for every listing to stand. None where none can."""
    lifters = {choice.column}
    for name, meaning in meanings.items():
        field = name.partition(" ")[0]
        overrules = meaning.fields and choice.column in meaning.columns and meaning.special
        if (meaning.fields == (choice.column,) or overrules) and field:
            lifters.add(field)
        lifters.update(f"{field}={value}" for value, other in meaning.special.items() if other.column == choice.column)
    for listing in sorted(listings, key=lambda listing: len(listing.asked.parts)):
        if lifters.isdisjoint(mentioned(listing.asked)) and not sieve.choices.admits_shown(choice, listing):
            switches = [term for term in terms(listing.asked) if _is_switch(term, meanings.get(term.name, Meaning()))]
            if not switches:
                return None
            lifters.add(switches[0].spelt)
    return Screen(choice, frozenset(lifters))


def _is_switch(term: Term, meaning: Meaning) -> bool:
    """Whether a term does something other than compare a field."""
    return not meaning.fields or keyword(term.value) in meaning.special

"""Learn what each term of a request filters by, in turn with the default filters, since each hides the other."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from reapipe.learn import conventions
from reapipe.learn.reads.candidates import Candidate, Proposer
from reapipe.learn.reads.choices import EVERYTHING, Choice
from reapipe.learn.reads.defaults import Hidden, Screen, learn_screens, strays
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.learn.reads.meanings import Meaning, Sieve, Use, total_errors
from reapipe.learn.sampling import spread
from reapipe.model import lexicon
from reapipe.model.expressions import Default, Expr, Rule
from reapipe.model.fields import field_named
from reapipe.model.terms import Term, conjuncts, keyword, readings, terms
from reapipe.model.values import Row, text
from reapipe.model.words import likeness, normal

_ROUNDS = 2
_MOST_USES, _MOST_ROWS = 12, 60
"""How many uses of a term are weighed, and how many rows on either side of each."""

_A_CHOICE, _SAID_ALL, _UNSAID_ALL = 2.6, 1.1, 2.0
"""What it costs to have a value stand for a condition, or for none."""
_A_NAMED_FIELD = 2.0
"""The most that a field may cost when every recorded value stands for a condition instead."""
_MOST_CHOICE_ERRORS = 6
_TOLERATED = 0.25
"""The share of a term's rows that its meaning may get wrong, since the rows' own history may be at fault."""


class _Special(NamedTuple):
    choice: Choice
    errors: int
    cost: float


class Filters:
    """The filters of one list."""

    def __init__(self, fields: Fields, listings: Sequence[Listing]) -> None:
        self.sieve, self._listings = Sieve(fields), listings
        self.meanings: dict[str, Meaning] = {}
        self.unexplained: set[str] = set()
        """The terms whose best meaning is still wrong."""
        self.screens: list[Screen] = []
        self._learn()

    @property
    def rules(self) -> dict[str, Rule]:
        rules = {name: self.sieve.rule(meaning) for name, meaning in self.meanings.items()}
        return rules | dict.fromkeys(sorted(self.unexplained), Rule())

    @property
    def defaults(self) -> tuple[Default, ...]:
        return tuple(screen.default for screen in self.screens)

    @property
    def aliases(self) -> dict[str, Expr]:
        """The names that mean another field than convention would find, as `tag` may mean a tag's slug."""
        fields, aliases = self.sieve.fields, {}
        for name, meaning in self.meanings.items():
            field, _, operator = name.partition(" ")
            spelt = [r.field for r in readings(Term(field, operator, None)) if r.test == meaning.test]
            if len(meaning.fields) == 1 and field and spelt and name not in self.unexplained:
                aliases[normal(spelt[0])] = fields.exprs[meaning.fields[0]]
        return {name: expr for name, expr in aliases.items() if field_named(fields.vocabulary, name) != expr}

    def lifts(self, field: str) -> bool:
        return any(lifter.partition("=")[0] == field for screen in self.screens for lifter in screen.lifted_by)

    def _learn(self) -> None:
        asked: dict[str, list[tuple[Listing, Term]]] = defaultdict(list)
        for listing in sorted(self._listings, key=lambda listing: len(list(terms(listing.asked)))):
            for term in conjuncts(listing.asked):
                asked[term.name].append((listing, term))
        self._learn_screens([listing for listing in self._listings if not listing.asked.parts])
        for _ in range(_ROUNDS):
            errors = sum(self._learn_term(found) for found in asked.values())
            before = [screen.choice for screen in self.screens]
            self._learn_screens(self._listings)
            if not errors and before == [screen.choice for screen in self.screens]:
                break

    def _learn_screens(self, listings: Sequence[Listing]) -> None:
        missing = [Hidden(listing, row) for listing in listings for row in self._missing(listing)]
        self.screens = learn_screens(self.sieve, self._listings, self.meanings, missing)
        self.screens += strays(self.sieve, self._listings, self.screens)

    def _missing(self, listing: Listing, but: Term | None = None) -> list[Row]:
        """The rows that a listing did not show, although its other terms let them through."""
        asked = conjuncts(listing.asked)
        if len(asked) < len(list(terms(listing.asked))):
            return []
        known = [term for term in asked if term is not but and term.name in self.meanings]
        tests = [self.sieve.testing(self.meanings[term.name], term.value) for term in known]
        return spread([row for row in listing.passed_over if all(test(listing, row) for test in tests)], _MOST_ROWS)

    def _use(self, listing: Listing, term: Term) -> Use:
        choices = self.sieve.choices
        screens = [s for s in self.screens if not s.is_lifted(listing) and choices.admits_shown(s.choice, listing)]
        missing = self._missing(listing, but=term)
        failed = [row for row in missing if all(choices.holds(screen.choice, listing, row) for screen in screens)]
        return Use(listing, term.value, spread(listing.shown, _MOST_ROWS), failed)

    def _learn_term(self, found: Sequence[tuple[Listing, Term]]) -> int:
        """Settle one term's meaning, and say how many errors that leaves."""
        term = found[0][1]
        uses = [self._use(*pair) for pair in _varied(found)]
        meaning = _Judge(self.sieve, term, uses).best(Proposer(self.sieve, term, uses).candidates())
        self.meanings[term.name] = _widened(self.sieve, meaning, uses[0].listing)
        errors = [use.errors(self.sieve.testing(meaning, use.value)) for use in uses]
        rows = sum(len(use.passed) + len(use.failed) for use in uses)
        self.unexplained.discard(term.name)
        if sum(map(bool, errors)) > len(uses) / 2 and sum(errors) > max(1, _TOLERATED * rows):
            self.unexplained.add(term.name)
        return sum(errors)


def _varied(found: Sequence[tuple[Listing, Term]]) -> list[tuple[Listing, Term]]:
    """Some uses of a term, with as many of its values as can be."""
    firsts = list({text(term.value): (listing, term) for listing, term in reversed(found)}.values())[::-1]
    others = [pair for pair in found if pair not in firsts[:_MOST_USES]]
    return [*firsts[: 2 * _MOST_USES], *spread(others, max(0, _MOST_USES - len(firsts)))]


class _Judge:
    """Weighs meanings by cost plus errors. A value that a meaning gets wrong may stand for a condition instead."""

    def __init__(self, sieve: Sieve, term: Term, uses: Sequence[Use]) -> None:
        self._sieve, self._term = sieve, term
        self._by_value: dict[str, list[Use]] = defaultdict(list)
        for use in uses:
            self._by_value[keyword(use.value)].append(use)
        self._specials = {value: self._special(value) for value in self._by_value if _may_be_special(term, value)}

    def best(self, candidates: Iterable[Candidate]) -> Meaning:
        best, least = Meaning(), math.inf
        for meaning, cost in candidates:
            if cost >= least:
                break
            self._sieve.fields.learning.budget.steps -= 1
            special, errors = self._weigh(meaning, least - cost)
            idle_field = meaning.fields and len(special) == len(self._by_value) and cost > _A_NAMED_FIELD
            if cost + errors < least and not idle_field:
                best, least = replace(meaning, special=special), cost + errors
        return best

    def _weigh(self, meaning: Meaning, enough: float) -> tuple[Mapping[str, Choice], float]:
        chosen: dict[str, Choice] = {}
        score = ignored = 0.0
        for value, uses in self._by_value.items():
            special = self._specials.get(value)
            price = special.cost + special.errors if special else math.inf
            errors = total_errors(uses, self._sieve.testing(meaning, uses[0].value), min(price, enough - score))
            if special and (price < errors or not meaning.fields):
                chosen[value] = special.choice
                if special.choice != EVERYTHING or self._is_held(meaning, value):
                    score += price
                else:  # However many values that no row holds are ignored, that is one habit.
                    cost = special.cost * bool(meaning.fields)
                    score, ignored = score + special.errors + max(0, cost - ignored), max(ignored, cost)
            else:
                score += errors
            if score >= enough:
                break
        return chosen, score

    def _is_held(self, meaning: Meaning, value: str) -> bool:
        return any(value in map(keyword, self._sieve.fields.known_values(name)) for name in meaning.fields)

    def _special(self, value: str) -> _Special:
        """The condition that a value best stands for."""
        uses = self._by_value[value]
        options = (
            _Special(
                choice, total_errors(uses, self._sieve.choosing(choice), _MOST_CHOICE_ERRORS), self._cost(choice, value)
            )
            for choice in (EVERYTHING, *self._sieve.choices.all)
        )
        best = min(options, key=lambda option: option.cost + option.errors)
        return best._replace(errors=total_errors(uses, self._sieve.choosing(best.choice), math.inf))

    def _cost(self, choice: Choice, value: str) -> float:
        if choice == EVERYTHING:
            return _SAID_ALL if value in lexicon.EVERYTHING else _UNSAID_ALL
        names = [choice.column, *choice.words.split()]
        alike = max(likeness(part, name) for part in (self._term.field, value) for name in names)
        said = any(normal(part) == normal(word) for part in (self._term.field, value) for word in names[1:])
        return _A_CHOICE - (alike + said) / 2


def _may_be_special(term: Term, value: str) -> bool:
    wordlike = conventions.is_word(value) or value in ("0", "1", "*", "-1")
    return wordlike and bool(term.field) and not conventions.has(term.field, lexicon.SEARCHES)


def _widened(sieve: Sieve, meaning: Meaning, listing: Listing) -> Meaning:
    """What convention adds: other special values of the same sort, and several values between commas."""
    if not meaning.fields:
        return replace(meaning, special=_namesakes(sieve, meaning) | _flags(meaning) | dict(meaning.special))
    held = [text(one) for name in meaning.fields for one in sieve.fields.samples(name, listing)]
    splits = meaning.test in ("eq", "ne") and not any("," in one for one in held)
    return replace(meaning, separator=meaning.separator or "," * splits)


def _flags(meaning: Meaning) -> dict[str, Choice]:
    """`1` beside `true`, and `false` as its opposite."""
    special: dict[str, Choice] = {}
    for same, other in ((lexicon.YES, lexicon.NO), (lexicon.NO, lexicon.YES)):
        if choice := next((meaning.special[word] for word in same if word in meaning.special), None):
            special = dict.fromkeys(other, choice.opposite) | special | dict.fromkeys(same, choice)
    return special


def _namesakes(sieve: Sieve, meaning: Meaning) -> dict[str, Choice]:
    """Where `is:read` picks the choice of that name, `is:starred` does too."""
    if not any(value in choice.words.lower().split() for value, choice in meaning.special.items() if choice.column):
        return {}
    named = ((choice.words.split()[0].lower(), choice) for choice in reversed(sieve.choices.all))
    return {word: choice for word, choice in named if word.isalpha()}

"""Propose meanings for a term, each at a cost that says how far it strays from what the term's name suggests."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.reads.meanings import Meaning, Sieve, Use
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.comparisons import conventional_test
from reapipe.model.fields import conventional_rule
from reapipe.model.terms import Term, keyword
from reapipe.model.values import HIDDEN, as_list, number, text
from reapipe.model.words import likeness, normal, stems

NO_EFFECT = 3.0
_A_FIELD = 2.5
_A_SEARCH = 1.0
_SEVERAL_FIELDS = 2.7
_ANOTHER_TEST = 0.3
_LATER = 0.02
"""What each step down a list of likely alternatives costs."""
_BY_CHANCE = 1.0
"""For a field that the term does not name, when the term never ruled a row out."""

_THROUGH_A_REFERENCE, _HOLDS_THE_VALUE = 0.9, 1.4
_PEOPLE, _CHANGED, _CREATED, _NATURAL_KEY, _RELATED = 0.3, 0.15, 0.1, 0.05, -0.1
"""What makes one field likelier than another, besides its name."""

_TEXT_TESTS = ("eq", "contains", "ieq", "starts", "like", "contains_exactly", "word_starts", "ends", "named_in")
_RANGE_TESTS = ("gte", "lte", "gt", "lt")
_BOUNDS = lexicon.BOUNDS | {f"{bound}key": test for bound, test in lexicon.BOUNDS.items()}
_SEARCH_STYLES = (
    Meaning(test="contains"),
    Meaning(test="contains", separator=" ", every=True),
    Meaning(test="word_starts", separator=" ", every=True),
    Meaning(test="contains_exactly"),
    Meaning(test="word", separator=" ", every=True),
    Meaning(test="contains", separator=" "),
)
_SEPARATORS = ",|;"
_FEW = 8
_COST = attrgetter("cost")


class Candidate(NamedTuple):
    meaning: Meaning
    cost: float


class Proposer:
    def __init__(self, sieve: Sieve, term: Term, uses: Sequence[Use]) -> None:
        self._sieve, self._fields, self._term, self._uses = sieve, sieve.fields, term, uses
        self._values = [one for use in uses for one in as_list(use.value)]
        self._usual = conventional_rule(self._fields.vocabulary, term)
        self._expected = self._fields.name_for(self._usual.fields[0], term.field) if self._usual else None
        self._searches = not term.field or (conventions.has(term.field, lexicon.SEARCHES) and not self._usual)

    def candidates(self) -> Iterator[Candidate]:
        """The cheapest first. Most are never asked for."""
        general = sorted([Candidate(Meaning(), NO_EFFECT), *self._searches_over_fields()], key=_COST)
        return heapq.merge(general, *map(self._tests_of, self._merits), key=_COST)

    @cached_property
    def _merits(self) -> dict[str, float]:
        usable = (*self._fields.table.links, HIDDEN + self._term.field)
        return {name: self._merit(name) for name in self._fields.exprs if not name.startswith(HIDDEN) or name in usable}

    def _merit(self, name: str) -> float:
        asked, (head, _, member) = self._term.field, name.lstrip(HIDDEN).rpartition(".")
        people = conventions.has(asked, lexicon.PEOPLE) and conventions.has(head or member, lexicon.PEOPLE)
        alike = max(likeness(asked, name), _THROUGH_A_REFERENCE * likeness(asked, head))
        return (
            alike
            + (name == self._expected)
            + _HOLDS_THE_VALUE * (alike >= _THROUGH_A_REFERENCE / 2 and self._holds_a_value(name))
            + _PEOPLE * people
            + _CHANGED * (conventions.has(name, lexicon.MODIFIED) and "since" in stems(asked))
            + _CREATED * conventions.has(name, lexicon.CREATED)
            + _NATURAL_KEY * (normal(member) in (*lexicon.NATURAL_KEYS, "id"))
            + _RELATED * bool(head)
        )

    def _holds_a_value(self, name: str) -> bool:
        """Whether any row was ever seen with one of the term's values, which tells even if the list was empty."""
        return not self._fields.known_values(name).isdisjoint(map(text, self._values))

    def _tests_of(self, name: str) -> Iterator[Candidate]:
        """The cheapest first, which is the test that the term suggests."""
        yield next(self._priced(name, [self._suggested_test]))
        yield from sorted(self._priced(name, [self._suggested_test, *self._tests_for(name)]), key=_COST)[1:]

    def _priced(self, name: str, tests: Sequence[str]) -> Iterator[Candidate]:
        merit = self._merits[name]
        tested = any(use.failed for use in self._uses)
        cost = _A_FIELD - merit + _A_SEARCH * self._searches
        for place, test in enumerate(dict.fromkeys(tests)):
            loose = not tested and merit < _PEOPLE and test not in ("eq", self._suggested_test)
            price = cost + _ANOTHER_TEST * bool(place) + _LATER * place + _BY_CHANCE * loose
            for later, (separator, every) in enumerate(self._ways_to_list):
                yield Candidate(Meaning((name,), test, separator, every), price + _LATER * later)

    @cached_property
    def _suggested_test(self) -> str:
        if self._usual:
            return self._usual.test
        spoken = [self._term.operator, *(word for word in stems(self._term.field) if word not in ("is", "in", "on"))]
        tests = [conventional_test(word) or _BOUNDS.get(word) for word in spoken]
        return next((test for test in tests if test and test != "during"), "eq")

    def _tests_for(self, name: str) -> tuple[str, ...]:
        """The tests that could hold between a field's values and the term's."""
        held, wanted = _scale(self._samples(name)[:_FEW]), self._wanted_scale
        unequal = ("ne",) if any(use.failed for use in self._uses) and self._holds_a_value(name) else ()
        if held == wanted == "clock":
            return (*_RANGE_TESTS, "until", "during", "eq")
        if held == wanted == "number":
            return ("eq", *_RANGE_TESTS, "contains", *unequal)
        if "number" in (held, wanted) and wanted != "flag":
            return ("eq", "starts", "contains", *unequal)
        if wanted == "flag":
            return ("eq",)
        return (*_TEXT_TESTS, *unequal, *(_RANGE_TESTS if self._suggested_test in _RANGE_TESTS else ()))

    @cached_property
    def _wanted_scale(self) -> str:
        return _scale(self._values)

    @cached_property
    def _ways_to_list(self) -> list[tuple[str, bool]]:
        """What may stand between several values, and whether a row must match them all."""
        separators = [mark for mark in _SEPARATORS if any(mark in text(value) for value in self._values)]
        repeated = any(len(as_list(use.value)) > 1 for use in self._uses)
        ways = [(mark, every) for mark in separators for every in (False, True)]
        ways += [("", False), *[("", True)] * repeated]
        return [(mark, True) for mark, _ in ways] + ways if self._term.operator.strip("$_") == "all" else ways

    def _searches_over_fields(self) -> Iterator[Candidate]:
        """One for each style, up to the first that makes no error."""
        for place, style in enumerate(_SEARCH_STYLES if self._wanted_scale != "flag" else ()):
            if names := self._searched(style):
                meaning = replace(style, fields=names)
                cost = _A_SEARCH if self._searches else _SEVERAL_FIELDS - max(map(self._merits.__getitem__, names)) / 2
                yield Candidate(meaning, cost + _LATER * place)
                if self._finds_every_row(meaning) and not self._lets_hidden_through(meaning):
                    return

    def _searched(self, style: Meaning) -> tuple[str, ...]:
        """The text fields that never let a hidden row through, and are seen or likely to be searched."""
        safe = [name for name in self._text_fields if not self._lets_hidden_through(replace(style, fields=(name,)))]
        found = [name for name in safe if self._finds_a_row(replace(style, fields=(name,), every=False))]
        own = [name for name in safe if self._fields.is_own(name) and (name in found or self._is_prose(name))]
        if self._fields.table.open and self._searches:
            own += [name for name in self._unseen_texts() if name not in own]
        if own and self._finds_every_row(replace(style, fields=tuple(own))):
            return tuple(own)
        return tuple(dict.fromkeys(own + found))

    def _unseen_texts(self) -> list[str]:
        """Where rows have no fixed form, the text columns that no searched row had."""
        table = self._fields.table
        unseen = [name for name in self._merits if name in table.stored and not self._samples(name)]
        return [name for name in unseen if _scale(sorted(self._fields.known_values(name) - {""})) == "text"]

    @cached_property
    def _text_fields(self) -> dict[str, list[str]]:
        """The fields that a search could look in, with some of their texts."""
        named = self._searches or not self._usual
        names = [name for name in self._merits if named or likeness(self._term.field, name)]
        samples = {name: self._samples(name) for name in names}
        return {
            name: texts
            for name, texts in samples.items()
            if name not in self._fields.table.links and _scale(texts) == "text" and all(type(t) is str for t in texts)
        }

    def _samples(self, name: str) -> list[Json]:
        """Some of a field's values, from the first list whose rows have any."""
        return next(filter(None, (self._fields.samples(name, use.listing) for use in self._uses)), [])

    def _is_prose(self, name: str) -> bool:
        texts = self._text_fields[name]
        wordy = sum(" " in value or "@" in value for value in texts) > len(texts) / 3
        return (wordy and not texts[0].startswith(("{", "<"))) or normal(name) in lexicon.LABELS

    def _verdicts(self, meaning: Meaning, *, shown: bool) -> Iterator[bool]:
        for use in self._uses:
            passes = self._sieve.testing(meaning, use.value)
            yield from (passes(use.listing, row) for row in (use.passed if shown else use.failed))

    def _lets_hidden_through(self, meaning: Meaning) -> bool:
        return any(self._verdicts(meaning, shown=False))

    def _finds_a_row(self, meaning: Meaning) -> bool:
        return any(self._verdicts(meaning, shown=True))

    def _finds_every_row(self, meaning: Meaning) -> bool:
        return all(self._verdicts(meaning, shown=True))


def _scale(values: Sequence[Json]) -> str:
    """What some values measure, and so what they can be compared with."""
    if not values:
        return "nothing"
    if all(keyword(value) in ("true", "false") for value in values):
        return "flag"
    if all(map(read_clock, values)):
        return "clock"
    return "number" if all(number(value) is not None for value in values) else "text"

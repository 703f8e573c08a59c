"""Learn what each term of a request filters by, and what a list leaves out unless asked."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reapipe.engine.queries import matcher
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.offers import choices
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.learn.rows.drafts import HIDDEN
from reapipe.learn.workshop import Workshop
from reapipe.model.clocks import read_clock
from reapipe.model.comparisons import conventional_test
from reapipe.model.expressions import TRUE, Column, Default, Expr, Now, Rule, apply
from reapipe.model.fields import conventional_rule
from reapipe.model.filters import Group, Term, terms
from reapipe.model.values import IDENTITY, Row, as_list, number, text
from reapipe.model.words import likeness, normal, stems

_WRONGLY_HIDDEN = 3
"""How much worse it is to rule out a row that was shown than to let one through."""
_SPECIAL = 1.6
_TEXT_TESTS = ("eq", "contains", "ieq", "starts", "like", "contains_exactly", "word_starts", "ends", "ne", "named_in")
_NUMBER_TESTS = ("eq", "gte", "lte", "gt", "lt", "ne")

Passes = Callable[[Listing, Row], bool]


class Meaning(NamedTuple):
    """A rule, by the names of its fields, so that it can carry over to another table."""

    fields: tuple[str, ...] = ()
    test: str = "eq"
    separator: str = ""
    every: bool = False
    special: dict[str, str] = {}
    """The name of the choice that each special value stands for."""
    errors: float = 0


class _Case(NamedTuple):
    """One use of a term: the rows that passed, and the rows that only this term can have ruled out."""

    listing: Listing
    value: Json
    passed: list[Row]
    failed: list[Row]


class FilterLearner:
    def __init__(self, workshop: Workshop, fields: Fields, listings: Sequence[Listing]) -> None:
        self._workshop, self._fields, self._listings = workshop, fields, listings
        self._names = [name for name in fields.exprs if not name.startswith(HIDDEN) or name in fields.kind.links]
        self._vocabulary = workshop.fields[fields.kind]
        self.choices: dict[str, Expr] = {"all": TRUE}
        for column, word, condition in choices(fields.kind):
            self.choices[f"{column} {word}"] = condition
        for name in (name for name in fields.kind.columns if fields.kind.is_clock(name)):
            clock = next(filter(None, map(read_clock, fields.kind.values(name))))
            for word, test in (("overdue past expired", "lt"), ("upcoming future", "gt")):
                self.choices[f"{name} {word}"] = apply(test, Column(fields.kind.name, name), Now(clock.format))
        self._conditions = {name: workshop.compile(condition) for name, condition in self.choices.items()}
        self.meanings: dict[str, Meaning] = {}
        self.defaults: dict[str, set[str]] = {}
        """The choices that apply by default, and the terms that lift each."""

    def learn(self) -> None:
        uses: dict[str, list[tuple[Listing, Term]]] = defaultdict(list)
        for listing in self._listings:
            for term in _conjuncts(listing.asked):
                uses[term.name].append((listing, term))
        self._learn_defaults([listing for listing in self._listings if not listing.asked.parts])
        for _ in range(2):
            for name in sorted(
                uses, key=lambda name: min(len(list(terms(listing.asked))) for listing, _ in uses[name])
            ):
                if not self._workshop.budget.spent:
                    self.meanings[name] = self._best_meaning(uses[name][0][1], [self._case(*use) for use in uses[name]])
            before = dict(self.defaults)
            self._learn_defaults(self._listings)
            if before.keys() == self.defaults.keys() and not any(meaning.errors for meaning in self.meanings.values()):
                break

    def rule(self, meaning: Meaning) -> Rule | None:
        """A meaning as a rule of this table, if it has the fields."""
        fields = tuple(self._fields.exprs[name] for name in meaning.fields if name in self._fields.exprs)
        special = {value: self.choices[name] for value, name in meaning.special.items() if name in self.choices}
        return (
            Rule(fields, meaning.test, meaning.separator, meaning.every, special)
            if fields or (special and not meaning.fields)
            else None
        )

    def default_filters(self) -> tuple[Default, ...]:
        return tuple(Default(self.choices[name], tuple(sorted(lifters))) for name, lifters in self.defaults.items())

    def _chosen(self, name: str) -> Passes:
        condition = self._conditions[name]
        return lambda listing, row: bool(listing.scope.within("row", row, condition))

    def _passes(self, meaning: Meaning, value: Json) -> Passes:
        if text(value) in meaning.special or not meaning.fields:
            return self._chosen(meaning.special.get(text(value), "all"))
        matches = matcher(Rule((), meaning.test, meaning.separator, meaning.every), value)
        return lambda listing, row: matches([self._fields.value(name, listing.scope, row) for name in meaning.fields])

    def _missing(self, listing: Listing, but: Term | None = None, defaults: bool = True) -> list[Row]:
        """The rows that a listing did not show, although all else that is known lets them through."""
        if not listing.whole or len(_conjuncts(listing.asked)) < len(list(terms(listing.asked))):
            return []
        others = [term for term in _conjuncts(listing.asked) if term is not but]
        tests = [self._passes(self.meanings[term.name], term.value) for term in others if term.name in self.meanings]
        tests += [self._chosen(name) for name in self.defaults if defaults and not self._lifted(name, listing)]
        shown = {row[IDENTITY] for row in listing.shown}
        return [row for row in listing.pool if row[IDENTITY] not in shown and all(test(listing, row) for test in tests)]

    def _lifted(self, default: str, listing: Listing) -> bool:
        passes = self._chosen(default)
        return bool(_lifters(listing) & self.defaults[default]) or not all(
            passes(listing, row) for row in listing.shown
        )

    def _case(self, listing: Listing, term: Term) -> _Case:
        return _Case(listing, term.value, listing.shown, self._missing(listing, term))

    def _errors(self, case: _Case, passes: Passes, most: float = 1e9) -> float:
        errors = 0
        for row in case.passed:
            if not passes(case.listing, row) and (errors := errors + _WRONGLY_HIDDEN) > most:
                return errors
        self._workshop.budget.steps -= len(case.failed) // 4
        return errors + sum(passes(case.listing, row) for row in case.failed)

    def _best_meaning(self, term: Term, cases: Sequence[_Case]) -> Meaning:
        by_value: dict[str, list[_Case]] = defaultdict(list)
        for case in cases:
            by_value[text(case.value)].append(case)
        specials = {
            value: self._best_choice(term, value, group)
            for value, group in by_value.items()
            if _may_be_special(term, value)
        }
        best, best_score = Meaning(errors=1e9), 1e9
        for meaning, cost in self._candidates(term, cases):
            special, errors, score = {}, 0.0, cost
            for value, group in by_value.items():
                passes = self._passes(meaning, group[0].value)
                own = (
                    sum(self._errors(case, passes, best_score - score) for case in group)
                    if meaning.fields or value not in specials
                    else 1e6
                )
                if value in specials and specials[value][2] < own:
                    special[value], own, price = specials[value]
                    score += price - own
                errors, score = errors + own, score + own
                if score >= best_score:
                    break
            else:
                best, best_score = meaning._replace(special=special, errors=errors), score
        return self._widened(best, cases)

    def _best_choice(self, term: Term, value: str, cases: Sequence[_Case]) -> tuple[str, float, float]:
        """The condition that a value stands for, its errors, and its price."""

        def price(name: str, errors: float) -> float:
            alike = max(likeness(part, word) for part in (term.field, value) for word in name.split())
            alike += any(normal(value) == normal(word) for word in name.split())
            return (
                errors
                + _SPECIAL
                + (0.9 * (value.lower() not in ("all", "any", "*")) - 0.5 if name == "all" else 1 - alike / 2)
            )

        errors = {name: sum(self._errors(case, self._chosen(name), 6) for case in cases) for name in self.choices}
        name = min(errors, key=lambda name: price(name, errors[name]))
        return name, errors[name], price(name, errors[name])

    def _candidates(self, term: Term, cases: Sequence[_Case]) -> Iterator[tuple[Meaning, float]]:
        expected = conventional_rule(self._vocabulary, term)
        if expected and expected.fields[0] not in self._fields.exprs.values():
            self._fields.add(term.field, expected.fields[0])
            self._names.append(term.field)
        values = [one for case in cases for one in as_list(case.value)]
        ordered = all(number(value) is not None or read_clock(value) for value in values)
        tests = (*_NUMBER_TESTS, "contains") if ordered else _TEXT_TESTS
        said = expected.test if expected else conventional_test(term.operator) or _suggested_test(term)
        several = any(isinstance(case.value, list) and len(case.value) > 1 for case in cases)
        listed = any("," in text(value) for value in values)
        searching = not term.field or (conventions.has(term.field, conventions.SEARCHES) and not expected)
        merits = {name: self._merit(term, name, expected) for name in self._names}
        yield Meaning(), 3.0
        for name in sorted(merits, key=merits.__getitem__, reverse=True):
            for place, test in enumerate(dict.fromkeys((said, *tests))):
                cost = 2.5 - merits[name] + 0.3 * bool(place) + 0.02 * place + searching
                yield Meaning((name,), test), cost
                if listed or several:
                    yield from (
                        (Meaning((name,), test, "," * listed, every), cost + 0.05 + every / 20)
                        for every in (False, True)
                    )
        for test, separator in (("contains", ""), ("contains", " "), ("word_starts", " "), ("contains_exactly", "")):
            if (
                meaning := self._any_field(term, Meaning((), test, separator, bool(separator)), cases, searching)
            ).fields:
                yield (
                    meaning,
                    (1.0 if searching else 2.4 - merits[meaning.fields[0]] / 2)
                    + 0.1 * (test != "contains")
                    + 0.05 * bool(separator),
                )

    def _merit(self, term: Term, name: str, expected: Rule | None) -> float:
        head, _, member = name.lstrip(HIDDEN).rpartition(".")
        merit = max(likeness(term.field, name), 0.9 * likeness(term.field, head)) + bool(
            expected and self._fields.exprs[name] == expected.fields[0]
        )
        people = conventions.has(term.field, conventions.PEOPLE) and conventions.has(head, conventions.PEOPLE)
        return merit + 0.3 * people + 0.05 * (normal(member) in (*conventions.NATURAL_KEYS, "id")) - 0.1 * bool(head)

    def _any_field(self, term: Term, meaning: Meaning, cases: Sequence[_Case], searching: bool) -> Meaning:
        """A search over every text field that never lets a hidden row through, and is seen or likely to count."""
        chosen = []
        for name in self._names:
            texts = [
                v
                for case in cases[:1]
                for row in case.listing.pool
                for v in as_list(self._fields.value(name, case.listing.scope, row))
                if isinstance(v, str) and v
            ]
            if (
                not texts
                or any(map(read_clock, texts))
                or name in self._fields.kind.links
                or not (searching or likeness(term.field, name))
            ):
                continue
            tests = [(case, self._passes(meaning._replace(fields=(name,), every=False), case.value)) for case in cases]
            if any(
                passes(case.listing, row)
                for case, passes in tests
                for row in case.failed
                if not meaning.every or " " not in text(case.value)
            ):
                continue
            own = (
                name in self._fields.kind.stored
                or name.partition(".")[0] not in map(lambda c: c.lstrip(HIDDEN), self._fields.kind.links)
                and name not in self._fields.kind.computed
            )
            matched = any(passes(case.listing, row) for case, passes in tests for row in case.passed)
            prose = sum(" " in value or "@" in value for value in texts) > len(texts) / 3 and not texts[0].startswith(
                ("{", "<")
            )
            chosen += [(name, own, matched)] * (matched or (own and (prose or normal(name) in conventions.LABELS)))
        own_only = meaning._replace(fields=tuple(name for name, own, _ in chosen if own))
        enough = own_only.fields and all(
            self._passes(own_only, case.value)(case.listing, row) for case in cases for row in case.passed
        )
        return own_only if enough else meaning._replace(fields=tuple(name for name, *_ in chosen))

    def _widened(self, meaning: Meaning, cases: Sequence[_Case]) -> Meaning:
        """What convention adds: `false` beside `true`, and several values between commas."""
        special = dict(meaning.special)
        for yes, no in (("true", "false"), ("1", "0")):
            for seen, unseen in ((yes, no), (no, yes)):
                if seen in special and not meaning.fields and unseen not in special:
                    opposite = f"not {special[seen]}"
                    self.choices[opposite] = (
                        TRUE if special[seen] == "all" else apply("not", self.choices[special[seen]])
                    )
                    special[unseen] = opposite
        held = (
            self._fields.value(name, case.listing.scope, row)
            for name in meaning.fields
            for case in cases[:1]
            for row in case.listing.pool
        )
        splits = (
            meaning.test in ("eq", "ne")
            and meaning.fields
            and not any("," in text(one) or " " in text(one) for value in held for one in as_list(value))
        )
        return meaning._replace(special=special, separator=meaning.separator or "," * bool(splits))

    def _learn_defaults(self, listings: Sequence[Listing]) -> None:
        """Explain the rows that are missing for no reason that the request gives."""
        missing = [(listing, row) for listing in listings for row in self._missing(listing, defaults=False)]
        self.defaults = {}
        while missing and len(self.defaults) < 3:
            options = {
                name: lifters
                for name in self.choices
                if name in self._conditions and (lifters := self._lifters_of(name)) is not None
            }

            def hidden(name: str) -> list[tuple[Listing, Row]]:
                passes = self._chosen(name)
                return [
                    (listing, row)
                    for listing, row in missing
                    if not passes(listing, row) and not _lifters(listing) & options[name]
                ]  # noqa: B023

            def merit(name: str) -> float:
                stateful = conventions.has(name, conventions.STATES)
                return (
                    len(hidden(name))
                    - len(options[name]) / 10
                    + 0.5 * stateful
                    - 0.2 * (name.split()[0] in self._fields.kind.computed)
                    - 0.05 * ("not_" in name)
                )  # noqa: B023

            best = max(options, key=merit)
            if len(explained := hidden(best)) < max(1, len(missing) / 3):
                return
            self.defaults[best] = options[best]
            missing = [
                (listing, row) for listing, row in missing if not any(listing is a and row is b for a, b in explained)
            ]

    def _lifters_of(self, name: str) -> set[str] | None:
        """The terms that must lift a default for every listing to stand, or None where none can."""
        column, passes = name.split()[0], self._chosen(name)
        about = {
            term
            for term, meaning in self.meanings.items()
            if column in (*meaning.fields, *(c.split()[0] for c in meaning.special.values()))
        }
        lifters = {term.split()[0] for term in about if term} | {column}
        for listing in sorted(self._listings, key=lambda listing: len(listing.asked.parts)):
            if not _lifters(listing) & lifters and not all(passes(listing, row) for row in listing.shown):
                asked = [
                    t
                    for t in terms(listing.asked)
                    if t.name not in self.meanings
                    or not self.meanings[t.name].fields
                    or text(t.value) in self.meanings[t.name].special
                ]
                if not asked:
                    return None
                lifters.add(f"{asked[0].field}={text(asked[0].value)}")
        return lifters


def _conjuncts(part: Term | Group) -> list[Term]:
    """The terms that every row shown must pass."""
    if isinstance(part, Term):
        return [part]
    if part.joiner == "and" or (part.joiner == "or" and len(part.parts) == 1):
        return [term for child in part.parts for term in _conjuncts(child)]
    return []


def _lifters(listing: Listing) -> set[str]:
    return {name for term in terms(listing.asked) for name in (term.field, f"{term.field}={text(term.value)}")}


def _may_be_special(term: Term, value: str) -> bool:
    return (
        bool(term.field)
        and (conventions.is_word(value) or value in ("0", "1", "*", "-1"))
        and not conventions.has(term.field, conventions.SEARCHES)
    )


def _suggested_test(term: Term) -> str:
    return next(filter(None, (conventional_test(word) for word in stems(term.field) if word not in ("is", "in"))), "eq")

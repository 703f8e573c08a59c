"""What a search is given, and what it finds."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypedDict, Unpack

from reapipe.engine.compiler import Compiler
from reapipe.engine.scope import Evaluate, Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Link, TableDraft
from reapipe.learn.search import costs
from reapipe.learn.search.nearness import distance
from reapipe.learn.search.transforms import SpellingIndex, Transform, run, transformed
from reapipe.learn.tidying import differ_by_tidying
from reapipe.model.expressions import Apply, Column, Expr
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, frozen, same, text


@dataclass
class Budget:
    """How many more steps the searches of one capture may take."""

    steps: int
    _reserve: int = 0

    @property
    def spent(self) -> bool:
        return self.steps <= self._reserve

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Hold the rest back for a while, so that one hopeless search cannot spend it."""
        self._reserve = max(0, self.steps - steps)
        try:
            yield
        finally:
            self._reserve = 0

    def spend_reserve(self, steps: int) -> None:
        """Pay for work that many searches share, which is not held against the one that happens to need it first."""
        self.steps -= steps
        self._reserve = max(0, self._reserve - steps)


class Example(NamedTuple):
    scope: Scope
    call: Call


class Operand(NamedTuple):
    """An expression that a search may build on."""

    expr: Expr
    name: str
    cost: float = costs.COLUMN
    sent: bool = False
    """Whether it comes from the request."""
    naming: bool = False
    """Whether it identifies a row, and so may well turn up inside a text."""
    plain: bool = False
    """Whether it is only worth using as it is."""
    refers: TableDraft | None = None
    """The table whose identities it gives."""


class Source(NamedTuple):
    """An operand, with its value in each example."""

    operand: Operand
    values: Sequence[Json]


Respelling = tuple[list[Source], Transform]
"""The sources that share a value, and a transform of it."""


class Condition(NamedTuple):
    expr: Expr
    about: Operand
    holds: frozenset[int]
    """The examples in which it is true."""
    cost: float


@dataclass(eq=False)
class Context:
    """Examples, and what can be seen in each."""

    compile: Compiler
    budget: Budget
    examples: Sequence[Example]
    operands: Sequence[Operand]
    enumerated: frozenset[str] = frozenset()
    """Words that several rows hold, as a state or a type."""
    sharers: Sequence[TableDraft] = ()
    """The tables whose keys could come from the same sequence as this one's."""
    conditions: list[Condition] | None = field(default=None, init=False)
    """What tells some examples from the others, once a search has needed it."""
    _held: dict[int, dict[Hashable, list[Source]]] = field(default_factory=dict, init=False)
    _spellings: SpellingIndex = field(default_factory=SpellingIndex, init=False)
    _respelt_examples: set[int] = field(default_factory=set, init=False)
    _values: dict[int, list[Json]] = field(default_factory=dict, init=False)

    @cached_property
    def sources(self) -> list[Source]:
        self.budget.spend_reserve(len(self.operands) * len(self.examples))
        found = [Source(operand, self._everywhere(operand.expr)) for operand in self.operands]
        return [source for source in found if source.values.count(ABSENT) < len(source.values)]

    def evaluate(self, expr: Expr, indexes: Iterable[int] | None = None) -> list[Json]:
        """An expression's value in these examples. In the others, and where it has none, that is ABSENT."""
        evaluate, values = self.compile(expr), [ABSENT] * len(self.examples)
        for index in range(len(values)) if indexes is None else indexes:
            self.budget.steps -= 1
            values[index] = _value(evaluate, self.examples[index].scope)
        return values

    def _everywhere(self, expr: Expr) -> list[Json]:
        """Most operands are the columns of a few related rows, or totals of those, so each part is worked out once."""
        if id(expr) not in self._values:
            self._values[id(expr)] = self._worked_out(expr)
        return self._values[id(expr)]

    def _worked_out(self, expr: Expr) -> list[Json]:
        match expr:
            case Column(table, name, of):
                read = self.compile.reader(table, name)
                return [read(e.scope, row) for e, row in zip(self.examples, self._everywhere(of), strict=True)]
            case Apply(function, (Column() | Apply() as only,)):
                return list(map(FUNCTIONS[function], self._everywhere(only)))
        evaluate = self.compile(expr)
        return [_value(evaluate, example.scope) for example in self.examples]

    def holding(self, index: int) -> Mapping[Hashable, list[Source]]:
        """The sources of one example, by value."""
        if index not in self._held:
            held = self._held[index] = defaultdict(list)
            for source in self.sources:
                held[frozen(source.values[index])].append(source)
        return self._held[index]

    def respelling(self, index: int, wanted: Hashable) -> list[Respelling]:
        """The sources of one example that a transform turns into a value, in their order."""
        held = self.holding(index)
        if index not in self._respelt_examples:
            self._respelt_examples.add(index)
            self.budget.spend_reserve(len(held))
            for twin, sources in held.items():
                self._spellings.add(twin, sources[0].values[index])
        found = [(held[twin], transform) for twin, transform in self._spellings.of(wanted) if twin in held]
        return sorted(found, key=lambda pair: self._places[id(pair[0][0])])

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(source): place for place, source in enumerate(self.sources)}


def _value(evaluate: Evaluate, scope: Scope) -> Json:
    try:
        return evaluate(scope)
    except Unanswerable:
        return ABSENT


class Fit(NamedTuple):
    expr: Expr
    cost: float
    hits: frozenset[int]
    wrong: float
    """How many examples it misses. One that it gets partly right counts for less."""
    tidied: frozenset[int] = frozenset()
    """The missed examples in which the application only tidied the value."""

    @property
    def score(self) -> float:
        return self.cost + costs.MISS * self.wrong


class Options(TypedDict, total=False):
    """The optional fields of a problem."""

    generates: bool
    table: TableDraft | None
    old: Source | None
    allows: Callable[[Operand], bool]
    unordered: bool
    partly: bool
    splits: int
    nesting: int


class _Changes(Options, total=False):
    context: Context
    name: str


@dataclass(eq=False)
class SynthesisProblem:
    """A value to explain in each of some examples."""

    context: Context
    wanted: dict[int, Json]
    name: str
    solver: Callable[[SynthesisProblem], Fit]
    generates: bool = False
    """Whether the value may be made up: a clock, a token or a serial number."""
    table: TableDraft | None = None
    """The table whose column this is."""
    old: Source | None = None
    """What the value was before."""
    allows: Callable[[Operand], bool] = lambda _: True
    unordered: bool = False
    """Whether two lists with the same items count as equal."""
    partly: bool = False
    """Whether a list with most of the right items counts as less than a miss."""
    splits: int = 2
    """How many more conditions may nest."""
    nesting: int = 6
    """How many more levels of objects, lists and encodings may be opened."""
    found: list[Fit] = field(default_factory=list)
    _distinct: dict[frozenset[int], list[Json]] = field(default_factory=dict, init=False)

    def solve(self) -> Fit:
        return self.solver(self)

    def within(self, wanted: dict[int, Json], **changes: Unpack[_Changes]) -> SynthesisProblem:
        """A part of this problem."""
        return replace(self, wanted=wanted, found=[], **changes)

    def without(self, settled: Collection[int], **changes: Unpack[_Changes]) -> SynthesisProblem:
        """The rest of this problem."""
        return self.within({index: value for index, value in self.wanted.items() if index not in settled}, **changes)

    def of_type(self, sort: type) -> dict[int, Json]:
        return {index: value for index, value in self.wanted.items() if type(value) is sort}

    def call(self, index: int) -> Call:
        return self.context.examples[index].call

    @cached_property
    def sources(self) -> list[Source]:
        self.context.budget.steps -= len(self.context.sources)
        usable = [source for source in self.context.sources if self.admits(source.operand)]
        return [*usable, self.old] if self.old else usable

    def admits(self, operand: Operand) -> bool:
        """Whether an operand may give this value. A reference is only ever taken from one to the same table."""
        if (link := self._link) is None:
            return self.allows(operand) and (operand.refers is None or operand.refers.stable)
        as_sent = operand.sent and not operand.refers and link.target.stable and link.target not in self._named
        return self.allows(operand) and (operand.refers is link.target or as_sent)

    @cached_property
    def _link(self) -> Link | None:
        return self.table.links.get(self.name) if self.table else None

    @cached_property
    def _named(self) -> set[TableDraft | None]:
        """The tables whose rows the request names."""
        return {operand.refers for operand in self.context.operands if operand.sent}

    @cached_property
    def seeds(self) -> list[int]:
        """A few examples with different values, the most telling first."""
        distinct = {frozen(value): index for index, value in reversed(self.wanted.items())}
        ranked = sorted(sorted(distinct.values()), key=lambda index: conventions.is_trivial(self.wanted[index]))
        return ranked[:2] + ranked[2:][-1:]

    @cached_property
    def varies(self) -> bool:
        return len(self.seeds) > 1

    def distinct(self, indexes: frozenset[int]) -> list[Json]:
        """The different values that are wanted in some examples. Many candidates hit the same ones."""
        if indexes not in self._distinct:
            self._distinct[indexes] = list({frozen(self.wanted[i]): self.wanted[i] for i in indexes}.values())
        return self._distinct[indexes]

    def matches(self, value: Json, wanted: Json) -> bool:
        if self.unordered and isinstance(value, list) and isinstance(wanted, list):
            return sorted(map(text, value)) == sorted(map(text, wanted)) or value == wanted
        return same(value, wanted)

    def fit(self, expr: Expr, cost: float, hits: Iterable[int]) -> Fit:
        hits = frozenset(hits)
        return Fit(expr, cost, hits, len(self.wanted) - len(hits))

    def judge(self, expr: Expr, cost: float, values: Sequence[Json] | None = None) -> Fit:
        """How an expression does, by its values or by running it."""
        values = self.context.evaluate(expr, self.wanted) if values is None else values
        self.context.budget.steps -= len(self.wanted)
        matches = self.matches if self.unordered else same
        hits = [index for index, wanted in self.wanted.items() if matches(values[index], wanted)]
        fit = self.fit(expr, cost, hits)
        if self.partly and hits:
            missed = (distance(values[index], self.wanted[index]) for index in self.wanted.keys() - fit.hits)
            return fit._replace(wrong=math.fsum(missed))
        if self.generates and hits and fit.wrong:
            tidied = frozenset(i for i in self.wanted.keys() - fit.hits if differ_by_tidying(values[i], self.wanted[i]))
            return fit._replace(wrong=fit.wrong - (1 - costs.TIDIED) * len(tidied), tidied=tidied)
        return fit

    def judge_transform(self, source: Source, transform: Transform, cost: float) -> Fit:
        """How a transform of a source does. The source's values are known, so it is not run again."""
        values = list(source.values)
        for index in self.wanted:
            values[index] = run(values[index], transform)
        return self.judge(transformed(source.operand.expr, transform), cost, values)

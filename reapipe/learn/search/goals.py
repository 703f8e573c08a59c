"""What a search is given, and what it finds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from reapipe.engine.compiler import Compiler
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call
from reapipe.learn.rows.drafts import Kind
from reapipe.model.expressions import Expr
from reapipe.model.values import ABSENT, frozen, same, text

MISS = 6.0
"""What an example that an expression gets wrong adds to its cost."""


@dataclass
class Budget:
    """How many more steps the searches of one capture may take."""

    steps: int

    @property
    def spent(self) -> bool:
        return self.steps <= 0


class Example(NamedTuple):
    scope: Scope
    call: Call


class Offer(NamedTuple):
    """An expression that a search may build on."""

    expr: Expr
    name: str
    cost: float = 1.5
    sent: bool = False
    """Whether it comes from the request."""
    naming: bool = False
    """Whether it identifies a row, and so may well turn up inside a text."""
    plain: bool = False
    """Whether it is only worth using as it is."""
    refers: Kind | None = None
    """The table whose identities it gives."""


class Source(NamedTuple):
    offer: Offer
    values: Sequence[Json]


@dataclass(eq=False)
class Context:
    """Examples, and what can be seen in each."""

    compile: Compiler
    budget: Budget
    examples: Sequence[Example]
    offers: Sequence[Offer]
    enumerated: frozenset[str] = frozenset()
    """Words that several rows hold, as a state or a type."""
    sharers: Sequence[Kind] = ()
    """The tables whose keys could come from the same sequence as this one's."""
    memo: dict[Hashable, Json] = field(default_factory=dict)

    @cached_property
    def sources(self) -> list[Source]:
        found = [Source(offer, self.evaluate(offer.expr)) for offer in self.offers]
        return [source for source in found if any(value is not ABSENT for value in source.values)]

    def evaluate(self, expr: Expr, indexes: Iterable[int] | None = None) -> list[Json]:
        evaluate, values = self.compile(expr), [ABSENT] * len(self.examples)
        for index in range(len(values)) if indexes is None else indexes:
            self.budget.steps -= 1
            try:
                values[index] = evaluate(self.examples[index].scope)
            except Unanswerable:
                continue
        return values

    def holding(self, index: int) -> Mapping[Hashable, list[Source]]:
        """The sources of one example, by value."""
        if ("holding", index) not in self.memo:
            found = self.memo["holding", index] = defaultdict(list)
            for source in self.sources:
                found[frozen(source.values[index])].append(source)
        return self.memo["holding", index]  # type: ignore[no-any-return]


class Fit(NamedTuple):
    expr: Expr
    cost: float
    hits: frozenset[int]
    wrong: float
    """How many examples it misses. One that it gets partly right counts for less."""

    @property
    def score(self) -> float:
        return self.cost + MISS * self.wrong


@dataclass(eq=False)
class Goal:
    """A value to explain in each of some examples."""

    context: Context
    wanted: dict[int, Json]
    name: str
    solver: Callable[[Goal], Fit]
    generates: bool = False
    """Whether the value may be made up: a clock, a token or a serial number."""
    kind: Kind | None = None
    """The table whose column this is."""
    old: Source | None = None
    """What the value was before."""
    allows: Callable[[Offer], bool] = lambda _: True
    unordered: bool = False
    splits: int = 2
    nesting: int = 6
    found: list[Fit] = field(default_factory=list)

    def solve(self) -> Fit:
        return self.solver(self)

    def within(self, wanted: dict[int, Json], **changes: Json) -> Goal:
        """A part of this goal."""
        return replace(self, wanted=wanted, found=[], **changes)

    @cached_property
    def sources(self) -> list[Source]:
        usable = [source for source in self.context.sources if self.admits(source.offer)]
        return [*usable, self.old] if self.old else usable

    def admits(self, offer: Offer) -> bool:
        """Whether an offer may give this value. A reference is only ever taken from one to the same table."""
        link = self.kind.links.get(self.name) if self.kind else None
        if link is None:
            return self.allows(offer) and (offer.refers is None or offer.refers.stable)
        bound = any(other.sent and other.refers is link.target for other in self.context.offers)
        as_sent = offer.sent and not offer.refers and link.target.stable and not bound
        return self.allows(offer) and (offer.refers is link.target or as_sent)

    @cached_property
    def seeds(self) -> list[int]:
        """A few examples with different values, the most telling first."""
        distinct = {frozen(value): index for index, value in reversed(self.wanted.items())}
        ranked = sorted(sorted(distinct.values()), key=lambda index: conventions.is_trivial(self.wanted[index]))
        return ranked[:2] + ranked[2:][-1:]

    @cached_property
    def varies(self) -> bool:
        return len(self.seeds) > 1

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
        self.context.budget.steps -= 1
        return self.fit(
            expr, cost, (index for index, value in self.wanted.items() if self.matches(values[index], value))
        )

    def typed(self, *kinds: type) -> bool:
        return any(type(value) in kinds for value in self.wanted.values())

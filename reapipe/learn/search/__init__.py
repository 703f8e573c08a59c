"""Find the cheapest expression that gives a value in every example.

Each kind of candidate is one unit in `UNITS`. A unit proposes; the problem judges by cost plus exceptions.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Unpack

from reapipe.jsontext import Json
from reapipe.learn.search import (
    arithmetic,
    branches,
    copies,
    edits,
    generated,
    links,
    respellings,
    serials,
    structures,
    templates,
)
from reapipe.learn.search.problems import Context, Fit, Options, SynthesisProblem


class Unit(NamedTuple):
    propose: Callable[[SynthesisProblem], Iterable[Fit]]
    needless_at: float
    """The score of a fit so good that this unit is skipped."""
    essential: bool = False
    """Whether it still runs once the budget is spent. Such a unit looks values up, and tries no combinations."""


UNITS = (
    Unit(copies.constant, 0, essential=True),
    Unit(copies.copy, 0, essential=True),
    Unit(branches.optional, 0, essential=True),
    Unit(branches.requested, 0.5),
    Unit(links.gated, 0.5, essential=True),
    Unit(generated.clock, 0.3, essential=True),
    Unit(respellings.respelt, 0.5),
    Unit(respellings.reclocked, 0.3),
    Unit(serials.serial, 1, essential=True),
    Unit(generated.token, 1.6, essential=True),
    Unit(edits.list_edit, 1),
    Unit(edits.object_edit, 1),
    Unit(structures.members, 1.2),
    Unit(structures.mapped, 1.2),
    Unit(structures.items, 1.2),
    Unit(structures.encoded, 1.2),
    Unit(links.link, 1.2),
    Unit(links.link_header, 1.2),
    Unit(templates.template, 1.2),
    Unit(generated.numbered, 1.5),
    Unit(arithmetic.shifted, 1.5),
    Unit(arithmetic.combined, 1.1),
    Unit(arithmetic.product_of_three, 6),
    Unit(edits.extension, 1.4),
    Unit(copies.blanked, 3),
    Unit(branches.lookup, 4),
    Unit(branches.split, 3),
)


def search(context: Context, wanted: dict[int, Json], name: str, **options: Unpack[Options]) -> Fit:
    return solve(SynthesisProblem(context, wanted, name, solve, **options))


def solve(problem: SynthesisProblem) -> Fit:
    """The best fit. There always is one, since a constant gets at least one example right."""
    score = math.inf
    for unit in UNITS:
        if score > unit.needless_at:
            fits = [fit for fit in _proposals(unit, problem) if fit.wrong < len(problem.wanted)]
            problem.found += fits
            score = min([score, *(fit.score for fit in fits)])
    return min(problem.found, key=lambda fit: fit.score)


def _proposals(unit: Unit, problem: SynthesisProblem) -> Iterator[Fit]:
    """What a unit proposes while the budget lasts."""
    budget = problem.context.budget
    if unit.essential:
        yield from unit.propose(problem)
    elif not budget.spent:
        budget.steps -= 1
        for fit in unit.propose(problem):
            yield fit
            if budget.spent:
                return

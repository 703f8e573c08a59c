"""Find the cheapest expression that gives a value in every example.

Each kind of candidate is one unit in `UNITS`. A unit proposes; the goal judges by cost plus exceptions.
"""

from collections.abc import Callable, Iterable

from reapipe.jsontext import Json
from reapipe.learn.search import arithmetic, branches, copies, edits, generated, links, structures, templates
from reapipe.learn.search.goals import Context, Fit, Goal

Unit = Callable[[Goal], Iterable[Fit]]

UNITS: tuple[tuple[Unit, float], ...] = (
    (copies.constant, 0),
    (copies.copy, 0),
    (branches.optional, 0),
    (links.gated, 0.5),
    (generated.clock, 0.3),
    (copies.respelling, 0.5),
    (copies.reclocked, 0.5),
    (generated.serial, 1),
    (generated.token, 1.6),
    (edits.list_edit, 1),
    (edits.object_edit, 1),
    (structures.members, 1.2),
    (structures.mapped, 1.2),
    (structures.items, 1.2),
    (structures.encoded, 1.2),
    (links.link, 1.2),
    (links.link_header, 1.2),
    (templates.template, 1.2),
    (generated.numbered, 1.5),
    (arithmetic.shifted, 1.5),
    (arithmetic.combined, 1.1),
    (edits.extension, 1.4),
    (copies.blanked, 3),
    (branches.lookup, 4),
    (branches.split, 3),
)
"""Each unit, with the score that a fit must reach for the unit to be skipped."""

_ESSENTIAL = 4
"""How many units still run once the budget is spent."""


def solve(goal: Goal) -> Fit:
    best: Fit | None = None
    for unit, good_enough in UNITS[:_ESSENTIAL] if goal.context.budget.spent else UNITS:
        if best is None or best.score > good_enough:
            goal.found += [fit for fit in unit(goal) if fit.wrong < len(goal.wanted)]
            best = min(goal.found, key=lambda fit: fit.score)
    assert best is not None, "a constant always fits one example"
    return best


def search(context: Context, wanted: dict[int, Json], name: str, **options: Json) -> Fit:
    return solve(Goal(context, wanted, name, solve, **options))

"""Mark the parts of a model that the capture does not bear out, so that an answer which uses one is doubted.

These passes compare the finished program with the recorded calls. They do not ask which step of learning proposed a
part, so a new convention is doubted without having to say so.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.learn.context import LearningContext
from reapipe.learn.declared.requests import with_facts
from reapipe.learn.outlines import Outline
from reapipe.learn.support.assignments import doubt_assignments
from reapipe.learn.support.contradictions import mark_contradictions
from reapipe.learn.support.derived import Derivations
from reapipe.learn.support.guesses import with_doubted_digests
from reapipe.learn.support.outcomes import UNTRIED
from reapipe.learn.support.queries import with_recorded_uses
from reapipe.learn.support.requests import usage_of
from reapipe.learn.support.side_effects import SideEffects
from reapipe.learn.support.unlisted import unlisted_rows
from reapipe.model.expressions import Caveat
from reapipe.model.program import Case

__all__ = ["add_support", "mark_contradictions"]


def add_support(learning: LearningContext, outlines: Sequence[Outline]) -> None:
    """Give each outline's operation a caveat on every part that no recorded call tried or that nothing explains."""
    plans = [plan for outline in outlines for plan in outline.plans.values()]
    derivations = Derivations(plans)
    for table, columns in learning.unfinished.items():  # one that clients set has no formula to find
        columns[:] = [column for column in columns if derivations.is_worked_out(table, column)]
    side_effects = SideEffects(learning, plans, derivations)
    for outline in outlines:
        usage = (recorded := usage_of(outline)) and with_facts(recorded, outline.facts)
        faults = tuple(caveat for find in UNTRIED for caveat in find(outline))
        cases = tuple(_supported(outline, case, faults, side_effects, derivations) for case in outline.operation.cases)
        outline.operation = replace(with_recorded_uses(outline), cases=cases, usage=usage)


def _supported(
    outline: Outline, case: Case, faults: tuple[Caveat, ...], side_effects: SideEffects, derivations: Derivations
) -> Case:
    unlisted = tuple(unlisted_rows(outline, case))
    if case.fails:
        return replace(case, caveats=(*case.caveats, *unlisted))
    if case.name not in outline.plans:
        return case
    plan = outline.plans[case.name]
    possible = tuple(side_effects.of(plan))
    doubt_assignments(plan, derivations)
    view = with_doubted_digests(case.view) if case.effects else case.view
    return replace(case, view=view, effects=plan.effects(), caveats=(*faults, *unlisted), side_effects=possible)

"""What convention adds where the capture is silent, as named passes over a model.

A prior may never cost the model an example that it got right. `python -m tests.scores.priors` measures what each earns.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import TypeAlias

from reapipe.learn.outlines import DraftModel, Outline
from reapipe.learn.priors import (
    added_items,
    clocks,
    default_documents,
    inverse_tallies,
    named_filters,
    named_rows,
    omissions,
    sibling_errors,
    sibling_lists,
    sibling_members,
    sorted_lists,
    totals,
    unsent_members,
    upserts,
    written_values,
)
from reapipe.learn.writes.assignments import Assignments
from reapipe.learn.writes.sent import contains
from reapipe.model.expressions import TRUE, Caveat, Column, Expr, Mint, Next, apply

Prior: TypeAlias = Callable[[DraftModel], None]

OF_PROGRAMS: tuple[Prior, ...] = (
    written_values.sibling_values,
    added_items.added_items,
    unsent_members.unsent_members,
    omissions.optional_members,
    written_values.sibling_spellings,
    default_documents.default_documents,
    written_values.moves_by_path,
    clocks.modified_clocks,
    clocks.state_clocks,
    sorted_lists.sorted_lists,
    named_rows.rows_made_by_name,
    upserts.links_once,
    inverse_tallies.inverse_tallies,
    sibling_lists.sibling_sorting,
    sibling_lists.sibling_filters,
    sibling_lists.sibling_paging,
    totals.totals_on_request,
    sibling_members.sibling_expansions,
    sibling_members.sibling_selectors,
    named_filters.named_filters,
)
"""Those that widen effects and queries. Errors and answers are learned from what they leave."""
OF_ERRORS: tuple[Prior, ...] = (sibling_errors.sibling_errors,)
OF_OPERATIONS: tuple[Prior, ...] = (upserts.put_replaces,)

_OF_REQUESTS = (unsent_members.unsent_members, omissions.optional_members)
"""These only show in a request unlike any recorded, which is doubted as such."""

NAMES = tuple(prior.__name__ for prior in (*OF_PROGRAMS, *OF_ERRORS, *OF_OPERATIONS))


def assume(model: DraftModel, priors: Sequence[Prior], without: Container[str]) -> None:
    """Run some priors, note on each tool which of them changed it, and doubt each value that they make a write give."""
    before = list(map(_program, model.outlines))
    for prior in (prior for prior in priors if prior.__name__ not in without):
        values = [(step.assignments, dict(step.assignments.values)) for step in model.steps]
        prior(model)
        for assignments, earlier in values if prior not in _OF_REQUESTS else ():
            assignments.assumed += _caveats(prior, assignments, earlier)
        after = list(map(_program, model.outlines))
        for outline, old, new in zip(model.outlines, before, after, strict=True):
            outline.priors += [prior.__name__] * (old != new)
        before = after


def _caveats(prior: Prior, assignments: Assignments, earlier: Mapping[str, Expr]) -> Iterator[tuple[str, Caveat]]:
    """A value is not in doubt where the model would have given the same without the prior."""
    table = assignments.table.name
    for column, value in assignments.values.items():
        old = earlier.get(column, Column(table, column))
        if value != old:
            is_made_up = contains(value, Mint, Next) or contains(old, Mint, Next)
            differs = TRUE if is_made_up else apply("not", apply("same", value, old))
            yield column, Caveat("assumed", f"only convention ({prior.__name__}) gives this {table}.{column}", differs)


def _program(outline: Outline) -> object:
    draft = outline.draft
    plans = [plan.effects() for plan in outline.plans.values()]
    return plans, draft and (draft.query, len(draft.totals)), len(outline.lessons), outline.cases

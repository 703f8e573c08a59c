"""What convention adds where the capture is silent, as named passes over a model.

A prior may never cost the model an example that it got right. `python -m tests.scores.priors` measures what each earns.
"""

from collections.abc import Callable, Container, Sequence
from typing import TypeAlias

from reapipe.learn.outlines import DraftModel, Outline
from reapipe.learn.priors import (
    clocks,
    default_documents,
    inverse_tallies,
    named_filters,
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

Prior: TypeAlias = Callable[[DraftModel], None]

OF_PROGRAMS: tuple[Prior, ...] = (
    written_values.sibling_values,
    written_values.whole_copies,
    unsent_members.unsent_members,
    omissions.optional_members,
    default_documents.default_documents,
    written_values.moves_by_path,
    clocks.modified_clocks,
    clocks.state_clocks,
    sorted_lists.sorted_lists,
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

NAMES = tuple(prior.__name__ for prior in (*OF_PROGRAMS, *OF_ERRORS, *OF_OPERATIONS))


def assume(model: DraftModel, priors: Sequence[Prior], without: Container[str]) -> None:
    """Run some priors, and note on each tool which of them changed it."""
    before = list(map(_program, model.outlines))
    for prior in (prior for prior in priors if prior.__name__ not in without):
        prior(model)
        after = list(map(_program, model.outlines))
        for outline, old, new in zip(model.outlines, before, after, strict=True):
            outline.priors += [prior.__name__] * (old != new)
        before = after


def _program(outline: Outline) -> object:
    draft = outline.draft
    plans = [plan.effects() for plan in outline.plans.values()]
    return plans, draft and (draft.query, len(draft.totals)), len(outline.lessons), outline.cases

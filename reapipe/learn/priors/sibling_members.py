"""Give a list the parameters that add or select members, where the capture shows them only on other reads."""

from collections.abc import Sequence

from reapipe.learn.outlines import DraftModel
from reapipe.learn.priors.siblings import with_siblings
from reapipe.learn.reads.controls import inputs_in
from reapipe.learn.reads.queries import Draft
from reapipe.learn.rows.drafts import ResponseLocation
from reapipe.learn.rows.selections import selected_by, selector_of
from reapipe.model.expressions import Apply
from reapipe.model.inputs import dotted, name_of


def sibling_expansions(model: DraftModel) -> None:
    """Shapes pool what a parameter adds to a table's rows, so each of its lists must take that parameter."""
    for draft in model.lists:
        _borrow_expansions(draft)


def sibling_selectors(model: DraftModel) -> None:
    """Where `fields=a,b` narrows a sibling's rows, it narrows these, short of the members that always stay."""
    for draft, siblings in with_siblings(model.lists):
        _borrow_selector(draft, siblings)


def _borrow_expansions(draft: Draft) -> None:
    if (location := draft.location) is None:
        return
    reads = [other for other in location.table.locations if other.endpoint.reads and not other.parent]
    for other in (other for other in reads if other.core == location.core):
        for condition in (other.conditions | other.expansions).values():
            if isinstance(condition, Apply) and condition.function == "mentions":
                draft.take({dotted(pointer): "other" for pointer in inputs_in(condition) if pointer[0] == "query"})


def _borrow_selector(draft: Draft, siblings: Sequence[Draft]) -> None:
    if (location := draft.location) is None:
        return
    for other in (
        sibling.location for sibling in siblings if sibling.location and sibling.location.core == location.core
    ):
        selector = selector_of(other)
        names = [dotted(pointer) for pointer in inputs_in(selector)]
        if selector and draft.query.parameters.keys().isdisjoint(names):
            staying = other.columns.keys() - other.conditions.keys()
            for pointer in location.columns:
                members = [step for step in pointer if isinstance(step, str) and step not in location.core]
                if members and pointer not in staying and name_of(pointer) not in _kept_keys(location, other):
                    location.conditions.setdefault(pointer, selected_by(selector, members))
            draft.take(dict.fromkeys(names, "other"))


def _kept_keys(location: ResponseLocation, other: ResponseLocation) -> tuple[str, ...]:
    """A row's key stays if the sibling's does, whatever each is called."""
    return () if any(name_of(pointer) in other.key for pointer in other.conditions) else location.key

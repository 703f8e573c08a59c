"""Totals that a list states only when asked: by a switch such as `count=1`, or by asking for a page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import DraftModel
from reapipe.learn.pages import TOTAL
from reapipe.learn.priors.siblings import with_siblings
from reapipe.learn.reads.controls import around_rows, inputs_in, total_switches
from reapipe.learn.reads.queries import Draft
from reapipe.model import lexicon
from reapipe.model.expressions import Expr, If, Input, apply
from reapipe.model.inputs import dotted, name_of
from reapipe.model.values import ABSENT, Pointer, number


class Total(NamedTuple):
    pointer: Pointer
    """Where answers state it."""
    value: Expr
    switch: Pointer | None
    """The parameter that asks for it. With none, any request for a page does."""


def totals_on_request(model: DraftModel) -> None:
    found = {draft: list(_find_totals(model.learning, draft)) for draft in model.lists}
    for draft, siblings in with_siblings(model.lists):
        _state_totals(model.learning, draft, [total for other in (draft, *siblings) for total in found[other]])


def _find_totals(learning: LearningContext, draft: Draft) -> Iterator[Total]:
    said = [around_rows(listing.call) for listing in draft.listings]
    for pointer in dict.fromkeys(p for found in said for p in found if conventions.has(name_of(p), lexicon.COUNTS)):
        values = [found.get(pointer, ABSENT) for found in said]
        if ABSENT in values and _counts_rows(learning, draft, values):
            value = apply("text", TOTAL) if any(isinstance(one, str) for one in values) else TOTAL
            totals = (Total(pointer, value, switch) for switch in (*total_switches(draft.endpoint), None))
            yield from (total for total in totals if _fits(learning, draft, total))


def _state_totals(learning: LearningContext, draft: Draft, totals: Sequence[Total]) -> None:
    """Have a list state each of these totals, unless its own answers refute that."""
    for total in totals:
        free = total.switch is None or draft.query.parameters.get(dotted(total.switch), "other") == "other"
        if total.pointer not in draft.totals and free and _fits(learning, draft, total):
            draft.totals[total.pointer] = If(asked := _asked(draft, total), total.value)
            draft.take({dotted(pointer): "other" for pointer in inputs_in(asked)})


def _counts_rows(learning: LearningContext, draft: Draft, values: Sequence[Json]) -> bool:
    run = learning.compile(draft.query)
    stated = [(one, value) for one, value in zip(draft.listings, values, strict=True) if value is not ABSENT]
    right = sum(one.call not in draft.wrong and run(one.scope)["total"] == number(value) for one, value in stated)
    return right > len(stated) / 2


def _asked(draft: Draft, total: Total) -> Expr:
    if total.switch:
        return apply("boolean", Input(total.switch))
    return apply("or", *(apply("sent", Input(pointer)) for pointer in draft.controls if pointer))


def _fits(learning: LearningContext, draft: Draft, total: Total) -> bool:
    """Whether the answers that have a total are just those that asked for one."""
    if not (total.switch or any(draft.controls)):
        return False
    asked = learning.compile(_asked(draft, total))
    return all(bool(asked(one.scope)) == (total.pointer in around_rows(one.call)) for one in draft.listings)

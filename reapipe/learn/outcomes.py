"""Sort a tool's calls by how they turned out, and find what decides between the outcomes."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from reapipe.learn.context import LearningContext
from reapipe.learn.errors import names_unseen_row, target_of
from reapipe.learn.rows.drafts import Binding, Call, Endpoint
from reapipe.learn.rows.timeline import Timeline
from reapipe.learn.search.branches import telling_apart
from reapipe.model import lexicon
from reapipe.model.expressions import Column, Expr, Input, apply
from reapipe.model.inputs import name_of
from reapipe.model.words import normal


class Outcome(NamedTuple):
    name: str
    calls: list[Call]
    when: Expr | None = None
    """What sets it apart from the outcomes after it."""


def sort_calls(learning: LearningContext, endpoint: Endpoint) -> tuple[list[Outcome], list[Call]]:
    """The ways to succeed, and the failures. A call that names no row and makes none fails, whatever its status."""
    timeline, target = learning.timeline, target_of(endpoint)
    failures = [call for call in endpoint.calls if call.failed]
    creates, others = [], []
    is_upsert = target is not None and any(_makes(timeline, call, target) for call in endpoint.successes)
    for call in endpoint.successes:
        born = timeline.born.get(call, [])
        if target is None or learning.scope(call).variables[target.name]:
            others.append(call)
        elif _makes(timeline, call, target):
            creates.append(call)
        elif born or any(not observation.holder for observation in call.observations):
            others.append(call)
        elif not (is_upsert or names_unseen_row(call, target)):
            failures.append(call)
    outcomes = [Outcome("create", creates, apply("not", target.variable))] if target and creates else []
    if not target and (own := _optional_target(learning, endpoint, others)):
        outcomes, others = _upsert_outcomes(learning, own, others)
    removals = [call for call in others if call in timeline.died]
    if when := _what_decides(learning, endpoint, others, removals):
        outcomes.append(Outcome("delete", removals, when))
        others = [call for call in others if call not in timeline.died]
    if others:
        outcomes.append(Outcome("success", others))
    return outcomes, failures


def _makes(timeline: Timeline, call: Call, target: Binding) -> bool:
    return any(row.table is target.table for row in timeline.born.get(call, []))


def _optional_target(learning: LearningContext, endpoint: Endpoint, calls: Sequence[Call]) -> Binding | None:
    """A key that calls leave out to make a row, and send to change one."""
    for binding in (b for b in endpoint.bindings if not b.many and normal(b.member) in lexicon.KEY_NAMES):
        making = {
            call for call in calls if any(row.table is binding.table for row in learning.timeline.born.get(call, []))
        }
        keyless = {call for call in calls if not call.named[binding]}
        if keyless and keyless <= making < set(calls):
            return binding
    return None


def _upsert_outcomes(
    learning: LearningContext, own: Binding, calls: Sequence[Call]
) -> tuple[list[Outcome], list[Call]]:
    """Such a call may also make a new row in place of the named one, when it changes a member that is fixed."""
    outcomes = [Outcome("create", [call for call in calls if not call.named[own]], apply("not", own.variable))]
    naming = [call for call in calls if call.named[own]]
    renewing = [call for call in naming if call in learning.timeline.born]
    for pointer in calls[0].endpoint.arguments if renewing else ():
        differs = apply("not", apply("same", Input(pointer), Column(own.table.name, name_of(pointer), own.variable)))
        if [call for call in naming if learning.compile(differs)(learning.scope(call))] == renewing:
            return [*outcomes, Outcome("renew", renewing, differs)], [call for call in naming if call not in renewing]
    return outcomes, naming


def _what_decides(
    learning: LearningContext, endpoint: Endpoint, calls: Sequence[Call], some: Collection[Call]
) -> Expr | None:
    if not 0 < len(some) < len(calls):
        return None
    context = learning.request_context(endpoint, {call: learning.scope(call) for call in calls})
    return telling_apart(context, some)

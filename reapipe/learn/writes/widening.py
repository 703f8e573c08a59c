"""Widen what a few calls showed to the calls that were never made, as far as the examples allow."""

from collections import defaultdict
from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Kind
from reapipe.learn.rows.trees import PARENT, parent_named_by
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.clocks import follow_states, touch
from reapipe.learn.writes.counters import count_revisions, mirror_tallies, share_sequences
from reapipe.learn.writes.envelopes import Envelopes
from reapipe.learn.writes.folders import require_folders
from reapipe.learn.writes.invariants import keep_sorted, keep_unique
from reapipe.learn.writes.naming import create_missing
from reapipe.learn.writes.omissions import allow_omissions, drop_defaults, replaces
from reapipe.learn.writes.plans import Plan, Step
from reapipe.learn.writes.sent import core, if_sent, sent_parts, variables
from reapipe.model import lexicon
from reapipe.model.expressions import Absent, Apply, Column, Const, Input, apply, walk


def widen(workshop: Workshop, plans: Sequence[Plan]) -> dict[Plan, dict[str, Json]]:
    """Change the plans' values in place. Gives the further body members that each plan now takes."""
    kin: dict[Kind, list[Step]] = defaultdict(list)
    everything = [step for plan in plans for step in plan.steps]
    for step in everything:
        kin[step.kind].append(step)
    envelopes = {kind: Envelopes(workshop, steps) for kind, steps in kin.items()}
    for kind, steps in kin.items():
        share_sequences(steps)
        kind.open = envelopes[kind].hold_anything()
    drop_defaults(workshop, everything)
    members: dict[Plan, dict[str, Json]] = {plan: {} for plan in plans}
    for plan in plans:
        for step in plan.steps:
            step.replaces = replaces(step)
            _borrow(step, kin[step.kind])
            _copy_the_rest(step)
            allow_omissions(workshop, step)
            members[plan] |= envelopes[step.kind].accept_others(step)
            for rule in _RULES:
                rule(step)
    for plan in plans:
        create_missing(workshop, plan, kin)
        require_folders(workshop, plan)
    mirror_tallies(plans)
    return members


def _borrow(step: Step, kin: Sequence[Step]) -> None:
    """Where an insert's few examples left a value constant, take what a sibling shows it to depend on."""
    assignments = step.assignments
    if not assignments.inserts:
        return
    constant = [column for column, value in assignments.values.items() if isinstance(value, Const) and value.value]
    for column in (column for column in constant if column in assignments.goals):
        for expr in (other.assignments.values.get(column, Absent()) for other in kin if other.assignments.inserts):
            inputs = {node.pointer for node in walk(expr) if isinstance(node, Input)}
            if inputs and inputs <= set(assignments.endpoint.arguments) and not variables(expr):
                assignments.adopt(column, expr)


def _copy_the_rest(step: Step) -> None:
    """An insert that copies a row also copies the columns that happened to be constant."""
    assignments, kind = step.assignments, step.kind
    values = assignments.values
    originals = [b.variable for b in assignments.endpoint.bindings if b.kind is kind and not b.many]
    for original in originals if assignments.inserts else ():
        copies = {column: Column(kind.name, column, original) for column in values}
        if any(copy in walk(values[column]) for column, copy in copies.items() if column not in kind.links):
            for column, copy in copies.items():
                if isinstance(values[column], Const | Absent) or column in assignments.wrong:
                    assignments.adopt(column, copy)


def _toggle(step: Step) -> None:
    """An action named for it turns a flag round, whichever way the recorded calls happened to."""
    assignments = step.assignments
    if not assignments.inserts and any(
        conventions.has(word, lexicon.TOGGLING_VERBS) for word in assignments.endpoint.literals[-1:]
    ):
        for column, value in list(assignments.values.items()):
            if isinstance(value, Const) and isinstance(value.value, bool):
                assignments.adopt(column, apply("not", Column(step.kind.name, column)))


def _move_with_name(step: Step) -> None:
    """A path that renames a row also says which parent it has from then on."""
    assignments, kind = step.assignments, step.kind
    match core(assignments.values.get(kind.tree_name, Absent())):
        case Apply("tail", (path, _)) if not assignments.inserts and sent_parts(path):
            parent = kind.handle(parent_named_by(kind, path))
            assignments.adopt(PARENT, if_sent(parent, Column(kind.name, PARENT)))


_RULES = (_toggle, _move_with_name, touch, follow_states, count_revisions, keep_unique, keep_sorted)
"""What each step goes through once it takes every member that it could be sent."""

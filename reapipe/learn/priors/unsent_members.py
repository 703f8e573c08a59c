"""A write that stores some members of an object under their own names stores that object's other members too."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import DraftModel
from reapipe.learn.priors.omissions import unsent
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import ITEM, Part, contains, core, if_sent, is_slug, sent_parts, variables
from reapipe.model import lexicon
from reapipe.model.expressions import (
    NEW,
    ROW,
    Column,
    Const,
    Expr,
    Get,
    If,
    Input,
    Mint,
    Next,
    Now,
    apply,
    rewrite,
    walk,
)
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, HIDDEN, REST, VARIANT, Pointer, is_blank, write_pointer
from reapipe.model.words import normal

_FEWEST_SPARSE = 2
"""How many sent columns some rows must lack before a table is taken to have no schema."""


def unsent_members(model: DraftModel) -> None:
    envelopes = {table: Envelopes(model.learning, steps) for table, steps in model.steps_by_table.items()}
    for table, found in envelopes.items():
        table.open = found.hold_anything()
    for outline in model.outlines:
        for step in (step for plan in outline.plans.values() for step in plan.steps):
            outline.members |= envelopes[step.table].accept_others(step)


class Spelling(NamedTuple):
    """How one write takes a column from its envelope."""

    expr: Expr
    envelope: Part

    def within(self, envelope: Part) -> Expr:
        """The same, for a write with another envelope."""
        depth = len(self.envelope.pointer)

        def move(node: Expr) -> Expr:
            if isinstance(node, Input | Get) and _at(node, node.pointer[:depth]) == self.envelope:
                return _at(envelope, envelope.pointer + node.pointer[depth:])
            return node

        return rewrite(self.expr, move)


class Envelopes:
    """The objects in which the writes to one table are sent their columns."""

    def __init__(self, learning: LearningContext, steps: Sequence[Step]) -> None:
        self._learning, self._steps = learning, steps
        self._envelopes = {step: envelope for step in steps if step.main and (envelope := _envelope(step))}
        self._spellings = {step: dict(_spellings(step, envelope)) for step, envelope in self._envelopes.items()}

    def hold_anything(self) -> bool:
        """Whether rows hold whatever they are sent: most sent columns are missing from some rows altogether."""
        values = ((step.table, *pair) for step in self._envelopes for pair in step.assignments.values.items())
        sparse = {column: ABSENT in table.values(column) for table, column, expr in values if sent_parts(expr)}
        return sum(sparse.values()) >= max(_FEWEST_SPARSE, len(sparse) / 2)

    def accept_others(self, step: Step) -> dict[str, Json]:
        """Let a step store the other columns. Gives an example of each new body member, by JSON pointer."""
        if (envelope := self._envelopes.get(step)) is None:
            return {}
        assignments = step.assignments
        members: dict[str, Json] = {}
        for column, taken, fallback in self._candidates(step, envelope):
            present = assignments.values.get(column)
            if _may_take(step, column, taken) and assignments.adopt(
                column, if_sent(taken, _guarded(present, fallback))
            ):
                members |= _new_member(step, column, sent_parts(taken)[0])
        if step.table.open:
            assignments.values[REST] = _rest(step, envelope)
        if members:
            self._learning.assumed[assignments.endpoint].append(f"it takes members that no call sent ({len(members)})")
        return members

    def _candidates(self, step: Step, envelope: Part) -> Iterator[tuple[str, Expr, Expr]]:
        """Each column that could be sent, how it would be read, and what it holds if it is not sent."""
        known = {c: spelling for one in (*self._steps, step) for c, spelling in self._spellings.get(one, {}).items()}
        generated = {c for one in self._steps for c, expr in one.assignments.values.items() if _is_generated(expr)}
        for column in step.table.stored:
            if column in known:
                yield column, known[column].within(envelope), unsent(self._learning, step, column)
            elif column not in generated and _is_plain(step, column):
                member = _at(envelope, (*envelope.pointer, *column.split(".")))
                yield column, member, step.assignments.fallback(self._learning, column)


def _guarded(present: Expr | None, fallback: Expr) -> Expr:
    """A column's value so far, with a provision for the members that it reads not being sent."""
    if present is None:
        return fallback
    return present if core(present) is not present or contains(present, Now, Mint, Next) else if_sent(present, fallback)


def _at(part: Part, pointer: Pointer) -> Part:
    return structs.replace(part, pointer=pointer)


def _envelope(step: Step) -> Part | None:
    """The object in which most columns arrive under their own names."""
    votes = Counter[Part]()
    for column, expr in step.assignments.values.items():
        edits_references = column in step.table.links and ROW in walk(core(expr))
        if not edits_references:
            votes.update(holder for part in sent_parts(expr) for holder in _holders(part, column))
    return votes.most_common(1)[0][0] if votes else _idle_envelope(step)


def _holders(part: Part, column: str) -> Iterator[Part]:
    """The objects from which the way to a part spells a column's name."""
    for depth in range(isinstance(part, Input), len(part.pointer)):
        outer, inner = part.pointer[:depth], part.pointer[depth:]
        if "*" not in outer and normal("_".join(map(str, inner))) == normal(column):
            yield _at(part, outer)


def _idle_envelope(step: Step) -> Part | None:
    """For a write that changed nothing visible, the object in which it sent a column's name."""
    endpoint = step.assignments.endpoint
    columns = set(map(normal, step.table.stored)) - set(map(normal, step.table.key))
    bound = {binding.pointer for binding in endpoint.bindings}
    members = (p for p in endpoint.arguments if p[0] == "body" and len(p) > 1 and "*" not in p and p not in bound)
    return next((Input(pointer[:-1]) for pointer in members if normal(name_of(pointer)) in columns), None)


def _spellings(step: Step, envelope: Part) -> Iterator[tuple[str, Spelling]]:
    """The columns that a write reads from one member alone, in a way that could serve another write."""
    for column, value in () if step.table.tree_name else step.assignments.values.items():
        expr = core(value)
        alone = len(sent_parts(expr)) == 1 and variables(expr).isdisjoint((ROW.name, NEW.name))
        if alone and not isinstance(expr, If) and not any(map(is_slug, walk(expr))):
            yield column, Spelling(expr, envelope)


def _is_generated(expr: Expr) -> bool:
    return isinstance(expr, Now) or contains(expr, Mint, Next)


def _is_plain(step: Step, column: str) -> bool:
    is_stamp = step.table.is_clock(column) and conventions.has(column, lexicon.CREATED | lexicon.MODIFIED)
    return not (is_stamp or column in step.table.links or column.startswith(HIDDEN) or VARIANT in column)


def _may_take(step: Step, column: str, taken: Expr) -> bool:
    """Whether reading a column so is news, needs no row that the step lacks, and does not move the row it updates."""
    assignments, parts = step.assignments, sent_parts(taken)
    bindings, present = assignments.endpoint.bindings, assignments.values.get(column)
    if not parts or (present and parts[0] in sent_parts(present)):
        return False
    addresses = column in step.table.key or any(Input(b.under[0].pointer) in parts for b in bindings if b.under)
    at_hand = {"one", ITEM.name, *(binding.name for binding in bindings)}
    return variables(taken) <= at_hand and (assignments.inserts or not addresses)


def _new_member(step: Step, column: str, part: Part) -> dict[str, Json]:
    pointer = part.pointer
    if isinstance(part, Get) or pointer[0] != "body" or "*" in pointer:
        return {}
    if pointer in step.assignments.endpoint.arguments:
        return {}
    example = next((value for value in step.table.values(column) if not is_blank(value)), "")
    return {write_pointer(*pointer[1:]): example}


def _rest(step: Step, envelope: Part) -> Expr:
    """The members that no column holds."""
    others = apply("without", envelope, Const([column.split(".")[0] for column in step.table.columns]))
    if step.assignments.inserts or step.replaces:
        return others
    return apply("merge", Column(step.table.name, REST), others)

"""An operation, as far as its errors depend on it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from reapipe.engine.scope import Evaluate, Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.reads.queries import Draft
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, TableDraft
from reapipe.learn.sampling import spread
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.sent import ITEM, outcomes
from reapipe.model import lexicon
from reapipe.model.expressions import Expr, Get, Input, walk
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, REST, Pointer, as_list, is_blank, is_scalar, number
from reapipe.model.words import normal

Action = Literal["read", "create", "update", "delete"]
_MOST_PEERS = 60
_UNSEEN_SERIALS = 10
"""How far past the highest known serial number a key may be, and still be a row's."""


class Store(NamedTuple):
    """A part of the request that a write puts in a column."""

    pointer: Pointer
    step: Step
    column: str

    @property
    def table(self) -> TableDraft:
        return self.step.assignments.table

    @property
    def as_named(self) -> bool:
        return normal(name_of(self.pointer)) == normal(self.column.rpartition(".")[2])


@dataclass(eq=False)
class Subject:
    learning: LearningContext
    endpoint: Endpoint
    plans: Sequence[Plan]
    draft: Draft | None
    successes: dict[Call, Scope]
    failed: dict[Call, Scope]
    _compiled: dict[Check, Evaluate] = field(default_factory=dict)

    @cached_property
    def failures(self) -> list[Failure]:
        return [Failure(call, scope, call.answer) for call, scope in self.failed.items()]

    @cached_property
    def steps(self) -> list[Step]:
        return [step for plan in self.plans for step in plan.steps]

    @cached_property
    def table(self) -> TableDraft | None:
        """The table that it is about."""
        written = [step.assignments.table for step in self.steps if step.main]
        listed = [self.draft.table] if self.draft else []
        bound = [binding.table for binding in reversed(self.endpoint.bindings)]
        named = self.learning.namesakes.get(normal(self.endpoint.noun), [])
        return next(
            iter([*written, *listed, *bound, *(location.table for location in self.endpoint.locations), *named]), None
        )

    @cached_property
    def creates(self) -> bool:
        return any(step.main and step.assignments.inserts for step in self.steps)

    @property
    def action(self) -> Action:
        endpoint = self.endpoint
        return "read" if endpoint.reads else "delete" if endpoint.deletes else "create" if self.creates else "update"

    @cached_property
    def target(self) -> Binding | None:
        return target_of(self.endpoint)

    @cached_property
    def stores(self) -> list[Store]:
        """Those that keep the member's name come first."""
        found = (
            Store(pointer, step, column)
            for step in self.steps
            for column, value in step.assignments.values.items()
            for pointer in dict.fromkeys(_read_by(value, step))
            if column != REST
        )
        return sorted(found, key=lambda store: (not store.as_named, store.column not in store.table.links))

    @cached_property
    def _store_at(self) -> dict[Pointer, Store]:
        return {store.pointer: store for store in reversed(self.stores)}

    def store(self, pointer: Pointer) -> Store | None:
        return self._store_at.get(pointer)

    @cached_property
    def members(self) -> list[Pointer]:
        """The parts of a request outside its path: those recorded, and those that it is assumed to store."""
        pointers = dict.fromkeys([*self.endpoint.arguments, *self._store_at])
        return [pointer for pointer in pointers if pointer[0] not in ("path", "url")]

    def accepted(self, pointer: Pointer) -> list[Json]:
        return [value for call in self.successes if (value := call.sent(pointer)) is not ABSENT]

    def always_sent(self, pointer: Pointer) -> bool:
        return bool(self.successes) and len(self.accepted(pointer)) == len(self.successes)

    def held(self, pointer: Pointer) -> list[Json]:
        """What the rows hold in the column that a member is named after."""
        store, name = self.store(pointer), normal(name_of(pointer))
        if self.endpoint.reads and not (self.draft or self.endpoint.checks):
            return []
        if not (table := store.table if store else self.table):
            return []
        columns = _by_last_name(tuple(table.columns)).get(name, ())
        return [value for column in columns if column not in table.links for value in table.values(column)]

    def plain_values(self, pointer: Pointer) -> list[Json]:
        """The texts and numbers that a member is known to take: here, on other tools of its sort, or in the rows."""
        peers = [other for other in self.learning.endpoints if pointer in other.arguments and self._is_peer(other)]
        elsewhere = [call.sent(pointer) for other in peers for call in spread(other.successes, _MOST_PEERS)]
        values = (one for value in (*self.accepted(pointer), *self.held(pointer), *elsewhere) for one in as_list(value))
        return list(dict.fromkeys(value for value in values if is_scalar(value) and not is_blank(value)))

    def _is_peer(self, other: Endpoint) -> bool:
        return other.reads == self.endpoint.reads and other.noun == self.endpoint.noun

    def verdicts(self, check: Check, scopes: Sequence[Scope]) -> Iterator[bool]:
        """Whether each of some calls has a fault."""
        if (holds := self._compiled.get(check)) is None:
            holds = self._compiled[check] = self.learning.compile(check.holds)
        for scope in scopes:
            try:
                yield bool(holds(scope))
            except Unanswerable:
                yield False

    def refutes(self, check: Check) -> bool:
        """Whether a call with this fault succeeded. A few may name rows that were there, though no read shows it."""
        verdicts = self.verdicts(check, list(self.successes.values()))
        upserts = self.creates and check.table is self.table
        refused = [scope for call, scope in self.failed.items() if call.failed]
        if check.fault == "missing-row" and not upserts and any(self.verdicts(check, refused)):
            return sum(verdicts) > len(self.successes) / 2
        return any(verdicts)


def _read_by(value: Expr, step: Step) -> Iterator[Pointer]:
    """The parts of the request that a written value reads, with those of a batch's item."""
    if step.each and ITEM in outcomes(value):
        yield step.each
    for node in walk(value):
        if isinstance(node, Input):
            yield node.pointer
        elif step.each and isinstance(node, Get) and node.of == ITEM:
            yield (*step.each, "*", *node.pointer)


def target_of(endpoint: Endpoint) -> Binding | None:
    """The binding that names the row a call is about, rather than one that it refers to."""
    always = [
        b
        for b in endpoint.bindings
        if b.pointer[0] in ("query", "body") and not b.many and _is_always_sent(endpoint, b)
    ]
    about = [binding for binding in always if _is_about(endpoint, binding)]
    in_path = [binding for binding in endpoint.bindings if binding.in_path]
    if in_path and not endpoint.reads and endpoint.route[-1] is None and _is_about(endpoint, in_path[-1]):
        return in_path[-1]
    return next(reversed(about or (always if endpoint.reads else []) or in_path), None)


def names_unseen_row(call: Call, target: Binding) -> bool:
    """Whether a success that names no known row may well name one that no read showed, and so teaches nothing."""
    others = (other for other in call.endpoint.successes if other is not call and other.named[target])
    if call.named[target] or not (call.answer is ABSENT or any(call.answer == other.answer for other in others)):
        return False
    key = call.sent(target.pointer)
    serials = [found for value in target.table.values(target.column) if (found := number(value)) is not None]
    if serials and (sent := number(key)) is not None:
        return sent <= max(serials) + _UNSEEN_SERIALS
    return conventions.looks_random(key) and not re.search(r"(.)\1{3}", key)


def _is_always_sent(endpoint: Endpoint, binding: Binding) -> bool:
    return all(call.sent(binding.pointer) is not ABSENT for call in endpoint.successes)


def _is_about(endpoint: Endpoint, binding: Binding) -> bool:
    own_key = binding.name == binding.table.noun and normal(binding.member) in lexicon.KEY_NAMES
    return own_key or any(binding.table.likeness(noun) >= 0.5 for noun in endpoint.nouns[:2])


@lru_cache(maxsize=16)
def _by_last_name(columns: tuple[str, ...]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for column in columns:
        found[normal(column.rpartition(".")[2])].append(column)
    return found

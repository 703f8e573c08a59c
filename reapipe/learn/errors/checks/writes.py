"""Checks of what a write would change: a value that is taken, an entry that is or is not there, a stale version."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Store, Subject
from reapipe.learn.rows.drafts import Binding, TableDraft
from reapipe.learn.rows.steps import entry_key
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import NEW, ROW, Apply, Column, Const, Expr, Input, Rows, Var, apply, walk, where
from reapipe.model.inputs import name_of
from reapipe.model.values import HIDDEN, IDENTITY, Pointer, is_blank, is_scalar, pick, text
from reapipe.model.words import likeness, normal

CHOSEN_KEY, OR_UNSENT, FIXED = "as a key", "or unsent", "fixed"
_QUOTES = 'W/"'

# How much each sort of check is doubted.
IN_ANY_CASE = "in any case"
_SPELLINGS = {"as sent": 0.0, IN_ANY_CASE: 0.6}
_RESPELT = 0.4
_RENAMED = 0.15
_CONTRASTED = -1.0
_OTHER_SCOPE = 0.2
_REPEATS = 1.2
_ROW_EXISTS = 0.5
_NO_ENTRY = 0.6
_OTHER_ENTRY = 0.7
_HAS_ENTRY = 0.8
_UNSENT_VERSION = 0.3
_NO_VERSION = 1.5


def duplicates(subject: Subject) -> Iterator[Check]:
    for store in subject.stores:
        values = store.table.values(store.column)
        if not all(is_scalar(value) or is_blank(value) for value in values):
            continue
        if (
            store.step.each
            and store.step.main
            and store.step.assignments.inserts
            and store.column not in store.table.links
        ):
            yield taken(store.table, store.column, store.pointer)
        elif "*" not in store.pointer:
            yield from _duplicates_of(subject, store)
    if subject.endpoint.checks and (table := subject.table):
        yield from (taken(table, name_of(p), p) for p in subject.members if name_of(p) in table.identifying)
    yield from _renamed_onto(subject)
    yield from _taken_keys(subject)


def taken(table: TableDraft, column: str, pointer: Pointer) -> Check:
    """A value, or one of several, that some row already has."""
    held = where(Input(pointer), apply("count", Rows(table.name, ((column, Var("one")),))), "one")
    doubt, facts = _REPEATS * (column not in table.identifying), (apply("first", held),)
    return Check("duplicate", held, pointer, table, column, expected="as sent", facts=facts, doubt=doubt)


def _taken_keys(subject: Subject) -> Iterator[Check]:
    """A key that a call chooses, in its path or its body, and that another row has."""
    table, target = subject.table, subject.target
    if table is None or len(table.key) != 1:
        return
    own = target.variable if target and target.table is table else None
    if own and target and subject.creates:
        yield Check("duplicate", own, target.pointer, table, target.column, doubt=_ROW_EXISTS)
    envelopes = dict.fromkeys(s.pointer[:-1] for s in subject.stores if s.table is table and s.pointer[0] == "body")
    for pointer in ((*envelope, *table.key) for envelope in envelopes if "*" not in envelope):
        if not any(store.pointer == pointer and store.column in table.key for store in subject.stores):
            rows = _other_than(table, Rows(table.name, ((table.key[0], Input(pointer)),)), own)
            yield Check("duplicate", apply("count", rows), pointer, table, table.key[0], expected=CHOSEN_KEY)


def _other_than(table: TableDraft, rows: Expr, own: Expr | None) -> Expr:
    return where(rows, apply("ne", Column(table.name, IDENTITY), Column(table.name, IDENTITY, own))) if own else rows


def _duplicates_of(subject: Subject, store: Store) -> Iterator[Check]:
    """A value may have to be unique in its table or under its parent, as sent or as stored, or in any case."""
    table, column, own, sent = store.table, store.column, store.step.rows, Input(store.pointer)
    if store.step.each is not None or not (own is None or isinstance(own, Var)):
        return
    unlikely = _REPEATS * (column not in table.identifying) + _RENAMED * (not store.as_named)
    for (scope, scope_doubt), (spelling, value) in product(_scopes(store), _spellings(subject, store)):
        rows: Expr = Rows(table.name, ((column, value), *scope))
        if spelling == IN_ANY_CASE:
            rows = where(Rows(table.name, scope), apply("ieq", Column(table.name, column), value))
        rows = _other_than(table, rows, own)
        yield Check(
            "duplicate",
            apply("and", sent, apply("count", rows)),
            store.pointer,
            table,
            column,
            expected=" per ".join((spelling, *(parent for parent, _ in scope))),
            facts=tuple(Column(table.name, name, apply("first", rows)) for name in dict.fromkeys((column, *table.key))),
            doubt=unlikely + scope_doubt + _SPELLINGS.get(spelling, _RESPELT),
        )


def _spellings(subject: Subject, store: Store) -> Iterator[tuple[str, Expr]]:
    """The ways in which a value may be the same as another row's."""
    sent = Input(store.pointer)
    if store.column in store.table.links:
        bindings = (b for b in subject.endpoint.bindings if b.pointer == store.pointer and not b.many)
        yield from (("as sent", binding.table.handle(binding.variable)) for binding in bindings)
        return
    yield "as sent", sent
    yield IN_ANY_CASE, sent
    for node in walk(store.step.assignments.values[store.column]):
        if (
            isinstance(node, Apply)
            and node.function in ("slug", "lower", "upper", "strip")
            and node.arguments[0] == sent
        ):
            yield node.function, node


def _scopes(store: Store) -> Iterator[tuple[tuple[tuple[str, Expr], ...], float]]:
    """The whole table, and the rows of each parent. Where values repeat in the table, it must be a parent."""
    table, values, own = store.table, store.step.assignments.values, store.step.rows
    held = [text(entity.near(store.column, 0)) for entity in table.entities if entity.is_first and not entity.died]
    repeats = len(set(held)) < len(held) or table.scoped
    parents = [c for c, link in table.links.items() if not link.many and c not in table.computed and c != store.column]
    above = {
        b.table for location in table.locations if not location.parent for b in location.endpoint.bindings if b.in_path
    } - {table}
    nested = any(column.startswith(HIDDEN) or table.links[column].target in above for column in parents)
    yield (), _OTHER_SCOPE * (repeats or nested)
    for column in parents:
        value = Column(table.name, column, own) if own else values.get(column)
        if value and not {NEW, ROW}.intersection(node for node in walk(value) if isinstance(node, Var)):
            loose = any(map(is_blank, table.values(column))) + (table.links[column].target not in above) / 4
            yield ((column, value),), _OTHER_SCOPE * (0.5 + loose)


def _renamed_onto(subject: Subject) -> Iterator[Check]:
    """A value that many rows hold, renamed to another that some do."""
    for step in subject.steps:
        match step.rows:
            case Rows(table, ((column, Input(old)), *_)) if step.each is None:
                for pointer in (s.pointer for s in subject.stores if s.step is step and s.pointer != old):
                    holds = apply("count", Rows(table, ((column, Input(pointer)),)))
                    yield Check("duplicate", holds, pointer, step.assignments.table, column, doubt=_ROW_EXISTS)


def entries(subject: Subject) -> Iterator[Check]:
    """A list or a map that lacks the entry to remove, or already has the one to add."""
    for step in (step for step in subject.steps if isinstance(step.rows, Var) and step.each is None):
        table = step.assignments.table
        for column, value in step.assignments.values.items():
            if step.rows and any(isinstance(held, list | dict) for held in table.values(column)):
                cell = Column(table.name, column, step.rows)
                pointers = [s.pointer for s in subject.stores if s.step is step and s.column == column]
                linked = [b for b in subject.endpoint.bindings if b.variable in walk(value) or b.pointer in pointers]
                yield from _links(table, cell, linked) if column in table.links else _entries(table, cell, pointers)


def _links(table: TableDraft, cell: Column, bindings: list[Binding]) -> Iterator[Check]:
    for binding in (b for b in bindings if b.table is table.links[cell.name].target and not b.many):
        has = apply("eq", cell, binding.table.handle(binding.variable))
        yield from _presence(table, cell, binding.pointer, has, ())


def _entries(table: TableDraft, cell: Column, pointers: list[Pointer]) -> Iterator[Check]:
    values = table.values(cell.name)
    keyed = any(
        isinstance(value, dict) or any(map(entry_key, value)) for value in values if isinstance(value, list | dict)
    )
    for pointer in pointers:
        if not keyed:
            yield from _presence(table, cell, pointer, apply("eq", cell, Input(pointer)), ())
            continue
        entry = apply("entry", cell, Input(pointer))
        yield from _presence(table, cell, pointer, apply("sent", entry), (entry,))
        for other in (other for other in pointers if other != pointer):
            differs = apply("and", apply("sent", entry), apply("ne", entry, Input(other)))
            yield Check(
                "duplicate", differs, pointer, table, cell.name, facts=(entry, Input(other)), doubt=_OTHER_ENTRY
            )


def _presence(table: TableDraft, cell: Column, pointer: Pointer, has: Expr, facts: tuple[Expr, ...]) -> Iterator[Check]:
    lacks = apply("and", cell.of, Input(pointer), apply("not", has))
    yield Check("missing-reference", lacks, pointer, table, cell.name, doubt=_NO_ENTRY)
    yield Check("duplicate", has, pointer, table, cell.name, facts=facts, doubt=_HAS_ENTRY)


def stale(subject: Subject) -> Iterator[Check]:
    """A value that successful calls send back as they found it."""
    target = subject.target
    if target is None:
        return
    table, row = target.table, target.variable
    edits = {call: scope for call, scope in subject.successes.items() if scope.variables[target.name]}
    for pointer in (pointer for pointer in subject.endpoint.arguments if pointer[0] != "path"):
        sending = [(value, scope) for call, scope in edits.items() if is_scalar(value := call.sent(pointer))]
        for column in (column for column in table.stored if column not in table.key):
            if _is_sent_back(sending, target, pointer, column):
                cell, sent = Column(table.name, column, row), Input(pointer)
                bare = apply("strip", sent, Const(_QUOTES)) if pointer[0] == "header" else sent
                differs = apply("and", row, apply("ne", cell, bare))
                doubt = 0 if _is_version(table, column) else _NO_VERSION
                given = apply("and", apply("sent", sent), apply("ne", sent, Const("*")), differs)
                yield Check("stale", given, pointer, table, column, facts=(cell, bare), doubt=doubt)
                yield Check("stale", differs, pointer, table, column, None, OR_UNSENT, (cell,), doubt + _UNSENT_VERSION)


def _is_sent_back(sending: Sequence[tuple[Json, Scope]], target: Binding, pointer: Pointer, column: str) -> bool:
    if not sending:
        named = normal(str(pointer[-1])) == normal(column) or pointer[0] == "header"
        return named and _is_version(target.table, column)
    pairs = ((sent, pick(scope.variables, (target.name, column))) for sent, scope in sending)
    return all(text(sent).strip(_QUOTES) == text(held).strip(_QUOTES) for sent, held in pairs)


def _is_version(table: TableDraft, column: str) -> bool:
    moves = conventions.has(column, lexicon.MODIFIED) and any(map(read_clock, table.values(column)))
    return moves or likeness(column, lexicon.LOCK_WORDS) > 0


def fixed_members(subject: Subject, failure: Failure) -> Iterator[Check]:
    """A member that is set once, and that a later write may only repeat."""
    for pointer in subject.members:
        if failure.mentions(name_of(pointer)) and (check := changed_member(subject, pointer)):
            held = subject.learning.compile(check.facts[0])(failure.scope)
            yield replace(
                check, doubt=_CONTRASTED * (failure.quotes(held) and failure.quotes(failure.call.sent(pointer)))
            )


def changed_member(subject: Subject, pointer: Pointer) -> Check | None:
    target, store = subject.target, subject.store(pointer)
    if not (target and store and store.table is target.table and store.as_named) or store.column in store.table.key:
        return None
    cell, sent = Column(store.table.name, store.column, target.variable), Input(pointer)
    differs = apply("and", target.variable, apply("sent", sent), apply("not", apply("same", sent, cell)))
    return Check("state", differs, pointer, store.table, store.column, expected=FIXED, facts=(apply("text", cell),))

"""The checks that a member's choices, and its being required or unique, stand for."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.learn.errors.checks.members import is_left_out
from reapipe.learn.errors.checks.writes import CHOSEN_KEY, taken
from reapipe.learn.errors.faults import Check, Fault
from reapipe.learn.errors.subjects import Store, Subject
from reapipe.learn.facts import Fact
from reapipe.learn.writes.sent import contains, sent_parts
from reapipe.model.expressions import (
    NEW,
    ROW,
    Apply,
    Column,
    Const,
    Each,
    Expr,
    If,
    Input,
    Mint,
    Next,
    Rows,
    Unique,
    Var,
    apply,
    substitute,
    walk,
    where,
)
from reapipe.model.values import IDENTITY

FAULTS: dict[str, Fault] = {"required": "missing-member", "choices": "bad-value", "unique": "duplicate"}


def check_of(fact: Fact, subject: Subject) -> Check:
    sent = Input(fact.pointer)
    if fact.name == "required":
        holds = apply("or", is_left_out(subject, fact.pointer), apply("same", sent, Const(None)))
        return Check("missing-member", holds, fact.pointer)
    if fact.name == "choices":
        strangers = where(sent, apply("not", apply("in", Var("one"), Const(fact.value))), "one")
        return Check("bad-value", strangers, fact.pointer, facts=(apply("first", strangers),))
    store = subject.store(fact.pointer)
    assert store, "only a stored member can be unique"
    stores = [other for other in subject.stores if (other.table, other.column) == (store.table, store.column)]
    return _duplicate(store, stores, [] if fact.value is True else fact.value)


def stated_by(check: Check) -> tuple[str, Json] | None:
    """The fact and the value of the line that says what a learned check does."""
    if check.fault == "missing-member":
        return "required", True
    if check.fault == "duplicate" and check.expected not in ("", CHOSEN_KEY):
        return "unique", check.expected.split(" per ")[1:] or True
    for node in walk(check.holds) if check.fault == "bad-value" else ():
        match node:
            case Each(_, If(Apply("not", (Apply("in", (_, Const(choices))),)))):
                return "choices", choices
    return None


def _duplicate(store: Store, stores: Sequence[Store], within: Sequence[str]) -> Check:
    """Another row holds the value, and holds in each column of `within` what the written one will."""
    table, column, sent = store.table, store.column, Input(store.pointer)
    if "*" in store.pointer and not within:
        return taken(table, column, store.pointer)
    value = _written(stores, column)
    value = value if column in table.links else apply("else", sent, value)
    scope = [(held, _written(stores, held)) for held in (table.spelt_links.get(other, other) for other in within)]
    rows: Expr = Rows(table.name, ((column, value), *scope))
    for own in (each.step.rows for each in stores if each.step.rows and each.step.each is None):
        is_own = apply("in", Column(table.name, IDENTITY), Column(table.name, IDENTITY, own))
        rows = where(rows, apply("not", is_own))
    parts = [sent, *(part for _, held in scope for part in sent_parts(held) if isinstance(part, Input))]
    touches = apply("or", *(apply("sent", part) for part in parts))
    holds = apply("and", touches, apply("not", apply("blank", value)), apply("count", rows))
    facts = tuple(Column(table.name, name, apply("first", rows)) for name in dict.fromkeys((column, *table.key)))
    return Check("duplicate", holds, store.pointer, table, column, expected="as sent", facts=facts)


def _written(stores: Sequence[Store], column: str) -> Expr:
    """What a column will hold after a write, as far as that is known before it. An update goes before an insert."""
    values = []
    for step in sorted(dict.fromkeys(store.step for store in stores), key=lambda step: step.rows is None):
        value = step.assignments.values.get(column, Column(step.table.name, column))
        if NEW in walk(value) or contains(value, Mint, Next, Unique):
            value = Column(step.table.name, column)
        values.append(substitute(value, ROW, step.rows or Const(None)) if _is_of_row(value) else value)
    return apply("filled", values[0], values[-1]) if values[1:] else values[0]


def _is_of_row(value: Expr) -> bool:
    """Whether `row` is the written row wherever it stands, and no loop's own."""
    return not any(isinstance(node, Each) and node.name == ROW.name for node in walk(value))

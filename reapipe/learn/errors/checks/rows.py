"""Checks of the rows that a call names: they are missing, in the wrong state or in use."""

from collections.abc import Iterator

from reapipe.learn import conventions
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.operands import choices, referrers
from reapipe.learn.pages import PAGE
from reapipe.learn.rows.drafts import Binding, TableDraft
from reapipe.model import lexicon
from reapipe.model.expressions import ROW, TRUE, Column, Const, Expr, Get, Input, Rows, Var, apply, substitute, where
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, IDENTITY, Pointer, as_list, is_scalar, text
from reapipe.model.words import normal, stems

_MOST_WORDS = 8

# How much each sort of check is doubted.
_NEVER_FOUND = 1.5
_FAR = 5.0
_UNBOUND = 0.8
_IN_USE = 0.4
_COUNTED = 0.7
_PAST_THE_END = 0.5
_STATE = 0.45
_OTHER_COLUMN = 0.9
_THIS_ROW = 1.05
_PART_OF_A_LIST = 1.4
_PER_SHARE_STOPPED = 0.35


def missing_rows(subject: Subject) -> Iterator[Check]:
    for binding in _needed(subject):
        missing = apply("not", binding.variable)
        holds = missing if binding.in_path else apply("and", apply("sent", Input(binding.pointer)), missing)
        yield Check("missing-row", holds, binding.pointer, binding.table, binding=binding)
    bound = {pointer for binding in subject.endpoint.bindings for pointer in binding.pointers}
    loose = [pointer for pointer in subject.endpoint.arguments if pointer[0] == "path" and pointer not in bound]
    if loose and not subject.endpoint.successes and all(call.status == 404 for call in subject.failed):
        yield Check("missing-row", TRUE, loose[-1], doubt=_NEVER_FOUND)
    for step in subject.steps:
        doubt = _FAR * any(other.main for other in subject.steps)
        match step.rows:
            case Rows(_, ((column, Input(pointer)), *_)) as rows if step.each is None:
                yield Check("missing-row", apply("not", rows), pointer, step.assignments.table, column, doubt=doubt)


def _needed(subject: Subject) -> list[Binding]:
    """The bindings that lead to the row that a call is about."""
    target = subject.target
    above = target.under[0] if target and target.under else None
    return [b for b in subject.endpoint.bindings if not b.many and (b.in_path or b is target or b is above)]


def missing_references(subject: Subject) -> Iterator[Check]:
    needed, bound = _needed(subject), {binding.pointer: binding for binding in subject.endpoint.bindings}
    for pointer in subject.members:
        if (binding := bound.get(pointer)) and binding not in needed:
            yield _dangling(subject, binding, 0)
        elif not binding and (guess := _guessed_binding(subject, pointer)):
            yield _dangling(subject, guess, _UNBOUND)


def _dangling(subject: Subject, binding: Binding, doubt: float) -> Check:
    """A zero may stand for no row, unless it goes into a column that always names one."""
    sent, one, store = Input(binding.pointer), Var("one"), subject.store(binding.pointer)
    held = store.table.values(store.column) if store else []
    required = bool(held) and all(value and value is not ABSENT and is_scalar(value) for value in held)
    names = [apply("not", apply("blank", one))] if required else [apply("ne", one, Const("0")), one]
    unknown = where(sent, apply("and", *names, apply("not", binding.lookup(one))), "one")
    facts = (apply("first", unknown),)
    return Check(
        "missing-reference", unknown, binding.pointer, binding.table, binding=binding, facts=facts, doubt=doubt
    )


def _guessed_binding(subject: Subject, pointer: Pointer) -> Binding | None:
    """What a member refers to that no successful call of this tool was seen to name a row with."""
    store, name = subject.store(pointer), name_of(pointer)
    link = store.table.links.get(store.column) if store else None
    noun = "_".join(word for word in stems(name) if word not in lexicon.KEY_NAMES)
    for binding in subject.learning.sent_bindings.get(name, ()):
        if binding.table is link.target if link else noun and binding.table.likeness(noun) == 1:
            return Binding(binding.name, pointer, binding.table, binding.column, binding.many)
    tables = [link.target] if link else subject.learning.namesakes.get(normal(noun), [])
    return next((Binding(table.noun, pointer, table, table.key[0]) for table in tables if table.stable), None)


def states(subject: Subject) -> Iterator[Check]:
    written = {column for step in subject.steps for column in step.assignments.values}
    for binding in (binding for binding in subject.endpoint.bindings if not binding.many):
        for column, word, condition, doubt in _conditions(binding.table):
            likely = 0 if column in written and doubt < _PART_OF_A_LIST else doubt
            holds = apply("and", binding.variable, substitute(condition, ROW, binding.variable))
            facts = (Column(binding.table.name, column, binding.variable),)
            breadth = _PER_SHARE_STOPPED * _share(subject, binding.table, condition)
            yield Check("state", holds, (), binding.table, column, binding, word, facts, likely + breadth)


def protected_rows(subject: Subject, failure: Failure) -> Iterator[Check]:
    """One row that is special in a way that no column shows, as a default or the user's own account is."""
    if (target := subject.target) and (row := failure.scope.variables[target.name]):
        holds = apply("eq", Column(target.table.name, IDENTITY, target.variable), Const(row[IDENTITY]))
        yield Check("state", holds, table=target.table, binding=target, doubt=_THIS_ROW)


def self_references(subject: Subject) -> Iterator[Check]:
    target = subject.target
    for other in subject.endpoint.bindings:
        if target and other is not target and other.table is target.table and not other.many:
            holds = apply("and", other.variable, apply("same", other.variable, target.variable))
            yield Check("bad-value", holds, other.pointer)


def _conditions(table: TableDraft) -> Iterator[tuple[str, str, Expr, float]]:
    """A column, a word for a state of it, the condition on `row`, and how unlikely that is to stop a call."""
    for column, word, condition in choices(table):
        yield column, word, condition, _STATE if conventions.has(column, lexicon.STATES) else _OTHER_COLUMN
    for column in (column for column in table.stored if column not in table.links):
        items = [item for value in table.values(column) if isinstance(value, list) for item in value]
        items = [item for item in items if isinstance(item, dict)]
        for member in items[0] if items else ():
            words = dict.fromkeys(text(item[member]) for item in items if is_scalar(item.get(member)))
            if len(words) <= _MOST_WORDS and conventions.is_word(items[0][member]):
                held, doubt = Get(Column(table.name, column), ("*", member)), _PART_OF_A_LIST
                doubt += not conventions.has(member, lexicon.STATES)
                yield from ((column, w, apply(test, held, Const(w)), doubt) for w in words for test in ("eq", "ne"))


def _share(subject: Subject, table: TableDraft, condition: Expr) -> float:
    """How many of a table's rows a condition would stop. Of two that fit, the narrower does less harm."""
    scope = subject.failures[0].scope
    stopped = as_list(subject.learning.compile(where(Rows(table.name), condition))(scope))
    return len(stopped) / max(1, scope.state.tables[table.name].count())


def in_use(subject: Subject) -> Iterator[Check]:
    """Other rows refer to a row, or one of its columns counts some that do."""
    for binding in (binding for binding in subject.endpoint.bindings if subject.endpoint.deletes and not binding.many):
        table, row = binding.table, binding.variable
        uses: list[tuple[TableDraft, Expr, float]] = [
            (other, apply("count", rows), _IN_USE) for other, rows in referrers(subject.learning.tables, table, row)
        ]
        counters = (column for column in table.columns if conventions.has(column, lexicon.COUNTS - {"number"}))
        uses += [(table, Column(table.name, column, row), _COUNTED) for column in counters]
        for other, count, doubt in uses:
            holds, aside = apply("and", row, apply("gt", count, Const(0))), binding is not subject.target
            yield Check("in-use", holds, (), other, binding=binding, facts=(count,), doubt=doubt + aside)


def out_of_range(subject: Subject) -> Iterator[Check]:
    if subject.draft:
        offset, total = Get(PAGE, ("offset",)), Get(PAGE, ("total",))
        beyond = apply("and", offset, apply("gte", offset, total))
        pages = apply("at_least", apply("ceil", apply("divide", total, Get(PAGE, ("limit",)))), Const(1))
        position = subject.draft.controls.position or ()
        yield Check("out-of-range", beyond, position, facts=(total, pages, offset), doubt=_PAST_THE_END)

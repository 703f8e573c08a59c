"""Situations that no recorded call was in, and in which the application may well take another course."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from reapipe.learn.errors import Subject
from reapipe.learn.errors.checks import permissions, rows, writes
from reapipe.learn.errors.faults import Check
from reapipe.learn.outlines import Outline
from reapipe.learn.pages import PAGE, ROWS
from reapipe.model import lexicon
from reapipe.model.expressions import (
    Apply,
    Caveat,
    Column,
    Const,
    Expr,
    Get,
    Input,
    Rows,
    Show,
    Var,
    apply,
    substitute,
    walk,
)
from reapipe.model.inputs import dotted
from reapipe.model.words import normal

_UNITS: tuple[tuple[Callable[[Subject], Iterable[Check]], str], ...] = (
    (rows.missing_rows, "named a row in {member} that is not there"),
    (rows.missing_references, "named a row in {member} that is not there"),
    (rows.self_references, "made a row refer to itself in {member}"),
    (rows.in_use, "deleted a row while {table} depended on it"),
    (rows.out_of_range, "asked for a page past the last"),
    (writes.duplicates, "sent the same {column} as another row of {table} has"),
    (writes.entries, "added an entry to {table}.{column} that is there, or named one that is not"),
    (writes.stale, "sent an outdated {column}"),
    (permissions.others_rows, "of this user was about a row of {table} with another {column}"),
)
_UNLIKELY = 1.0
"""A check that would need this much evidence to be believed is no reason for doubt."""


def untried_faults(outline: Outline) -> Iterator[Caveat]:
    """A call that has a fault which no recorded one had may be refused."""
    subject, known = outline.subject, [case.when for case in outline.operation.cases]
    conditions: dict[str, list[Expr]] = defaultdict(list)
    for unit, note in _UNITS if subject.successes else ():
        for check in unit(subject):
            is_open = check.holds not in known and not _is_settled(outline, check)
            if _is_likely(outline, check) and is_open and not subject.refutes(check):
                known.append(check.holds)
                names = {"member": dotted(check.pointer), "table": check.table and check.table.name}
                conditions[note.format(column=check.column, **names)] += [check.holds, *_in_other_cases(check)]
    for note, (first, *others) in conditions.items():
        yield Caveat("novel", f"no recorded call {note}", apply("or", first, *others) if others else first)


def untried_cuts(outline: Outline) -> Iterator[Caveat]:
    """While every list fits on a page, its size and its total cannot be told apart."""
    if (draft := outline.draft) and draft.location and not draft.later_pages:
        is_cut = apply("lt", apply("count", ROWS), Get(PAGE, ("total",)))
        yield Caveat("novel", "no recorded call got only a part of this list", is_cut)


def untried_absences(outline: Outline) -> Iterator[Caveat]:
    """A read that shows the newest of some rows has nothing to show where the capture missed them all."""
    views = tuple(case.view.body for case in outline.operation.cases if not case.fails)
    for node in walk(views) if outline.endpoint.reads else ():
        match node:
            case Show(_, Apply("first" | "last", (Rows(table, where),))) if where:
                check = Check("missing-row", apply("blank", node.of))
                if not outline.subject.refutes(check):
                    yield Caveat("novel", f"no recorded call found no row of {table} to show", check.holds)


def untried_omissions(outline: Outline) -> Iterator[Caveat]:
    """A PUT may keep or clear what it is not sent. It takes a recorded one that left something out to tell."""
    steps = (step for step in outline.subject.steps if step.main and isinstance(step.rows, Var))
    for step in steps if outline.endpoint.tool.method == "PUT" else ():
        stores = [s for s in outline.subject.stores if s.step is step and s.as_named and s.column not in step.table.key]
        losses = [
            apply(
                "and",
                apply("not", apply("sent", Input(store.pointer))),
                Column(step.table.name, store.column, step.rows),
            )
            for store in stores
            if store.pointer in outline.endpoint.arguments and step.rows
        ]
        check = Check("missing-member", apply("or", *losses))
        if losses and not outline.subject.refutes(check):
            yield Caveat("novel", "no recorded call left out a member that its row had", check.holds)


def untried_repeats(outline: Outline) -> Iterator[Caveat]:
    """An action such as `pay` may be refused for a row that is already in the state that it leads to."""
    steps = (step for step in outline.subject.steps if step.main and isinstance(step.rows, Var))
    for step in steps if outline.endpoint.tool.method == "POST" and not outline.subject.stores else ():
        reached = [
            apply("same", Column(step.table.name, column, step.rows), value)
            for column, value in step.assignments.values.items()
            if isinstance(value, Const) and step.rows
        ]
        check = Check("state", apply("and", *reached))
        if reached and not outline.subject.refutes(check):
            yield Caveat("novel", "no recorded call did this to a row that was already so", check.holds)


UNTRIED = (untried_faults, untried_cuts, untried_absences, untried_omissions, untried_repeats)


def _in_other_cases(check: Check) -> list[Expr]:
    """A duplicate may also be one whose twin is in lower case, capitalised or in upper case."""
    if check.fault != "duplicate" or not str(check.expected).startswith("as sent") or not check.table:
        return []
    sent, is_text = Input(check.pointer), check.column not in check.table.links
    lower = apply("lower", sent)
    spellings = (lower, apply("capitalize", lower), apply("upper", sent)) if is_text else ()
    return [substitute(check.holds, sent, spelling) for spelling in spellings]


def _is_settled(outline: Outline, check: Check) -> bool:
    """Whether the user's schema says what happens."""
    if check.fault == "in-use" and check.table and check.binding:
        links = [link for link in check.table.links.values() if link.target is check.binding.table]
        return bool(links) and all(link.declared for link in links)
    return check.fault == "duplicate" and ("unique", check.pointer) in ((f.name, f.pointer) for f in outline.facts)


def _is_likely(outline: Outline, check: Check) -> bool:
    """Applications keep names and keys unique rather than any text, and mind dependants only when a row goes."""
    if check.fault == "duplicate" and check.expected and check.table:
        if check.expected.startswith(writes.IN_ANY_CASE):
            return False  # No index finds these, so every write would scan its table. `_in_other_cases` stands in.
        names = (*lexicon.LABELS, *lexicon.NATURAL_KEYS)
        if check.column not in check.table.key and not normal(check.column).endswith(names):
            return False
    return check.doubt < _UNLIKELY and (check.fault != "in-use" or any(p.deletes for p in outline.plans.values()))

"""Faults that no recorded call had. The application may well refuse a call that has one."""

from collections.abc import Callable, Iterable, Iterator

from reapipe.learn.errors import Subject
from reapipe.learn.errors.checks import rows, writes
from reapipe.learn.errors.faults import Check
from reapipe.learn.operations import Outline
from reapipe.model import lexicon
from reapipe.model.expressions import Caveat
from reapipe.model.inputs import dotted
from reapipe.model.words import normal

_UNITS: tuple[tuple[Callable[[Subject], Iterable[Check]], str], ...] = (
    (rows.missing_rows, "named a row in {member} that is not there"),
    (rows.missing_references, "named a row in {member} that is not there"),
    (rows.self_references, "made a row refer to itself in {member}"),
    (rows.in_use, "deleted a row while {table} depended on it"),
    (rows.out_of_range, "asked for a page past the last"),
    (writes.duplicates, "sent a {column} that another row of {table} has"),
    (writes.entries, "added an entry to {table}.{column} that is there, or named one that is not"),
    (writes.stale, "sent a {column} that is out of date"),
)
_UNLIKELY = 1.0
"""A check that would need this much evidence to be believed is no reason for doubt."""


def untried_faults(outline: Outline) -> Iterator[Caveat]:
    subject, known = outline.subject, [case.when for case in outline.operation.cases]
    for unit, note in _UNITS if subject.successes else ():
        for check in unit(subject):
            if _is_likely(outline, check) and check.holds not in known and not subject.refutes(check):
                known.append(check.holds)
                names = {"member": dotted(check.pointer), "table": check.kind and check.kind.name}
                yield Caveat("novel", f"no recorded call {note.format(column=check.column, **names)}", check.holds)


def _is_likely(outline: Outline, check: Check) -> bool:
    """Applications keep names and keys unique rather than any text, and mind dependants only when a row goes."""
    if check.fault == "duplicate" and check.expected and check.kind:
        names = (*lexicon.LABELS, *lexicon.NATURAL_KEYS)
        if check.column not in check.kind.key and not normal(check.column).endswith(names):
            return False
    return check.doubt < _UNLIKELY and (check.fault != "in-use" or any(p.deletes for p in outline.plans.values()))

"""The checks that a failed call may have run into. Each family is one unit in `UNITS`."""

from collections.abc import Callable, Iterable

from reapipe.learn.errors.checks import documented, members, names, permissions, rows, values, writes
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Subject

UNITS: tuple[Callable[[Subject], Iterable[Check]], ...] = (
    rows.missing_rows,
    rows.missing_references,
    rows.self_references,
    rows.states,
    rows.in_use,
    rows.out_of_range,
    members.missing_members,
    members.empty_members,
    members.wrong_types,
    documented.stated_checks,
    writes.duplicates,
    writes.entries,
    writes.stale,
    permissions.others_rows,
)
"""Those that follow from the operation alone."""

READERS: tuple[Callable[[Subject, Failure], Iterable[Check]], ...] = (
    values.malformed_keys,
    values.bad_values,
    values.reversed_spans,
    rows.protected_rows,
    writes.fixed_members,
    names.unknown_names,
    members.unwanted_members,
    members.mismatched_keys,
    permissions.roles,
)
"""Those that take their bounds and choices from the failure."""

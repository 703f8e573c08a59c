"""Which checks an operation is likely to make, given those that its siblings were seen to make."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from reapipe.learn import conventions
from reapipe.learn.errors.checks import members, names, rows, values, writes
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.lessons import Lesson
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.priors.documented_checks import documented_checks
from reapipe.model import lexicon
from reapipe.model.expressions import Input, Var, substitute, walk
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, text
from reapipe.model.words import normal

Taught = Callable[..., list[Lesson]]
"""The lessons about some faults."""
Loan = tuple[Check, Sequence[Lesson]]
"""A check, and the lessons whose words would do for it."""

_SURE = 1.0
"""The doubt below which a check is worth borrowing."""


def _missing_rows(subject: Subject, taught: Taught) -> Iterator[Loan]:
    for check in (check for check in rows.missing_rows(subject) if not check.doubt):
        lessons = [
            lesson
            for lesson in taught("missing-row", "missing-reference")
            if bool(lesson.check.binding) == bool(check.binding) and _tells_of_missing(lesson, subject, check)
        ]
        yield check, lessons


def _tells_of_missing(lesson: Lesson, subject: Subject, check: Check) -> bool:
    """That nothing happens says little of other tools, and a list filtered by a missing row is just empty."""
    theirs, ours = lesson.subject.endpoint, subject.endpoint
    if (
        subject.draft
        and check.pointer[0] != "path"
        and not (lesson.subject.draft and lesson.check.pointer[0] != "path")
    ):
        return not lesson.quiet and lesson.check.fault == "missing-row" and not _lists_many(subject)
    alike = (theirs.reads, theirs.deletes, bool(lesson.subject.draft)) == (
        ours.reads,
        ours.deletes,
        bool(subject.draft),
    )
    if ours.tool.operation:
        return not lesson.quiet or alike or not (ours.reads or theirs.reads)
    return not lesson.quiet or (alike and lesson.check.table is check.table)


def _lists_many(subject: Subject) -> bool:
    return any(sum(not s.holder for s in call.observations) != 1 for call in subject.successes)


def _missing_references(subject: Subject, taught: Taught) -> Iterator[Loan]:
    shown = [lesson for lesson in taught("missing-reference") if lesson.check.binding and not lesson.quiet]
    shown = [lesson for lesson in shown if lesson.subject.endpoint.reads == subject.endpoint.reads]
    dangles = any(link.on_delete == "keep" for table in subject.learning.tables for link in table.links.values())
    missing = [lesson for lesson in taught("missing-row") if lesson.check.binding and not lesson.quiet]
    for check in rows.missing_references(subject) if shown or missing else ():
        assert check.binding
        if subject.endpoint.reads:
            yield check, [lesson for lesson in shown if lesson.check.member == check.member]
        elif check.binding.many:
            yield check, [lesson for lesson in shown if lesson.check.binding and lesson.check.binding.many]
        elif not check.doubt or subject.store(check.pointer):
            same_row = [lesson for lesson in missing if lesson.check.table is check.table and lesson.check.member]
            yield check, [*shown, *same_row] or ([] if dangles or check.doubt else missing)


def _required(subject: Subject, taught: Taught) -> Iterator[Loan]:
    """A member that is needed may be neither left out nor empty, whichever of the two the capture shows."""
    missing, empty = (
        [each for each in taught(fault) if each.check.member] for fault in ("missing-member", "empty-member")
    )
    for check in members.missing_members(subject) if missing or empty else ():
        twins = [lesson for lesson in (*missing, *empty) if _is_twin(lesson, subject, check.pointer)]
        whole = subject.creates or _replaces(subject, taught)
        if switches := [lesson for lesson in missing if _is_same_switch(lesson, subject, check.pointer)]:
            yield check, switches
        elif members.is_needed(subject, check.pointer) or (
            whole and subject.always_sent(check.pointer) and (twins or _is_strict(subject, missing, check.pointer))
        ):
            yield check, _same_place(missing, check) or missing or empty
    for check in members.empty_members(subject) if missing or empty else ():
        blank = [lesson for lesson in missing if lesson.failures[0].says("blank|empty")]
        twins = [lesson for lesson in (*empty, *blank) if _is_twin(lesson, subject, check.pointer)]
        textual = all(isinstance(value, str) for value in subject.accepted(check.pointer))
        needed = subject.creates and textual and members.is_needed(subject, check.pointer)
        yield check, twins or ((empty or missing) if needed else [])


def _is_strict(subject: Subject, missing: Sequence[Lesson], pointer: Pointer) -> bool:
    """Whether a write insisted on several members, and this one fills a text that no row lacks or has by default."""
    held = subject.held(pointer)
    is_text = all(isinstance(value, str) and value for value in held) and len(set(map(text, held))) > 2
    is_choice = conventions.has(name_of(pointer), lexicon.STATES | lexicon.OPTIONAL_TEXTS)
    return is_text and not is_choice and sum(lesson.subject is subject for lesson in missing) > 1


def _is_same_switch(lesson: Lesson, subject: Subject, pointer: Pointer) -> bool:
    """Whether a like tool insists on a parameter that this one was always sent too, as with `force=true`."""
    is_alike = pointer[0] == "header" or (pointer[0] == "query" and lesson.subject.action == subject.action)
    return is_alike and lesson.check.pointer == pointer and subject.always_sent(pointer)


def _replaces(subject: Subject, taught: Taught) -> bool:
    """Whether an update takes a whole row, and so needs what a create needs."""
    shown = any(lesson.subject is subject and "body" in lesson.check.pointer[:1] for lesson in taught("missing-member"))
    sent = [pointer for pointer in subject.endpoint.arguments if pointer[0] == "body" and subject.store(pointer)]
    return shown or (subject.endpoint.tool.method == "PUT" and len(sent) > 2 and all(map(subject.always_sent, sent)))


def _same_place(lessons: Iterable[Lesson], check: Check) -> list[Lesson]:
    return [lesson for lesson in lessons if lesson.check.pointer[0] == check.pointer[0]]


def _is_twin(lesson: Lesson, subject: Subject, pointer: Pointer) -> bool:
    """Whether a lesson is about the same member of the same table."""
    theirs = lesson.subject
    same_table = theirs.table is subject.table and theirs.endpoint.reads == subject.endpoint.reads
    return same_table and normal(lesson.check.member) == normal(name_of(pointer))


def _wrong_types(subject: Subject, taught: Taught) -> Iterator[Loan]:
    shown = taught("wrong-type")
    for check in members.wrong_types(subject) if shown else ():
        lessons = [lesson for lesson in shown if bool(lesson.check.member) == bool(check.member)]
        twins = [lesson for lesson in lessons if _is_twin(lesson, subject, check.pointer)]
        schemaless = check.member and _is_open(subject) and not any(_is_open(each.subject) for each in lessons)
        if twins or not schemaless:
            yield check, twins or [lesson for lesson in lessons if lesson.check.expected == check.expected] or lessons


def _is_open(subject: Subject) -> bool:
    return subject.table is not None and subject.table.open


def _bad_values(subject: Subject, taught: Taught) -> Iterator[Loan]:
    """A rule holds for the same member elsewhere, and a format for every member that has it."""
    for lesson in taught("bad-value"):
        theirs, format = lesson.check, values.FORMATS.get(lesson.check.expected)
        for pointer in _reachable(subject, lesson):
            shared = normal(theirs.member) in lexicon.PAGING | lexicon.DIRECTIONS or theirs.expected == "json"
            if _is_twin(lesson, subject, pointer) or (subject.draft and shared and pointer == theirs.pointer):
                if _reads_only(theirs, subject):
                    yield theirs.moved(pointer), [lesson]
            elif format and format.distinct and _has_format(subject, pointer, theirs.expected):
                yield theirs.moved(pointer), [lesson]


def _has_format(subject: Subject, pointer: Pointer, format: str) -> bool:
    """Whether a member always has a format, and could be held to it. A reference's format is beside the point."""
    store = subject.store(pointer)
    if store and (store.table.open or store.column in store.table.links):
        return False
    return values.all_fit(subject.plain_values(pointer), format) and not conventions.names_key(name_of(pointer))


def _reachable(subject: Subject, lesson: Lesson) -> list[Pointer]:
    """The members that travel as a lesson's does. A list also takes the parameters that page its siblings."""
    pointer = lesson.check.pointer
    lent = [pointer] if subject.draft and lesson.subject.draft and pointer[0] == "query" else []
    return [member for member in dict.fromkeys([*subject.members, *lent]) if member[0] == pointer[0]]


def _reads_only(check: Check, subject: Subject) -> bool:
    """Whether a check needs nothing of its own operation that this one lacks."""
    others = {node.pointer for node in walk(check.holds) if isinstance(node, Input)} - {check.pointer}
    rows = any(isinstance(node, Var) and node.name != "one" for node in walk(check.holds))
    return others <= set(subject.members) | set(subject.endpoint.arguments) and not rows


def _malformed_keys(subject: Subject, taught: Taught) -> Iterator[Loan]:
    for lesson in taught("malformed-key"):
        for binding in (binding for binding in subject.endpoint.bindings if binding.in_path):
            if values.all_fit(values.keys_of(binding), lesson.check.expected):
                yield replace(lesson.check.moved(binding.pointer), binding=binding, table=binding.table), [lesson]


def _unknown_names(subject: Subject, taught: Taught) -> Iterator[Loan]:
    for lesson in taught("unknown-name"):
        theirs = lesson.check
        if lesson.subject.endpoint.reads == subject.endpoint.reads and (subject.draft or subject.stores):
            if not theirs.expected:
                yield from ((theirs.moved(p), [lesson]) for p in subject.members if _is_twin(lesson, subject, p))
            elif theirs.pointer[0] == "query" or (theirs.pointer, theirs.expected) in names.places(subject):
                yield names.unknown_name(subject, theirs.pointer, theirs.expected), [lesson]


def _duplicates(subject: Subject, taught: Taught) -> Iterator[Loan]:
    """A column is unique on every write of its table. On another table, so is one by which requests name rows."""
    lessons = taught("duplicate")
    bindings = [b for e in subject.learning.endpoints for b in e.bindings if b.in_path or e.reads]
    addressed = {(binding.table, binding.column) for binding in bindings}
    for check in sorted(writes.duplicates(subject) if lessons else (), key=lambda check: check.doubt):
        twins = [each for each in lessons if (each.check.table, each.check.column) == (check.table, check.column)]
        if check.expected == writes.CHOSEN_KEY:
            yield (
                check,
                [e for e in lessons if (e.check.expected, e.subject.action) == (check.expected, subject.action)],
            )
        elif any(twin.check.expected == check.expected for twin in twins):
            yield check, twins
        elif not twins and (check.table, check.column) in addressed and check.doubt < _SURE:
            yield check, [lesson for lesson in lessons if not lesson.quiet]


def _stale(subject: Subject, taught: Taught) -> Iterator[Loan]:
    lessons = [] if subject.endpoint.reads else taught("stale")
    for check in (check for check in (writes.stale(subject) if lessons else ()) if check.doubt < _SURE):
        is_strict = any(lesson.check.expected == writes.OR_UNSENT for lesson in lessons)
        if is_strict == (check.expected == writes.OR_UNSENT):
            yield check, lessons


def _gone(subject: Subject, taught: Taught) -> Iterator[Loan]:
    """A row whose state hides it from one tool is hidden from all but those that change that state."""
    for lesson in (lesson for lesson in taught("state") if lesson.view.status in (404, 410)):
        theirs = lesson.check
        restores = (
            any(theirs.column in step.assignments.values for step in subject.steps) and not subject.endpoint.deletes
        )
        if theirs.binding and not restores and (lesson.subject.endpoint.reads or not subject.endpoint.reads):
            for binding in (b for b in subject.endpoint.bindings if b.table is theirs.table and not b.many):
                holds, facts = substitute((theirs.holds, theirs.facts), theirs.binding.variable, binding.variable)
                yield replace(theirs, holds=holds, facts=facts, binding=binding), [lesson]


def _fixed_members(subject: Subject, taught: Taught) -> Iterator[Loan]:
    """A PUT that may not change one member only declares its row, and so does another that takes that member."""
    lessons = [each for each in taught("state") if each.check.expected == writes.FIXED]
    alike = [each for each in lessons if each.subject.creates and each.check.pointer in subject.members]
    for pointer in subject.members if alike and subject.creates else ():
        is_plain = not any(isinstance(value, dict | list) for value in subject.accepted(pointer))
        if is_plain and pointer in subject.endpoint.arguments and (check := writes.changed_member(subject, pointer)):
            yield check, alike


def _out_of_range(subject: Subject, taught: Taught) -> Iterator[Loan]:
    return ((check, taught("out-of-range")) for check in rows.out_of_range(subject))


RULES: tuple[Callable[[Subject, Taught], Iterable[Loan]], ...] = (
    _malformed_keys,
    _missing_rows,
    _missing_references,
    _required,
    _wrong_types,
    _bad_values,
    _unknown_names,
    _duplicates,
    _stale,
    _gone,
    _fixed_members,
    _out_of_range,
    documented_checks,
)

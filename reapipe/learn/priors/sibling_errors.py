"""Carry an error over to the operations that the capture never shows making it."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from reapipe.engine.scope import Unanswerable
from reapipe.learn import conventions
from reapipe.learn.errors.checks.rows import missing_references
from reapipe.learn.errors.envelopes import in_envelope_of
from reapipe.learn.errors.faults import Check, Fault
from reapipe.learn.errors.lessons import Lesson
from reapipe.learn.errors.rewording import Usage, reworded
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.outlines import DraftModel
from reapipe.learn.priors.likely_checks import RULES
from reapipe.model.program import View
from reapipe.model.values import ABSENT

_MOST_TRIALS = 24


def sibling_errors(model: DraftModel) -> None:
    lender = Lender([lesson for outline in model.outlines for lesson in outline.lessons])
    tolerated = {place for outline in model.outlines for place in _tolerated(outline.subject)}
    for outline in model.outlines:
        borrowed = (
            each for each in lender.borrowed(outline.subject) if _place(each.subject, each.check) not in tolerated
        )
        outline.lessons += [each._replace(view=in_envelope_of(outline.lessons, each)) for each in borrowed]


def _tolerated(subject: Subject) -> Iterator[Hashable]:
    """The references that a write took though they named no row. The table's other writes will take them too."""
    checks = missing_references(subject) if subject.stores else ()
    return (_place(subject, check) for check in checks if not check.doubt and subject.refutes(check))


def _is_made_up(subject: Subject, check: Check) -> bool:
    """Whether a member was only sent as a guess, and is not stored."""
    senders = [call for call in subject.endpoint.calls if call.sent(check.pointer) is not ABSENT]
    return bool(senders) and all(call.record.is_odd for call in senders) and not subject.store(check.pointer)


def _place(subject: Subject, check: Check) -> Hashable:
    return subject.table, subject.endpoint.reads, check.fault, check.member


class _Likeness(NamedTuple):
    """In what ways a lesson is like a check of another operation."""

    usable: bool
    """Whether it is a refusal that the application means, and no crash, nor the silence of another sort of tool."""
    place: bool
    """Whether both are of the path or neither is, and among named operations, whether both read or neither does."""
    api: bool
    role: bool
    table: bool
    verb: bool
    fault: bool
    details: int

    def rank(self, verb_first: bool) -> tuple[int, ...]:
        main = (self.verb, self.table) if verb_first else (self.table, self.verb)
        return self.usable, self.place, self.api, *main[:1], self.role, *main[1:], self.fault, self.details


class Lender:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons
        self._usage = Usage(lessons)
        missing = self._taught("missing-row")
        names_table = any(each.failures[0].mentions(each.check.table.noun) for each in missing if each.check.table)
        self._verb_first = (self._foretold(verb_first=True), not names_table) > (
            self._foretold(verb_first=False),
            False,
        )

    def borrowed(self, subject: Subject) -> Iterator[Lesson]:
        done = {_topic(lesson.check) for lesson in self._lessons if lesson.subject is subject}
        for rule in RULES:
            for check, taught in rule(subject, self._taught):
                lessons = [lesson for lesson in taught if _could_answer(lesson, subject)]
                if (
                    lessons
                    and _topic(check) not in done
                    and not (subject.refutes(check) or _is_made_up(subject, check))
                ):
                    done.add(_topic(check))
                    yield Lesson(subject, check, self.view(lessons, subject, check))

    def view(self, lessons: Sequence[Lesson], subject: Subject, check: Check) -> View:
        """The answer of the nearest of some lessons, reworded for a check."""
        return self._view(lessons, subject, check, self._verb_first)

    def _taught(self, *faults: Fault) -> list[Lesson]:
        return [lesson for lesson in self._lessons if lesson.check.fault in faults]

    def _view(self, lessons: Sequence[Lesson], subject: Subject, check: Check, verb_first: bool) -> View:
        nearest = max(lessons, key=lambda lesson: _likeness(lesson, subject, check).rank(verb_first))
        return reworded(nearest, subject, check, self._usage)

    def _foretold(self, verb_first: bool) -> int:
        """How many errors for a missing row the others foretell. Some applications word them by table, some by verb."""
        lessons = self._taught("missing-row")[:_MOST_TRIALS]
        right = 0
        for lesson in lessons if len(lessons) > 2 else ():
            subject, failure = lesson.subject, lesson.failures[0]
            view = self._view([other for other in lessons if other is not lesson], subject, lesson.check, verb_first)
            try:
                foretold = subject.learning.compile(view.body)(failure.scope)
                right += conventions.gist(foretold) == conventions.gist(failure.answer)
            except Unanswerable:
                continue
        return right


def _could_answer(lesson: Lesson, subject: Subject) -> bool:
    """An answer as if nothing were wrong is in the form of its own tool, which another may not share.

    A crash that only a guess brought about says nothing of other mistakes.
    """
    if all(failure.call.status >= 500 and failure.call.record.is_odd for failure in lesson.failures):
        return False
    if not lesson.quiet:
        return True
    theirs, ours = (
        {name for call in calls if isinstance(call.answer, dict) for name in call.answer}
        for calls in ([failure.call for failure in lesson.failures], subject.endpoint.successes)
    )
    return theirs <= ours


def _topic(check: Check) -> Hashable:
    """An operation has one error for each topic."""
    return check.fault, check.pointer, check.binding if check.fault == "state" else None


def _likeness(lesson: Lesson, subject: Subject, check: Check) -> _Likeness:
    theirs, ours, known = lesson.subject.endpoint, subject.endpoint, lesson.check
    columns = [each.binding.column if each.binding else each.column for each in (known, check)]
    in_path = [each.pointer[:1] == ("path",) for each in (known, check)]
    return _Likeness(
        usable=lesson.view.status < 500 and (not lesson.quiet or lesson.subject.action == subject.action),
        place=in_path[0] == in_path[1] and (theirs.reads == ours.reads or not ours.tool.operation),
        api=theirs.tool.segments[:1] == ours.tool.segments[:1] or not _is_versioned_apart(lesson, subject),
        role=_is_own_row(lesson.subject, known) == _is_own_row(subject, check) and not lesson.quiet,
        table=(known.table or lesson.subject.table) is (check.table or subject.table),
        verb=(theirs.tool.method, lesson.subject.action) == (ours.tool.method, subject.action),
        fault=known.fault == check.fault,
        details=2 * (columns[0] == columns[1]) + (known.member == check.member) + (theirs is ours),
    )


def _is_versioned_apart(lesson: Lesson, subject: Subject) -> bool:
    """Whether two tools belong to different interfaces of one application, rather than to different tables."""
    first = (each.endpoint.tool.segments[0] for each in (lesson.subject, subject) if each.endpoint.tool.segments)
    return any(isinstance(segment, str) and not conventions.nouns(segment) for segment in first)


def _is_own_row(subject: Subject, check: Check) -> bool:
    """Whether a check is of the row that a tool is about, rather than of its parent."""
    return check.table is subject.table or check.table is None

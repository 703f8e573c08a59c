"""Learn when a call fails, and in what words.

Each recorded failure gets the likeliest check that it fails and that every success passes. That makes a lesson, which
operations that the capture never shows failing so may borrow.
"""

from collections.abc import Sequence

from reapipe.learn.errors.diagnosis import diagnose
from reapipe.learn.errors.error_messages import Failure, varied
from reapipe.learn.errors.faults import FAULTS, Check
from reapipe.learn.errors.lessons import Lesson
from reapipe.learn.errors.several import find_slot, gathered
from reapipe.learn.errors.subjects import Subject, names_unseen_row, target_of
from reapipe.learn.errors.wording import Wording
from reapipe.model.program import Case, View

__all__ = ["Errors", "Lesson", "Subject", "names_unseen_row", "target_of", "varied"]


class Errors:
    """How one application words its errors."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._wording, self._slot = Wording(subjects), find_slot(subjects)

    def lessons(self, subject: Subject) -> list[Lesson]:
        """What an operation's own failures teach."""
        return diagnose(subject, self._wording, self._slot)

    def view(self, subject: Subject, check: Check, failures: Sequence[Failure]) -> View:
        """The answer that some failures show for a check."""
        return self._wording.view(subject, check, failures)

    def cases(self, subject: Subject, lessons: Sequence[Lesson]) -> list[Case]:
        """An operation's error cases, in the order in which they are tried."""
        return gathered(_in_order(subject, lessons), self._slot)


def _in_order(subject: Subject, lessons: Sequence[Lesson]) -> list[Lesson]:
    """The usual order, except that no lesson stands behind one that would answer its calls."""
    places = {binding: place for place, binding in enumerate([None, *subject.endpoint.bindings])}

    def usual(lesson: Lesson) -> tuple[int, int, bool]:
        check = lesson.check
        return FAULTS.index(check.fault), places.get(check.binding, 0), not lesson.failures

    ordered: list[Lesson] = []
    for lesson in sorted(lessons, key=usual):
        scopes = [failure.scope for failure in lesson.failures if failure.whole]
        rivals = (place for place, other in enumerate(ordered) if any(subject.verdicts(other.check, scopes)))
        ordered.insert(next(rivals, len(ordered)) if scopes else len(ordered), lesson)
    return ordered

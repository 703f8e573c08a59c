"""Give a check that the OpenAPI document states an error, if the application was seen to make checks of its sort."""

from collections.abc import Callable, Iterator, Sequence

from reapipe.learn.errors.checks.documented import CHOICES, stated_checks
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.lessons import Lesson
from reapipe.learn.errors.subjects import Subject
from reapipe.model.expressions import Const, walk


def documented_checks(
    subject: Subject, taught: Callable[..., list[Lesson]]
) -> Iterator[tuple[Check, Sequence[Lesson]]]:
    """One that refuses a wrong body may well ignore a wrong parameter, so a lesson serves only its own place."""
    for check in stated_checks(subject):
        faults = (check.fault, "empty-member") if check.fault == "missing-member" else (check.fault,)
        lessons = [
            lesson
            for lesson in taught(*faults)
            if lesson.check.member and lesson.check.pointer[0] == check.pointer[0] and not lesson.quiet
        ]
        if check.expected == CHOICES:
            lessons = [lesson for lesson in lessons if _words_suit(lesson, check)]
        yield check, [lesson for lesson in lessons if lesson.check.fault == check.fault] or lessons


def _words_suit(lesson: Lesson, check: Check) -> bool:
    """Whether an error was for a value outside stated choices, and names none of those unless they are this check's."""
    theirs, failure, pointer = lesson.subject, lesson.failures[0], lesson.check.pointer
    for stated in stated_checks(theirs):
        if (stated.expected, stated.pointer) == (CHOICES, pointer) and all(theirs.verdicts(stated, [failure.scope])):
            choices = next(node.value for node in walk(stated.holds) if isinstance(node, Const))
            return stated.moved(check.pointer).holds == check.holds or not any(map(failure.quotes, choices))
    return False

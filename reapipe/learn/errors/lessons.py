"""What the failures of an operation teach: a check, and the answer to a call that fails it."""

from typing import NamedTuple

from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Subject
from reapipe.model.expressions import Caveat
from reapipe.model.program import Case, View


class Lesson(NamedTuple):
    """An error of one operation: when it happens, and what is answered."""

    subject: Subject
    check: Check
    view: View
    failures: tuple[Failure, ...] = ()
    """The calls that show it. A borrowed lesson has none."""
    declared: bool = False
    """Whether the user says that the application makes this check."""
    foreign: bool = False
    """Whether its answer is not in the application's recorded words, and so cannot be joined with others."""
    caveats: tuple[Caveat, ...] = ()

    @property
    def quiet(self) -> bool:
        """Whether the application answers as if nothing were wrong."""
        return any(not failure.call.failed for failure in self.failures)

    @property
    def case(self) -> Case:
        records = tuple(failure.call.record.ordinal for failure in self.failures)
        check, borrowed = self.check, not (records or self.declared)
        return Case(check.fault, self.view, check.holds, (), records, True, borrowed, self.caveats)

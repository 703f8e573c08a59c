"""Have each operation refuse the calls that the user's lines rule out, and stop refusing those that they allow."""

import re
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn.declared.checks import FAULTS, check_of, stated_by
from reapipe.learn.errors import Errors, Lesson
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.facts import Fact
from reapipe.learn.outlines import DraftModel, Outline
from reapipe.learn.priors.sibling_errors import Lender
from reapipe.model.expressions import Caveat, Const, Expr, Input, Items, Object, Template, apply
from reapipe.model.program import View
from reapipe.model.values import frozen, text

_PLAIN = {
    "required": {"status": 400, "body": {"error": "{member} is required."}},
    "choices": {"status": 400, "body": {"error": "{value} is not a valid {member}."}},
    "unique": {"status": 409, "body": {"error": "The {member} {value} is already taken."}},
}
_OF_OTHER_FAULTS = (401, 403, 404, 429)
_GAP = re.compile(r"(\{member\}|\{value\})")


def follow_facts(model: DraftModel, errors: Errors) -> None:
    if not (outlines := [outline for outline in model.outlines if outline.facts]):
        return
    taught = [lesson for outline in model.outlines for lesson in outline.lessons if lesson.failures]
    teacher = _Teacher(errors, taught)
    for outline in outlines:
        for fact in (fact for fact in outline.facts if fact.name in FAULTS):
            replaced = [lesson for lesson in outline.lessons if _is_about(lesson, fact)]
            kept = [lesson for lesson in replaced if fact.value and _says_the_same(lesson, fact)]
            if kept:
                changed = {id(lesson): teacher.confirmed(lesson, fact) for lesson in kept}
                outline.lessons = [changed.get(id(lesson), lesson) for lesson in outline.lessons]
                continue
            new = [teacher.lesson(outline, fact)] if fact.value else []
            explained = {failure for lesson in new for failure in lesson.failures}
            gone = replaced + [each for each in outline.lessons if each.failures and explained >= {*each.failures}]
            outline.lessons = [each for each in outline.lessons if not any(each is other for other in gone)] + new
            outline.contradict(fact.place, _against(outline, new, replaced))


def _is_about(lesson: Lesson, fact: Fact) -> bool:
    """No choices at all say that any value will do, so they also lift a learned format or bound."""
    check, is_any = lesson.check, fact.name != "choices" or not fact.value
    return (check.fault, check.pointer) == (FAULTS[fact.name], fact.pointer) and (is_any or bool(stated_by(check)))


def _says_the_same(lesson: Lesson, fact: Fact) -> bool:
    _, value = stated_by(lesson.check) or ("", None)
    if isinstance(value, list) and isinstance(fact.value, list):
        return set(map(text, value)) == set(map(text, fact.value))
    return frozen(value) == frozen(fact.value)


def _against(outline: Outline, new: Sequence[Lesson], replaced: Sequence[Lesson]) -> Iterator[str]:
    subject, tool = outline.subject, outline.endpoint.tool.name
    for lesson in new:
        scopes = [subject.learning.scope(call) for call in outline.successes]
        for call, is_refused in zip(outline.successes, subject.verdicts(lesson.check, scopes), strict=True):
            if is_refused:
                yield f"the application accepted record {call.record.ordinal} ({tool}), which the copy now refuses"
    for failure in (failure for lesson in replaced for failure in lesson.failures):
        if not any(any(subject.verdicts(lesson.check, [failure.scope])) for lesson in new):
            yield f"the application refused record {failure.call.record.ordinal} ({tool}), which this line allows"


class _Teacher:
    """Words an error: as the user does, else as the tool did, else as another tool did, else plainly."""

    def __init__(self, errors: Errors, taught: Sequence[Lesson]) -> None:
        self._errors, self._lender = errors, Lender(taught)
        self._taught = [lesson for lesson in taught if 400 <= lesson.view.status < 500 and lesson.check.member]

    def confirmed(self, lesson: Lesson, fact: Fact) -> Lesson:
        """A lesson that the user bears out."""
        if fact.error:
            return lesson._replace(view=_view(fact.error, lesson.check), declared=True, foreign=True)
        return lesson._replace(declared=True)

    def lesson(self, outline: Outline, fact: Fact) -> Lesson:
        subject = outline.subject
        check = check_of(fact, subject)
        failures = tuple(_explained(outline, check))
        if fact.error:
            return Lesson(subject, check, _view(fact.error, check), failures, declared=True, foreign=True)
        if failures:
            return Lesson(subject, check, self._errors.view(subject, check, failures), failures, declared=True)
        alike, loosely_alike = self._alike(check, subject)
        caveat = Caveat("novel", f"no recorded error shows how the application words that {check.member} is wrong")
        if alike or loosely_alike:
            view = self._lender.view(alike or loosely_alike, subject, check)
            return Lesson(subject, check, view, declared=True, caveats=() if alike else (caveat,))
        return Lesson(subject, check, _view(_PLAIN[fact.name], check), declared=True, foreign=True, caveats=(caveat,))

    def _alike(self, check: Check, subject: Subject) -> tuple[list[Lesson], list[Lesson]]:
        """The lessons whose words will do, and those that may.

        An error about one member's values may list them, and one about a duplicate may name its table.
        """
        same = [lesson for lesson in self._taught if lesson.check.fault == check.fault]
        if check.fault == "missing-member":
            return same, [lesson for lesson in self._taught if lesson.check.fault == "empty-member"]
        if check.fault == "duplicate":
            return [
                lesson for lesson in same if lesson.check.expected and _tables(lesson.subject) & _tables(subject)
            ], same
        of_choices = [lesson for lesson in same if stated_by(lesson.check)]
        unlisting = [lesson for lesson in of_choices if not _lists_choices(lesson)]
        return [lesson for lesson in of_choices if lesson.check.member == check.member] or unlisting, of_choices or same


def _tables(subject: Subject) -> set[str]:
    return {store.table.name for store in subject.stores}


def _lists_choices(lesson: Lesson) -> bool:
    _, choices = stated_by(lesson.check) or ("", [])
    return any(map(lesson.failures[0].quotes, choices))


def _explained(outline: Outline, check: Check) -> Iterator[Failure]:
    """The tool's own failures that have this fault, and were put down to one like it or to none."""
    for lesson in outline.lessons:
        is_unexplained = lesson.check.fault == "as-recorded" and lesson.view.status not in _OF_OTHER_FAULTS
        if is_unexplained or (lesson.check.fault, lesson.check.pointer) == (check.fault, check.pointer):
            verdicts = outline.subject.verdicts(check, [failure.scope for failure in lesson.failures])
            yield from (failure for failure, holds in zip(lesson.failures, verdicts, strict=True) if holds)


def _view(error: Json, check: Check) -> View:
    """The answer that a `status` and a `body` describe. In the body's texts, `{member}` and `{value}` are filled in."""
    sent = check.facts[0] if check.facts else Input(check.pointer)
    gaps: dict[str, Expr] = {"{member}": Const(check.member), "{value}": apply("else", sent, Const(""))}

    def spelt(part: Json) -> Expr:
        if isinstance(part, dict):
            return Object(tuple((name, spelt(value)) for name, value in part.items()))
        if isinstance(part, list):
            return Items(tuple(map(spelt, part)))
        if isinstance(part, str) and _GAP.search(part):
            return Template(tuple(gaps.get(piece, Const(piece)) for piece in _GAP.split(part) if piece))
        return Const(part)

    if "body" not in error:
        return View(error["status"], kind="empty", media_type="")
    if isinstance(error["body"], str):
        return View(error["status"], spelt(error["body"]), kind="text", media_type="text/plain")
    return View(error["status"], spelt(error["body"]))

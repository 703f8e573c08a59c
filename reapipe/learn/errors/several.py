"""Errors that list every faulty member at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from msgspec import structs

from reapipe.jsontext import Json
from reapipe.learn.errors.error_messages import Failure, is_envelope
from reapipe.learn.errors.lessons import Lesson
from reapipe.learn.errors.subjects import Subject
from reapipe.model.expressions import Absent, Const, Expr, If, Items, apply
from reapipe.model.inputs import name_of
from reapipe.model.program import Case
from reapipe.model.values import Pointer, pick, primitives, put

_SEPARATORS = ("\n", "; ", ", ")
_DEEPEST, _FEWEST_WORDS = 4, 3


class Slot(NamedTuple):
    """Where an application's errors have an entry for each fault: in an object, a list, or a text with a separator."""

    pointer: Pointer
    separator: str = ""

    def entries(self, failure: Failure) -> list[Json]:
        """What the slot would hold for each fault alone, if each entry is about a member of its own."""
        value = pick(failure.answer, self.pointer)
        pointers = [pointer for pointer in failure.call.endpoint.arguments if pointer[0] != "path"]
        members = {name_of(pointer[1:]) for pointer in pointers}
        if isinstance(value, dict) and not self.separator:
            keyed = all(name in members and not is_envelope(name, entry) for name, entry in value.items())
            return [{name: entry} for name, entry in value.items()] if keyed else []
        items = value.split(self.separator) if isinstance(value, str) and self.separator else value
        if not isinstance(items, list) or not all(map(_is_complaint, items)):
            return []
        if self.separator:  # A heading such as "Invalid data" is not about the envelope `data`.
            members = {name_of(p[1:]) for p in pointers if not isinstance(failure.call.sent(p), dict)}
        about = [frozenset(filter(replace(failure, entry=item).mentions, members)) for item in items]
        goes_on = self.separator and any(later < earlier for earlier, later in pairwise(about))
        distinct = all(about) and len(set(about)) == len(about) and not goes_on
        return [item if self.separator else [item] for item in items] if distinct else []

    def split(self, failure: Failure) -> list[Failure]:
        """A failure for each entry."""
        entries = self.entries(failure)
        answers = (_headed(failure.answer, entries[0], entry) for entry in entries)
        return [
            replace(failure, answer=put(answer, self.pointer, entry), entry=entry)
            for answer, entry in zip(answers, entries, strict=True)
        ]


def _is_complaint(item: Json) -> bool:
    """A text that was cut within the braces of a quoted object is only a part of one."""
    if not isinstance(item, str):
        return isinstance(item, dict)
    return len(item.split()) >= _FEWEST_WORDS and item.count("{") == item.count("}")


def _headed(answer: Json, first: Json, entry: Json) -> Json:
    """Where an answer's headline repeats its first entry, the answer with another entry's instead."""
    old, new = (max(map(str, primitives(part)), key=len, default="") for part in (first, entry))
    if not isinstance(answer, dict) or not _is_complaint(old):
        return answer
    return {name: new if isinstance(value, str) and value.startswith(old) else value for name, value in answer.items()}


def find_slot(subjects: Sequence[Subject]) -> Slot | None:
    """Where some answer lists several faults, or else where one files a fault under its member's name."""
    failures = [failure for subject in subjects for failure in subject.failures if failure.call.failed]
    failures = [failure for failure in failures if failure.call.status != 404]
    found = [(slot, slot.entries(failure)) for failure in failures for slot in _slots(failure.answer, ())]
    several = [slot for slot, entries in found if len(entries) > 1]
    keyed = [slot for slot, entries in found if entries and isinstance(entries[0], dict)]
    return min(several or keyed, key=lambda slot: bool(slot.separator), default=None)


def _slots(value: Json, pointer: Pointer) -> Iterator[Slot]:
    if isinstance(value, str):
        yield from (Slot(pointer, separator) for separator in _SEPARATORS if separator in value)
    elif isinstance(value, dict | list) and len(pointer) <= _DEEPEST:
        yield Slot(pointer)
        for step, part in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield from _slots(part, (*pointer, step))


def gathered(lessons: Sequence[Lesson], slot: Slot | None) -> list[Case]:
    """A case for each lesson, and before those of single members, one for a call in which several are at fault."""
    cases = [lesson.case for lesson in lessons]
    listed = [lesson for lesson in lessons if lesson.check.member and lesson.check.fault != "missing-row"]
    listed = [lesson for lesson in listed if not (lesson.foreign or lesson.caveats)]
    shown = next((lesson for lesson in listed if any(not f.whole for f in lesson.failures)), None)
    listed = [lesson for lesson in listed if lesson.view.status == (shown or listed[0]).view.status]
    if slot is None or len({lesson.check.pointer for lesson in listed}) < 2:
        return cases
    members = listed[0].subject.members
    by_member: dict[Pointer, Expr] = dict.fromkeys(members, Absent())
    for lesson in reversed(listed):
        pointer = lesson.check.pointer
        by_member[pointer] = If(lesson.check.holds, lesson.view.body, by_member.get(pointer, Absent()))
    order = [lesson.check.pointer for lesson in listed if any(not failure.whole for failure in lesson.failures)]
    answers = Items(tuple(by_member[p] for p in dict.fromkeys([*order, *by_member]) if by_member[p] != Absent()))
    body = apply("gather", answers, Const(list(slot.pointer)), Const(slot.separator))
    several = apply("gt", apply("count", answers), Const(1))
    view = structs.replace((shown or listed[0]).view, body=body)
    case = Case(
        "several-faults", view, several, records=shown.case.records if shown else (), fails=True, borrowed=not shown
    )
    cases.insert(lessons.index(listed[0]), case)
    return cases

"""The checks that the application's OpenAPI document states: required members, types and choices."""

from collections.abc import Iterator

from reapipe.learn.errors.checks.members import is_left_out, wrong_type
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Subject
from reapipe.model.expressions import Const, Input, Var, apply, where
from reapipe.model.members import Member
from reapipe.model.values import Pointer, read_pointer, text

CHOICES = "choices"

_STATED_CHOICES = 0.2
"""More doubt than for those that an error itself lists, and less than for any that are guessed."""


def stated_checks(subject: Subject) -> Iterator[Check]:
    declared = subject.endpoint.tool.declared
    for at, member in declared.items():
        pointer: Pointer = tuple(read_pointer(at))
        if pointer[0] not in ("query", "body") or len(pointer) == 1:
            continue
        if member.required:
            yield Check("missing-member", is_left_out(subject, pointer), pointer)
        if member.choices:
            yield _outside_choices(pointer[:-1] if pointer[-1] == "*" else pointer, member)
        if member.type and _is_typed_only_by_the_document(subject, pointer):
            yield wrong_type(subject, pointer, "number" if member.type == "integer" else member.type)


def _outside_choices(pointer: Pointer, member: Member) -> Check:
    sent, allowed = Input(pointer), Const([text(choice) for choice in member.choices])
    strangers = where(sent, apply("not", apply("in", Var("one"), allowed)), "one")
    holds = apply("and", apply("not", apply("blank", sent)), strangers)
    return Check("bad-value", holds, pointer, expected=CHOICES, doubt=_STATED_CHOICES)


def _is_typed_only_by_the_document(subject: Subject, pointer: Pointer) -> bool:
    is_json = any(call.record.request.body.kind == "json" for call in subject.successes)
    return is_json and pointer[0] == "body" and "*" not in pointer and pointer not in subject.members

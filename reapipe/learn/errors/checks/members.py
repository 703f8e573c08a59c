"""Checks of the members that a call sends: they are missing, empty, of the wrong type or not wanted."""

from collections.abc import Iterator

from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Store, Subject
from reapipe.learn.rows.steps import entry_key
from reapipe.model import lexicon
from reapipe.model.expressions import Const, Expr, Input, Var, apply, where
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, as_list, frozen, is_blank, is_scalar, number, type_name
from reapipe.model.words import normal

NUMERAL = r"-?\d+(?:\.\d+)?"
_PLAIN_TYPES = {"string", "number", "boolean"}
_ASKS_FOR_A_TYPE = r"(?:must be|should be|expected|not) (?:an? |of type )?\W?(?:str|number|int|bool|array|list|object)"

# How much each sort of check is doubted.
_UNSURE = 1.0
_CONTAINER = 0.3
_UNWANTED = 2.0
_MISMATCH = 0.3


def is_needed(subject: Subject, pointer: Pointer) -> bool:
    """Whether a member that no successful call left out is likely to be required."""
    if (procedure := subject.endpoint.tool.procedure) and procedure.required:
        return len(pointer) == 3 and pointer[2] in procedure.required
    if not subject.always_sent(pointer):
        return False
    if any(binding.pointer == pointer and not binding.many for binding in subject.endpoint.bindings):
        return subject.creates or subject.endpoint.reads or bool(subject.target and subject.target.pointer == pointer)
    return any(_is_vital(store) for store in subject.stores if store.pointer == pointer)


def _is_vital(store: Store) -> bool:
    """Whether a member names an entry, or fills a column of a new row by which people tell rows apart."""
    values, name = store.table.values(store.column), name_of(store.pointer)
    if name == "key" and any(entry_key(item) for value in values if isinstance(value, list) for item in value):
        return True
    if not (store.step.main and store.step.assignments.inserts and store.as_named) or any(map(is_blank, values)):
        return False
    distinct = len(set(map(frozen, values))) > 0.8 * len(values) and all(isinstance(value, str) for value in values)
    return normal(name) in lexicon.LABELS or (
        distinct and normal(name) not in lexicon.OPTIONAL_TEXTS and normal(name) not in lexicon.KEY_NAMES
    )


def missing_members(subject: Subject) -> Iterator[Check]:
    for pointer in subject.members:
        container = any(isinstance(value, dict) for value in subject.accepted(pointer))
        doubt = _UNSURE * (not is_needed(subject, pointer)) + _CONTAINER * container
        yield Check("missing-member", is_left_out(subject, pointer), pointer, doubt=doubt)


def is_left_out(subject: Subject, pointer: Pointer) -> Expr:
    if "*" in pointer:
        items = Input(pointer[: pointer.index("*")])
        return apply("lt", apply("count", Input(pointer)), apply("count", apply("list", items)))
    absent, holder = apply("not", apply("sent", Input(pointer))), pointer[:-1]
    optional = len(holder) > 1 and subject.successes and not subject.always_sent(holder)
    return apply("and", apply("sent", Input(holder)), absent) if optional else absent


def empty_members(subject: Subject) -> Iterator[Check]:
    for pointer in (pointer for pointer in subject.members if "*" not in pointer):
        sent = Input(pointer)
        empty = apply("and", apply("sent", sent), apply("blank", apply("else", apply("strip", sent), sent)))
        yield Check("empty-member", empty, pointer, doubt=_UNSURE / 2 * (not is_needed(subject, pointer)))


def wrong_types(subject: Subject) -> Iterator[Check]:
    for pointer in (pointer for pointer in subject.members if pointer[0] == "body"):
        if "*" in pointer:
            yield from _wrong_item_types(subject, pointer)
            continue
        taken, held = (
            {type_name(v) for v in values} - {"null"} for values in (subject.accepted(pointer), subject.held(pointer))
        )
        usual = held if len(held) == 1 and taken <= {*held, "object"} else taken
        if len(usual) == 1:
            yield wrong_type(subject, pointer, usual.pop())


def _wrong_item_types(subject: Subject, pointer: Pointer) -> Iterator[Check]:
    """A member of the items of a list. It is only checked where a call was refused for it."""
    taken = {type_name(one) for value in subject.accepted(pointer) for one in as_list(value)} - {"null"}
    refused = {type_name(one) for call in subject.failed for one in as_list(call.sent(pointer))} - {"null"}
    if len(taken) == 1 and refused - taken and refused | taken <= _PLAIN_TYPES:
        is_other = apply("in", apply("type", Var("one")), Const(sorted(_PLAIN_TYPES - taken)))
        yield Check("wrong-type", where(Input(pointer), is_other, "one"), pointer, expected=taken.pop())


def wrong_type(subject: Subject, pointer: Pointer, expected: str) -> Check:
    """Many applications take `"3"` for `3`, or an object that says how to change it. Only a failure shows otherwise."""
    sent = Input(pointer)
    refused = [value for call in subject.failed if type_name(value := call.sent(pointer)) != expected]
    lenient = [] if any(isinstance(value, dict) for value in refused) else ["object"]
    holds = apply("not", apply("in", apply("type", sent), Const(sorted({expected, "null", *lenient}))))
    numeric = expected == "number" or all(number(value) is not None for value in subject.accepted(pointer) or [""])
    if numeric and all(number(value) is None for value in refused):
        holds = apply("and", holds, apply("not", apply("fits", sent, Const(NUMERAL))))
    if _refuses_null_as_a_type(subject, pointer):
        holds = apply("or", holds, apply("and", apply("sent", sent), apply("same", sent, Const(None))))
    return Check("wrong-type", holds, pointer, expected=expected)


def _refuses_null_as_a_type(subject: Subject, pointer: Pointer) -> bool:
    nulls = (failure for failure in subject.failures if failure.call.sent(pointer) is None)
    return None not in subject.accepted(pointer) and any(failure.says(_ASKS_FOR_A_TYPE) for failure in nulls)


def unwanted_members(subject: Subject, failure: Failure) -> Iterator[Check]:
    """A member that may not be sent at all, such as one that is read-only, or a guess that the error names."""
    is_said = failure.says(r"read.?only|immutable|not (?:be )?(?:allowed|permitted|changed|updated|set)")
    for pointer in (pointer for pointer in subject.members if "*" not in pointer):
        if (is_said or name_of(pointer) in failure.odd_members) and failure.mentions(name_of(pointer)):
            yield Check("unknown-name", apply("sent", Input(pointer)), pointer, doubt=_UNWANTED)


def mismatched_keys(subject: Subject, failure: Failure) -> Iterator[Check]:
    """A key in the body that is not the one in the path."""
    in_path = [pointer for pointer in subject.endpoint.arguments if pointer[0] == "path"]
    for pointer in subject.members if in_path else ():
        if normal(name_of(pointer)) in lexicon.KEY_NAMES and is_scalar(failure.call.sent(pointer)):
            differs = apply("not", apply("ends", Input(pointer), Input(in_path[-1])))
            yield Check("bad-value", apply("and", Input(pointer), differs), pointer, doubt=_MISMATCH)

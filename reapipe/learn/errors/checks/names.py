"""Checks of the names that a call uses: members, parameters, and the fields in an order or a filter."""

from collections.abc import Iterable, Iterator

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check
from reapipe.learn.errors.subjects import Subject
from reapipe.model import lexicon
from reapipe.model.comparisons import OPERATORS
from reapipe.model.expressions import Const, Expr, If, Input, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, number
from reapipe.model.words import normal

_NAMES = {
    "member": r".+",
    "odd member": r"^(?:_.*|.*[^\w.].*)$",
    "operator": r'"([$_]\w+)"\s*:',
    "order": r"([^\W\d]\w*)[\w.]*",
    "filter": r"""'[^']*'|"[^"]*"|(?<![\w.:])([^\W\d]\w*)[\w.]*(?:\s*[:=<>!~]|\s+(?i:i?like|in|eq|ne|[gl][te])\b)""",
}
"""How to find the names in each sort of value."""

# How much a check is doubted when the answer does not quote the name, and when it does not even say where it was.
_UNQUOTED = 0.4
_UNSPOKEN = 0.8

_DEEPEST_QUOTED = 7
"""An error that quotes a member may be about an object that lies far within the body."""


def unknown_names(subject: Subject, failure: Failure) -> Iterator[Check]:
    for pointer, sort in places(subject, _DEEPEST_QUOTED):
        known, used = known_names(subject, pointer, sort), _used(subject, pointer, sort)
        strangers = [name for name in _names(failure.call.sent(pointer), sort, known) if failure.mentions(name)]
        if sort == "member" and (not strangers or _names(strangers, "odd member") == strangers):
            continue
        listed = {name for names in failure.lists if used.intersection(names) for name in names}
        barred = set(filter(failure.mentions, _names(failure.call.sent(pointer), sort))) - used - listed
        allowed = _normalised({*known, *listed}, barred)
        if listed and sort in ("order", "filter"):
            here = apply("same", Input(("path",)), Const(failure.call.sent(("path",))))
            allowed = If(here, _normalised({*listed, *lexicon.DIRECTION_VALUES}), allowed)
        spoken = failure.mentions(name_of(pointer)) or failure.says(f"{sort}|sort")
        if barred or sort != "odd member":
            yield _unknown(pointer, sort, allowed, 0 if barred else _UNQUOTED if spoken else _UNSPOKEN)


def unknown_name(subject: Subject, pointer: Pointer, sort: str) -> Check:
    """A name that is no field of the table, and that no call got away with."""
    return _unknown(pointer, sort, _normalised(known_names(subject, pointer, sort)), 0)


def _unknown(pointer: Pointer, sort: str, allowed: Expr, doubt: float) -> Check:
    strangers = apply("strangers", Input(pointer), allowed, Const(_NAMES[sort]))
    return Check("unknown-name", strangers, pointer, expected=sort, facts=(apply("first", strangers),), doubt=doubt)


def _normalised(names: Iterable[str], less: Iterable[str] = ()) -> Expr:
    return Const(sorted(set(map(normal, names)) - set(map(normal, less))))


def _names(value: Json, sort: str, known: Iterable[str] = ()) -> list[str]:
    names: list[str] = FUNCTIONS["strangers"](value, [*map(normal, known)], _NAMES[sort])
    return names


def places(subject: Subject, deepest: int = 3) -> Iterator[tuple[Pointer, str]]:
    """The parts of a request that hold names, and of what sort."""
    yield ("query",), "member"
    for pointer in subject.endpoint.arguments:
        name = name_of(pointer)
        if any(isinstance(value, dict) for value in subject.accepted(pointer)) and len(pointer) <= deepest:
            yield from ((pointer, "member"), (pointer, "odd member"))
        elif any(number(value) is not None for value in subject.accepted(pointer)):
            continue
        elif subject.endpoint.reads and conventions.has(name, lexicon.ORDERS | lexicon.SELECTIONS):
            yield pointer, "order"
        elif subject.endpoint.reads and conventions.has(name, lexicon.FILTERS):
            yield from ((pointer, "filter"), (pointer, "operator"))


def known_names(subject: Subject, pointer: Pointer, sort: str) -> set[str]:
    """The table's fields, and the names that calls got away with."""
    if sort == "operator":
        return {*_used(subject, pointer, sort), *OPERATORS, "and", "or", "not", "regex", "all"}
    table = subject.table
    fields = [*subject.learning.fields[table], *table.columns] if table else []
    stems = [field.removesuffix(ending) for field in fields for ending in ("at", "id")]
    members = [name_of(member) for member in subject.members if subject.store(member)]
    return {*_used(subject, pointer, sort), *fields, *stems, *members, *lexicon.DIRECTION_VALUES}


def _used(subject: Subject, pointer: Pointer, sort: str) -> set[str]:
    """Lists share their query parameters, so for those any tool's call counts."""
    endpoints = subject.learning.endpoints if pointer == ("query",) or sort == "operator" else [subject.endpoint]
    sent = (call.sent(pointer) for endpoint in endpoints for call in endpoint.successes if not call.record.is_odd)
    return {name for value in sent for name in _names(value, sort)}

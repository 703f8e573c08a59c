"""The things that can be wrong with a call."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call, Endpoint, name_of
from reapipe.learn.offers import choices, referrers
from reapipe.learn.reads.pages import PAGE
from reapipe.learn.rows.drafts import Binding, Kind
from reapipe.learn.rows.steps import entry_key
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.effects import Plan
from reapipe.model import expressions as e
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import ROW, Column, Const, Expr, Get, Input, Rows, apply, substitute, walk, where
from reapipe.model.values import ABSENT, IDENTITY, Pointer, as_list, is_blank, is_scalar, number, pick, text, type_name
from reapipe.model.words import likeness

Fault = Literal[
    "missing-member",
    "wrong-type",
    "empty-member",
    "bad-value",
    "missing-row",
    "state",
    "stale",
    "missing-reference",
    "duplicate",
    "in-use",
    "out-of-range",
]
FAULTS: tuple[Fault, ...] = Fault.__args__  # type: ignore[attr-defined]
"""In the order in which they are checked."""

_FORMATS = {
    "email": r"[^@\s]+@[^@\s]+\.[^@\s]+",
    "url": r"\w+://\S+",
    "colour": r"#?(?:[0-9a-fA-F]{3}){1,2}",
    "uuid": conventions.UUID.pattern,
    "date": r"\d{4}-(?:0\d|1[0-2])-(?:[0-2]\d|3[01])(?:[T ].*)?",
    "number": r"-?\d+(?:\.\d+)?",
    "name": r"[\w.-]+",
    "path": r"[\w./ -]+",
}


class Check(NamedTuple):
    fault: Fault
    holds: Expr
    pointer: Pointer = ()
    """The part of the request at fault."""
    kind: Kind | None = None
    column: str = ""
    binding: Binding | None = None
    doubt: float = 0


def checks(
    workshop: Workshop, endpoint: Endpoint, plans: Sequence[Plan], failures: Sequence[Call], paged: bool
) -> Iterator[Check]:
    for binding in endpoint.bindings:
        yield from _binding_checks(workshop, binding, endpoint)
    for pointer in (p for p in endpoint.arguments if p[0] != "path"):
        yield from _member_checks(workshop, endpoint, pointer, failures)
    for plan in plans:
        yield from _write_checks(plan)
    if paged:
        beyond = apply("and", apply("gte", Get(PAGE, ("offset",)), Get(PAGE, ("total",))), Get(PAGE, ("offset",)))
        yield Check("out-of-range", beyond, doubt=1)


def is_required(binding: Binding, endpoint: Endpoint) -> bool:
    """Whether a binding names the row that a call is about, rather than one that it refers to."""
    return binding.in_path or (
        not binding.many and all(call.sent(binding.pointer) is not ABSENT for call in endpoint.successes)
    )


def _binding_checks(workshop: Workshop, binding: Binding, endpoint: Endpoint) -> Iterator[Check]:
    sent, rows, kind = Input(binding.pointer), binding.variable, binding.kind
    if binding.many:
        yield Check(
            "missing-reference",
            apply("lt", apply("count", rows), apply("count", apply("list", sent))),
            binding.pointer,
            kind,
            binding=binding,
        )
        return
    if binding.in_path or binding is target_of(endpoint):
        yield Check("missing-row", apply("not", rows), binding.pointer, kind, binding=binding)
    else:
        yield Check("missing-reference", apply("and", sent, apply("not", rows)), binding.pointer, kind, binding=binding)
    for column, _, condition in choices(kind):
        doubt = 1.5 - conventions.has(column, conventions.STATES)
        yield Check("state", apply("and", rows, substitute(condition, ROW, rows)), (), kind, column, binding, doubt)
    for other, referring in referrers(workshop.kinds, kind, rows) if endpoint.deletes else ():
        yield Check("in-use", apply("and", rows, apply("count", referring)), (), other, binding=binding, doubt=0.4)
    for column in (column for column in kind.stored if column not in kind.links):
        items = [
            item for value in kind.values(column) if isinstance(value, list) for item in value if isinstance(item, dict)
        ]
        for member in [name for name in items[0] if conventions.is_word(items[0][name])][:4] if items else ():
            words = list(dict.fromkeys(text(item.get(member)) for item in items))
            for word in words if len(words) <= 8 else ():
                held = Get(Column(kind.name, column, rows), ("*", member))
                yield from (
                    Check("state", apply("and", rows, apply(test, held, Const(word))), (), kind, column, binding, 2.5)
                    for test in ("eq", "ne")
                )


def target_of(endpoint: Endpoint) -> Binding | None:
    """The binding in the query or the body that names what a call is about."""
    own = [b for b in endpoint.bindings if not b.in_path and is_required(b, endpoint)]
    about = [
        b
        for b in own
        if b.name == b.kind.noun
        and conventions.normal(b.member) in conventions.KEY_NAMES
        or any(b.kind.likeness(noun) >= 0.5 for noun in endpoint.nouns[:2])
    ]
    return about[-1] if about else own[-1] if own and endpoint.reads else None


def _member_checks(
    workshop: Workshop, endpoint: Endpoint, pointer: Pointer, failures: Sequence[Call]
) -> Iterator[Check]:
    sent = Input(pointer)
    good = [value for call in endpoint.successes if (value := call.sent(pointer)) is not ABSENT]
    bad = [value for call in failures if (value := call.sent(pointer)) is not ABSENT]
    there = apply("sent", sent)
    if "*" not in pointer:
        yield Check(
            "missing-member", apply("not", there), pointer, doubt=0.3 * any(isinstance(value, dict) for value in good)
        )
        yield Check(
            "empty-member",
            apply(
                "and",
                there,
                apply(
                    "blank",
                    apply("filled", apply("strip", sent), sent) if all(isinstance(v, str) for v in good) else sent,
                ),
            ),
            pointer,
        )
        if len(types := {type_name(value) for value in good if value is not None}) == 1:
            yield wrong_type(pointer, types.pop())
    values = [one for value in good for one in as_list(value) if not is_blank(one)]
    wrong = [one for value in bad for one in as_list(value) if is_scalar(one) and one not in values]
    if wrong and all(map(is_scalar, values)):
        filled = apply("not", apply("blank", sent))
        for condition, doubt in _value_checks(workshop, pointer, values, wrong, failures):
            yield Check("bad-value", apply("and", filled, condition), pointer, doubt=doubt)


def wrong_type(pointer: Pointer, expected: str) -> Check:
    sent = Input(pointer)
    return Check(
        "wrong-type",
        apply("not", apply("in", apply("type", sent), Const([expected, "null"]))),
        pointer,
        column=expected,
    )


def _value_checks(
    workshop: Workshop, pointer: Pointer, good: list[Json], wrong: list[Json], failures: Sequence[Call]
) -> Iterator[tuple[Expr, float]]:
    sent = Input(pointer)
    columns = [
        (kind, c)
        for kind in workshop.kinds
        for c in kind.columns
        if likeness(name_of(pointer), c.rpartition(".")[2]) == 1
    ]
    held = [
        one
        for kind, column in columns
        for value in kind.values(column)
        for one in as_list(value)
        if is_scalar(one) and one != ""
    ]
    said = " ".join(text(call.answer) for call in failures if call.sent(pointer) in wrong)
    bounds = sorted({int(found) for found in re.findall(r"(?<![\w.])\d{1,9}(?![\w])", said)})
    for place, pattern in enumerate(_FORMATS.values()):
        if (good or held) and all(re.fullmatch(pattern, text(value)) for value in good or held):
            yield apply("not", apply("fits", sent, Const(pattern))), 0.3 + place / 20
    words = list(dict.fromkeys(value for value in (*good, *held) if conventions.is_word(value)))
    if (
        0 < len(words) <= 12
        and all(map(conventions.is_word, wrong))
        and (workshop.enumerated.intersection(words) or not held)
    ):
        listed = [
            word
            for word in re.findall(r"[\w-]+", said.partition(words[0])[2])
            if word not in wrong and words[1:] and any(w in said for w in words[1:])
        ]
        yield apply("not", apply("in", sent, Const(list(dict.fromkeys([*words, *listed[:12]]))))), 0.9
    numbers = [found for value in good if (found := number(value)) is not None]
    for value in (found for one in wrong if (found := number(one)) is not None):
        known = numbers + [found for one in held if (found := number(one)) is not None] or [1]
        if value > max(known):
            yield (
                apply(
                    "gt",
                    sent,
                    Const(
                        next(
                            (b for b in bounds if max(known) <= b < value),
                            max(value - 1, max(known))
                            if value < 2 * max(known)
                            else max(known) * 10
                            if max(known) * 10 < value
                            else value - 1,
                        )
                    ),
                ),
                1.1,
            )
        elif value < min(known):
            yield (
                apply(
                    "lt",
                    sent,
                    Const(
                        next((b for b in reversed(bounds) if value < b <= min(known)), 0 if value < 0 else value + 1)
                    ),
                ),
                0.8,
            )
    for value in (one for one in wrong if isinstance(one, str)):
        longest, shortest = (end(map(len, map(text, (*good, *held))), default=0) for end in (max, min))
        if len(value) > max(longest, 30):
            yield (
                apply(
                    "gt",
                    apply("count", sent),
                    Const(next((b for b in bounds if longest <= b < len(value)), len(value) - 1)),
                ),
                0.7,
            )
        elif limit := next((b for b in bounds if len(value) < b <= shortest), None):
            yield apply("lt", apply("count", sent), Const(limit)), 0.8
        yield apply("eq", sent, Const(value)), 3


def _write_checks(plan: Plan) -> Iterator[Check]:
    endpoint = plan.endpoint
    for step in (step for step in plan.steps if step.each is None):
        kind = step.assignments.kind
        if isinstance(step.rows, Rows) and step.rows.where and isinstance(sent := step.rows.where[0][1], Input):
            column = step.rows.where[0][0]
            yield Check("missing-row", apply("not", step.rows), sent.pointer, kind, column)
            for pointer in (p for p in endpoint.arguments if p != sent.pointer and p[0] == "body"):
                yield Check(
                    "duplicate",
                    apply("count", Rows(kind.name, ((column, Input(pointer)),))),
                    pointer,
                    kind,
                    column,
                    doubt=0.5,
                )
            continue
        for column, value in step.assignments.values.items():
            pointers = list(dict.fromkeys(node.pointer for node in walk(value) if isinstance(node, Input)))
            if (
                len(pointers) == 1
                and "*" not in pointers[0]
                and all(is_scalar(v) or is_blank(v) for v in kind.values(column))
            ):
                yield from _duplicate_checks(step.assignments.values, kind, column, pointers[0], step.rows)
            if isinstance(step.rows, e.Var):
                yield from _entry_checks(kind, column, pointers, step.rows)
        for pointer in endpoint.arguments if isinstance(step.rows, e.Var) else ():
            yield from _stale_checks(plan, kind, pointer, step.rows)  # type: ignore[arg-type]


def _duplicate_checks(
    values: dict[str, Expr], kind: Kind, column: str, pointer: Pointer, own: Expr | None
) -> Iterator[Check]:
    if column in kind.links and column not in kind.key:
        return
    parents = [
        c
        for c, link in kind.links.items()
        if not link.many and c in kind.stored and link.on_delete != "clear" and c != column
    ]
    scoped = sorted(
        parents, key=lambda c: c not in kind.key and not any(isinstance(n, e.Var) for n in walk(values.get(c, own)))
    )[:1]
    repeats = len(set(map(text, kind.values(column)))) < len(
        {(id(entity), text(v)) for entity in kind.entities for v in entity.values(column)}
    )
    by_request = bool(scoped) and (
        own is not None or any(isinstance(n, e.Var | Input) for n in walk(values.get(scoped[0])))
    )
    for per, doubt in (
        ([], 0.2 * (by_request and (repeats or kind.scoped or scoped[0].startswith("@")))),
        (scoped * by_request, 0.1),
    ):
        equal = [(column, Input(pointer)), *((c, Column(kind.name, c, own) if own else values[c]) for c in per)]
        rows: Expr = Rows(kind.name, tuple(equal))
        if own:
            rows = where(rows, apply("ne", Column(kind.name, IDENTITY), Column(kind.name, IDENTITY, own)))
        yield Check(
            "duplicate",
            apply("and", Input(pointer), apply("count", rows)),
            pointer,
            kind,
            column,
            doubt=doubt + 1.5 * (column not in kind.identifying),
        )
    same_letters = where(Rows(kind.name), apply("ieq", Column(kind.name, column), Input(pointer)))
    if own is None:
        yield Check("duplicate", apply("count", same_letters), pointer, kind, column, doubt=1.6)


def _entry_checks(kind: Kind, column: str, pointers: Sequence[Pointer], row: Expr) -> Iterator[Check]:
    """A list or a map that lacks the entry to remove, or already has the one to add."""
    values = kind.values(column)
    if not any(isinstance(value, list | dict) for value in values):
        return
    cell = Column(kind.name, column, row)
    member = next(
        filter(None, (entry_key(item) for value in values if isinstance(value, list) for item in value)), None
    )
    for pointer in pointers:
        keyed = member or any(isinstance(value, dict) for value in values)
        has = apply("sent", apply("entry", cell, Input(pointer))) if keyed else apply("eq", cell, Input(pointer))
        yield Check("state", apply("not", has), pointer, kind, column, doubt=0.6)
        yield Check("duplicate", has, pointer, kind, column, doubt=0.8)
        for other in (other for other in pointers if other != pointer and keyed):
            yield Check(
                "duplicate",
                apply("and", has, apply("ne", apply("entry", cell, Input(pointer)), Input(other))),
                pointer,
                kind,
                column,
                doubt=0.7,
            )


def _stale_checks(plan: Plan, kind: Kind, pointer: Pointer, row: e.Var) -> Iterator[Check]:
    """A value that successful calls send back as they found it."""
    for column in kind.stored:
        pairs = [(call.sent(pointer), pick(scope.variables, (row.name, column))) for call, scope in plan.scopes.items()]
        pairs = [(sent, held) for sent, held in pairs if is_scalar(sent)]
        if (
            pairs
            and column not in kind.key
            and all(text(sent).removeprefix("W/").strip('"') == text(held) for sent, held in pairs)
        ):
            sent: Expr = apply("strip", Input(pointer), Const('W/"')) if pointer[0] == "header" else Input(pointer)
            differs = apply(
                "and", row, apply("sent", Input(pointer)), apply("ne", Column(kind.name, column, row), sent)
            )
            yield Check(
                "stale",
                differs,
                pointer,
                kind,
                column,
                doubt=0 if read_clock(pairs[0][1]) or likeness(column, "version revision etag") else 1,
            )

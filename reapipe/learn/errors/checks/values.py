"""Checks of the values that a call sends: their format, their choices and their bounds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.errors.checks.members import NUMERAL
from reapipe.learn.errors.checks.names import places
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check, Fault
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.rows.drafts import Binding
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Const, Expr, Input, Var, apply, where
from reapipe.model.inputs import name_of
from reapipe.model.uuids import UUID
from reapipe.model.values import Pointer, as_list, is_blank, is_scalar, number, text
from reapipe.model.words import normal, words


class Format(NamedTuple):
    pattern: str
    cue: str
    """What an error that asks for it would say, or a member that has it would be called."""
    distinct: bool = True
    """Whether values that fit it hardly do so by chance."""


FORMATS = {
    "email": Format(r"[^@\s]+@[^@\s]+\.[^@\s]+", "e-?mail"),
    "url": Format(r"\w+://[^\s/]\S*", r"\b(?:ur[il]|link)\b"),
    "uuid": Format("(?i)" + UUID.pattern, "uuid|guid"),
    "date": Format(r"\d{4}-(?:0\d|1[0-2])-(?:[0-2]\d|3[01])(?:[T ]\d\d:.*)?", r"\bdate|time\b"),
    "number": Format(NUMERAL, r"\bint|number|numeric"),
    "boolean": Format("(?i)true|false|0|1", "bool"),
    "colour": Format(r"#?(?:[0-9a-fA-F]{3}){1,2}", "colou?r"),
    "hex": Format("[0-9a-fA-F]{16,}", "hex|object ?id"),
    "json": Format(r"(?s)\{.*\}|\[.*\]", "json"),
    "slug": Format("[a-z0-9_-]+", "lower", distinct=False),
    "name": Format(r"[\w.-]+", "alphanumeric|letters|characters", distinct=False),
    "path": Format(r"[\w./ -]+", "characters", distinct=False),
}
_USUAL_BOUNDS = (5, 10, 100, 255, 1000, 10_000)
_MOST_CHOICES, _LONG_TEXT = 12, 30

# How much each sort of check is doubted.
_FORMAT = 0.3
_LOOSE_FORMAT = 1.2
_LISTED_CHOICES = 0.1
_CHOICES = 0.9
_STATED_BOUND = 0.4
_GUESSED_BOUND = 0.95
_REVERSED = 0.6
_THIS_VALUE = 2.6


def misfit(pointer: Pointer, format: str, doubt: float = 0) -> Check:
    sent = Input(pointer)
    holds = apply("and", apply("not", apply("blank", sent)), apply("not", _fits(sent, format)))
    unfit = apply("first", where(sent, apply("not", _fits(Var("one"), format)), "one"))
    fault: Fault = "malformed-key" if pointer[0] == "path" else "bad-value"
    return Check(fault, holds, pointer, expected=format, facts=(unfit,), doubt=doubt)


def _fits(value: Expr, format: str) -> Expr:
    return apply("fits", value, Const(FORMATS[format].pattern))


def all_fit(values: Sequence[Json], format: str) -> bool:
    return bool(values) and all(re.fullmatch(FORMATS[format].pattern, text(value)) for value in values)


def keys_of(binding: Binding) -> list[Json]:
    return binding.table.values(binding.column)


def malformed_keys(subject: Subject, failure: Failure) -> Iterator[Check]:
    for binding in (binding for binding in subject.endpoint.bindings if binding.in_path):
        for name, format in FORMATS.items():
            if format.distinct and all_fit(keys_of(binding), name):
                yield replace(misfit(binding.pointer, name), binding=binding, table=binding.table)


def bad_values(subject: Subject, failure: Failure) -> Iterator[Check]:
    holds_names = dict(places(subject))
    for pointer in subject.members:
        sent = [one for one in as_list(failure.call.sent(pointer)) if is_scalar(one) and one != ""]
        good = subject.plain_values(pointer) if sent else []
        for value in (one for one in sent if one not in good):
            tests = list(_bounds(pointer, value, good, failure))
            formats = _formats(pointer, good, failure)
            yield from (check for check in formats if pointer not in holds_names or check.expected == "json")
            if pointer not in holds_names and (normal(name_of(pointer)) not in lexicon.PAGING or failure.lists):
                tests += _choices(subject, pointer, value, good, failure)
            if failure.quotes(value) or failure.mentions(name_of(pointer)):
                tests.append((apply("eq", Input(pointer), Const(value)), _THIS_VALUE))
            filled = apply("not", apply("blank", Input(pointer)))
            yield from (Check("bad-value", apply("and", filled, test), pointer, doubt=doubt) for test, doubt in tests)


def reversed_spans(subject: Subject, failure: Failure) -> Iterator[Check]:
    """An end that comes before its start."""
    clocks = [pointer for pointer in subject.members if read_clock(failure.call.sent(pointer))]
    for start, end in permutations(clocks, 2):
        if any(read_clock(call.sent(start)) and read_clock(call.sent(end)) for call in subject.successes):
            yield Check("bad-value", apply("lt", Input(end), Input(start)), end, doubt=_REVERSED)


def _formats(pointer: Pointer, good: Sequence[Json], failure: Failure) -> Iterator[Check]:
    name = " ".join(words(name_of(pointer)))
    counts = normal(name) in lexicon.PAGING
    for format, (_, cue, distinct) in FORMATS.items():
        cued = failure.says(cue) or bool(re.search(cue, name)) or (counts and format == "number")
        if all_fit(good, format) or (cued and not good):
            loose = _LOOSE_FORMAT + (format == "slug") / 2
            yield misfit(pointer, format, 0 if cued else _FORMAT if distinct else loose)


def _choices(
    subject: Subject, pointer: Pointer, value: Json, good: Sequence[Json], failure: Failure
) -> Iterator[tuple[Expr, float]]:
    """The values that the answer lists, or else those that the capture shows."""
    known = set(map(text, good))
    announced = failure.says("one of|choices|allowed|permitted|supported|must be|should be|expected")
    listed = {
        name
        for names in failure.lists
        if len(names) > 2 or not all(map(str.isdigit, names))
        if known.intersection(names) or (announced and not known and text(value) not in names)
        for name in names
    }
    if len(known) > _MOST_CHOICES and not listed:
        return
    if listed or _are_choices(subject, pointer, good, failure):
        partners = (word for group in lexicon.VALUE_FAMILIES if group & known and not listed for word in group)
        allowed = Const(sorted({*known, *listed, *partners} - {text(value)}))
        strangers = where(Input(pointer), apply("not", apply("in", Var("one"), allowed)), "one")
        yield strangers, _LISTED_CHOICES if listed else _CHOICES


def _are_choices(subject: Subject, pointer: Pointer, good: Sequence[Json], failure: Failure) -> bool:
    if not good or not all(map(conventions.is_word, good)) or failure.says("already|duplicate|taken"):
        return False
    if held := [one for value in subject.held(pointer) for one in as_list(value) if not is_blank(one)]:
        return len(held) > len(set(map(text, held))) and normal(name_of(pointer)) not in lexicon.LABELS
    return not subject.endpoint.checks and (failure.mentions(name_of(pointer)) or subject.endpoint.reads)


def _bounds(pointer: Pointer, value: Json, good: Sequence[Json], failure: Failure) -> Iterator[tuple[Expr, float]]:
    sent = Input(pointer)
    if (found := number(value)) is not None:
        yield from _beyond(sent, found, [n for one in good if (n := number(one)) is not None], failure)
        return
    lengths = [len(text(one)) for one in good]
    if len(value) > max(_LONG_TEXT, 2 * max(lengths, default=0)) or failure.says("short|long|length|characters"):
        yield from _beyond(apply("count", sent), len(value), lengths, failure)


def _beyond(measure: Expr, value: float, good: Sequence[float], failure: Failure) -> Iterator[tuple[Expr, float]]:
    """The bounds that the answer states, or else a usual one."""
    lowest, highest = min(good, default=1), max(good, default=1)
    floor = max((n for n in failure.numbers if n <= lowest and n != value), default=None)
    ceiling = min((n for n in failure.numbers if n >= highest and n != value), default=None)
    if not good:
        floor = next((n for n in failure.numbers if n > value), floor)
        ceiling = max((n for n in failure.numbers if n < value), default=None)
    stated = [
        apply(test, measure, Const(bound)) for test, bound in (("lt", floor), ("gt", ceiling)) if bound is not None
    ]
    if len(stated) == 2 and good and failure.says(r"between|range|\d ?(?:-|to|\.\.) ?\d"):
        yield apply("or", *stated), _STATED_BOUND / 2
    yield from ((test, _STATED_BOUND) for test in stated)
    if value > highest:
        usual = max((bound for bound in _USUAL_BOUNDS if highest <= bound < value), default=max(highest, value - 1))
        yield apply("gt", measure, Const(usual)), _GUESSED_BOUND
    elif value < lowest:
        yield apply("lt", measure, Const(0)) if value < 0 else apply("lte", measure, Const(value)), _GUESSED_BOUND / 2

"""Resolve the name in a filter or an order to a field of a table, and apply a rule to a field's values."""

from collections.abc import Callable, Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.comparisons import NEGATIVE_TESTS, TESTS
from reapipe.model.expressions import Const, Expr, Rule, apply
from reapipe.model.terms import Term, readings
from reapipe.model.values import text
from reapipe.model.words import normal

ENTRIES = "."
"""Ends the name of a field that holds named entries, as `tags.` does for `tags.team`."""

_LISTING_OPERATORS = ("in", "nin", "notin", "any", "all", "exclude")


def field_named(fields: Mapping[str, Expr], name: str) -> Expr | None:
    """The field that `createdAt`, `attributes.created_at`, `created` or `tags.team` names."""
    head, dot, tail = name.partition(".")
    if dot and (entries := fields.get(normal(head) + ENTRIES)):
        return apply("entry", entries, Const(tail))
    spelt = normal(name)
    for candidate in (*(spelt + ending for ending in lexicon.OMITTED_ENDINGS), "is" + spelt) if spelt else ():
        if candidate in fields:
            return fields[candidate]
    return field_named(fields, tail) if dot and normal(head) not in fields else None


def conventional_rule(fields: Mapping[str, Expr], term: Term) -> Rule | None:
    """What a term that the capture never showed would usually mean."""
    for reading in readings(term):
        if field := field_named(fields, reading.field):
            listed = reading.operator in _LISTING_OPERATORS and not isinstance(term.value, list)
            return Rule((field,), reading.test, "," if listed else "", every=reading.operator.strip("$_") == "all")
    return None


def wanted_values(rule: Rule, value: Json) -> list[Json]:
    """The values that a term gives, one by one. A separator may also be part of a single value."""
    values = value if isinstance(value, list) else [value]
    if not rule.separator or value is None:
        return values
    parts = [part.strip() for one in values for part in text(one).split(rule.separator) if part.strip()]
    return parts if rule.every or len(parts) == len(values) else [*parts, *values]


def needs_every(rule: Rule) -> bool:
    """Whether a row must pass for each of several values, as it must to be none of them."""
    return rule.every or rule.test in NEGATIVE_TESTS


def matcher(rule: Rule, value: Json) -> Callable[[Sequence[Json]], bool]:
    """Whether the values of a rule's fields pass it, for one value of the term."""
    test, wanted, combine = TESTS[rule.test], wanted_values(rule, value), all if needs_every(rule) else any
    return lambda held: combine(any(test(field, one) for field in held) for one in wanted)

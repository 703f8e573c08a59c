"""Resolve the name in a filter or an order to a field of a table, by convention."""

from collections.abc import Mapping

from reapipe.model.expressions import Const, Expr, Rule, apply
from reapipe.model.filters import Term, readings
from reapipe.model.words import normal, words

ENTRIES = "."
"""Ends the name of a field that holds named entries, as `tags.` does for `tags.team`."""


def field_named(fields: Mapping[str, Expr], name: str) -> Expr | None:
    """The field that `createdAt`, `attributes.created_at`, `created` or `tags.team` names."""
    head, dot, tail = name.partition(".")
    if dot and (entries := fields.get(normal(head) + ENTRIES)):
        return apply("entry", entries, Const(tail))
    spelt = normal(name)
    for candidate in (spelt, spelt + "at", spelt + "id", "is" + spelt, spelt + "on", spelt + "date", spelt + "time"):
        if candidate in fields:
            return fields[candidate]
    return field_named(fields, tail) if dot and normal(head) not in fields else None


def conventional_rule(fields: Mapping[str, Expr], term: Term) -> Rule | None:
    """What a term that the capture never showed would usually mean."""
    for place, (parts, test) in enumerate(readings(term)):
        field = field_named(fields, term.field) if place == 0 else None
        if field := field or field_named(fields, "_".join(parts)):
            listed = not term.operator and bool({"in", "nin", "exclude"} & set(words(term.field)))
            return Rule((field,), test, "," if listed else "")
    return None

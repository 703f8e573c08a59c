"""Note which filters and orders a list was seen to take. Any other is lent or conventional."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import Outline
from reapipe.learn.support.values import choices_among
from reapipe.model.expressions import Column, Expr, Query, Rule, rewrite
from reapipe.model.filters import read_filter
from reapipe.model.inputs import parameters
from reapipe.model.orders import read_wishes
from reapipe.model.program import Operation
from reapipe.model.terms import UnreadableFilter, uses
from reapipe.model.usage import Usage, form_of, words_of
from reapipe.model.values import as_list


def with_recorded_uses(outline: Outline) -> Operation:
    def noted(node: Expr) -> Expr:
        if not isinstance(node, Query):
            return node
        sorting = replace(node.sorting, recorded=tuple(dict.fromkeys(_orders(outline, node))))
        return replace(node, recorded=_filters(outline, node), sorting=sorting)

    return replace(outline.operation, bindings=rewrite(outline.operation.bindings, noted))


def _orders(outline: Outline, query: Query) -> Iterator[str]:
    by, direction = map(outline.subject.learning.compile, (query.sorting.by, query.sorting.direction))
    for scope in outline.subject.successes.values():
        yield from (wish.name for wish in read_wishes(by(scope), direction(scope)))


def _filters(outline: Outline, query: Query) -> dict[str, Usage]:
    sent: dict[str, list[Json]] = defaultdict(list)
    for call in outline.successes:
        try:
            for name, value in uses(read_filter(parameters(call.inputs, query.parameters), query.parameters)):
                sent[name] += as_list(value) or [None]
        except UnreadableFilter:
            continue
    return {name: _usage(outline.subject.learning, query.rules.get(name), values) for name, values in sent.items()}


def _usage(learning: LearningContext, rule: Rule | None, sent: Sequence[Json]) -> Usage:
    """A value that stands for a condition says nothing of other words, and nor does one that had no effect."""
    words = tuple(dict.fromkeys(word for value in sent for word in words_of(value)))
    if rule and not rule.fields:
        return Usage(words=words)
    plain = [value for value in sent if not (rule and str(value).lower() in rule.special)]
    held = [
        one for field in (rule.fields if rule else ()) for value in _held(learning, field) for one in as_list(value)
    ]
    forms = tuple(dict.fromkeys(form_of(word) for value in (*plain, *held) for word in words_of(value)))
    choices = choices_among(held, sent) if rule and rule.test in ("eq", "ne") else None
    return Usage(forms, choices, special=tuple(text for text in words if rule and text.lower() in rule.special))


def _held(learning: LearningContext, field: Expr) -> list[Json]:
    if not isinstance(field, Column):
        return []
    return next(table for table in learning.tables if table.name == field.table).values(field.name)

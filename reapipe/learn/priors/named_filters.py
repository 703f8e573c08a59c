"""Filters that the capture never shows, but that follow from how the application names its parameters."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.jsontext import NUMBERS
from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import DraftModel
from reapipe.learn.reads.controls import term_of
from reapipe.learn.reads.queries import Draft
from reapipe.learn.rows.drafts import TableDraft
from reapipe.model import lexicon
from reapipe.model.expressions import Column, Rule
from reapipe.model.fields import conventional_rule
from reapipe.model.inputs import dotted
from reapipe.model.values import is_blank, text
from reapipe.model.words import normal

_MOST_OFFERED = 24
"""How many parameters a list takes on the strength of a habit alone."""
_LONGEST_VALUE = 60
_LEAST_FIELDS = 2
"""After how many fields parameters must be named, for that to be a habit."""
_FIELD = "\0"
"""Stands for the field in a parameter's name."""


def named_filters(model: DraftModel) -> None:
    habits = _find_habits(model.learning, model.lists)
    for draft in model.lists:
        _follow_habits(model.learning, draft, habits)


def _find_habits(learning: LearningContext, drafts: Sequence[Draft]) -> list[str]:
    """The ways in which the application names a parameter after a field, as `query.min_` and a field does."""
    found = [pair for draft in drafts for pair in _patterns(learning, draft)]
    habitual = len({column for _, column in found}) >= _LEAST_FIELDS
    return list(dict.fromkeys(pattern for pattern, _ in found)) if habitual else []


def _patterns(learning: LearningContext, draft: Draft) -> Iterator[tuple[str, str]]:
    """Each recorded parameter that means what its name says, with the column in that name blanked out."""
    for name in (name for name, role in draft.query.parameters.items() if role == "term"):
        term = term_of(name)
        usual = conventional_rule(learning.fields[draft.table], term)
        learned = [rule for spelt, rule in draft.query.rules.items() if spelt.partition(" ")[0] == term.field]
        own = name.partition(".")[2]
        columns = [c for c in draft.table.columns if c in own and re.search(_standing_alone(c), own)]
        if usual and columns and any(rule.fields == usual.fields for rule in learned):
            column = max(columns, key=len)
            place, _, spelt = name.partition(".")
            yield f"{place}.{re.sub(_standing_alone(column), _FIELD, spelt, count=1)}", column


def _standing_alone(word: str) -> str:
    return rf"(?<![A-Za-z]){re.escape(word)}(?![a-z])"


def _follow_habits(learning: LearningContext, draft: Draft, habits: Sequence[str]) -> None:
    """Take the parameters that were only sent empty, the other bound of each range, and each habit that suits."""
    own = [name for name, role in draft.query.parameters.items() if role == "term"]
    in_query = draft.endpoint.tool.method == "GET"
    patterns = [pattern for pattern in habits if pattern.startswith("query.") == in_query]
    names = [*_sent_blank(draft), *(twin for name in own for twin in _twins(name))]
    names += [
        pattern.replace(_FIELD, c) for pattern in patterns for c in draft.table.stored if _suits(draft, pattern, c)
    ]
    vocabulary = learning.fields[draft.table] | draft.query.fields
    new = [name for name in dict.fromkeys(names) if name not in draft.query.parameters]
    offered = [name for name in new if conventional_rule(vocabulary, term_of(name))][:_MOST_OFFERED]
    searches = {name: rule for name in new if is_search(term_of(name).field) and (rule := search_by_label(draft.table))}
    offered += [name for name in searches if name not in offered]
    rules = {term_of(name).name: rule for name, rule in searches.items()} | draft.query.rules
    draft.query = replace(draft.query, rules=rules, open=bool(patterns))
    draft.take(dict.fromkeys(offered, "term"))
    if offered:
        learning.assumed[draft.endpoint].append(f"these filter as their names say: {', '.join(offered)}")


def is_search(term: str) -> bool:
    return not term or normal(term) in lexicon.SEARCHES


def search_by_label(table: TableDraft) -> Rule | None:
    """The least that a search of this table would look in."""
    labels = [Column(table.name, column) for column in table.columns if normal(column) in lexicon.LABELS]
    return Rule(tuple(labels), "contains") if labels else None


def _sent_blank(draft: Draft) -> Iterator[str]:
    endpoint = draft.endpoint
    for pointer in (pointer for pointer in endpoint.arguments if len(pointer) == 2 and pointer[0] != "header"):
        if all(is_blank(call.sent(pointer)) for call in endpoint.calls):
            yield dotted(pointer)


def _twins(name: str) -> Iterator[str]:
    for pair in lexicon.BOUND_PAIRS:
        for one, other in (pair, pair[::-1]):
            if (twin := re.sub(_standing_alone(one), other, name)) != name:
                yield twin


def _suits(draft: Draft, pattern: str, column: str) -> bool:
    """Whether a column is worth offering: a range needs numbers or clocks, and nobody filters by a long text."""
    values = [value for value in draft.table.values(column) if not is_blank(value)]
    if not values or not column.isidentifier() or any(isinstance(value, dict) for value in values):
        return False
    if any(_twins(pattern)):
        return column not in draft.table.links and (draft.table.is_clock(column) or type(values[0]) in NUMBERS)
    return not draft.table.is_clock(column) and all(len(text(value)) <= _LONGEST_VALUE for value in values)

"""Questions about a column's values and a write's members that several passes ask."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.writes import Plan, Step
from reapipe.learn.writes.sent import contains, sent_parts
from reapipe.model.expressions import Absent, Apply, Column, Expr, Input, Mint, Next, Now, walk
from reapipe.model.inputs import name_of
from reapipe.model.usage import words_of
from reapipe.model.values import Pointer, frozen, is_blank
from reapipe.model.words import normal

_MOST_CHOICES, _LEAST_USES = 8, 2


def choices_among(held: Sequence[Json], sent: Sequence[Json]) -> tuple[str, ...] | None:
    """The words that a column is known to take, if it holds only a few and they recur, as states and types do."""
    counts = Counter(value if conventions.is_word(value) else None for value in held if not is_blank(value))
    if not counts or None in counts or len(counts) > _MOST_CHOICES or counts.total() < _LEAST_USES * len(counts):
        return None
    return tuple(dict.fromkeys(word for value in (*counts, *sent) for word in words_of(value)))


def ignored_cells(plan: Plan) -> Iterator[tuple[Pointer, Step, str]]:
    """Each member that is named after a column of the row being written, and that the write does not store.

    A clock or a number that the write makes up is not the client's to set, even if the client sends the old one back.
    """
    for step in (step for step in plan.steps if step.main and step.each is None and not plan.deletes):
        read = [node.pointer for node in walk(step.assignments.values) if isinstance(node, Input)]
        columns = {normal(column): column for column in step.table.columns if column not in step.table.links}
        envelopes = {("body",), *(pointer[:-1] for pointer in read)}
        bound = {pointer for binding in plan.endpoint.bindings for pointer in binding.pointers}
        members = (pointer for pointer in plan.endpoint.arguments if pointer[0] == "body" and pointer not in bound)
        for pointer in (pointer for pointer in members if pointer[:-1] in envelopes):
            related = any(other[: len(pointer)] == pointer or pointer[: len(other)] == other for other in read)
            column = columns.get(normal(name_of(pointer)))
            if column and not related and not _counts_on(step, column):
                yield pointer, step, column


def _counts_on(step: Step, column: str) -> bool:
    value = step.assignments.values.get(column, Absent())
    is_counter = (
        isinstance(value, Apply) and value.function == "add" and Column(step.table.name, column) in value.arguments
    )
    return is_counter or contains(value, Now, Next, Mint)


def is_recorded(step: Step, expr: Expr) -> bool:
    """Whether some recorded call sent a part of the request that an expression reads."""
    arguments = step.assignments.endpoint.arguments
    return any(not isinstance(part, Input) or part.pointer in arguments for part in sent_parts(expr))


def varies(values: Sequence[Json]) -> bool:
    return len(set(map(frozen, values))) > 1

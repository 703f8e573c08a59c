"""A task's reference solution, and what it must bring about."""

from collections.abc import Iterator, Mapping

from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.model.expressions import Const
from reapipe.model.printing import spell, spell_name
from reapipe.report.lines import Line


def solution(task: Task) -> Iterator[Line]:
    for step in task.solution:
        yield Line(f"call {step.tool}({_pairs(step.arguments)})")


def outcome(task: Task) -> Iterator[Line]:
    for change in task.expected.changes:
        if change.required:
            row = f"{spell_name(change.table)}[{spell_name(change.row)}]"
            yield Line(f"{change.kind} {row} {_pairs(change.values)}".strip())
    if task.expected.answer is not None:
        yield Line(f"answer {spell(Const(task.expected.answer))}")


def _pairs(values: Mapping[str, Json]) -> str:
    return ", ".join(f"{spell_name(name)} = {spell(Const(value))}" for name, value in values.items())

"""Tasks that people write in TOML."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from reapipe.episodes.loading import Served
from reapipe.episodes.task import Difficulty, Predicate, Split, Step, Take, Task
from reapipe.jsontext import Json
from reapipe.mistakes import unknown
from reapipe.model.values import Pointer, leaves, number, steps_of
from reapipe.refusal import Refusal
from reapipe.tasks.allowances import Allowances
from reapipe.tasks.authoring import task_from_calls

_S = TypeVar("_S", bound=Struct)
_Text = Annotated[str, Meta(pattern=r"\S")]


class _Written(Struct):
    task: list[dict[str, Json]] | dict[str, Json] = []
    version: int = 1


class _WrittenTask(Struct):
    instruction: _Text
    call: list[dict[str, Json]] | dict[str, Json] = []
    answer: str | bool | int | float | list[str | bool | int | float] | None = None
    seed: int | None = None
    id: _Text | None = None
    split: Split | None = None
    difficulty: Difficulty | None = None
    max_calls: Annotated[int, Meta(gt=0)] | None = None
    accept: dict[str, Json] = {}
    accept_answer: Json = None
    checker: _Text | None = None
    open_tables: list[str] = []
    tools: list[str] = []


class _Call(Struct):
    tool: str
    arguments: dict[str, Json] = {}


class _Earlier(Struct):
    from_call: int
    at: Annotated[str, Meta(pattern="^(/|$)")] = ""


def written_tasks(document: Json, served: Served) -> Iterator[Task]:
    for count, entry in enumerate(_listed(checked(document, _Written, "The file").task), 1):
        written, steps = checked(entry, _WrittenTask, f"Task {count}"), []
        for place, table in enumerate(_listed(written.call), 1):
            where = f"Task {count}, call {place}"
            call = checked(table, _Call, where)
            steps.append(Step(call.tool, call.arguments, tuple(_takes(call.arguments, where))))
        instruction, allowances = written.instruction.strip(), _allowances(written, f"Task {count}")
        task = task_from_calls(
            served, instruction, steps, answer=written.answer, seed=written.seed, allowances=allowances
        )
        task = replace(task, tools=_offered(served, written.tools, task, f"Task {count}"))
        chosen = {name: getattr(written, name) for name in ("id", "split", "difficulty", "max_calls")}
        task = replace(task, **{name: value for name, value in chosen.items() if value})
        if task.max_calls < len(steps) + (written.answer is not None):
            raise ValueError(f"Task {count}: max_calls leaves no room for its own solution")
        yield task


def _allowances(written: _WrittenTask, where: str) -> Allowances:
    def predicate(table: Json, key: str) -> Predicate:
        if not isinstance(table, dict) or (made := checked(table, Predicate, f"{where}, {key}")) == Predicate():
            raise ValueError(f"{where}, {key} must be a table with any_of, contains, at_least or at_most")
        for bound in (made.at_least, made.at_most):
            if bound is not None and number(bound) is None and not re.match(r"\d{4}-\d\d-\d\d", str(bound)):
                raise ValueError(f"{where}, {key}: {bound!r} is neither a number nor a date such as 2030-01-31")
        return made

    cells = {column: predicate(table, f"accept.{column}") for column, table in written.accept.items()}
    answer = None if written.accept_answer is None else predicate(written.accept_answer, "accept_answer")
    return Allowances(cells, answer, written.checker, tuple(written.open_tables))


def _offered(served: Served, tools: list[str], task: Task, where: str) -> tuple[str, ...]:
    """The tools that a task lists, with those of its solution."""
    for tool in (tool for tool in tools if tool not in served.catalog):
        raise ValueError(f"{where}: {unknown('tool', tool, [known.name for known in served.catalog.tools])}")
    return tuple(dict.fromkeys([*tools, *(step.tool for step in task.solution)])) if tools else ()


def _takes(arguments: Json, where: str) -> Iterator[Take]:
    """Each `{from_call = N, at = POINTER}` among a call's arguments."""

    def is_take(into: Pointer, part: Json) -> bool:
        return bool(into) and isinstance(part, dict) and "from_call" in part

    for into, leaf in leaves(arguments, keep_whole=is_take):
        if is_take(into, leaf):
            earlier = checked(leaf, _Earlier, where)
            at = steps_of(earlier.at)
            yield Take(into, earlier.from_call - 1, at)


def checked(table: dict[str, Json], kind: type[_S], where: str) -> _S:
    known = kind.__struct_fields__
    for key in (key for key in table if key not in known):
        near = get_close_matches(key.lower(), known, 1)
        advice = f"Did you mean {near[0]!r}?" if near else f"Known: {', '.join(known)}."
        raise Refusal("tasks", "invalid_request", f"{where} has an unknown key {key!r}.", advice)
    try:
        return msgspec.convert(table, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"{where}: {error}") from error


def _listed(tables: list[dict[str, Json]] | dict[str, Json]) -> list[dict[str, Json]]:
    return tables if isinstance(tables, list) else [tables]

"""Make a task from an instruction and the calls that carry it out."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from reapipe import jsontext
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, REST, Row, as_list, is_scalar, same, text
from reapipe.refusal import Refusal
from reapipe.serve.loading import Served
from reapipe.training.tasks.expectations import Asked, Difference, Expectations, RowId, differences
from reapipe.training.tasks.rewards import reward
from reapipe.training.tasks.solving import Unsolved, solve
from reapipe.training.tasks.task import Difficulty, Expected, Kind, Split, Step, Task

_TEST_SHARE = 0.25


def start_of(served: Served, seed: int | None) -> State:
    from reapipe.training.variation import varied

    return served.environment.initial if seed is None else varied(served, seed)


def split_of(*names: str) -> Split:
    """It depends on no seed, so that tasks from separate runs can be pooled."""
    return "test" if int(_digest(names)[:4], 16) < _TEST_SHARE * 0x10000 else "train"


def assemble(
    instruction: str,
    kind: Kind,
    solution: Sequence[Step],
    expected: Expected,
    targets: Iterable[RowId],
    seed: int | None,
) -> Task:
    """A task with its id, difficulty, split and cap. Its first target settles the split."""
    targets = tuple(targets)
    effort = len(solution) + sum(change.required for change in expected.changes) + (kind in ("set", "chain"))
    difficulty: Difficulty = "easy" if effort <= 3 else "medium" if effort <= 6 else "hard"
    split = split_of(*targets[0]) if targets else split_of(instruction)
    name = f"{kind}-{_digest([instruction, seed, msgspec.to_builtins(expected.changes), expected.answer])[:12]}"
    return Task(
        name, instruction, kind, difficulty, split, tuple(solution), 20 + 4 * len(solution), expected, targets, seed
    )


def task_from_calls(
    served: Served,
    instruction: str,
    calls: Iterable[Step | tuple[str, Mapping[str, Json]]],
    *,
    answer: Json = None,
    seed: int | None = None,
) -> Task:
    """The task whose right outcome is what these calls leave behind. Each is a Step, or a tool with its arguments."""
    steps = [one if isinstance(one, Step) else Step(one[0], dict(one[1])) for one in calls]
    environment, start = served.environment, start_of(served, seed)
    try:
        final = solve(served, start, steps)
    except Unsolved as error:
        raise Refusal("tasks", "invalid_request", f"The solution of {instruction!r} fails: {error}.") from error
    expectations = Expectations(environment)
    asked = _asked(served, expectations, differences(start, final), steps)
    expected = expectations.of(start, final, asked, answer)
    required = [change for change in expected.changes if change.required]
    kind: Kind = (
        "chain" if len({c.table for c in required}) > 1 else ("question", "write", "set")[min(len(required), 2)]
    )
    targets = [(change.table, change.row) for change in required if change.kind != "create"]
    task = assemble(instruction, kind, steps, expected, targets, seed)
    if reward(environment, task, start, final, answer).value < 1:
        cause = f"The solution of {instruction!r} changes nothing that can be checked, and there is no answer."
        raise Refusal("tasks", "invalid_request", cause, "Give the calls that make the change, or the answer.")
    return task


def scalars(value: Json) -> list[Json]:
    """Every string and number within a value."""
    if isinstance(value, dict | list):
        return [one for part in (value.values() if isinstance(value, dict) else value) for one in scalars(part)]
    return [value] if is_scalar(value) else []


def changed_columns(old: Row, new: Row) -> list[str]:
    old, new = (row | row.get(REST, {}) for row in (old, new))
    return [name for name in old | new if name[:1] != "#" and not same(old.get(name, ABSENT), new.get(name, ABSENT))]


def _asked(served: Served, expectations: Expectations, found: Sequence[Difference], steps: Sequence[Step]) -> Asked:
    """The changes in the tables that the calls write to. Of a new row, what was sent and what it refers to."""
    environment = served.environment
    written = {entry.table for step in steps if (entry := environment.coverage[step.tool]).writes}
    sent = {text(one) for step in steps for one in scalars(step.arguments)}
    asked = {}
    for difference in found:
        table, old, new = difference
        columns = [name for name in changed_columns(old, new) if name not in expectations.generated.get(table, ())]
        cells = new | new.get(REST, {})
        if not old:
            references = environment.compiler.tables[table].references
            columns = [c for c in columns if c in references or sent & {text(one) for one in scalars(cells[c])}]
        elif new and not any(environment.coverage[step.tool].writes and step.arguments for step in steps):
            continue
        if table in written:
            asked[difference.row] = columns
    return asked


def _digest(value: Json) -> str:
    return hashlib.sha256(jsontext.dumps(value)).hexdigest()

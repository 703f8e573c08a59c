"""Make a task from an instruction and the calls that carry it out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import get_args

from msgspec import UNSET
from msgspec.structs import replace

from reapipe import jsontext
from reapipe.engine.stamps import much_later, stamps_in
from reapipe.episodes.episode import Episode
from reapipe.episodes.loading import Served
from reapipe.episodes.rewards import reward
from reapipe.episodes.starts import start_of, start_to_save
from reapipe.episodes.task import Change, Difficulty, Expected, Kind, Reason, Step, Task
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, REST, Row, as_list, same, scalars, text
from reapipe.refusal import Refusal
from reapipe.tasks.allowances import Allowances
from reapipe.tasks.expectations import Difference, Expectations, RowId, differences
from reapipe.tasks.repairs import repaired
from reapipe.tasks.solving import Unsolved, run, solve
from reapipe.tasks.splits import digest, split_of


def assemble(
    served: Served,
    instruction: str,
    kind: Kind,
    solution: Sequence[Step],
    expected: Expected,
    targets: Iterable[RowId],
    seed: int | None,
    composition: tuple[str, ...] = (),
) -> Task:
    """A task with its id, difficulty, split and limit on calls. Its first target row decides the split."""
    targets = tuple(targets)
    effort = len(solution) + sum(change.required for change in expected.changes) + (kind in ("set", "chain"))
    effort += sum(shape.count("(") - 1 for shape in composition)
    difficulty: Difficulty = "easy" if effort <= 3 else "medium" if effort <= 6 else "hard"
    split = split_of(*targets[0]) if targets else split_of(instruction)
    outcome = asked_for(expected) if served.is_locked else [_as_first_released(expected.changes), expected.answer]
    name = f"{kind}-{digest([instruction, seed, *outcome])[:12]}"
    task = Task(name, instruction, kind, difficulty, split, tuple(solution), 20 + 4 * len(solution), expected, targets)
    return replace(task, seed=seed, composition=composition)


def task_from_calls(
    served: Served,
    instruction: str,
    calls: Iterable[Step | tuple[str, Mapping[str, Json]]],
    *,
    answer: Json = None,
    seed: int | None = None,
    saved_start: Json = UNSET,
    allowances: Allowances | None = None,
) -> Task:
    """The task whose right outcome is what these calls leave behind. Each is a Step, or a tool with its arguments."""
    steps = [one if isinstance(one, Step) else Step(one[0], dict(one[1])) for one in calls]
    environment, start = served.environment, start_of(served, seed, saved_start)
    expectations, final, asked = Expectations(environment), start, dict[RowId, set[str]]()
    try:
        for place, (step, after) in enumerate(run(served, start, repaired(served, start, steps))):
            for row, columns in _asked(served, expectations, step, differences(final, after)):
                asked.setdefault(row, set()).update(columns)
            steps[place], final = step, after
    except Unsolved as error:
        raise Refusal("tasks", "invalid_request", f"The solution of {instruction!r} fails: {error}.") from error
    if environment.ruled:  # A route that a rule adds has no recorded call to show which columns it stamps.
        with suppress(Unsolved):
            later = solve(served, much_later(start), steps)
            expectations = Expectations(environment, stamps_in(environment.compiler.tables, final, later))
    expected = expectations.of(start, final, asked, answer)
    required = [change for change in expected.changes if change.required]
    kind: Kind = (
        "chain" if len({c.table for c in required}) > 1 else ("question", "write", "set")[min(len(required), 2)]
    )
    if answer in get_args(Reason) and not required:
        kind, expected = "refusal", replace(expected, declined=True)
    if allowances:
        allowances.check(expected, environment, instruction)
        expected = allowances.applied(expected, expectations.moving)
    targets = [(change.table, change.row) for change in required if change.kind != "create"]
    task = replace(assemble(served, instruction, kind, steps, expected, targets, seed), start=saved_start)
    if missed := (earned := reward(environment, task, start, final, answer)).missed:
        raise Refusal("tasks", "invalid_request", f"The solution of {instruction!r} misses its own {missed[0]!r}.")
    if reward(environment, task, start, start).value == 1:
        raise Refusal("tasks", "invalid_request", f"Doing nothing would complete {instruction!r}.")
    if earned.value < 1:
        cause = f"The solution of {instruction!r} changes nothing that can be checked, and there is no answer."
        raise Refusal("tasks", "invalid_request", cause, "Give the calls that make the change, or the answer.")
    return task


def task_from_episode(episode: Episode, instruction: str) -> Task:
    """The task whose right outcome is that of an episode: its calls that succeeded, and its answer."""
    calls = [
        Step(call.tool, call.arguments)
        for call in episode.log
        if call.tool and call.answer and call.answer.source == "state" and call.answer.response.status < 400
    ]
    served, seed, now = episode.served, episode.seed, episode.snapshot()
    start = start_to_save(served, seed, now.start)
    return task_from_calls(served, instruction, calls, answer=now.progress.answer, seed=seed, saved_start=start)


def changed_columns(old: Row, new: Row) -> list[str]:
    old, new = (row | row.get(REST, {}) for row in (old, new))
    return [name for name in old | new if name[:1] != "#" and not same(old.get(name, ABSENT), new.get(name, ABSENT))]


def _asked(
    served: Served, expectations: Expectations, step: Step, found: Sequence[Difference]
) -> Iterator[tuple[RowId, list[str]]]:
    """The rows and columns that a write was made for, leaving out its side effects.

    In the tool's own table, those are the changed columns that hold a sent value, a flag or a reference. If an updated
    row has none of these, they are all its changed columns, or else the clocks that record what happened to it.
    """
    if not (entry := served.coverage(step.tool)).writes:
        return
    sent = set(map(text, scalars(step.arguments)))
    for difference in [one for one in found if one.table == entry.table] or found:
        table, old, new = difference
        cells, references = new | new.get(REST, {}), served.environment.compiler.tables[table].references
        moving, written = expectations.moving, changed_columns(old, new)
        changed = [name for name in written if name not in moving.generated.get(table, ())]
        clocks = [name for name in written if name in moving.guarded.get(table, ())]
        named = [
            name
            for name in changed
            if name in references
            or isinstance(cells.get(name), bool)
            or sent & set(map(text, scalars(cells.get(name))))
        ]
        named += [name for name in clocks if text(cells.get(name)) in sent]
        yield difference.row, named or (changed or clocks) * bool(old)


def asked_for(expected: Expected) -> list[Json]:
    """In terms that no model has a say in: how many rows are to be created, updated or deleted, and the answer."""
    required = sorted(change.kind for change in expected.changes if change.required)
    return [required, sorted(map(text, as_list(expected.answer)))]


def _as_first_released(changes: Iterable[Change]) -> Json:
    """Without their predicates, so that a written task has the id that it has always had."""
    plain = (
        replace(change, accepts={}, implied={}, free=change.free * (change.kind == "update")) for change in changes
    )
    return jsontext.to_builtins([one for one in plain if one.kind != "update" or one.values or one.free or one.becomes])

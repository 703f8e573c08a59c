"""`reapipe.Environment`: a loaded copy of an application, which starts episodes and makes tasks."""

import operator
import os
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from msgspec import UNSET

from reapipe import jsontext
from reapipe.catalog import ToolSpec
from reapipe.engine.state import State
from reapipe.episodes.episode import Episode
from reapipe.episodes.loading import Served
from reapipe.episodes.snapshot import Snapshot
from reapipe.episodes.starts import start_of, task_start
from reapipe.episodes.task import SplitBy, Task
from reapipe.jsontext import Json
from reapipe.refusal import Refusal

_SEEDS_KEPT = 1024
"""The rollouts of one task share a seed, and so one start state."""


class Environment:
    """A copy of one application. It never changes: each episode has a state of its own."""

    def __init__(self, served: Served) -> None:
        self.served = served
        self._start_of = lru_cache(_SEEDS_KEPT)(partial(_start_of, served))

    def __repr__(self) -> str:
        return f"<Environment {self.name}: {len(self.tools)} tools>"

    @property
    def name(self) -> str:
        return self.served.name

    @property
    def tools(self) -> Sequence[ToolSpec]:
        return self.served.catalog.tools

    @property
    def users(self) -> Sequence[str]:
        """Those whom an episode may act as, the default first. There are none if the recording has only one."""
        return self.served.wire.users

    def openai_tools(self) -> list[dict[str, Json]]:
        return [tool.for_openai() for tool in self.tools]

    def anthropic_tools(self) -> list[dict[str, Json]]:
        return [tool.for_anthropic() for tool in self.tools]

    def gemini_tools(self) -> list[dict[str, Json]]:
        return [tool.for_gemini() for tool in self.tools]

    def start(
        self,
        seed: int | None = None,
        task: Task | None = None,
        log: bool = True,
        *,
        max_bytes: int | None = None,
        user: str | None = None,
    ) -> Episode:
        """A new episode, in the start state or in the variation of it that the seed, or the task's seed, gives.

        It ends once its writes and its log come to more than `max_bytes` of JSON. It acts as `user`, one of `users`.
        """
        if user is not None and user not in self.users:
            advice = f"Its users are: {', '.join(self.users)}." if self.users else "It was recorded as one user."
            raise Refusal("episode", "invalid_request", f"{self.name} has no user {user!r}.", advice)
        if task is not None:
            self._check_fit(task, seed)
            seed = task.seed
        seed = None if seed is None else operator.index(seed)
        saved = None if task is None or task.start is UNSET else jsontext.dumps(task.start)
        state = self._start_of(seed, saved, task is not None)
        start = Snapshot(self.served, state, state, seed, task, users=(user, user))
        return Episode(self.served, start, log=log, max_bytes=max_bytes)

    def starting_from(self, data: Json | os.PathLike[str] = None, *, grow: int | None = None) -> "Environment":
        """This environment with other start data: a state document, or the path of one or of a folder of tables.

        Its resets, seeds and tasks all begin there. `grow` is how many rows the state is to have in all.
        """
        from reapipe.start_data import start_data

        source = Path(data) if isinstance(data, str | os.PathLike) else data
        return Environment(self.served.starting_from(start_data(self.served, source, grow)))

    def resume(self, snapshot: Snapshot | str | os.PathLike[str], log: bool = True) -> Episode:
        """A new episode that goes on from a snapshot, or from the file that one was saved to."""
        if not isinstance(snapshot, Snapshot):
            snapshot = Snapshot.load(Path(snapshot), self.served, self._migrated)
        return Episode(self.served, snapshot, log=log)

    def tasks(
        self,
        count: int,
        seed: int = 0,
        *,
        start: int | None = None,
        depth: int | None = None,
        split_by: SplitBy = "row",
        distractors: int | None = None,
    ) -> list[Task]:
        """Up to `count` distinct tasks, always the same for one seed. `start` is the seed of their start state.

        Without a `depth`, from 1 to 6, they are a mix. With `distractors`, each offers only the tools near it and so
        many others.
        """
        from reapipe.tasks import generate_tasks
        from reapipe.tasks.selection import presented

        tasks = generate_tasks(self.served, count, seed, start=start, depth=depth)
        return presented(self.served, tasks, split_by, distractors)

    def read_tasks(self, path: str | os.PathLike[str]) -> list[Task]:
        """The tasks in a file."""
        from reapipe.tasks import read_tasks

        return read_tasks(Path(path), self.served)

    def _migrated(self, task: Task, start: State) -> Task:
        from reapipe.tasks.migration import TaskMigration

        return TaskMigration(self.served, task.seed, start).of(task)

    def _check_fit(self, task: Task, seed: int | None) -> None:
        """Refuse a task of another environment or start state, which would score 0 whatever the agent did."""
        environment = self.served.environment
        api = self.served.catalog.api
        tools = {step.tool for step in task.solution} - {tool.name for tool in (*api.tools, *api.former)}
        tables = {change.table for change in task.expected.changes} - environment.initial.tables.keys()
        checkers = {task.expected.checker or ""} - {"", *environment.checkers}
        if lacking := tools or tables or checkers:
            cause = f"The task {task.id} is for another environment: {self.name} has no {min(lacking)}."
            raise Refusal("episode", "invalid_request", cause)
        if seed not in (None, task.seed):
            cause = f"The task {task.id} is set in another start state than that of seed {seed}."
            raise Refusal("episode", "invalid_request", cause, "Leave the seed out: a task brings its own.")


def _start_of(served: Served, seed: int | None, saved: bytes | None, is_for_task: bool) -> State:
    """A task's saved start comes as JSON text, which can be a key of the cache."""
    return (task_start if is_for_task else start_of)(served, seed, UNSET if saved is None else jsontext.loads(saved))

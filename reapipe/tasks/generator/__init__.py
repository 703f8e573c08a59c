"""Generate tasks from a model, with a seed and no language model.

A draft picks rows and values at random, makes its calls in the engine, and is dropped unless they do just what its
instruction says.
"""

import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeAlias, TypeVar

import msgspec

from reapipe.engine.scope import Unanswerable
from reapipe.episodes.loading import Served
from reapipe.episodes.rewards import reward
from reapipe.episodes.task import Kind, Task
from reapipe.tasks.authoring import assemble, split_of, start_of
from reapipe.tasks.generator import kinds, questions
from reapipe.tasks.generator.draft import Draft, Unfit
from reapipe.tasks.generator.facts import Knowledge
from reapipe.tasks.generator.call_templates import Recipe
from reapipe.tasks.solving import Unsolved, solve

_T = TypeVar("_T")
Maker: TypeAlias = Callable[[Draft], str]

_WRITES: Sequence[tuple[Kind, Callable[[Draft, Recipe], str]]] = (
    ("write", kinds.single_write),
    ("set", kinds.set_write),
    ("chain", kinds.create_and_use),
    ("chain", kinds.indirect_write),
)
_QUESTIONS: Sequence[tuple[Kind, Callable[[Draft, str], str]]] = (
    ("question", questions.lookup),
    ("question", questions.count),
    ("question", questions.listing),
    ("question", questions.extreme),
    ("question", questions.indirect_lookup),
)
_MIX: Sequence[Kind] = ("write", "question", "write", "set", "write", "chain", "question")
_PATIENCE = 40
"""A maker is spent after this many drafts in a row that gave nothing new."""


def generate_tasks(served: Served, count: int, seed: int = 0, *, start: int | None = None) -> list[Task]:
    """Up to `count` distinct tasks, in the recorded state or in its variation `start`.

    One seed always gives the same ones, and a smaller count gives the first of them.
    """
    if served.environment.model is None:
        return []
    return list(islice(_Generator(served, seed, start).tasks(), max(count, 0)))


class _Generator:
    def __init__(self, served: Served, seed: int, start: int | None) -> None:
        self._knowledge, self._start = Knowledge(served, start_of(served, start)), start
        self._chance = random.Random(f"tasks/{seed}")
        self._ids = served.environment.documents.ids(self._knowledge.world.state, self._knowledge.world.tables)
        self._made: set[str | bytes] = set()

    def tasks(self) -> Iterator[Task]:
        """The kinds take turns, and so do the makers of each kind, so that every tool and table has its share."""
        queues = self._makers()
        while any(queues.values()):
            for kind in _MIX:
                while queue := queues[kind]:
                    maker = queue.popleft()
                    if task := next(filter(None, (self._attempt(kind, maker) for _ in range(_PATIENCE))), None):
                        queue.append(maker)
                        yield task
                        break

    def _makers(self) -> dict[Kind, deque[Maker]]:
        by_tool: dict[str, list[Recipe]] = {}
        for recipe in self._knowledge.recipes:
            by_tool.setdefault(recipe.tool, []).append(recipe)
        tables = list(filter(self._knowledge.candidates, self._knowledge.world.tables))
        makers = [
            (kind, partial(_with_one_of, recipes, make)) for kind, make in _WRITES for recipes in by_tool.values()
        ]
        makers += [(kind, partial(_with_one_of, [table], ask)) for kind, ask in _QUESTIONS for table in tables]
        self._chance.shuffle(makers)
        return {kind: deque(maker for of, maker in makers if of == kind) for kind in _MIX}

    def _attempt(self, kind: Kind, maker: Maker) -> Task | None:
        knowledge, draft = self._knowledge, Draft(self._knowledge, self._chance)
        served, start = knowledge.served, knowledge.world.state
        try:
            instruction = maker(draft)
            targets = [(table, self._ids[table][identity]) for table, identity in draft.targets]
            if instruction in self._made or len({split_of(*target) for target in targets}) > 1:
                return None
            expected = knowledge.expectations.of(start, draft.world.state, draft.asked, draft.answer)
            outcome = instruction if kind == "question" else msgspec.json.encode([kind, expected.changes])
            if outcome in self._made:
                return None
            task = assemble(instruction, kind, draft.solution, expected, targets, self._start)
            final = solve(served, start, task.solution)
        except (Unfit, Unsolved, Unanswerable):
            return None
        solved, idle = (
            reward(served.environment, task, start, final, draft.answer),
            reward(served.environment, task, start, start),
        )
        if solved.value < 1 or idle.value > 0:
            return None
        self._made |= {instruction, outcome}
        return task


def _with_one_of(options: Sequence[_T], make: Callable[[Draft, _T], str], draft: Draft) -> str:
    return make(draft, draft.choose(options))

"""Generate tasks from a model, with a seed and no language model.

`facts` collects what the capture shows. A maker, from `write_tasks` or `questions`, then fills a `Draft`: it picks rows
and values at random, makes its calls in the engine, and returns the instruction. A draft becomes a task only if its
solution scores 1 and doing nothing scores 0.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from reapipe import jsontext
from reapipe.engine.scope import Unanswerable
from reapipe.episodes.loading import Served
from reapipe.episodes.rewards import reward
from reapipe.episodes.starts import start_of
from reapipe.episodes.task import Kind, Task
from reapipe.tasks.authoring import assemble, split_of
from reapipe.tasks.generator import questions, write_tasks
from reapipe.tasks.generator.call_templates import CallTemplate
from reapipe.tasks.generator.draft import Draft, UnfairTask
from reapipe.tasks.generator.draws import ByName, Draws, InTurn
from reapipe.tasks.generator.facts import Facts
from reapipe.tasks.solving import Unsolved

_T = TypeVar("_T")


class Maker(NamedTuple):
    name: str
    """Such as `lookup issues`."""
    kind: Kind
    make: Callable[[Draft], str]


_WRITES: Sequence[tuple[Kind, Callable[[Draft, CallTemplate], str]]] = (
    ("write", write_tasks.single_write),
    ("set", write_tasks.set_write),
    ("chain", write_tasks.create_and_use),
    ("chain", write_tasks.indirect_write),
)
_QUESTIONS: Sequence[tuple[Kind, Callable[[Draft, str], str]]] = (
    ("question", questions.lookup),
    ("question", questions.count),
    ("question", questions.listing),
    ("question", questions.extreme),
    ("question", questions.indirect_lookup),
)
_MIX: Sequence[Kind] = ("write", "question", "write", "set", "write", "chain", "question")
_MOST_ATTEMPTS = 40
"""A maker is dropped after this many drafts in a row that gave no new task."""


def generate_tasks(served: Served, count: int, seed: int = 0, *, start: int | None = None) -> list[Task]:
    """Up to `count` distinct tasks, in the start state or in its variation `start`.

    One seed always gives the same ones, and a smaller count gives the first of them.
    """
    if served.environment.model is None:
        return []
    return list(islice(_Generator(served, seed, start).tasks(), max(count, 0)))


class _Generator:
    def __init__(self, served: Served, seed: int, start: int | None) -> None:
        self._facts, self._start = Facts(served, start_of(served, start)), start
        self._draws: Draws = (ByName if served.is_locked else InTurn)(f"tasks/{seed}")
        self._ids = served.environment.documents.ids(self._facts.view.state, self._facts.view.tables)
        self._made: set[str | bytes] = set()

    def tasks(self) -> Iterator[Task]:
        """The kinds take turns, and so do the makers of each kind, so that every tool and table has its share."""
        queues = self._makers()
        while any(queues.values()):
            for kind in _MIX:
                while queue := queues[kind]:
                    maker = queue.popleft()
                    if task := next(filter(None, (self._attempt(maker) for _ in range(_MOST_ATTEMPTS))), None):
                        queue.append(maker)
                        yield task
                        break

    def _makers(self) -> dict[Kind, deque[Maker]]:
        by_tool: dict[str, list[CallTemplate]] = {}
        for template in self._facts.templates:
            by_tool.setdefault(template.tool, []).append(template)
        tables = list(filter(self._facts.candidates, self._facts.view.tables))
        makers = [
            Maker(f"{make.__name__} {tool}", kind, partial(_with_one_of, templates, make))
            for kind, make in _WRITES
            for tool, templates in by_tool.items()
        ]
        makers += [
            Maker(f"{ask.__name__} {table}", kind, partial(_with_one_of, [table], ask))
            for kind, ask in _QUESTIONS
            for table in tables
        ]
        makers = self._draws.shuffled(makers, lambda maker: maker.name)
        return {kind: deque(maker for maker in makers if maker.kind == kind) for kind in _MIX}

    def _attempt(self, maker: Maker) -> Task | None:
        """A task from one run of a maker, or None if it is unfair, unsolvable or a repeat."""
        facts, draft, kind = self._facts, Draft(self._facts, self._draws.for_draft(maker.name)), maker.kind
        served, start = facts.served, facts.view.state
        try:
            instruction = maker.make(draft)
            instruction += f' Use the language "{draft.language}".' if draft.language else ""
            targets = [(table, self._ids[table][identity]) for table, identity in draft.targets]
            if instruction in self._made or len({split_of(*target) for target in targets}) > 1:
                return None
            expected = facts.expectations.of(start, draft.view.state, draft.asked, draft.answer)
            outcome = instruction if kind == "question" else jsontext.encode([kind, expected.changes])
            if outcome in self._made:
                return None
            task = assemble(served, instruction, kind, draft.solution, expected, targets, self._start)
            final = draft.solved()
        except (UnfairTask, Unsolved, Unanswerable):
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

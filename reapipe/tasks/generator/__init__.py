"""Generate tasks from a model, with a seed and no language model.

`facts` collects what the capture shows. A task is composed of `selections`, which point at rows, and `actions`, which
change them. A maker, from `write_parts`, `questions` or `refusals`, puts those together into a part: it picks rows and
values at random, and makes its calls in a `Draft`. `composing` joins parts, and checks the result in the engine.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from reapipe import jsontext
from reapipe.episodes.loading import Served
from reapipe.episodes.starts import task_start
from reapipe.episodes.task import Task
from reapipe.model.values import as_list, text
from reapipe.refusal import Refusal
from reapipe.tasks.generator import questions, refusals, write_parts
from reapipe.tasks.generator.composing import DROPPED, finished, lengthened, nesting, with_a_flaw, workable
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.draws import Draws
from reapipe.tasks.generator.facts import Facts
from reapipe.tasks.generator.parts import Part
from reapipe.tasks.generator.unfair import require
from reapipe.tasks.splits import TEST_SHARE

DEPTHS = range(1, 7)

Family = Literal["write", "question", "refusal"]
Make = Callable[[Draft, Any, int], Part]

_MAKERS: dict[Family, Sequence[tuple[Make, range]]] = {
    "write": (
        (write_parts.single, DEPTHS),
        (write_parts.each, DEPTHS[1:]),
        (write_parts.create_and_use, DEPTHS[1:]),
        (write_parts.item_everywhere, DEPTHS[:2]),
        (write_parts.branch, DEPTHS[2:]),
        (write_parts.branch_on_each, DEPTHS[2:]),
        (refusals.within_policy, DEPTHS[1:3]),
    ),
    "question": (
        (questions.lookup, DEPTHS),
        (questions.which, DEPTHS[1:]),
        (questions.count, DEPTHS[1:]),
        (questions.listing, DEPTHS[1:]),
        (questions.total, DEPTHS[1:]),
    ),
    "refusal": ((refusals.no_match, DEPTHS), (refusals.ambiguous, DEPTHS), (refusals.against_policy, DEPTHS[1:3])),
}
"""Each with the depths at which it begins a task."""
_MIX: Sequence[tuple[Family, int]] = (
    ("write", 1), ("question", 1), ("write", 2), ("write", 4), ("question", 2), ("write", 4), ("refusal", 2),
    ("write", 3), ("question", 3), ("write", 4), ("write", 1), ("write", 4), ("question", 4), ("write", 5),
    ("question", 2), ("write", 4), ("write", 2), ("question", 3), ("write", 4), ("refusal", 4), ("write", 4),
    ("question", 4), ("write", 4), ("question", 3), ("refusal", 3), ("write", 4),
)  # fmt: skip
"""The family and the depth of each task in turn."""
_DEEPEST_SINGLE_REFUSAL = 3
_TASKS_TO_AN_ANSWER = 11
"""Of the tasks that have an answer, no more share one, so that it pays neither to guess nor to give up."""


def generate_tasks(
    served: Served, count: int, seed: int = 0, *, start: int | None = None, depth: int | None = None
) -> list[Task]:
    """Up to `count` distinct tasks, in the start state or in its variation `start`, of one depth or of a mix.

    One seed always gives the same ones, and a smaller count gives the first of them.
    """
    if depth is not None and depth not in DEPTHS:
        raise Refusal("tasks", "invalid_request", f"A depth is from {DEPTHS[0]} to {DEPTHS[-1]}, and not {depth!r}.")
    if served.environment.model is None:
        return []
    mix = [(family, depth or usual) for family, usual in _MIX]
    return list(islice(_Generator(served, seed, start).tasks(mix), max(count, 0)))


@dataclass(eq=False)
class _Maker:
    """One way to begin a task, for one tool or table."""

    name: str
    make: Make
    subjects: Sequence[Any]
    """The tool's templates, or the table."""
    drafts: int = 0
    tasks: int = 0

    @property
    def patience(self) -> int:
        """How many drafts in a row may fail before it is dropped."""
        return min(12 + 6 * self.tasks, 60)


def _composed(draft: Draft, maker: _Maker, family: Family, depth: int) -> tuple[Draft, list[Part]]:
    """A deep task to decline is a list like any other. A question, or a task with a policy, is one part."""
    subject = draft.choose(maker.subjects)
    if family == "refusal" and depth > _DEEPEST_SINGLE_REFUSAL:
        return with_a_flaw(draft, maker.make, subject, depth)
    first = maker.make(draft, subject, nesting(depth))
    is_whole = family != "write" or maker.make is refusals.within_policy
    return (draft, [first]) if is_whole else lengthened(draft, first, depth)


class _Generator:
    def __init__(self, served: Served, seed: int, start: int | None) -> None:
        self._facts, self._start, self._draws = Facts(served, task_start(served, start)), start, Draws(f"tasks/{seed}")
        self._facts.templates = workable(self._facts, self._draws)
        self._made: set[str | bytes] = set()
        self._answers, self._reasons = Counter[str](), Counter[str]()

    def tasks(self, mix: Sequence[tuple[Family, int]]) -> Iterator[Task]:
        """Until a whole round of the mix gives none."""
        queues, known = {strand: self._makers(*strand) for strand in set(mix)}, -1
        while known < (known := len(self._made)):
            yield from filter(None, (self._next_task(queues[strand], *strand) for strand in mix))

    def _next_task(self, queue: deque[_Maker], family: Family, depth: int) -> Task | None:
        """The makers of a family and depth take turns, so that every tool and table has its share."""
        for maker in filter(self._is_due, list(queue)):
            queue.remove(maker)
            if task := next(filter(None, (self._attempt(maker, family, depth) for _ in range(maker.patience))), None):
                queue.append(maker)
                return task
        return None

    def _is_due(self, maker: _Maker) -> bool:
        """A maker of refusals is named after its reason, and waits while that has had its share."""
        share = (self._answers.total() + self._reasons.total()) // _TASKS_TO_AN_ANSWER
        return self._reasons[maker.make.__name__] < max(share, 1)

    def _makers(self, family: Family, depth: int) -> deque[_Maker]:
        subjects: dict[str, list[Any]] = {}
        if family == "write":
            for template in self._facts.templates:
                subjects.setdefault(template.tool, []).append(template)
        else:
            subjects = {table: [table] for table in self._facts.view.tables if self._facts.candidates(table)}
        makers = (
            _Maker(f"{make.__name__} {name} {depth}", make, options)
            for make, depths in _MAKERS[family]
            if depth in depths
            for name, options in subjects.items()
        )
        return deque(self._draws.named("order").shuffled(makers))

    def _attempt(self, maker: _Maker, family: Family, depth: int) -> Task | None:
        """A task from one draft, or None if it is unfair, unsolvable or a repeat."""
        maker.drafts += 1
        draws = self._draws.named(f"{maker.name}/{maker.drafts}")
        draft = Draft(self._facts, draws, "test" if draws.happens(TEST_SHARE) else "train")
        with suppress(*DROPPED):
            draft, parts = _composed(draft, maker, family, depth)
            self._admit(task := finished(draft, parts, self._start))
            maker.tasks += 1
            return task
        return None

    def _admit(self, task: Task) -> None:
        expected = task.expected
        outcome = jsontext.encode([task.composition, expected.changes]) if expected.changes else task.instruction
        require(self._made.isdisjoint([task.instruction, outcome]))
        if task.kind == "question":
            answer = repr(sorted(text(one).casefold() for one in as_list(expected.answer)))
            require(self._answers[answer] < max(self._answers.total() // _TASKS_TO_AN_ANSWER, 1))
            self._answers[answer] += 1
        elif task.kind == "refusal":
            self._reasons[expected.answer] += 1
        self._made |= {task.instruction, outcome}

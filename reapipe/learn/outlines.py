"""A model while it is being drafted: what is known so far of each operation."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.errors import Lesson, Subject
from reapipe.learn.facts import Fact
from reapipe.learn.outcomes import Outcome
from reapipe.learn.reads.queries import Draft
from reapipe.learn.rows.drafts import Call, Endpoint, TableDraft
from reapipe.learn.writes import Plan, Step
from reapipe.model.members import Member
from reapipe.model.program import Case, Operation
from reapipe.model.schema_lines import Place


@dataclass(eq=False)
class Outline:
    """What is known of an operation so far."""

    endpoint: Endpoint
    outcomes: list[Outcome]
    failures: list[Call]
    plans: dict[str, Plan] = field(default_factory=dict)
    draft: Draft | None = None
    members: dict[str, Json] = field(default_factory=dict)
    """An example of each body member that it takes beyond the recorded ones, by JSON pointer."""
    lessons: list[Lesson] = field(default_factory=list)
    cases: tuple[Case, ...] = ()
    priors: list[str] = field(default_factory=list)
    """The names of those that changed it."""
    facts: list[Fact] = field(default_factory=list)
    """What the user's schema says of its members."""
    declared: dict[str, Member] = field(default_factory=dict)
    """The same, as the operation holds it."""
    contradictions: dict[Place, list[str]] = field(default_factory=dict)
    """What its calls show against each of the user's lines."""
    subject: Subject = field(init=False)
    operation: Operation = field(init=False)

    @property
    def successes(self) -> list[Call]:
        return [call for outcome in self.outcomes for call in outcome.calls]

    def contradict(self, line: Place, causes: Iterable[str]) -> None:
        self.contradictions.setdefault(line, []).extend(causes)


@dataclass(eq=False)
class DraftModel:
    """What the priors work on. Unlike a `Model`, each part still has the examples that it must go on fitting."""

    learning: LearningContext
    outlines: list[Outline]

    @property
    def plans(self) -> list[Plan]:
        return [plan for outline in self.outlines for plan in outline.plans.values()]

    @property
    def steps(self) -> list[Step]:
        return [step for plan in self.plans for step in plan.steps]

    @cached_property
    def steps_by_table(self) -> dict[TableDraft, list[Step]]:
        """The steps that were learned from the capture."""
        steps = defaultdict(list)
        for step in self.steps:
            steps[step.table].append(step)
        return steps

    @property
    def lists(self) -> list[Draft]:
        return [outline.draft for outline in self.outlines if outline.draft and outline.draft.location]

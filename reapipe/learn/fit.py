"""Make the model that a schema calls for, and have it judged."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from reapipe.engine.environment import Environment
from reapipe.judge import Verdict, judge
from reapipe.learn.computed import learn_computed
from reapipe.learn.conflicts import find_conflicts
from reapipe.learn.context import LearningContext
from reapipe.learn.declared.survey import Survey, survey_of
from reapipe.learn.dependence import Footprint, footprints
from reapipe.learn.facts import Declared
from reapipe.learn.later_starts import end_of, later_starts
from reapipe.learn.operations import learn_operations
from reapipe.learn.outlines import Outline
from reapipe.learn.reads.listings import vocabulary
from reapipe.learn.review import Review
from reapipe.learn.rows import lay_out
from reapipe.learn.rows.drift import find_drift
from reapipe.learn.schema import Decider, Schema
from reapipe.learn.search.problems import Budget
from reapipe.learn.standing import with_standing
from reapipe.learn.support import add_support, mark_contradictions
from reapipe.learn.tables import finish_tables
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool

STEPS = 20_000_000
"""The budget of the searches in one fit. It counts steps, not seconds, so that results repeat."""

_STEPS_PER_CELL = 8
"""What it is reckoned to take to lay out a recorded value, and to judge it."""
_UNDECIDED = Schema()


class Traffic(NamedTuple):
    """What is learned from."""

    records: Sequence[Record]
    tools: Sequence[Tool]
    declared: Declared | None = None
    """The lines of the user's schema. With these, even with none, a fit describes itself in their terms."""
    fixed: Schema = _UNDECIDED
    """The decisions that those lines call for."""

    def only(self, names: Container[str]) -> "Traffic":
        """Without the other tools, and their calls."""
        others = {ordinal for tool in self.tools if tool.name not in names for ordinal in tool.records}
        records = [record for record in self.records if record.ordinal not in others]
        return self._replace(records=records, tools=[tool for tool in self.tools if tool.name in names])


class Fitted(NamedTuple):
    model: Model
    schema: Schema
    """Every decision that the model rests on."""
    verdicts: Sequence[Verdict]
    footprints: Mapping[str, Footprint]
    """By the name of each tool."""
    steps: int
    """How much work it took."""
    given: Schema
    """The decisions that it was asked to follow."""
    survey: Survey | None


def fit(traffic: Traffic, schema: Schema = _UNDECIDED, *, steps: int = STEPS, without: Container[str] = ()) -> Fitted:
    """Follow a schema's decisions. Those that it leaves open are proposed from the data."""
    records, tools, declared, fixed = traffic
    decider = Decider(schema, fixed)
    learning = LearningContext(lay_out(records, tools, decider), Budget(steps), decider)
    outlines = _outlines(learning, declared or {}, without)
    model = _model(learning, outlines, records)
    environment = Environment(tools, records, model, writes="inferred")
    verdicts = judge(environment).verdicts
    model = mark_contradictions(model, verdicts, learning.timeline.calls)
    model, used = with_standing(model, verdicts, environment.first_write), footprints(learning.timeline)
    spent = steps - learning.budget.steps + _STEPS_PER_CELL * sum(tool.cells for tool in used.values())
    survey = None if declared is None else survey_of(learning, outlines)
    return Fitted(model, decider.schema, verdicts, used, spent, schema, survey)


def _outlines(learning: LearningContext, declared: Declared, without: Container[str]) -> list[Outline]:
    learn_computed(learning)
    find_drift(learning.timeline)
    learning.fields = {table: vocabulary(table) for table in learning.tables}
    learning.refresh()
    outlines = learn_operations(learning, declared, without)
    add_support(learning, outlines)
    return outlines


def _model(learning: LearningContext, outlines: Sequence[Outline], records: Sequence[Record]) -> Model:
    by_ordinal = {record.ordinal: record for record in records}
    reviews = [Review(learning, outline, by_ordinal) for outline in outlines]
    operations = tuple(filter(None, (review.operation for review in reviews)))
    later = tuple(later_starts(learning.timeline, operations))
    clock = end_of(record for record in records if not later or record.session < later[0].session)
    return Model(
        coverage=tuple(review.coverage for review in reviews),
        tables=tuple(finish_tables(learning)),
        shapes=learning.shapes,
        operations=operations,
        clock=clock,
        conflicts=find_conflicts(learning.timeline),
        seed=str(clock),
        later_starts=later,
    )

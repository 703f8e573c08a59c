"""From recorded calls to a model. The learner proposes, and the engine judges."""

import math
from collections.abc import Container, Mapping, Sequence

from reapipe.engine.environment import Environment
from reapipe.judge import judge
from reapipe.learn.computed import learn_computed
from reapipe.learn.conflicts import find_conflicts
from reapipe.learn.operations import learn_operations
from reapipe.learn.reads.listings import vocabulary
from reapipe.learn.review import Review
from reapipe.learn.rows import lay_out
from reapipe.learn.rows.drift import find_drift
from reapipe.learn.schema import Decider, Schema
from reapipe.learn.search.goals import Budget
from reapipe.learn.standing import with_standing
from reapipe.learn.support import add_support, mark_contradictions
from reapipe.learn.tables import finish_tables
from reapipe.learn.workshop import Workshop
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool

STEPS = 20_000_000
"""The budget of the searches in one capture. It counts steps, not seconds, so that results repeat."""

_UNDATED = 1_767_225_600
"""Where the clock starts when a capture has no times."""


def learn(
    records: Sequence[Record],
    tools: Sequence[Tool],
    keys: Mapping[str, str] | None = None,
    steps: int = STEPS,
    without: Container[str] = (),
) -> Model:
    """Learn a model from the records that `tools` cite. `keys` names a table's key where the user knows better."""
    decider = Decider(Schema())
    workshop = Workshop(lay_out(records, tools, keys or {}, decider), Budget(steps), decider)
    learn_computed(workshop)
    find_drift(workshop.timeline)
    workshop.fields = {kind: vocabulary(kind) for kind in workshop.kinds}
    workshop.refresh()
    by_ordinal = {record.ordinal: record for record in records}
    outlines = learn_operations(workshop, without)
    add_support(workshop, outlines)
    reviews = [Review(workshop, outline, by_ordinal) for outline in outlines]
    ends = (record.started + record.seconds for record in records if record.started is not None)
    operations = [review.operation for review in reviews]
    model = Model(
        coverage=tuple(review.coverage for review in reviews),
        tables=tuple(finish_tables(workshop)),
        shapes=workshop.shapes,
        operations=tuple(filter(None, operations)),
        clock=math.ceil(max(ends, default=_UNDATED)),
        conflicts=find_conflicts(workshop.timeline),
    )
    environment = Environment(tools, records, model, writes="inferred")
    verdicts = judge(environment).verdicts
    model = mark_contradictions(model, verdicts, workshop.timeline.calls)
    return with_standing(model, verdicts, environment.first_write)

"""From recorded calls to a model. The learner proposes, and the engine judges."""

from collections.abc import Container, Sequence

from reapipe.learn.fit import STEPS, Traffic
from reapipe.learn.repair import fit_and_repair
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool


def learn(records: Sequence[Record], tools: Sequence[Tool], steps: int = STEPS, without: Container[str] = ()) -> Model:
    """Learn a model from the records that `tools` cite. `without` names priors to leave out, or `repair`."""
    return fit_and_repair(Traffic(records, tools), steps=steps, without=without).model

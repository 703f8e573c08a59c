"""From recorded calls to a model. The learner proposes, and the engine judges."""

from collections.abc import Container, Sequence

from reapipe.learn.fit import STEPS, Traffic
from reapipe.learn.locked_names import Origins, naming, with_origins
from reapipe.learn.repair import fit_and_repair
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool


def learn(
    records: Sequence[Record],
    tools: Sequence[Tool],
    steps: int = STEPS,
    without: Container[str] = (),
    locked: Origins | None = None,
) -> Model:
    """Learn a model from the records that `tools` cite. `without` names priors to leave out, or `repair`."""
    fitted = fit_and_repair(Traffic(records, tools, fixed=naming(locked)), steps=steps, without=without)
    return fitted.model if locked is None else with_origins(fitted.model, fitted.schema)

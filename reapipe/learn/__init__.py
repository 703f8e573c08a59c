"""From recorded calls to a model. The learner proposes, and the engine judges."""

from collections.abc import Container, Mapping, Sequence
from functools import partial

from reapipe.learn.fit import STEPS, Traffic, fit
from reapipe.learn.repair import repair
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool


def learn(
    records: Sequence[Record],
    tools: Sequence[Tool],
    keys: Mapping[str, str] | None = None,
    steps: int = STEPS,
    without: Container[str] = (),
) -> Model:
    """Learn a model from the records that `tools` cite.

    `keys` names a table's key where the user knows better. `without` names priors to leave out, or `repair`.
    """
    refit = partial(fit, Traffic(records, tools, keys or {}), steps=steps, without=without)
    first = refit()
    return (first if "repair" in without else repair(first, refit)).model

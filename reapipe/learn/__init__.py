"""From recorded calls to a model. The learner proposes, and the engine judges."""

from collections.abc import Container, Mapping, Sequence

from reapipe.learn.fit import STEPS, Fitted, Traffic, fit
from reapipe.learn.repair import repair
from reapipe.learn.schema import Schema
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
    traffic = Traffic(records, tools, keys or {})

    def refit(schema: Schema, names: frozenset[str]) -> Fitted:
        return fit(traffic.only(names), schema, steps=steps, without=without)

    first = fit(traffic, steps=steps, without=without)
    return (first if "repair" in without else repair(first, refit)).model

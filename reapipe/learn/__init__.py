"""From recorded calls to a model."""

from collections.abc import Mapping, Sequence

from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool


def learn(records: Sequence[Record], tools: Sequence[Tool], keys: Mapping[str, str] | None = None) -> Model:
    """Learn a model from the records that `tools` cite. `keys` names a table's key where the user knows better."""
    return Model(
        tuple(
            Coverage(tool.name, False, "recorded", reason="no-identity")
            if tool.method == "GET"
            else Coverage(tool.name, True, "withheld", reason="no-state-target")
            for tool in tools
        )
    )

"""Hand the learner the names of a lock file's tables, and hand back where each table came from."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from reapipe.learn.schema import Decision, Schema
from reapipe.model.program import Model

Origins = Mapping[str, tuple[str, ...]]
"""For each table's name, the places in calls that it comes from. A name with none is only reserved."""


def naming(locked: Origins | None) -> Schema:
    pairs = ((origin, name) for name, origins in (locked or {}).items() for origin in origins or [f" {name}"])
    return Schema(tuple(Decision("names", origin, (name,)) for origin, name in pairs))


def with_origins(model: Model, decided: Schema) -> Model:
    origins: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for decision in decided.decisions:
        if decision.aspect == "names":
            origins[decision.choice[0]] += (decision.subject,)
    return replace(model, origins=dict(origins))

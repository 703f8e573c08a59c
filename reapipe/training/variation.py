"""Seeded start states: the recorded one after some of the learned writes."""

import random

from reapipe.engine.state import State
from reapipe.serve.loading import Served


def varied(served: Served, seed: int) -> State:
    environment, chance = served.environment, random.Random(f"variation/{seed}")
    state = environment.initial
    for _, record in sorted(environment.recordings.by_ordinal.items()):
        match = environment.router.match(record.request)
        entry = match and environment.coverage.get(match.tool.name)
        if entry and entry.kind in ("create", "update") and chance.random() < 0.6:
            _, state = environment.answer(state, record.request, match)
    return state

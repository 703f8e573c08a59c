"""The state in which an episode or a task begins."""

from functools import partial

import msgspec
from msgspec import UNSET

from reapipe import jsontext
from reapipe.engine.marks import without_marks
from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.seeds import varied
from reapipe.jsontext import Json
from reapipe.migration import SavedState, migrate_state, saved_state
from reapipe.refusal import Refusal


def start_of(served: Served, seed: int | None, saved: Json = UNSET) -> State:
    """The state that a task has saved, or else the variation that the seed gives, or else the start state."""
    if saved is UNSET:
        return served.start if seed is None else varied(served, seed)
    try:
        return migrate_state(served.recorded(), msgspec.convert(saved, SavedState))
    except ValueError as error:
        raise Refusal("episode", "invalid_request", f"The start state of seed {seed} does not fit: {error}.") from error


def task_start(served: Served, seed: int | None, saved: Json = UNSET) -> State:
    """The same for a task, which takes the rows of its seed as given, however doubtful the writes that made them."""
    state = start_of(served, seed, saved)
    return state if seed is None else without_marks(state)


def saved_start(served: Served, state: State) -> Json:
    """A start state as JSON that `start_of` takes, in any build of the capture."""
    return jsontext.to_builtins(saved_state(served.environment, state))


def start_to_save(served: Served, seed: int | None, state: State) -> Json:
    """What a task must hold to begin in this state: UNSET where its seed alone gives its values."""
    dump = partial(served.environment.documents.dump, doubt=False)
    return UNSET if dump(state) == dump(start_of(served, seed)) else saved_start(served, state)

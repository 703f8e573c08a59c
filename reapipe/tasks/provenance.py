"""Tell from the tasks alone whether a file was made from this capture, and from this start state.

That is needed for a file that names neither, as those of reapipe 0.1.0 do not. Running a solution is no proof: a
question's solution only reads, so it succeeds where the answer has become another.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.seeds import varied
from reapipe.episodes.task import Task
from reapipe.migration import MigrationError, Recorded
from reapipe.migration.recorded import texts_in
from reapipe.migration.saved import shown_rows
from reapipe.migration.snapshots import as_build
from reapipe.tasks.first_release import is_borne_out
from reapipe.tasks.generator.views import StateView


def check_capture(recorded: Recorded, tasks: Sequence[Task]) -> None:
    names = _names([task for task in tasks if task.seed is None])
    if 2 * len(_found(names, recorded.texts)) < len(names):
        raise MigrationError("its tasks name rows that this capture does not have")


def start_in_build(served: Served, recorded: Recorded, build: str, seed: int, tasks: Sequence[Task]) -> State:
    """Play a seed again with the ids of another build, and refuse unless its tasks show that the state is theirs.

    A seed makes up names, so to find those is good proof. Otherwise each count and each "every" must come out the same.
    """
    served = replace(served, environment=as_build(served.environment, build))
    start, names = varied(served, seed), _names(tasks)
    if _found(names, texts_in(shown_rows(served.environment, start)) | recorded.texts) != names:
        raise MigrationError(f"seed {seed} now gives another start state, which lacks rows that its tasks name")
    open_ended = [task for task in tasks if task.kind == "set" or task.expected.answer is not None]
    if open_ended and _found(names, recorded.texts) == names:
        view = StateView(served.environment, start)
        ids = served.environment.documents.ids(start, view.tables)
        for task in (task for task in open_ended if not is_borne_out(task, view, ids)):
            raise MigrationError(f"nothing shows that {task.id} still means the same in the state of seed {seed}")
    return start


def _names(tasks: Sequence[Task]) -> set[str]:
    """The texts by which tasks speak of their start state: their answers, and what they quote and do not write."""
    names = set()
    for task in tasks:
        bodies = [step.arguments.get("body") for step in task.solution]
        written = texts_in([bodies, [change.values for change in task.expected.changes]])
        names |= set(re.findall(r'"([^"]+)"', task.instruction)) - written | texts_in(task.expected.answer)
    return names


def _found(names: set[str], texts: set[str]) -> set[str]:
    whole = "\n".join(texts)
    return {name for name in names if name in whole}

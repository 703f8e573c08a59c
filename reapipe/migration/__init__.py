"""Carry a state that one build of a capture saved over to another build, whose tables may differ in every way.

What two builds share is the capture: the recorded rows, and the members in which the API shows them. So a file is first
read as a `SavedState`, which needs no model. Its rows are then paired with this build's recorded rows (`placing`), its
columns with this build's columns (`columns`), and the state is put together and checked (`states`).
"""

from reapipe.migration.documents import is_of_another_build, migrate_document
from reapipe.migration.recorded import Recorded
from reapipe.migration.saved import MigrationError, SavedRow, SavedState, SavedTable, saved_state
from reapipe.migration.states import migrate_state, migrate_states

__all__ = [
    "MigrationError",
    "Recorded",
    "SavedRow",
    "SavedState",
    "SavedTable",
    "is_of_another_build",
    "migrate_document",
    "migrate_state",
    "migrate_states",
    "saved_state",
]

"""What every dodo.py imports. It joins the doit tasks to the terminal, so nothing else in reapipe imports it."""

from collections.abc import Collection

from reapipe.cli.text.display import TerminalDisplay
from reapipe.pipeline import doit_tasks


def load(own_variables: Collection[str] = ()) -> doit_tasks.Namespace:
    """A dodo.py's DOIT_CONFIG and task creator. `own_variables` are those that its other tasks read."""
    return doit_tasks.load(TerminalDisplay(), own_variables)

"""Task files."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.serve.loading import Served
from reapipe.training.tasks.task import Task

VERSION = 1


def tasks_document(served: Served, tasks: Iterable[Task]) -> dict[str, Json]:
    """What `reapipe tasks --json` prints."""
    head = {"version": VERSION, "state_evidence_id": served.environment.state_id}
    return head | {"tasks": msgspec.to_builtins(list(tasks))}


def read_tasks(path: Path, served: Served) -> list[Task]:
    return msgspec.convert(jsontext.loads(path.read_bytes())["tasks"], list[Task])

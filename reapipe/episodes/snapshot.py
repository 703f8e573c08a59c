"""A moment of an episode, and the file that carries it to another process.

A `rea-state/v1` document holds rows alone. This format also keeps the clock, the sequences and each row's identity, so
that later calls get the very answers that they would have got.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from reapipe import jsontext, textfile
from reapipe.engine.state import RowSet, State
from reapipe.episodes.loading import Served
from reapipe.episodes.log import Call, Log, calls_of
from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.model.values import IDENTITY, POSITION, Row
from reapipe.refusal import Refusal

VERSION = 1

Ending = Literal["submitted", "max-calls", "max-bytes"]


class Progress(Struct, frozen=True, omit_defaults=True):
    calls: int = 0
    unfaithful: int = 0
    guessed: int = 0
    size: int = 0
    """The bytes written and logged, where they are limited."""
    answer: Json = None
    ended: Ending | None = None


class Snapshot(Struct, frozen=True, eq=False):
    served: Served
    start: State
    state: State
    seed: int | None = None
    task: Task | None = None
    progress: Progress = Progress()
    log: Log = None

    def __repr__(self) -> str:
        return f"<Snapshot of {self.served.name} after {self.progress.calls} calls>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file from which `Environment.resume` goes on, in any process that has loaded the same capture."""
        environment = self.served.environment
        start, state = (_stored(state, environment.initial) for state in (self.start, self.state))
        task, log = msgspec.to_builtins(self.task), calls_of(self.log)
        stored = _File(VERSION, environment.state_id, start, state, self.seed, task, self.progress, log)
        partial = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
        try:
            partial.write_bytes(jsontext.dumps(msgspec.to_builtins(stored)))
            partial.replace(path)
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            raise _refusal(f"Cannot write {path}: {error.strerror}.") from error

    @classmethod
    def load(cls, path: Path, served: Served) -> "Snapshot":
        try:
            document = jsontext.loads(textfile.decode(path.read_bytes()).encode())
            if (version := msgspec.convert(document, _Head).reapipe_snapshot) != VERSION:
                raise _refusal(f"{path} is a snapshot of version {version}, and this reapipe reads version {VERSION}.")
            stored, initial = msgspec.convert(document, _File), served.environment.initial
            if stored.state_evidence_id != served.environment.state_id:
                cause = f"{path} was saved from another capture, or by another build of it."
                raise _refusal(cause, "Load the same bundle in both processes.")
            start, state = _restored(stored.start, initial), _restored(stored.state, initial)
            task = task_from(stored.task)
        except OSError as error:
            raise _refusal(f"Cannot read {path}: {error.strerror}.") from error
        except ValueError as error:
            raise _refusal(f"{path} is not a snapshot: {error}.") from error
        log: Log = None
        for call in stored.log:
            log = (call, log)
        return cls(served, start, state, stored.seed, task, stored.progress, log)


class _Table(Struct, omit_defaults=True):
    changes: dict[str, Row | None]
    base: list[Row] | None = None
    """The rows under the changes, unless they are the recorded ones."""


class _State(Struct):
    writes: int
    inserted: int
    sequences: dict[str, int]
    tables: dict[str, _Table]
    """Those that are not as recorded."""


class _Head(Struct):
    reapipe_snapshot: int


class _File(_Head):
    state_evidence_id: str
    start: _State | None
    state: _State | None
    """None for the recorded state."""
    seed: int | None
    task: Json
    progress: Progress
    log: list[Call]


def _stored(state: State, initial: State) -> _State | None:
    if state is initial:
        return None
    tables = {}
    for name, rows in state.tables.items():
        if rows is not initial.tables[name]:
            base, changes = rows.layers()
            tables[name] = _Table(changes, None if base is initial.tables[name].layers()[0] else list(base.values()))
    return _State(state.writes, state.inserted, dict(state.sequences), tables)


def _restored(stored: _State | None, initial: State) -> State:
    if stored is None:
        return initial
    tables = dict(initial.tables)
    for name, table in stored.tables.items():
        rows = [*(table.base or ()), *(row for row in table.changes.values() if row is not None)]
        if name not in tables or any((type(r.get(IDENTITY)), type(r.get(POSITION))) != (str, int) for r in rows):
            raise ValueError(f"its table {name!r} is damaged")
        tables[name] = (tables[name] if table.base is None else RowSet.of(table.base)).changed(table.changes)
    return State(tables, stored.writes, stored.inserted, stored.sequences)


def task_from(document: Json) -> Task | None:
    if document is None:
        return None
    try:
        return msgspec.convert(document, Task)
    except msgspec.ValidationError as error:
        raise _refusal(f"That is not a task: {error}.") from error


def _refusal(cause: str, advice: str = "") -> Refusal:
    return Refusal("episode", "invalid_request", cause, advice)

"""A moment of an episode, and the file that carries it to another process.

A `rea-state/v1` document holds rows alone. This format also keeps the clock, the sequences and each row's identity, so
that later calls get the very answers that they would have got. For any other build of the capture it holds both
states a second time, in the portable form that `reapipe.migration` reads.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from reapipe import jsontext, textfile
from reapipe.engine.state import RowSet, State
from reapipe.episodes.loading import Served
from reapipe.episodes.log import Call, Log, calls_of
from reapipe.episodes.session import Session
from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.migration import MigrationError, SavedState, migrate_states, saved_state
from reapipe.migration.replayed_log import ReplayedLog
from reapipe.migration.snapshots import check_labels, is_of_capture, saved_table
from reapipe.model.values import DOUBTED, IDENTITY, POSITION, Row
from reapipe.refusal import Refusal, file_refusal
from reapipe.writing import write_whole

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
    doubted: int = 0
    doubted_writes: int = 0


class Snapshot(Struct, frozen=True, eq=False):
    served: Served
    start: State
    state: State
    seed: int | None = None
    task: Task | None = None
    progress: Progress = Progress()
    log: Log = None
    users: tuple[str | None, str | None] = (None, None)
    """Whom the episode acted as at its start, and acts as now."""

    def __repr__(self) -> str:
        return f"<Snapshot of {self.served.name} after {self.progress.calls} calls>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file from which `Environment.resume` goes on, in any process that has loaded the same capture."""
        environment = self.served.environment
        start, state = (_stored(state, environment.initial) for state in (self.start, self.state))
        task, log = jsontext.to_builtins(self.task), calls_of(self.log)
        stored = _File(VERSION, environment.state_id, start, state, self.seed, task, self.progress, log)
        stored.capture_sha256, stored.users = self.served.capture_sha256, self.users
        stored.portable = saved_state(environment, self.start), saved_state(environment, self.state)
        try:
            write_whole(Path(path), [jsontext.dumps(jsontext.to_builtins(stored))])
        except OSError as error:
            raise file_refusal("episode", f"Cannot write {path}", error) from error

    @classmethod
    def load(cls, path: Path, served: Served, migrate_task: Callable[[Task, State], Task]) -> "Snapshot":
        """Read a file. If another build saved it, `migrate_task` is given its task and the migrated start state."""
        try:
            document = jsontext.loads(textfile.decode(path.read_bytes()).encode())
            if (version := msgspec.convert(document, _Head).reapipe_snapshot) != VERSION:
                raise _refusal(f"{path} is a snapshot of version {version}, and this reapipe reads version {VERSION}.")
            stored, initial = msgspec.convert(document, _File), served.environment.initial
            task = task_from(stored.task)
            if stored.state_evidence_id == served.environment.state_id:
                start, state = _restored(stored.start, initial), _restored(stored.state, initial)
            else:
                start, state = _migrated(stored, served)
                task = task and migrate_task(task, start)
        except MigrationError as error:
            cause = f"{path} does not fit {served.name}: {error}."
            raise _refusal(cause, "Resume it in the bundle that saved it.") from error
        except OSError as error:
            raise _refusal(f"Cannot read {path}: {error.strerror}.") from error
        except ValueError as error:
            raise _refusal(f"{path} is not a snapshot: {error}.") from error
        log: Log = None
        for call in stored.log:
            log = (call, log)
        return cls(served, start, state, stored.seed, task, stored.progress, log, stored.users)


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
    doubted: dict[str, list[Row]] = {}
    """The twins of doubted rows, by table."""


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
    capture_sha256: str = ""
    portable: tuple[SavedState, SavedState] | None = None
    """The start and the state. Files of reapipe 0.1.0 have neither this nor the capture's hash."""
    users: tuple[str | None, str | None] = (None, None)


def _stored(state: State, initial: State) -> _State | None:
    if state is initial:
        return None
    tables = {}
    for name, rows in state.tables.items():
        if rows is not initial.tables[name]:
            base, changes = rows.layers()
            tables[name] = _Table(changes, None if base is initial.tables[name].layers()[0] else list(base.values()))
    doubted = {name: twins.where() for name, twins in state.doubted.items()}
    return _State(state.writes, state.inserted, dict(state.sequences), tables, doubted)


def _restored(stored: _State | None, initial: State) -> State:
    if stored is None:
        return initial
    tables = dict(initial.tables)
    for name, table in stored.tables.items():
        rows = [*(table.base or ()), *(row for row in table.changes.values() if row is not None)]
        if name not in tables or not all(map(_is_sound, rows)):
            raise ValueError(f"its table {name!r} is damaged")
        tables[name] = (tables[name] if table.base is None else RowSet.of(table.base)).changed(table.changes)
    for name, twins in stored.doubted.items():
        if name not in tables or not all(DOUBTED in twin and _is_sound(twin) for twin in twins):
            raise ValueError(f"the doubt of its table {name!r} is damaged")
    doubted = {name: RowSet.of(twins) for name, twins in stored.doubted.items()}
    return State(tables, stored.writes, stored.inserted, stored.sequences, doubted)


def _is_sound(row: Row) -> bool:
    marks = row.get(DOUBTED, {})
    is_marked_rightly = isinstance(marks, dict) and all(why in ("inherited", "unexplained") for why in marks.values())
    return (type(row.get(IDENTITY)), type(row.get(POSITION))) == (str, int) and is_marked_rightly


def _migrated(stored: _File, served: Served) -> tuple[State, State]:
    """The start and the state of a file that another build saved."""
    recorded = served.recorded()
    calls = [(call, (call.request, call.answer)) for call in stored.log if call.request and call.answer]
    log = [exchange for _, exchange in calls]
    start_reads = [one for call, one in calls if not (stored.start or call.writes) and one[0].method == "GET"]
    is_same = stored.capture_sha256 == served.capture_sha256
    if not (is_same if stored.capture_sha256 else is_of_capture(recorded, log, start_reads)):
        raise MigrationError("it was saved from another capture")
    saved = stored.portable or (_portable(stored.start), _portable(stored.state))
    if not (stored.portable or stored.start):
        session = Session(served.with_strict(False))
        for request, _ in log:
            session.send(request)
        replayed = ReplayedLog(served.environment.initial, session.engine.state)
        saved[1].tables = [replayed.completed(table) for table in saved[1].tables]
    start, state = migrate_states(recorded, *saved)
    if not stored.portable and len(stored.log) == stored.progress.calls:
        check_labels(served.environment, stored.state_evidence_id, log, start, state)
    return start, state


def _portable(stored: _State | None) -> SavedState:
    if stored is None:
        return SavedState()
    tables = [saved_table(name, table.changes, table.base) for name, table in stored.tables.items()]
    return SavedState(tables, stored.writes, stored.sequences)


def task_from(document: Json) -> Task | None:
    if document is None:
        return None
    try:
        return msgspec.convert(document, Task)
    except msgspec.ValidationError as error:
        raise _refusal(f"That is not a task: {error}.") from error


def _refusal(cause: str, advice: str = "") -> Refusal:
    return Refusal("episode", "invalid_request", cause, advice)

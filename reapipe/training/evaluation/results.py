"""What `reapipe eval` leaves on disk: which run it was, every rollout, and their summary."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from reapipe import jsontext
from reapipe.refusal import Refusal, file_refusal
from reapipe.training.evaluation.rollout import Rollout
from reapipe.training.evaluation.run import Run
from reapipe.training.evaluation.summary import VERSION, Summary

RUN, ROLLOUTS, SUMMARY = "run.json", "rollouts.jsonl", "summary.json"
_ANOTHER_FOLDER = "Choose another --out."

T = TypeVar("T")


class Results:
    """A folder of results. Each rollout is written as it finishes, so a run that is cut short loses none."""

    def __init__(self, folder: Path, run: Run, *, resume: bool = False) -> None:
        self._folder = folder
        self._saved_bytes = 0
        self.earlier: list[Rollout] = []
        """What the run that is resumed had written."""
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            is_used = any((folder / name).exists() for name in (ROLLOUTS, SUMMARY))
        if not is_used:
            self._replace(RUN, _document(run))
        elif resume:
            self._check_same(run)
            self._read_rollouts()
        else:
            advice = "Choose another --out, or pass --resume to finish that run."
            raise Refusal("eval", "invalid_request", f"{folder} already holds results.", advice)

    def add(self, rollout: Rollout) -> None:
        """Append a whole line, or nothing. An earlier summary no longer holds."""
        path = self._folder / ROLLOUTS
        with self._writing():
            (self._folder / SUMMARY).unlink(missing_ok=True)
            try:
                with path.open("ab") as file:
                    written = file.write(_line(rollout))
            except OSError:
                if self._saved_bytes:
                    os.truncate(path, self._saved_bytes)
                else:
                    path.unlink(missing_ok=True)
                raise
        self._saved_bytes += written

    def finish(self, rollouts: Sequence[Rollout], summary: Summary) -> None:
        """Write the summary, and then put the rollouts in their order, which takes far more room."""
        self._replace(SUMMARY, _document(summary))
        self._replace(ROLLOUTS, map(_line, rollouts))

    def _check_same(self, run: Run) -> None:
        path = self._folder / RUN
        if differences := _parsed(Run, _read(path), str(path)).differences(run):
            cause = f"{self._folder} holds another run, which differs in its {' and '.join(differences)}."
            raise Refusal("eval", "invalid_request", cause, _ANOTHER_FOLDER)

    def _read_rollouts(self) -> None:
        """Cut off the half line that a killed run may have left."""
        path = self._folder / ROLLOUTS
        *lines, _half = _read(path).split(b"\n")
        self.earlier = [_parsed(Rollout, line, f"Line {n} of {path}") for n, line in enumerate(lines, 1)]
        self._saved_bytes = sum(len(line) + 1 for line in lines)
        with self._writing():
            os.truncate(path, self._saved_bytes)

    def _replace(self, name: str, chunks: Iterable[bytes]) -> None:
        partial = self._folder / f".{name}.partial"
        with self._writing():
            try:
                with partial.open("wb") as file:
                    file.writelines(chunks)
                partial.replace(self._folder / name)
            finally:
                partial.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            saved = f"The rollouts that finished before that are in {self._folder / ROLLOUTS}." * bool(
                self._saved_bytes
            )
            raise file_refusal("eval", f"Cannot write to {self._folder}", error, aftermath=saved) from error


def _line(rollout: Rollout) -> bytes:
    return jsontext.dumps({"version": VERSION, "reward": rollout.reward, **jsontext.to_builtins(rollout)}) + b"\n"


def _document(content: Run | Summary) -> list[bytes]:
    return [msgspec.json.format(jsontext.dumps(jsontext.to_builtins(content))), b"\n"]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise file_refusal("eval", f"Cannot resume without {path}", error, _ANOTHER_FOLDER) from error


def _parsed(kind: type[T], text: bytes, place: str) -> T:
    try:
        return msgspec.convert(jsontext.loads(text), kind)
    except (ValueError, msgspec.ValidationError) as error:
        cause = f"{place} is damaged: {error}."
        raise Refusal("eval", "invalid_request", cause, "Mend it, or choose another --out.") from error

"""What is kept of each call: an entry in the HAR, and a record."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from reapipe.capture import headers
from reapipe.capture.downloads import Downloads
from reapipe.capture.entry import Entry, LeftOut
from reapipe.capture.limits import Limits
from reapipe.episodes.loading import Served
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.record.exchange import Exchange
from reapipe.record.journal import HEAD, TAIL
from reapipe.record.recording import Recording, har_entry, open_recording
from reapipe.record.redaction import Redactor
from reapipe.refusal import Refusal

_TICK = 0.001


class Transcript:
    def __init__(self, recording: Recording, served: Served, empty: Path) -> None:
        self._recording, self._empty, self._origin = recording, empty, served.origin
        self._ordinal, self._confirmed, self._limits = 0, 0, Limits()
        self._downloads = Downloads(self._limits)
        exchanges = served.catalog.api.exchanges
        self._latest = max((record.started or 0 for record in exchanges), default=0)
        for record in exchanges:
            if record.response.body.kind == "json":
                self._downloads.note_json(record.origin, record.request.path)

    @property
    def path(self) -> Path:
        """Until there is an entry, the output may still be the file that it is to replace."""
        return self._recording.path if self._recording.entries else self._empty

    def add(self, request: Request, seen: Exchange) -> Record:
        """Save an exchange that is spelt as the capture's are. It comes after them, whatever the clocks say."""
        self._latest = max(seen.started, self._latest + _TICK)
        seen = replace(seen, started=self._latest)
        self._recording.add(seen)
        self._ordinal += 1
        return replace(self._decoded(request, seen), ordinal=self._ordinal - 1)

    def confirm(self) -> None:
        """Take the entries so far for the application's usual answers."""
        self._confirmed = self._recording.entries

    def withdraw(self, *, everything: bool = False) -> None:
        """Take out the entries since the last confirmed one, so that nothing is learned from an outage."""
        self._recording.truncate(0 if everything else self._confirmed)

    def scrubbed(self, text: str) -> str:
        """Without the secrets that answers have shown."""
        return self._recording.redactor.text(text)

    def _decoded(self, request: Request, seen: Exchange) -> Record:
        try:
            return Entry(har_entry(seen)).call(self._limits, self._downloads).record
        except LeftOut:
            body = Body("unknown", media_type=seen.response.media_type)
            response = Response(seen.status, headers.of_response(seen.response.headers), body)
            return Record(0, self._origin, request, response, seen.started, seen.seconds, invented=seen.invented)


@contextmanager
def open_transcript(
    served: Served, out: Path | None, *, stage: str, force: bool, sources: Sequence[Path]
) -> Iterator[Transcript]:
    if out and out.exists() and any(_is_part_of(out, source) for source in sources if source.exists()):
        raise Refusal(stage, "invalid_request", f"{out} is one of the files that are read.", "Name another file.")
    with tempfile.TemporaryDirectory(prefix="reapipe-") as folder:
        empty = Path(folder, "empty.har")
        empty.write_bytes(HEAD + TAIL)
        with open_recording(out or Path(folder, f"{stage}.har"), Redactor(), force=force, stage=stage) as recording:
            yield Transcript(recording, served, empty)


def _is_part_of(path: Path, source: Path) -> bool:
    return path.samefile(source) or path.resolve().is_relative_to(source.resolve())

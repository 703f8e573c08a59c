"""Several captures of one application as one."""

import hashlib
import math
from collections import Counter
from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from reapipe.capture.document import Capture, Notice
from reapipe.capture.occurrences import Finder, substituted
from reapipe.capture.places import Place, rewritten
from reapipe.capture.scrubbing import unused_stand_in
from reapipe.model import lexicon
from reapipe.model.exchange import Record
from reapipe.refusal import Refusal


def merge(captures: Iterable[Capture]) -> Capture:
    """One capture whose sessions are these, oldest first, in whatever order they are given. A repeat counts once."""
    sessions = sorted({capture.sha256: capture for capture in captures}.values(), key=_beginning)
    if not sessions:
        raise Refusal("inspect", "invalid_request", "There is no capture to read.", "Name at least one HAR file.")
    if len(sessions) == 1:
        return sessions[0]
    records: list[Record] = []
    warnings: list[Notice] = []
    alignment = _Alignment()
    for number, capture in enumerate(sessions, 1):
        ordinal, session = len(records), records[-1].session + 1 if records else 0
        where = f"In capture {number} of {len(sessions)}, whose record 0 is now record {ordinal}"
        warnings += (Notice(notice.code, f"{where}: {notice.message}") for notice in capture.warnings)
        for record in alignment.aligned(capture):
            records.append(replace(record, ordinal=len(records), session=session + record.session))
    return Capture(
        sha256=hashlib.sha256(" ".join(capture.sha256 for capture in sessions).encode()).hexdigest(),
        entries=sum(capture.entries for capture in sessions),
        records=tuple(records),
        skipped=dict(sorted(_total(capture.skipped for capture in sessions).items())),
        warnings=tuple(warnings),
        origins=dict(_total(capture.origins for capture in sessions).most_common()),
        stand_ins=tuple(alignment.stand_ins),
        anonymised=all(capture.anonymised for capture in sessions),
    )


class _Alignment:
    """Each capture numbers its stand-ins alone. Two in the same place become one, and the others stay apart."""

    def __init__(self) -> None:
        self.stand_ins: dict[str, None] = {}
        self._by_place: dict[Hashable, dict[str, None]] = {}

    def aligned(self, capture: Capture) -> Iterable[Record]:
        if not capture.stand_ins:
            return capture.records
        finder = Finder(capture.stand_ins)
        sightings = [sighting for record in capture.records for sighting in _sightings(record, finder)]
        renamed = self._matched(sightings)
        taken = set(self.stand_ins)
        for old in capture.stand_ins:
            if old not in renamed:
                renamed[old] = unused_stand_in(old, taken) if old in taken else old
                taken.add(renamed[old])
        self.stand_ins |= dict.fromkeys(renamed.values())
        for place, old in sightings:
            self._by_place.setdefault(place, {})[renamed[old]] = None

        def rename(_: Place, text: str) -> str:
            return substituted(text, finder.find(text), renamed.__getitem__)

        return [rewritten(record, rename) for record in capture.records]

    def _matched(self, sightings: list[tuple[Hashable, str]]) -> dict[str, str]:
        """Pairs this capture's stand-ins with earlier ones, one to one and in order."""
        renamed: dict[str, str] = {}
        used: set[str] = set()
        for place, old in sightings:
            free = (earlier for earlier in self._by_place.get(place, ()) if earlier not in used)
            if old not in renamed and (earlier := next(free, None)):
                renamed[old] = earlier
                used.add(earlier)
        return renamed


def _sightings(record: Record, finder: Finder) -> list[tuple[Hashable, str]]:
    """Each stand-in with its place: the row that holds it, or else the call, then its name and the text around it."""
    found: list[tuple[Hashable, str]] = []

    def without(text: str) -> str:
        return substituted(text, finder.find(text), lambda _: "")

    def note(place: Place, text: str) -> str:
        for occurrence in finder.find(text):
            ids = (place.holder[key] for key in lexicon.ROW_IDS if key in (place.holder or ()))
            row = next((without(str(value)) for value in ids), None)
            owner = row or (record.request.method, without(record.request.path), place.part)
            found.append(((owner, place.name, without(text)), occurrence.value))
        return text

    rewritten(record, note)
    return found


def _beginning(capture: Capture) -> tuple[float, str]:
    times = (record.started for record in capture.records if record.started is not None)
    return min(times, default=math.inf), capture.sha256


def _total(counts: Iterable[dict[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter[str]())

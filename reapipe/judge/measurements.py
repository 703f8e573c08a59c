"""Values that the application measures, such as how long a call took. It would not repeat them itself."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.judge import spelling
from reapipe.model import lexicon
from reapipe.model.exchange import Record
from reapipe.model.routing import Router
from reapipe.model.values import Pointer, is_list, leaves, write_pointer
from reapipe.model.words import snake, whole_words

_TIMING = re.compile(r"(took|elapsed|(processing|query|execution|search)_time)(_(ms|millis|us|ns|s|seconds|time))?")
_STOPWATCH = re.compile(r"PT(\d+H)?(\d+M)?\d+\.\d{3,}S|\d+\.\d{3,}(ns|µs|us|ms|s)")
_FINE_SECONDS = re.compile(r"\d{1,6}\.\d{4,9}")
"""Finer than a person types, and coarser than a division leaves."""

Place = tuple[str, str]
"""A tool, and a JSON pointer into its answer."""


class Measurements:
    """Those that the capture shows by answering equal reads unequally, and those that are timings by their looks."""

    def __init__(self, records: Sequence[Record], router: Router) -> None:
        repeats, changes = Counter[Place](), Counter[Place]()
        for place, before, after in _repeated_reads(records, router):
            repeats[place] += 1
            counted_up = type(before) is int and after == before + 1
            changes[place] += before != after and not counted_up
        self._unsteady = {place for place, count in changes.items() if count >= 2 and 2 * count > repeats[place]}

    def covers(self, place: Place, live: Json, ours: Json, *, is_known: bool) -> bool:
        """Whether two values are readings of one instrument. `is_known`: the capture or the client gave `live`."""
        if spelling.is_number(live):
            path = place[1].split("/")[1:]
            if place in self._unsteady or (len(path) == 1 and _TIMING.fullmatch(snake(path[0]))):
                return True
            is_span = not lexicon.DURATIONS.isdisjoint(whole_words("".join(path[-1:])))
            return is_span and not is_known and bool(_FINE_SECONDS.fullmatch(str(live)))
        if not isinstance(live, str) or is_known:
            return False
        if _STOPWATCH.fullmatch(live) and _STOPWATCH.fullmatch(ours):
            return live.startswith("PT") == str(ours).startswith("PT")
        return place in self._unsteady and spelling.looks_random(live, is_id=False) and spelling.same_format(live, ours)


def _repeated_reads(records: Sequence[Record], router: Router) -> Iterator[tuple[Place, Json, Json]]:
    """Each value of a read that was made again with no write between, both times."""
    latest: dict[object, Json] = {}
    for record in records:
        request = record.request
        if request.method != "GET":
            latest.clear()
        elif match := router.match(request):
            call, body = (request.path, request.query, request.headers), record.response.body.value
            if call in latest:
                before, after = _outside_lists(latest[call]), _outside_lists(body)
                for at in before.keys() & after.keys():
                    yield (match.tool.name, write_pointer(*at)), before[at], after[at]
            latest[call] = body


def _outside_lists(body: Json) -> dict[Pointer, Json]:
    return {at: leaf for at, leaf in leaves(body, keep_whole=is_list) if not isinstance(leaf, list)}

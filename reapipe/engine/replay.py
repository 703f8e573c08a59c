"""Choose the recording that answers a call.

The nearest recording is the one with the most equal path parameters, then the same request, then the most equal
values in the query, headers and body, the fewest values on one side only, and the closest numbers and clocks. Among
equals the earliest answers, every time, unless it is a passing failure, was forbidden or lost its body.
"""

import math
import re
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from reapipe.model.answer import Answer
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.routing import Match, path_values
from reapipe.model.tools import Tool
from reapipe.model.values import frozen, leaves

_Values = dict[tuple[str | int, ...], Hashable]
"""Everything that a request says besides its path, by place."""

_EPOCH = 1e9
"""Numbers from here up are read as clocks."""
_NUMBER = re.compile(r"-?\d{1,19}(\.\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class _Line(NamedTuple):
    record: Record
    path: dict[str, str]
    values: _Values


class _Index:
    """One tool's recordings, those that deserve to answer first."""

    def __init__(self, tool: Tool, records: Sequence[Record]) -> None:
        self.lines = [
            _Line(record, path_values(tool, record.request.path) or {}, _values(tool, record.request))
            for record in sorted(records, key=lambda record: _is_poor(record.response))
        ]
        self.by_path: dict[Hashable, list[_Line]] = {}
        self.by_request: dict[Hashable, Record] = {}
        for line in self.lines:
            place = frozenset(line.path.items())
            self.by_path.setdefault(place, []).append(line)
            if line.record.request.body.kind != "unknown":
                self.by_request.setdefault((place, frozenset(line.values.items())), line.record)


class Recordings:
    def __init__(self, tools: Sequence[Tool], records: Sequence[Record]) -> None:
        self.by_ordinal = {record.ordinal: record for record in records}
        self.of = {tool.name: [self.by_ordinal[ordinal] for ordinal in tool.records] for tool in tools}
        self._indexes: dict[str, _Index] = {}

    def preferring(self, session: int) -> "Recordings":
        """The same, with one capture's answers before the others'."""
        other = Recordings((), ())
        other.by_ordinal = self.by_ordinal
        other.of = {tool: sorted(cited, key=lambda each: each.session != session) for tool, cited in self.of.items()}
        return other

    def replay(self, match: Match, request: Request) -> Answer:
        """The tool's nearest recording, even one of another row."""
        answer = self.find(match, request)
        assert answer is not None, "every tool cites a record"
        return answer

    def find(self, match: Match, request: Request, *, same_path: bool = False) -> Answer | None:
        """The tool's nearest recording. With `same_path`, only one that has the same path parameters."""
        tool = match.tool
        if (index := self._indexes.get(tool.name)) is None:
            index = self._indexes[tool.name] = _Index(tool, self.of[tool.name])
        place, values = frozenset(match.path.items()), _values(tool, request)
        record = index.by_request.get((place, frozenset(values.items())))
        exact = record is not None
        if record is None:
            lines = index.by_path.get(place, [] if same_path else index.lines)
            if not lines:
                return None
            record = min(lines, key=lambda line: _distance(line, match.path, values)).record
        return Answer(record.response, "recording", tool.name, record=record.ordinal, exact=exact)


def _is_poor(response: Response) -> bool:
    return response.body.kind == "unknown" or response.status >= 500 or response.status in (401, 403, 408, 429)


def _distance(line: _Line, path: dict[str, str], values: _Values) -> tuple[float, ...]:
    equal, gap = 0, 0.0
    for place in values.keys() & line.values.keys():
        asked, recorded = _measure(values[place]), _measure(line.values[place])
        if asked is not None and recorded is not None:
            gap += abs(asked - recorded)
            equal += min(asked, recorded) >= _EPOCH or values[place] == line.values[place]
        else:
            equal += values[place] == line.values[place]
    return (
        -len(path.items() & line.path.items()),
        -equal,
        len(values.keys() ^ line.values.keys()),
        line.record.response.status >= 400,
        round(gap, 3),
    )


def _measure(value: Hashable) -> float | None:
    """A number or a clock as a point on a line."""
    try:
        if isinstance(value, str) and _DATE.match(value):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if isinstance(value, int | float) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
            return float(value) if math.isfinite(float(value)) else None
    except (ValueError, OverflowError):
        pass
    return None


def _values(tool: Tool, request: Request) -> _Values:
    values: _Values = {("header", name): value for name, value in request.headers}
    seen: dict[str, int] = {}
    for name, value in request.query:
        if name not in tool.ignored:
            seen[name] = seen.get(name, -1) + 1
            values["query", name, seen[name]] = value
    if request.body.kind not in ("empty", "unknown"):
        for pointer, leaf in leaves(request.body.value, ("body",), lambda _, part: not part):
            values[pointer] = (repr(leaf),) if isinstance(leaf, bool | dict | list) else leaf
    if request.selection is not None:
        values["selection",] = frozen(request.selection)
    return values

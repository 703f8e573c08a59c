"""The capture's calls, replayed in the engine, each with the state before and after it."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model.values import scalars
from reapipe.tasks.solving import Unsolved, call


class Example(NamedTuple):
    """A recorded call as a tool call, with the body that the engine answered."""

    tool: str
    arguments: dict[str, Json]
    body: Json
    before: State
    after: State
    session: int = 0
    """Which capture it is from."""


def examples(served: Served) -> Iterator[Example]:
    """The user's calls that succeed from the state, with the application's ids and clocks replaced by the engine's."""
    state, ours = served.environment.initial, dict[str, Json]()
    about: dict[str, dict[str, Json]] = {}
    """For each value, the replacements from the last answer that held it. One recorded clock may have several."""
    starts = {records[0].session: later.initial for later, records in served.environment.captures()[1:]}
    for record in (record for record in served.catalog.api.calls if not record.invented):
        if record.session in starts:
            state, ours, about = starts.pop(record.session), {}, {}
        if record.response.status >= 400 or (made := served.catalog.arguments(record.request)) is None:
            continue
        tool, recorded = made
        nearest = [about[value] for value in recorded.values() if isinstance(value, str) and value in about]
        arguments = _translated(recorded, ChainMap(*nearest, ours))
        try:
            answer, after = call(served, state, tool, arguments)
        except Unsolved:
            continue
        if (entry := served.coverage(tool)).writes or entry.kind == "item":
            taught = dict(_counterparts(record.response.body.value, answer.response.body.value))
            about |= dict.fromkeys(map(str, scalars(record.response.body.value)), taught)
            ours |= taught
        yield Example(tool, arguments, answer.response.body.value, state, after, record.session)
        state = after


def _counterparts(recorded: Json, ours: Json) -> Iterator[tuple[str, Json]]:
    """Each id or clock of a recorded answer, with the value that the engine gave in its place."""
    if isinstance(recorded, dict) and isinstance(ours, dict):
        for name in filter(ours.__contains__, recorded):
            yield from _counterparts(recorded[name], ours[name])
    elif isinstance(recorded, list) and isinstance(ours, list):
        for pair in zip(recorded, ours, strict=False):
            yield from _counterparts(*pair)
    elif (
        isinstance(recorded, str)
        and isinstance(ours, str)
        and recorded != ours
        and any(map(str.isdigit, ours + recorded))
    ):
        yield recorded, ours


def _translated(value: Json, ours: Mapping[str, Json]) -> Json:
    if isinstance(value, dict):
        return {name: _translated(member, ours) for name, member in value.items()}
    if isinstance(value, list):
        return [_translated(item, ours) for item in value]
    return ours.get(value, value) if isinstance(value, str) else value

"""A GraphQL API over the same rows as the application's REST API. The model sees both in the spelling of REST.

{"runName": "pilot", "endTime": "1767268800000", "__typename": "Run"}
    →   {"run_name": "pilot", "end_time": 1767268800000}

A write through one API then shows in a read through the other.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Record, Request, Response, Selection
from reapipe.model.values import leaves, text
from reapipe.model.words import snake
from reapipe.wire.dialect import Dialect, holding
from reapipe.wire.graphql.selections import TYPENAME

_FEWEST_SHARED = 3
"""So many members must hold, under both spellings, a value that is too long to agree by chance."""
_TELLING = 6
_ENVELOPE = "result", "error", "extensions"
"""The members of a plain answer, which keep their names."""


class RestSpelling(Dialect, frozen=True):
    names: dict[str, str]
    """The member of REST for each field that is spelt otherwise."""
    numbers: tuple[str, ...] = ()
    """The fields that give as a text what REST gives as a number."""
    types: dict[str, str] = {}
    """The one type that each place held, by its last two steps."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        objects = [found for record in records if record.request.selection for found in _answered(record)]
        members = _members(record for record in records if objects and not record.request.procedure)
        fields: dict[str, list[Json]] = defaultdict(list)
        types: dict[str, list[Json]] = defaultdict(list)
        for place, selected in objects:
            for name, value in selected.items():
                (types[place] if name == TYPENAME else fields[name]).append(value)
        namesakes = Counter(map(snake, (*fields, *_ENVELOPE)))
        twins = {
            name: members[snake(name)] for name in fields if snake(name) in members and namesakes[snake(name)] == 1
        }
        if sum(_share_a_value(fields[name], seen) for name, seen in twins.items()) < _FEWEST_SHARED:
            return None
        spellings = {name: {theirs for theirs, _ in seen} for name, seen in twins.items()}
        names = {name: min(theirs) for name, theirs in spellings.items() if name not in theirs}
        numbers = tuple(name for name, seen in twins.items() if _are_numbers_as_text(fields[name], seen))
        single = {
            at: one for at, (one, *more) in types.items() if isinstance(one, str) and more.count(one) == len(more)
        }
        return cls(names, numbers, single) if names or numbers else None

    def speaks(self, request: Request) -> bool:
        return bool(request.selection)

    def calls(self, request: Request) -> list[Request]:
        return [replace(request, selection=self._selection(request.selection or {}, _root(request)))]

    def results(self, request: Request, response: Response) -> list[Response]:
        return [_with(response, self._plain, request)]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        return _with(results[0], self._spelt, request)

    def _selection(self, selection: Selection, place: str) -> Selection:
        wanted = (name for name in selection if not (name == TYPENAME and place in self.types))
        return {
            self.names.get(name, name): selection[name] and self._selection(selection[name], _below(place, name))
            for name in wanted
        }

    def _plain(self, value: Json, selection: Selection | None, place: str) -> Json:
        if isinstance(value, list):
            return [self._plain(item, selection, place) for item in value]
        if not (selection and isinstance(value, dict)):
            return _as_number(value) if _field_at(place) in self.numbers else value
        return {
            self.names.get(name, name): self._plain(member, selection.get(name), _below(place, name))
            for name, member in value.items()
            if not (name == TYPENAME and place in self.types)
        }

    def _spelt(self, value: Json, selection: Selection | None, place: str) -> Json:
        if isinstance(value, list):
            return [self._spelt(item, selection, place) for item in value]
        if not (selection and isinstance(value, dict)):
            return str(value) if type(value) is int and _field_at(place) in self.numbers else value
        fields: dict[str, str] = {self.names.get(name, name): name for name in selection}
        members = ((fields.get(name) or name, member) for name, member in value.items())
        spelt = {name: self._spelt(member, selection.get(name), _below(place, name)) for name, member in members}
        return spelt | ({TYPENAME: self.types[place]} if TYPENAME in selection and place in self.types else {})


def _with(response: Response, convert: Callable[[Json, Selection | None, str], Json], request: Request) -> Response:
    is_json = response.body.kind == "json"
    return holding(response, convert(response.body.value, request.selection, _root(request))) if is_json else response


def _members(records: Iterable[Record]) -> dict[str, list[tuple[str, Json]]]:
    """How answers spell each member, by its snake case, with the value if that is no object or list."""
    members = defaultdict(list)
    for pointer, value in (leaf for record in records for leaf in leaves(record.response.body.value)):
        for name in (step for step in pointer if isinstance(step, str)):
            members[snake(name)].append((name, value if name == pointer[-1] else None))
    return members


def _answered(record: Record) -> Iterator[tuple[str, dict[str, Json]]]:
    """Each object whose fields a call selected, with its place."""

    def walk(value: Json, selection: Selection | None, place: str) -> Iterator[tuple[str, dict[str, Json]]]:
        for item in value if isinstance(value, list) else ():
            yield from walk(item, selection, place)
        if selection and isinstance(value, dict):
            yield place, {name: member for name, member in value.items() if name in selection}
            for name in filter(selection.__contains__, value):
                yield from walk(value[name], selection[name], _below(place, name))

    return walk(record.response.body.value, record.request.selection, _root(record.request))


def _root(request: Request) -> str:
    return request.procedure.name if request.procedure else ""


def _below(place: str, name: str) -> str:
    return f"{_field_at(place)}.{name}"


def _field_at(place: str) -> str:
    return place.rpartition(".")[2]


def _share_a_value(ours: Sequence[Json], theirs: Sequence[tuple[str, Json]]) -> bool:
    telling = {value for value in ours if isinstance(value, str) and len(value) >= _TELLING}
    return not telling.isdisjoint(text(value) for _, value in theirs)


def _are_numbers_as_text(ours: Sequence[Json], theirs: Sequence[tuple[str, Json]]) -> bool:
    given = [value for value in ours if value is not None]
    are_numerals = bool(given) and all(_as_number(value) != value for value in given)
    return are_numerals and {type(value) for _, value in theirs if value is not None} == {int}


def _as_number(value: Json) -> Json:
    return int(value) if isinstance(value, str) and re.fullmatch(r"0|-?[1-9]\d{0,18}", value) else value

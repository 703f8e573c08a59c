"""Notice the parts of a call that no recorded call sent and its rule never looked at. The application might have."""

from collections.abc import ItemsView, Iterator, Sequence, ValuesView
from typing import Any, TypeAlias

from reapipe.jsontext import Json
from reapipe.rules.calls import Call

Names: TypeAlias = dict[str, "Names"]
"""The members that some objects have, each with those of its own."""


def recorded_parts(calls: Sequence[Call]) -> Names:
    return _names([{"query": call.query, "body": call.body} for call in calls])


def _names(values: Sequence[Json]) -> Names:
    objects = [value for value in values if isinstance(value, dict)]
    return {name: _names([one.get(name) for one in objects]) for name in {name for one in objects for name in one}}


class Unread:
    """Watches a call's query, and the objects within its body. Iterate over it once the rule has run."""

    def __init__(self, call: Call, recorded: Names) -> None:
        self._watched: dict[str, _Watched] = {}
        call.query = self._watch(call.query, recorded.get("query", {}), "query")
        call.body = self._watch(call.body, recorded.get("body", {}), "body")

    def __iter__(self) -> Iterator[str]:
        return (f"{place}.{name}" for place, part in self._watched.items() for name in sorted(part.unread))

    def _watch(self, value: Json, known: Names, place: str) -> Json:
        if not isinstance(value, dict):
            return value
        value |= {name: self._watch(value[name], known[name], f"{place}.{name}") for name in value.keys() & known}
        if unrecorded := value.keys() - known:
            value = self._watched[place] = _Watched(value, unrecorded)
        return value


class _Watched(dict[str, Json]):
    def __init__(self, members: dict[str, Json], unread: set[str]) -> None:
        super().__init__(members)
        self.unread = unread

    def __getitem__(self, name: str) -> Json:
        self.unread.discard(name)
        return super().__getitem__(name)

    def __contains__(self, name: Any) -> bool:
        self.unread.discard(name)
        return super().__contains__(name)

    def get(self, name: str, default: Json = None) -> Json:
        return self[name] if name in self else default  # noqa: SIM401

    def pop(self, name: str, *default: Json) -> Json:
        self.unread.discard(name)
        return super().pop(name, *default)

    def __iter__(self) -> Iterator[str]:
        self.unread.clear()
        return super().__iter__()

    def items(self) -> ItemsView[str, Json]:  # type: ignore[override]
        self.unread.clear()
        return super().items()

    def values(self) -> ValuesView[Json]:  # type: ignore[override]
        self.unread.clear()
        return super().values()

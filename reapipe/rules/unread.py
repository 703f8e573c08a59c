"""Notice the parts of a call that no recorded call sent and its rule never looked at. The application might have."""

from collections.abc import ItemsView, Iterator, Sequence, ValuesView
from typing import Any

from reapipe.jsontext import Json
from reapipe.rules.calls import Call


def recorded_parts(calls: Sequence[Call]) -> dict[str, set[str]]:
    """The names that these calls have in their queries and at the top of their bodies."""
    parts = {"query": [call.query for call in calls], "body": [call.body for call in calls]}
    return {place: {name for one in sent if isinstance(one, dict) for name in one} for place, sent in parts.items()}


class Unread:
    """Watches a call's query and the members of its body. Iterate over it once the rule has run."""

    def __init__(self, call: Call, recorded: dict[str, set[str]]) -> None:
        self._watched: dict[str, _Watched] = {}
        for place, known in recorded.items():
            if isinstance(sent := getattr(call, place), dict) and (unrecorded := sent.keys() - known):
                self._watched[place] = _Watched(sent, unrecorded)
                setattr(call, place, self._watched[place])

    def __iter__(self) -> Iterator[str]:
        return (f"{place}.{name}" for place, part in self._watched.items() for name in sorted(part.unread))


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

"""Telling a cursor from a secret where its name does not: `after` may hold either."""

import re
from collections import defaultdict
from collections.abc import Hashable
from urllib.parse import unquote

from reapipe.capture import credentials, randomness
from reapipe.capture.places import Place

_PARAMETER = re.compile(r"[?&]([\w.%\[\]-]{1,64}+)=([^&#>\s\"']++)")


class Cursors:
    """Hears the texts of a capture in order."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._shown: set[str] = set()
        self._by_place: dict[Hashable, set[str]] = defaultdict(set)

    def note(self, place: Place, text: str) -> None:
        if "?" in text:
            parameters = _PARAMETER.findall(text)
            self._known.update(unquote(value) for name, value in parameters if credentials.may_be_for_paging(name))
        if place.part == "path" or not credentials.may_be_for_paging(place.name):
            return
        if place.part == "query" or _is_among_paging(place) or (place.is_sent and text in self._shown):
            self._known.add(text)
        elif not place.is_sent and randomness.looks_random(text):
            self._shown.add(text)
            self._by_place[place.record.request.path, place.steps].add(text)

    def found(self) -> set[str]:
        """The last page's cursor is never sent back, so it goes by the others in its place."""
        return self._known.union(*(shown for shown in self._by_place.values() if not shown.isdisjoint(self._known)))


def _is_among_paging(place: Place) -> bool:
    """Whether its own name, one above it or one beside it is only ever used for paging."""
    names = (place.name, *place.steps, *(place.holder or ()))
    return any(credentials.is_for_paging(name) for name in names if isinstance(name, str))

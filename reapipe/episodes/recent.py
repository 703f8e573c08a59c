"""The results of recent calls that changed nothing. Rollouts of one task make the same reads in the same state."""

from collections.abc import Mapping

from reapipe.catalog import Catalog, Result
from reapipe.engine.environment import Episode
from reapipe.jsontext import Json

MOST_RESULTS, _MOST_BYTES = 256, 32 * 1024
"""A larger result, or one for larger arguments, is not kept."""


class RecentResults:
    def __init__(self) -> None:
        self._results: dict[object, Result] = {}
        self._seen: set[int] = set()
        """The hashes of recent calls. Many are made only once, and to keep their results would slow every call."""

    def call(self, catalog: Catalog, episode: Episode, name: str, arguments: Mapping[str, Json] | None) -> Result:
        """As `catalog.call`, whose result depends on nothing but what is in the key."""
        try:
            spelt = repr((name, arguments))
        except RecursionError:
            return catalog.call(episode, name, arguments)
        if hash(spelt) not in self._seen:
            if len(self._seen) >= MOST_RESULTS:
                self._seen = set()
            self._seen.add(hash(spelt))
            return catalog.call(episode, name, arguments)
        environment, state, user = episode.environment, episode.state, episode.user
        stamps = [rows.stamp for rows in state.tables.values()]  # The state itself may be too large to keep alive.
        key = (catalog, environment, state is environment.initial, state.writes, user, spelt, *stamps)
        if known := self._results.get(key):
            return known
        result = catalog.call(episode, name, arguments)
        if episode.state is state and episode.user == user and len(spelt) + len(result.data) <= _MOST_BYTES:
            if len(self._results) >= MOST_RESULTS:
                self._results = {}
            self._results[key] = result
        return result

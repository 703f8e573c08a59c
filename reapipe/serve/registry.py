"""The live episodes of a server: how many there may be, and for how long."""

import asyncio
import secrets
from collections import OrderedDict
from time import monotonic
from typing import Literal, NamedTuple

from reapipe.episodes.episode import Episode
from reapipe.serve.options import Options
from reapipe.serve.site import Site
from reapipe.serve.wire import Rejected

_ENDINGS_KEPT = 100_000


class LiveEpisode(NamedTuple):
    episode: Episode
    site: Site
    used: float


class Registry:
    def __init__(self, options: Options, stopping: asyncio.Event) -> None:
        self._options, self._stopping = options, stopping
        self._live: OrderedDict[str, LiveEpisode] = OrderedDict()
        """The one that has been idle longest comes first."""
        self._gone: OrderedDict[str, Literal["expired", "closed"]] = OrderedDict()

    def __len__(self) -> int:
        self._expire()
        return len(self._live)

    def knows(self, key: str) -> bool:
        """Whether this key is live or has expired. A closed one may be used again."""
        return key in self._live or self._gone.get(key) == "expired"

    def is_live(self, key: str) -> bool:
        return key in self._live

    def check_room(self, wanted: int) -> None:
        if len(self) + wanted > (most := self._options.max_episodes):
            message = f"{len(self)} of at most {most} episodes are live, so there is no room for {wanted} more."
            raise Rejected(429, "too-many-episodes", f"{message} Close some, or raise --max-episodes.")

    def add(self, episode: Episode, key: str | None = None) -> str:
        """Hold an episode under this key, or under a new one that nobody can guess."""
        self.check_room(1)
        key = key or secrets.token_urlsafe(18)
        self._gone.pop(key, None)
        self._live[key] = LiveEpisode(
            episode,
            Site(episode, http=self._options.http, rewrite_links=self._options.rewrite_links, stopping=self._stopping),
            monotonic(),
        )
        return key

    def use(self, key: str) -> LiveEpisode:
        """A live episode, whose idle time starts again. Any other key is rejected."""
        self._expire()
        if live := self._live.pop(key, None):
            self._live[key] = LiveEpisode(live.episode, live.site, monotonic())
            return live
        if (ending := self._gone.get(key)) == "expired":
            idle = f"{self._options.idle_seconds:g} seconds"
            raise Rejected(410, ending, f"This episode expired after {idle} with no call. --idle-seconds sets that.")
        if ending:
            raise Rejected(410, ending, "This episode was closed.")
        raise Rejected(404, "unknown-episode", "This server has no such episode.")

    def close(self, key: str) -> bool:
        """Whether it was live until now. Closing twice is no error, so that a client can always retry."""
        self._expire()
        if was_live := key in self._live:
            del self._live[key]
        if was_live or key in self._gone:
            self._remember_ending(key, "closed")
        return was_live

    def _expire(self) -> None:
        oldest_kept = monotonic() - self._options.idle_seconds
        while self._live and next(iter(self._live.values())).used < oldest_kept:
            self._remember_ending(self._live.popitem(last=False)[0], "expired")

    def _remember_ending(self, key: str, ending: Literal["expired", "closed"]) -> None:
        self._gone[key] = ending
        if len(self._gone) > _ENDINGS_KEPT:
            self._gone.popitem(last=False)

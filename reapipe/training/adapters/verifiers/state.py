"""An episode in the form that verifiers passes between its processes."""

from functools import cache

import msgspec
import verifiers.v1 as vf
from msgspec.structs import replace
from pydantic import Field

from reapipe.environment import Environment
from reapipe.episodes.episode import Episode
from reapipe.episodes.loading import load_bundle
from reapipe.episodes.task import Task
from reapipe.jsontext import Json


class EpisodeState(vf.State):
    """The same calls always give the same state, so the calls are all that has to be kept."""

    rollout: str = ""
    bundle: str = ""
    task: Json = None
    calls: list[tuple[str, Json]] = Field(default_factory=list)
    done: bool = False

    def replayed(self) -> Episode:
        episode = environment_of(self.bundle).start(task=msgspec.convert(self.task, Task), log=False)
        for name, arguments in self.calls:
            episode.call(name, arguments)
        return episode


@cache
def environment_of(bundle: str) -> Environment:
    served = load_bundle(bundle)
    return Environment(replace(served, catalog=served.catalog.presented(answers="plain")))

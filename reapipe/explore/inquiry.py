"""One run against an application: a survey of its rows, and then scenes that each leave it as they found it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random
from typing import NamedTuple

from reapipe.compare.probing import judge_through
from reapipe.episodes.loading import Served
from reapipe.explore.applications import Application, Live
from reapipe.explore.guard import Guard, Permissions
from reapipe.explore.interrupts import deferred_interrupts
from reapipe.explore.inventing import Inventor
from reapipe.explore.mirror import Mirror
from reapipe.explore.ownership import Ownership
from reapipe.explore.questions import Question
from reapipe.explore.survey import Survey, settle
from reapipe.explore.target import Spent
from reapipe.explore.templates import templates_of
from reapipe.explore.tidying import Leftover, Tidying
from reapipe.explore.visit import Visit
from reapipe.explore.watching import Watch
from reapipe.judge import Verdict
from reapipe.model.exchange import Record

_SURVEY_SHARE = 1 / 3


class Step(NamedTuple):
    """What is about to be done."""

    calls: int
    """How many have been made."""
    stage: str
    question: str = ""


class Inquiry:
    def __init__(
        self,
        served: Served,
        application: Application,
        permissions: Permissions,
        on_step: Callable[[Step], None],
        seed: int,
    ) -> None:
        self._on_step, self._budget = on_step, application.left
        self.application, self.guard, self._random = application, Guard(permissions), Random(seed)
        self._inventor, self._recorded = Inventor(Random()), len(served.catalog.api.exchanges)
        self.survey = Survey(int(application.left * _SURVEY_SHARE))
        self.scenes: list[Sequence[Record]] = []
        self.leftovers: list[Leftover] = []
        self._scene_start = 0

    @property
    def mark(self) -> str:
        return self._inventor.mark

    @property
    def calls(self) -> int:
        return self._budget - self.application.left

    def announce(self, stage: str, question: Question | None = None) -> None:
        asked = f"{question.topic.name}: {question.template.tool.name}" if question else ""
        self._on_step(Step(self.calls, stage, asked))

    def visit(self, served: Served) -> Visit:
        """Go on from the last call, by what this copy knows."""
        mirror = Mirror(served)
        templates = templates_of(mirror, self.guard.watch, self._recorded)
        settle(mirror, self.survey.lists)
        for exchange in (exchange for scene in self.scenes for exchange in scene):
            mirror.follow(exchange)
        return Visit(self.application, self.guard, templates, Ownership(mirror, self._inventor), self._random)

    @contextmanager
    def scene(self, visit: Visit) -> Iterator[None]:
        """However it ends, its rows are removed. Running out of calls ends it quietly."""
        self.begin_scene()
        tidying = Tidying(visit)
        stop = self.application.target.interrupted if isinstance(self.application, Live) else None
        try:
            with deferred_interrupts(stop):
                try:
                    with suppress(Spent):
                        yield
                finally:
                    if visit.ours.rows():
                        self.announce("removing our rows")
                    tidying.run()
        finally:
            self.leftovers += tidying.leftovers()
            self.scenes.append(self.application.exchanges[self._scene_start :])
            visit.start_afresh()

    def begin_scene(self) -> None:
        """Leave the calls so far out of the scene."""
        self._scene_start = len(self.application.exchanges)

    def judged(self, served: Served, scenes: slice = slice(None)) -> list[Verdict]:
        """The verdicts on a copy, which begins each scene with the rows that the application then had."""
        mirror, judge, verdicts = Mirror(served), judge_through(served.catalog), list[Verdict]()
        templates_of(mirror, Watch(), self._recorded)
        settle(mirror, self.survey.lists)
        for place, scene in enumerate(self.scenes):
            if scene and place in range(len(self.scenes))[scenes]:
                verdicts += judge.from_state(served.wire.plain(scene), mirror.at(scene[0].started))
            for exchange in scene:
                mirror.follow(exchange)
        return verdicts
